"""The SQLite file: opening it safely, its format version, and transactions."""

from __future__ import annotations

import os
import re
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from evipath.graph.store import FORMAT_VERSION
from evipath.support.errors import MissingStore, StoreError
from evipath.support.statements import named_queries

APPLICATION_ID = int.from_bytes(b"evip")
WAIT_SECONDS = 600

_open_databases: weakref.WeakSet[Database] = weakref.WeakSet()
_held_for_fork: list[Database] = []


def file_uri(path: PurePath) -> str:
    """SQLite allows no host in a URI, so the server of a Windows network path goes in the path."""
    # Windows may resolve a path to its long form, which begins with a "?".
    name = re.sub(r"^//\?/(?:UNC(/)|(?=\w:))", r"\1\1", path.as_posix())
    return "file://" + quote(os.fsencode(name if name.startswith("/") else f"/{name}"), "/:")


class _Connection(sqlite3.Connection):
    file: tuple[int, ...]
    """Which file it has open."""
    is_frozen = False
    """Opened as immutable, so that it sees no later write."""


class Database:
    """Each thread borrows a connection for a transaction, so that a reader waits for no writer."""

    def __init__(self, path: str | os.PathLike[str]):
        self.name = os.fspath(path)
        self.path = Path(path).expanduser().absolute()
        self._location = str(self.path)
        self._queries = named_queries(Path(__file__).with_name("statements.sql"))
        self._pool = threading.Condition()
        self._idle: list[_Connection] = []
        self._lent: dict[int, _Connection] = {}
        self._borrowers = 0
        _open_databases.add(self)

    def run(self, name: str, *parameters: object, kind: str = "") -> list[Any]:
        """The rows of a named statement. `kind` names one of our tables."""
        connection = self._lent.get(threading.get_ident())
        if connection is None:
            with self.transaction():
                return self.run(name, *parameters, kind=kind)
        try:
            statement = self._queries[name].replace("{kind}", kind)
            return connection.execute(statement, parameters).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def run_many(self, name: str, rows: Iterable[Sequence[object]]) -> None:
        """Repeat a named statement, inside a transaction."""
        self._lent[threading.get_ident()].executemany(self._queries[name], rows)

    @contextmanager
    def transaction(
        self, write: bool = False, create: bool = False, wait: bool = True
    ) -> Iterator[None]:
        """All or nothing. One that is opened inside another joins it."""
        thread = threading.get_ident()
        if thread in self._lent:
            yield
            return
        with self._pool:
            self._borrowers += 1
            connection = self._idle.pop() if self._idle else None
        try:
            connection = self._lent[thread] = self._up_to_date(connection, create)
            try:
                if write:
                    self._begin_writing(connection, create, wait)
                else:
                    connection.execute("BEGIN")
                yield
                connection.commit()
                if connection.is_frozen and connection.file != self._file(frozen=True):
                    raise StoreError(f"{self.name} changed while it was read; try again")
            except BaseException:
                connection.rollback()
                if create:  # the tables may be gone again, which the next opening finds out
                    self._lent.pop(thread).close()
                raise
        except sqlite3.Error as error:
            raise self._explained(error) from error
        finally:
            with self._pool:
                if thread in self._lent:
                    self._idle.append(self._lent.pop(thread))
                self._borrowers -= 1
                self._pool.notify_all()

    def close(self) -> None:
        """Once other threads have ended their transactions."""
        with self._pool:
            self._pool.wait_for(lambda: self._borrowers <= (threading.get_ident() in self._lent))
            while self._idle:
                self._idle.pop().close()

    def _begin_writing(self, connection: _Connection, create: bool, wait: bool) -> None:
        """An older format is brought up to date in the same transaction, so never by halves."""
        if create:
            _when_free(connection, "PRAGMA journal_mode = WAL")  # readers go on beside a writer
        _when_free(connection, "BEGIN IMMEDIATE", wait)
        if connection.file != self._file(connection.is_frozen):
            raise StoreError(f"{self.name} was dropped meanwhile; try again")
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        if found != FORMAT_VERSION:
            first = 1 if self._is_blank(connection) else found + 1
            for format in range(first, FORMAT_VERSION + 1):
                for statement in self._queries[f"format_{format}"].split(";"):
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _file(self, frozen: bool) -> tuple[int, ...]:
        try:
            status = os.stat(self._location)
        except OSError:
            return ()
        if not frozen:
            return status.st_dev, status.st_ino
        return status.st_ino, status.st_size, status.st_mtime_ns, self._has_journal()

    def _has_journal(self) -> bool:
        return os.path.exists(f"{self._location}-wal")

    def _up_to_date(self, connection: _Connection | None, create: bool) -> _Connection:
        """The store may have been dropped and loaded again since this connection was opened."""
        if connection:
            if connection.file == self._file(connection.is_frozen):
                return connection
            connection.close()
        return self._connect(create)

    def _connect(self, create: bool) -> _Connection:
        missing = MissingStore(f"there is no store at {self.name}; `load` creates one")
        if self.path.is_dir():
            raise StoreError(f"{self.name} is a folder, and a store is one file")
        if not self.path.parent.is_dir():
            raise StoreError(f"there is no store at {self.name}: its folder does not exist")
        if not create and not self.path.exists():
            raise missing
        # SQLite could not make its side files here.
        frozen = not os.access(self.path.parent, os.W_OK) and not self._has_journal()
        mode = "immutable=1" if frozen else "mode=rwc" if create else "mode=rw"
        before = self._file(frozen)
        connection = sqlite3.connect(
            f"{file_uri(self.path)}?{mode}",
            uri=True,
            timeout=1,
            isolation_level=None,
            check_same_thread=False,
            factory=_Connection,
        )
        connection.file, connection.is_frozen = before or self._file(frozen), frozen
        try:
            connection.execute("PRAGMA page_size = 16384")
            if self._is_blank(connection) and not create:
                raise missing
            connection.execute("PRAGMA cache_size = -65536")
            connection.execute("PRAGMA synchronous = FULL")
        except BaseException:
            connection.close()
            raise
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


def _close_before_fork() -> None:
    for database in list(_open_databases):
        database._pool.acquire()
        database.close()
        _held_for_fork.append(database)


def _release_after_fork() -> None:
    while _held_for_fork:
        _held_for_fork.pop()._pool.release()


if hasattr(os, "register_at_fork"):
    # A connection carried across a fork can corrupt the file. Each side opens its own afterwards.
    os.register_at_fork(
        before=_close_before_fork,
        after_in_parent=_release_after_fork,
        after_in_child=_release_after_fork,
    )
