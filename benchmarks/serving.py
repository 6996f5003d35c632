"""Suggestions over HTTP, beside Annif's own server. It needs what the suite `subjects` needs."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import psutil

from benchmarks.measures import report, verdict
from benchmarks.subject_tasks import read_rows, task_of
from benchmarks.subjects import answers_of
from evipath import EvipathError

CORPORA = ("mesh-medline",)
CLIENTS = (1, 4)
ROUNDS, SECONDS, WARM_UP = 2, 2.5, 20
TARGET = 2
PROJECT = "ensemble"
FORM = {"content-type": "application/x-www-form-urlencoded"}


class Server:
    def __init__(self, process: psutil.Process, port: int):
        self.process = process
        self.port = port

    def ask(self, bodies: Iterator[str], seconds: float = float("inf")) -> int:
        """One request after another, on one connection. Gives how many were answered."""
        end, count = time.perf_counter() + seconds, 0
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            while time.perf_counter() < end and (body := next(bodies, None)):
                connection.request("POST", f"/v1/projects/{PROJECT}/suggest", body.encode(), FORM)
                if b'"results"' not in (answer := connection.getresponse().read()):
                    raise EvipathError(f"the server refused: {answer[:200]!r}")
                count += 1
        return count

    def measured(self, bodies: Sequence[str], clients: int) -> tuple[int, float, float]:
        """The answers, with the seconds that they took on the wall and of the server's CPU."""
        began, spent, feed = time.perf_counter(), sum(self.process.cpu_times()[:2]), cycle(bodies)
        with ThreadPoolExecutor(clients) as pool:
            count = sum(pool.map(lambda _: self.ask(feed, SECONDS), range(clients)))
        return count, time.perf_counter() - began, sum(self.process.cpu_times()[:2]) - spent


def run(corpora: Sequence[str]) -> str:
    rows = []
    for name in corpora:
        with TemporaryDirectory() as scratch, ExitStack() as stack:
            kept, task = Path(os.environ.get("EVIPATH_STORES") or scratch), task_of(name)
            for side in "annif", "evipath":
                answers_of(side, task, kept)
            work = kept.absolute() / "subjects" / name
            servers = [stack.enter_context(each) for each in _servers(work, Path(scratch))]
            texts = read_rows(work / "annif" / "test.csv")
            bodies = [urlencode({"text": row["text"], "limit": 10}) for row in texts]
            for server in servers:
                server.ask(iter(bodies[-WARM_UP:]))
            rows += [{"corpus": name} | _cells(servers, bodies, clients) for clients in CLIENTS]
    return report(
        rows,
        "Requests a second to `/v1/projects/ID/suggest`, for ten subjects of one test text. Each "
        "side is one warm uvicorn process that logs no requests, and they take turns. Annif "
        "serves the ensemble of `subjects`. In brackets: per second of the server's CPU time.",
    )


def _cells(servers: Sequence[Server], bodies: Sequence[str], clients: int) -> dict[str, str]:
    turns = [[server.measured(bodies, clients) for server in servers] for _ in range(ROUNDS)]
    totals = [map(sum, zip(*side, strict=True)) for side in zip(*turns, strict=True)]
    theirs, ours = [(count / wall, count / cpu) for count, wall, cpu in totals]
    return {
        "clients": str(clients),
        "Annif": "{:.0f} ({:.0f})".format(*theirs),
        "evipath": "{:.0f} ({:.0f})".format(*ours),
        "ratio": f"{ours[0] / theirs[0]:.1f} ({ours[1] / theirs[1]:.1f})",
        "target": verdict(ours[0] / theirs[0], TARGET),
    }


def _servers(work: Path, scratch: Path) -> list:
    uvicorn, trained = Path(os.environ.get("EVIPATH_ANNIF", ""), "bin", "uvicorn"), work / "annif"
    store = shutil.copy(work / "evipath" / "store.db", scratch)
    return [
        _started(
            [uvicorn, "--factory", "annif:create_app", "--no-access-log"],
            scratch / "annif.log",
            ANNIF_PROJECTS=str(trained / "projects.cfg"),
            ANNIF_DATADIR=str(trained / "data"),
            NLTK_DATA=os.environ.get("NLTK_DATA", str(trained / "nltk")),
        ),
        _started(
            [sys.executable, "-m", "evipath", "serve", store, "--project", PROJECT],
            scratch / "evipath.log",
            EVIPATH_TOKEN="",
        ),
    ]


@contextmanager
def _started(line: list, log: Path, **environment: str) -> Iterator[Server]:
    with log.open("w") as output:
        process = subprocess.Popen(
            [*line, "--port", "0"], stdout=output, stderr=output, env=os.environ | environment
        )
    try:
        while not (found := re.search(r"http://127\.0\.0\.1:(\d+)\D", log.read_text())):
            if process.poll() is not None:
                raise EvipathError(f"a server did not start: {log.read_text()}")
            time.sleep(0.1)
        yield Server(psutil.Process(process.pid), int(found[1]))
    finally:
        process.terminate()
        process.wait()
