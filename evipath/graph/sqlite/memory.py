"""A store that lives in this process's memory, and can be pickled. It never touches the disk."""

from __future__ import annotations

import sqlite3
from pathlib import Path
from typing import Any

from evipath.graph.sqlite.database import Database, _Connection
from evipath.graph.sqlite.store import EmbeddedStore
from evipath.support.errors import MissingStore


class _MemoryDatabase(Database):
    def __init__(self, name: str, content: bytes):
        super().__init__(name)
        self.connection = sqlite3.connect(
            ":memory:", isolation_level=None, check_same_thread=False, factory=_Connection
        )
        self.connection.file = ()
        if content:
            self.connection.deserialize(content)

    def __del__(self) -> None:
        self.connection.close()

    def close(self) -> None:
        """The connection is the data, so it stays open, across a fork too."""

    def _connect(self, create: bool) -> _Connection:
        if not create and self._is_blank(self.connection):
            raise MissingStore(f"{self.name} holds nothing yet")
        return self.connection

    def _file(self, frozen: bool) -> tuple[int, ...]:
        return ()

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        return not connection.execute("PRAGMA user_version").fetchone()[0]


class MemoryStore(EmbeddedStore):
    """It has one connection, so threads must take turns."""

    _database: _MemoryDatabase

    def __init__(self, name: str, content: bytes = b""):
        self._database = _MemoryDatabase(name, content)
        self.name = name

    def files(self) -> list[Path]:
        return []

    def __reduce__(self) -> tuple[Any, ...]:
        return MemoryStore, (self.name, self._database.connection.serialize())
