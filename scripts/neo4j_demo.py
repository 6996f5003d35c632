"""`make neo4j` and `make neo4j-stop`: a server in the background that holds the demo."""

import argparse
import fcntl
import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from evipath.browser.links import STYLE
from evipath.cli.browser import open_on_a_desktop
from scripts.neo4j_install import ServerError, chosen_version
from scripts.neo4j_server import HOST, PATIENCE_SECONDS, LocalServer

DEMO = Path(__file__).parents[1] / "evipath/demo"
USUAL_HOME = Path(__file__).resolve().parents[1] / "build/neo4j"


def is_running(home: Path) -> bool:
    """Ask the lock that Neo4j holds on its data: after a reboot a process id proves nothing."""
    lock = home / "data/databases/store_lock"
    if not lock.exists():
        return False
    with lock.open("a") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return True
    return False


def last_start(home: Path) -> dict[str, Any]:
    record = home / "server.json"
    return json.loads(record.read_text()) if record.exists() else {}


def known_password(home: Path) -> str | None:
    if (home / "password").exists():
        return (home / "password").read_text().strip()
    password = os.environ.get("NEO4J_PASSWORD")
    if not password and (home / "data/databases/system").exists():
        raise ServerError(f"{home} was set up with NEO4J_PASSWORD: set it again")
    return password


def style_at_login() -> dict[str, str]:
    """The setting by which Browser styles itself. JSON, since a semicolon would end the command."""
    style = {
        selector: dict(re.findall(r'([\w-]+): "?(.*?)"?;', body))
        for selector, body in re.findall(r"(?ms)^(\S+) \{$(.*?)^\}", STYLE.read_text("utf-8"))
    }
    return {"browser.post_connect_cmd": f"style {json.dumps(style)}"}


def start(home: Path, bolt_port: int | None, http_port: int | None) -> LocalServer:
    last, password = last_start(home), known_password(home)
    if last and last["version"] != chosen_version():
        # A newer server would upgrade the data for good.
        raise ServerError(
            f"{home} holds data of Neo4j {last['version']}: name that version in "
            "EVIPATH_NEO4J_VERSION, or another folder in NEO4J_FOLDER"
        )
    running = is_running(home)
    if running:
        bolt_port = http_port = None
    server = LocalServer(
        home,
        password=password,
        bolt_port=bolt_port or last.get("bolt_port", 7687),
        http_port=http_port or last.get("http_port", 7474),
        settings=style_at_login(),
    )
    if running:
        return server
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not password:
        (home / "password").touch(mode=0o600)
        (home / "password").write_text(server.password + "\n")
    print(f"Starting Neo4j {server.version}; the first start downloads it.", flush=True)
    server.start(detached=True)
    assert server.process
    record = {name: getattr(server, name) for name in ("version", "bolt_port", "http_port")}
    (home / "server.json").write_text(json.dumps(record | {"pid": server.process.pid}))
    return server


def show_demo(server: LocalServer) -> None:
    environment = os.environ | {
        "NEO4J_USERNAME": server.username,
        "NEO4J_PASSWORD": server.password,
        "NEO4J_DATABASE": "neo4j",
        "EVIPATH_BROWSER_URL": server.http_url,
    }

    def line(command: str, *arguments: str) -> list[str]:
        program = Path(sys.executable).with_name("evipath")
        # A collection of its own keeps the demo out of whatever the user loads later.
        return [str(program), command, server.url, *arguments, "--collection", "demo"]

    def evipath(*arguments: str) -> str:
        done = subprocess.run(line(*arguments), env=environment, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(done.returncode)
        return done.stdout

    print(evipath("load", str(DEMO)), evipath("classify", "--save"), sep="", flush=True)
    link = json.loads(evipath("explain", "p07", "--browser", "--json"))["browser"]
    file, login = server.home / "password", f"NEO4J_USERNAME={server.username}"
    if file.exists():
        login += f' NEO4J_PASSWORD="$(cat {shlex.quote(str(file))})"'
    folder = "" if server.home == USUAL_HOME else f" NEO4J_FOLDER={shlex.quote(str(server.home))}"
    print(f"Neo4j runs at {server.url}. To stop it:\n  make neo4j-stop{folder}")
    print(f"For Browser's saved queries:\n  {login} {shlex.join(line('browser'))}\n")
    where = file if file.exists() else "NEO4J_PASSWORD"
    print(f"Log in as {server.username}, with the password in {where}")
    print(f"Open this link, and press Run:\n{link}")
    open_on_a_desktop(link)


def stop(home: Path) -> None:
    if not is_running(home):
        print("Neo4j is not running.")
        return
    last = last_start(home)
    if not last:
        raise ServerError("Neo4j is still starting: try again in a moment")
    os.kill(last["pid"], signal.SIGTERM)
    deadline = time.monotonic() + PATIENCE_SECONDS
    # The data is unlocked some seconds before the ports are free for the next start.
    while is_running(home) or _is_listening(last["http_port"]) or _is_listening(last["bolt_port"]):
        if time.monotonic() > deadline:
            raise ServerError(f"Neo4j has not stopped: see {home / 'console.log'}")
        time.sleep(0.1)
    print(f"Neo4j has stopped. Its data stays in {home}.")


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["start", "stop"])
    parser.add_argument("home", type=Path)
    parser.add_argument("--bolt-port", type=int)
    parser.add_argument("--http-port", type=int)
    options = parser.parse_args()
    try:
        if options.action == "start":
            show_demo(start(options.home, options.bolt_port, options.http_port))
        else:
            stop(options.home)
    except ServerError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
