"""One database on a Neo4j server: its address, sessions, and errors in plain words."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from evipath.support.errors import InputError, StoreError

Result = TypeVar("Result")

SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")
OLDEST_SERVER = (5, 26)
CONNECT_SECONDS = 4
DEADLOCK_TRIES = 20

# The driver logs failures that we report ourselves; with no handler, Python would print them.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


def checked_url(url: str) -> str:
    """The URL as scheme://host:port. No message repeats it, since it may hold a password."""
    if "@" in url:
        raise InputError(
            "a Neo4j URL must not hold a user or password: set NEO4J_USERNAME and NEO4J_PASSWORD"
        )
    try:
        parts = urlsplit(url)
        sound = parts.scheme in SCHEMES and parts.hostname and (parts.port is None or parts.port)
    except ValueError:
        sound = False
    if not sound or parts.path.strip("/") or parts.query or parts.fragment:
        raise InputError(
            f"a Neo4j URL is SCHEME://HOST:PORT, with one of the schemes {', '.join(SCHEMES)}; "
            "the database goes in NEO4J_DATABASE"
        )
    return f"{parts.scheme}://{parts.netloc}"


class Server:
    """A driver that the caller passes stays the caller's to close."""

    def __init__(
        self, url: str | None, driver: neo4j.Driver | None = None, database: str | None = None
    ):
        self.url = checked_url(url) if url else None
        self.name = self.url or "Neo4j"
        self.user = os.environ.get("NEO4J_USERNAME") or "neo4j"
        self.database = database or os.environ.get("NEO4J_DATABASE") or None
        self._given = driver
        self._own: dict[int, neo4j.Driver] = {}
        self._version_checked = False

    @property
    def driver(self) -> neo4j.Driver:
        if self._given:
            return self._given
        # A forked process must not speak on its parent's sockets, so each process has a driver.
        if os.getpid() not in self._own:
            password = os.environ.get("NEO4J_PASSWORD")
            self._own[os.getpid()] = neo4j.GraphDatabase.driver(
                self.url or "",
                auth=(self.user, password) if password else None,
                connection_timeout=CONNECT_SECONDS,
                connection_acquisition_timeout=2 * CONNECT_SECONDS,
                liveness_check_timeout=1,  # so that a restart does not fail the next call
                telemetry_disabled=True,
            )
        return self._own[os.getpid()]

    @contextmanager
    def session(self, write: bool = False) -> Iterator[neo4j.Session]:
        try:
            with self.driver.session(
                database=self.database,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self.driver.execute_query_bookmark_manager,
                notifications_min_severity="OFF",
                fetch_size=-1,
            ) as session:
                if not self._version_checked:
                    self._check_version(session)
                yield session
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._explained(error) from error

    def read(self, query: str, parameters: dict[str, Any]) -> list[Any]:
        with self.session() as session:
            return list(session.run(query, parameters))

    def write(self, work: Callable[[neo4j.Transaction], Result]) -> Result:
        """One transaction, repeated only after a deadlock, when none of it was kept.

        The driver's own retries would wait half a minute for a server that is down.
        """
        with self.session(write=True) as session:
            for _ in range(DEADLOCK_TRIES):
                try:
                    with session.begin_transaction() as transaction:
                        return work(transaction)
                except exceptions.TransientError as error:
                    if "Deadlock" not in str(error.code):
                        raise
        raise StoreError(f"{self.name}: other writers kept locking the same nodes; try again")

    def close(self) -> None:
        if driver := self._own.pop(os.getpid(), None):
            driver.close()

    def _check_version(self, session: neo4j.Session) -> None:
        agent = session.run("RETURN 1").consume().server.agent
        release = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
        if release and tuple(map(int, release.groups())) < OLDEST_SERVER:
            raise StoreError(f"{self.name} runs {agent}; evipath needs Neo4j 5.26 or later")
        self._version_checked = True

    def _explained(self, error: Exception) -> StoreError:
        code = str(getattr(error, "code", ""))
        detail = str(getattr(error, "message", None) or error).partition("\n")[0]
        if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
            cause = "the user name or password is wrong; check NEO4J_USERNAME and NEO4J_PASSWORD"
        elif "DatabaseNotFound" in code:
            cause = f"there is no database {self.database!r}; check NEO4J_DATABASE"
        elif re.search("ReadOnly|NotALeader", code) or re.search("read.only|write ser", detail):
            cause = "the database is read-only"
        elif isinstance(error, exceptions.ServiceUnavailable | exceptions.SessionExpired):
            cause = "the server does not answer; is it running, at this address and scheme?"
        else:
            cause = detail
        return StoreError(f"{self.name}: {cause}")
