"""Know whether a Neo4j database has changed, by anyone, without reading it.

A bookmark names the database's last transaction, so it also sees edits made in Cypher.
"""

from __future__ import annotations

import re
import threading
from base64 import b64decode
from collections.abc import Callable

import neo4j

from evipath.graph.neo4j.cypher import Cypher
from evipath.graph.store import Version

# A bookmark's form is private to Neo4j, so it is read only from the releases that we test.
TESTED_RELEASES = frozenset({(5, 26), (2026, 8)})
# One database's id and its transaction number, in PackStream.
_BOOKMARK = re.compile(rb"\x91\xcc\x10(.{16})(?:[\xc9-\xcb](.{2,8})|([\0-\x7f]))\x90", re.DOTALL)


class Versions:
    def __init__(self, cypher: Cypher):
        self._cypher = cypher
        self._lock = threading.Lock()
        self._seen: frozenset[str] = frozenset()
        self._version = Version(None, None)

    def current(self) -> Version:
        with self._lock:
            bookmarks = self._cypher.server.in_session(_latest_bookmarks)
            if bookmarks != self._seen or not bookmarks:
                self._seen, self._version = bookmarks, Version(object(), object())
            return self._version

    def write_aside(self, work: Callable[[neo4j.Transaction], object], relabels: bool) -> None:
        """A transaction that leaves the graph as it is, so that no snapshot is read again for it.

        That holds only if it directly follows the last one seen. In any doubt, all is read again.
        """

        def transact(session: neo4j.Session) -> frozenset[str]:
            with session.begin_transaction() as transaction:
                work(transaction)
                self._cypher.run(transaction, "count_write")  # so that it does get a number
            return session.last_bookmarks().raw_values

        with self._lock:
            bookmarks = self._cypher.server.in_session(transact, write=True)
            if self._cypher.server.release not in TESTED_RELEASES:
                return
            before, after = _transaction(self._seen), _transaction(bookmarks)
            if before and after == (before[0], before[1] + 1):
                self._seen = bookmarks
                if relabels:
                    self._version = self._version._replace(labels=object())


def _latest_bookmarks(session: neo4j.Session) -> frozenset[str]:
    session.run("RETURN 1").consume()
    return session.last_bookmarks().raw_values


def _transaction(bookmarks: frozenset[str]) -> tuple[bytes, int] | None:
    """The database and the number of a bookmark, if it has the form that we know."""
    text = re.fullmatch(r"FB:((?:[A-Za-z0-9+/=]{4})+)", " ".join(bookmarks))
    parts = text and _BOOKMARK.fullmatch(b64decode(text[1]))
    return (parts[1], int.from_bytes(parts[2] or parts[3])) if parts else None
