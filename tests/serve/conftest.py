import threading

import pytest

from evipath.serve.listener import listener, server_of, url_of
from evipath.serve.server import application


@pytest.fixture
def served():
    """served(collection) starts a real server on loopback, and gives its URL with no last slash."""
    running = []

    def serve(collection, token=None):
        listening = listener("127.0.0.1", 0)
        server = server_of(application(collection, token))
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        running.append((server, thread))
        return url_of(listening)

    yield serve
    for server, thread in running:
        server.should_exit = True
        thread.join()
