"""The command that serves a collection to a browser and over HTTP."""

import gc
import os
from contextlib import suppress
from typing import Annotated

from typer import Option

from evipath.cli.browser import open_on_a_desktop
from evipath.cli.options import CollectionName, Store, opened
from evipath.support.errors import InputError, MissingStore


def serve(
    store: Store,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8765,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs a token in EVIPATH_TOKEN.")
    ] = "127.0.0.1",
    project: Annotated[
        str, Option(metavar="ID", help="The project's id in Annif's protocol.")
    ] = "evipath",
    name: CollectionName = None,
) -> None:
    """Label, check and explain in a browser, and answer over HTTP. A missing store is created."""
    try:
        import python_multipart  # noqa: F401 (FastAPI misses it only later, with a traceback)

        from evipath.serve.guards import check_token, is_loopback
        from evipath.serve.listener import listener, server_of, url_of
        from evipath.serve.server import application
    except ModuleNotFoundError as error:
        raise InputError(f"serve needs {error.name}: pip install 'evipath[serve]'") from error

    check_token(token := os.environ.get("EVIPATH_TOKEN") or None)
    if not (token or is_loopback(host)):
        raise InputError(f"other computers could reach {host!r}: set a token in EVIPATH_TOKEN")
    with listener(host, port) as listening, opened(store, name) as collection:
        try:
            with collection.store.reading():
                collection.store.settings()
        except MissingStore:
            collection.load([])
        server, url = server_of(application(collection, token, project)), url_of(listening)
        link = f"{url}/?token=YOUR_TOKEN" if token else f"{url}/"
        print(f"Serving {collection.store.name} at {link}\nPress Ctrl-C to stop.", flush=True)
        if not token:
            open_on_a_desktop(link)
        gc.set_threshold(50_000)  # unlike the other commands, this one lasts
        with suppress(KeyboardInterrupt):
            server.run([listening])


COMMANDS = (serve,)
