"""Tell which store an address means."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from evipath.graph.sqlite import EmbeddedStore
from evipath.graph.store import Store
from evipath.support.errors import InputError
from evipath.support.marks import SQLITE_FILE

if TYPE_CHECKING:
    import neo4j

DEFAULT_COLLECTION = "default"


def is_url(address: object) -> bool:
    return isinstance(address, str) and bool(re.match(r"\s*[A-Za-z][\w+.-]+://", address))


def is_store(address: object) -> bool:
    """Whether a source of a load is another store."""
    if is_url(address):
        return True
    if not isinstance(address, str | os.PathLike) or not os.path.isfile(address):
        return False
    with open(address, "rb") as file:
        return file.read(16) == SQLITE_FILE


def open_store(
    address: str | os.PathLike[str] | None,
    collection: str | None = None,
    driver: neo4j.Driver | None = None,
    database: str | None = None,
) -> Store:
    if driver is None and not is_url(address):
        if not address:
            raise InputError("give a store file, a Neo4j URL or a driver")
        return EmbeddedStore(address)
    if address and not is_url(address):
        raise InputError("with a driver, name the collection by collection=")
    from evipath.graph.neo4j.server import Server
    from evipath.graph.neo4j.store import Neo4jStore

    server = Server(str(address) if address else None, driver, database)
    return Neo4jStore(server, DEFAULT_COLLECTION if collection is None else collection)
