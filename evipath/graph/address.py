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

_URL = re.compile(r"\s*([a-z][\w+.-]+://|(neo4j|bolt)(\+\w*)?:.*@)", re.I | re.S)
_LOGIN = re.compile(
    r"""\s*(?![a-z]:[/\\])          # not a Windows drive
    ( ([\w+]*//|(neo4j|bolt)[\w+]*/)?
      [^/\\]*:.*@.*                 # user:password@host, perhaps after a broken scheme
    | .*@[^/\\]*:\d+/?\s*           # password@host:port
    | (neo4j|bolt)(\+\w*)?:.*       # a scheme without its slashes
    )""",
    re.I | re.S | re.X,
)
_STORE_ENDINGS = (".evipath", ".db", ".sqlite")


def is_url(address: object) -> bool:
    """Also a mistyped one, which as a file's name would show its password in messages."""
    if not isinstance(address, str | os.PathLike):
        return False
    text = os.fsdecode(address)
    if _URL.match(text):
        return True
    return bool(_LOGIN.fullmatch(text)) and not (
        text.endswith(_STORE_ENDINGS) or os.path.lexists(text)
    )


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
