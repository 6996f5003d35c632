"""One database on a Neo4j server: its address, sessions, and errors in plain words."""

from __future__ import annotations

import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from evipath.graph.neo4j.throttle import Throttle
from evipath.support.errors import InputError, StoreError

Result = TypeVar("Result")

SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")
OLDEST_SERVER = (5, 26)
CONNECT_SECONDS = 4
CONFLICT_TRIES = 20
# Seconds between tries while a cluster elects a leader.
ELECTION_PAUSES = (0.1, 0.2, 0.5, 1, 2, 2, 2, 2)
_NO_ANSWER = "the server does not answer; is it running, at this address and scheme?"
_ACCESS = """SHOW DATABASES YIELD name, aliases, home, access
WHERE CASE WHEN $name IS NULL THEN home ELSE name = $name OR $name IN aliases END
RETURN access"""

# The driver logs failures that we report ourselves; with no handler, Python would print them.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


def checked_url(url: str) -> str:
    """The URL as scheme://host:port. No message repeats it, since it may hold a password."""
    url = str(url)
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
        self._release: tuple[int, ...] | None = None
        self._read_access = neo4j.WRITE_ACCESS
        self._throttle = Throttle()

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

    @property
    def release(self) -> tuple[int, ...]:
        """Such as (5, 26); empty if the server does not say."""
        if self._release is None:
            agent = self._retried(lambda session: session.run("RETURN 1").consume().server.agent)
            found = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
            release = tuple(map(int, found.groups())) if found else ()
            if release and release < OLDEST_SERVER:
                raise StoreError(f"{self.name} runs {agent}; evipath needs Neo4j 5.26 or later")
            self._release = release
        return self._release

    @contextmanager
    def session(self, write: bool = False) -> Iterator[neo4j.Session]:
        """For work that cannot be repeated."""
        _ = self.release
        try:
            with self._session(write) as session:
                yield session
        except (exceptions.Neo4jError, exceptions.DriverError) as error:
            raise self._explained(error) from error

    def in_session(self, work: Callable[[neo4j.Session], Result], write: bool = False) -> Result:
        """A read, or one transaction. It is repeated after a failure that kept none of it."""
        _ = self.release
        return self._retried(work, write)

    def read(self, query: str, parameters: dict[str, Any]) -> list[Any]:
        return self.in_session(lambda session: list(session.run(query, parameters)))

    def write(self, work: Callable[[neo4j.Transaction], Result]) -> Result:
        """One transaction. If the server runs short of memory, fewer run at once from then on."""

        def transact(session: neo4j.Session) -> Result:
            with self._throttle.turn() as limit:
                try:
                    with session.begin_transaction() as transaction:
                        return work(transaction)
                except exceptions.Neo4jError as error:
                    if _lacks_memory(error):
                        self._throttle.halve(limit)
                    raise

        return self.in_session(transact, write=True)

    def close(self) -> None:
        if driver := self._own.pop(os.getpid(), None):
            driver.close()

    def _session(self, write: bool) -> neo4j.Session:
        """Reads go to the leader too: a follower may lack what another process just wrote."""
        if write:
            self._read_access = neo4j.WRITE_ACCESS
        return self.driver.session(
            database=self.database,
            default_access_mode=neo4j.WRITE_ACCESS if write else self._read_access,
            bookmark_manager=self.driver.execute_query_bookmark_manager,
            notifications_min_severity="OFF",
            fetch_size=-1,
        )

    def _retried(self, work: Callable[[neo4j.Session], Result], write: bool = False) -> Result:
        """The driver's own retries would wait half a minute for a server that is down."""
        pauses, conflicts = list(ELECTION_PAUSES), 0
        while True:
            try:
                with self._session(write) as session:
                    return work(session)
            except (exceptions.Neo4jError, exceptions.DriverError) as error:
                if _is_deadlock(error) or _lacks_memory(error):
                    conflicts += 1
                    if conflicts < CONFLICT_TRIES:
                        time.sleep(0.02 * conflicts * _lacks_memory(error))
                        continue
                elif _lacks_leader(error) and pauses:
                    pause = pauses.pop(0)
                    if not self._is_read_only():
                        time.sleep(pause)
                        continue
                    if not write:  # It has no leader to ask, and nobody is writing.
                        self._read_access = neo4j.READ_ACCESS
                        continue
                raise self._explained(error) from error

    def _is_read_only(self) -> bool:
        """Asked, because a follower refuses a write just as a read-only database does."""
        try:
            with self.driver.session(
                database="system", default_access_mode=neo4j.READ_ACCESS
            ) as session:
                found = session.run(_ACCESS, name=self.database and self.database.lower())
                return set(found.value()) == {"read-only"}
        except exceptions.ServiceUnavailable as error:
            raise StoreError(f"{self.name}: {_NO_ANSWER}") from error
        except (exceptions.Neo4jError, exceptions.DriverError):
            return False

    def _explained(self, error: Exception) -> StoreError:
        code = str(getattr(error, "code", ""))
        detail = str(getattr(error, "message", None) or error).partition("\n")[0]
        if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
            cause = "the user name or password is wrong; check NEO4J_USERNAME and NEO4J_PASSWORD"
        elif "DatabaseNotFound" in code:
            cause = f"there is no database {self.database!r}; check NEO4J_DATABASE"
        elif "WriteOnReadOnly" in code or (_lacks_leader(error) and self._is_read_only()):
            cause = "the database is read-only"
        elif _lacks_leader(error):
            cause = "the cluster's leader changed or cannot be reached; try again, with neo4j://"
        elif isinstance(error, exceptions.ServiceUnavailable):
            cause = _NO_ANSWER
        elif _is_deadlock(error):
            cause = "other writers kept locking the same nodes; try again"
        else:
            cause = detail
        return StoreError(f"{self.name}: {cause}")


def _is_deadlock(error: Exception) -> bool:
    return "Deadlock" in str(getattr(error, "code", ""))


def _lacks_memory(error: Exception) -> bool:
    return "MemoryPoolOutOfMemory" in str(getattr(error, "code", ""))


def _lacks_leader(error: Exception) -> bool:
    """A connection lost during a commit is none of these, but `IncompleteCommit`."""
    return isinstance(
        error,
        exceptions.NotALeader
        | exceptions.ForbiddenOnReadOnlyDatabase
        | exceptions.WriteServiceUnavailable
        | exceptions.SessionExpired,
    )
