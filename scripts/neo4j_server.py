"""A real Neo4j Community server on loopback, without Docker."""

import os
import secrets
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from scripts.neo4j_install import (
    ServerError,
    chosen_version,
    fetch_jars,
    find_java,
    is_calendar_version,
)

HOST = "127.0.0.1"
PATIENCE_SECONDS = 180
# These trade peak speed for start-up time: right for tests, wrong for benchmarks.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch")


class LocalServer:
    """A server whose data, settings and logs are under `home`; `with` starts and stops it.

    `settings` are lines of neo4j.conf. They and `read_only` are read at each start.
    The password is set by the first start in a home, and stays with its data.
    """

    def __init__(
        self,
        home: str | os.PathLike[str],
        *,
        version: str | None = None,
        password: str | None = None,
        bolt_port: int | None = None,
        http_port: int | None = None,
        heap: str = "2g",
        page_cache: str = "512m",
        read_only: bool = False,
        settings: Mapping[str, object] | None = None,
        jvm_flags: Sequence[str] = (),
    ) -> None:
        self.home = Path(home).resolve()
        self.version = chosen_version(version)
        self.username = "neo4j"
        self.password = password or secrets.token_hex(16)
        if len(self.password) < 8:
            raise ServerError("a Neo4j password needs 8 characters or more")
        free_bolt, free_http = _free_ports()
        self.bolt_port = bolt_port or free_bolt
        self.http_port = http_port or free_http
        self.url = f"bolt://{HOST}:{self.bolt_port}"
        self.http_url = f"http://{HOST}:{self.http_port}"
        self.read_only = read_only
        self.settings = {"server.memory.pagecache.size": page_cache, **(settings or {})}
        self.log = self.home / "console.log"
        self.process: subprocess.Popen[bytes] | None = None
        self._jvm_flags = [f"-Xmx{heap}", *jvm_flags]

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, *, detached: bool = False) -> Self:
        """Return once the server answers. A detached one outlives the terminal."""
        if self.process and self.process.poll() is None:
            return self
        if self.read_only and not (self.home / "data/databases/neo4j").exists():
            # Neo4j cannot create a database that is read-only from the outset.
            self.read_only = False
            self.start().stop()
            self.read_only = True
        java = [str(find_java(self.version)), "-cp", f"{fetch_jars(self.version)}/*"]
        self._write_settings()
        if not (self.home / "data/databases/system").exists():
            self._set_password(java)
        main = "Neo4jCommunity" if is_calendar_version(self.version) else "CommunityEntryPoint"
        command = [
            *java,
            *self._jvm_flags,
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
            f"org.neo4j.server.{main}",
            f"--home-dir={self.home}",
            f"--config-dir={self.home / 'conf'}",
            "--console-mode",
        ]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=detached,
            )
        try:
            self._wait_until_started(self.process)
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self) -> None:
        """Shut down cleanly."""
        self._end(signal.SIGTERM)

    def kill(self) -> None:
        """End at once, as in a crash."""
        self._end(signal.SIGKILL)

    def _end(self, how: signal.Signals) -> None:
        if self.process:
            self.process.send_signal(how)
            self.process.wait(PATIENCE_SECONDS)
            self.process = None

    def _write_settings(self) -> None:
        settings = {
            "server.databases.default_to_read_only": self.read_only,
            "db.tx_log.preallocate": False,
            **self.settings,
            "server.default_listen_address": HOST,
            "server.https.enabled": False,
            "dbms.usage_report.enabled": False,
            "client.allow_telemetry": False,
        }
        for connector, port in (("bolt", self.bolt_port), ("http", self.http_port)):
            settings[f"server.{connector}.listen_address"] = f"{HOST}:{port}"
            settings[f"server.{connector}.advertised_address"] = f"{HOST}:{port}"
        if is_calendar_version(self.version):
            # Left on, these announce the server to the local network.
            settings["server.fleet_discovery.enabled"] = False
            settings["dbms.fleet_manager.enabled"] = False
            # As in the neo4j.conf that Neo4j ships; the setting's own default is Cypher 5.
            settings.setdefault("db.query.default_language", "CYPHER_25")
        (self.home / "conf").mkdir(parents=True, exist_ok=True)
        (self.home / "conf/neo4j.conf").write_text(
            "".join(
                f"{name}={str(value).lower() if isinstance(value, bool) else value}\n"
                for name, value in settings.items()
            )
        )

    def _set_password(self, java: list[str]) -> None:
        # A private file of arguments keeps the password out of the list of processes.
        quoted = self.password.replace("\\", "\\\\").replace('"', '\\"')
        with tempfile.NamedTemporaryFile("w", dir=self.home) as arguments:
            arguments.write(f'org.neo4j.cli.AdminTool dbms set-initial-password -- "{quoted}"\n')
            arguments.flush()
            admin = subprocess.run(
                [*java, *QUICK_START, f"@{arguments.name}"],
                env=os.environ | {"NEO4J_HOME": str(self.home), "NEO4J_CONF": f"{self.home}/conf"},
                capture_output=True,
                text=True,
            )
        if admin.returncode:
            cause = (admin.stderr + admin.stdout).replace(self.password, "***").strip()
            raise ServerError(f"Neo4j could not be set up: {cause}")

    def _wait_until_started(self, process: subprocess.Popen[bytes]) -> None:
        # The server's own log is asked, since an open port could be another program's.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while b" Started.\n" not in self.log.read_bytes():
            if process.poll() is not None or time.monotonic() > deadline:
                if b"Address already in use" in self.log.read_bytes():
                    raise ServerError(f"port {self.bolt_port} or {self.http_port} is in use")
                raise ServerError(f"Neo4j did not start: see {self.log}")
            time.sleep(0.05)


def _free_ports() -> tuple[int, int]:
    with socket.create_server((HOST, 0)) as first, socket.create_server((HOST, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]
