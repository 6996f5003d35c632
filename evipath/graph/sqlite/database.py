"""The SQLite file: opening it safely, its format version, and transactions."""

from __future__ import annotations

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evipath.support.errors import MissingStore, StoreError
from evipath.support.statements import named_queries

APPLICATION_ID = int.from_bytes(b"evip")
FORMAT_VERSION = 1
WAIT_SECONDS = 600

_open_databases: weakref.WeakSet[Database] = weakref.WeakSet()


class Database:
    """One lazily opened connection, which threads take in turn."""

    def __init__(self, path: str | os.PathLike[str]):
        self.name = os.fspath(path)
        self.path = Path(path).expanduser().absolute()
        self._queries = named_queries(Path(__file__).with_name("statements.sql"))
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        _open_databases.add(self)

    def run(self, name: str, *parameters: object, kind: str = "") -> list[Any]:
        """The rows of a named statement. `kind` names one of our tables."""
        with self._lock:
            statement = self._queries[name].replace("{kind}", kind)
            try:
                return self._connect().execute(statement, parameters).fetchall()
            except sqlite3.Error as error:
                raise self._explained(error) from error

    def run_many(self, name: str, rows: Iterable[Sequence[object]]) -> None:
        """Repeat a named statement, inside a transaction."""
        self._connect().executemany(self._queries[name], rows)

    @contextmanager
    def transaction(
        self, write: bool = False, create: bool = False, wait: bool = True
    ) -> Iterator[None]:
        """All or nothing. One that is opened inside another joins it."""
        with self._lock:
            if self._connection and self._connection.in_transaction:
                yield
                return
            try:
                connection = self._connect(create)
                try:
                    self._begin(connection, write, create, wait)
                    yield
                    connection.commit()
                except BaseException:
                    connection.rollback()
                    if create:  # the tables may be gone again, which the next opening finds out
                        self.close()
                    raise
            except sqlite3.Error as error:
                raise self._explained(error) from error

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _begin(self, connection: sqlite3.Connection, write: bool, create: bool, wait: bool) -> None:
        if not write:
            connection.execute("BEGIN")
            return
        if create:
            _when_free(connection, "PRAGMA journal_mode = WAL")  # readers go on beside a writer
        _when_free(connection, "BEGIN IMMEDIATE", wait)
        if create and self._is_blank(connection):
            for statement in self._queries["schema"].split(";"):
                connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _connect(self, create: bool = False) -> sqlite3.Connection:
        if self._connection:
            return self._connection
        missing = MissingStore(f"there is no store at {self.name}; `load` creates one")
        if self.path.is_dir():
            raise StoreError(f"{self.name} is a folder, and a store is one file")
        if not self.path.parent.is_dir():
            raise StoreError(f"there is no store at {self.name}: its folder does not exist")
        if not create and not self.path.exists():
            raise missing
        mode = "mode=rwc" if create else "mode=rw"
        if not os.access(self.path.parent, os.W_OK) and not Path(f"{self.path}-wal").exists():
            mode = "immutable=1"  # SQLite could not make its side files here
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?{mode}",
            uri=True,
            timeout=1,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            connection.execute("PRAGMA page_size = 16384")
            if self._is_blank(connection) and not create:
                raise missing
            connection.execute("PRAGMA cache_size = -65536")
            connection.execute("PRAGMA synchronous = FULL")
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        """Whether nothing was ever committed here. Refuses files that we must not touch."""
        application, version, tables = _when_free(connection, self._queries["format"])[0]
        if not application and not tables:
            if self.path.stat().st_size % 512:  # SQLite takes a one-byte file for an empty one
                raise StoreError(f"{self.name} is not an evipath store")
            return True
        if application != APPLICATION_ID:
            raise StoreError(f"{self.name} is not an evipath store")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self.name} has format {version}, and this evipath reads up to "
                f"{FORMAT_VERSION}: upgrade evipath"
            )
        return False

    def _explained(self, error: sqlite3.Error) -> StoreError:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
            return StoreError(f"{self.name} is not an evipath store")
        return StoreError(f"{self.name}: {error}")


def _when_free(connection: sqlite3.Connection, statement: str, wait: bool = True) -> list[Any]:
    """Wait for other writers a second at a time: inside SQLite's own wait, Ctrl-C is not heard."""
    deadline = time.monotonic() + WAIT_SECONDS * wait
    while True:
        try:
            return connection.execute(statement).fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _close_all() -> None:
    for database in list(_open_databases):
        database.close()


if hasattr(os, "register_at_fork"):
    # A connection carried across a fork can corrupt the file. Each side opens its own afterwards.
    os.register_at_fork(before=_close_all)
