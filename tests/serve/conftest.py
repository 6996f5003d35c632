import socket
import threading

import pytest
import uvicorn

from evipath.serve.server import application


@pytest.fixture
def served():
    """served(collection) starts a real server on loopback, and gives its URL with no last slash."""
    running = []

    def serve(collection, token=None):
        listener = socket.create_server(("127.0.0.1", 0))
        config = uvicorn.Config(application(collection, token), log_level="warning")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        running.append((server, thread))
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    yield serve
    for server, thread in running:
        server.should_exit = True
        thread.join()
