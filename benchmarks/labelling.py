"""How long the web app takes to give the next paper, while it fits in the background."""

import threading
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np

import evipath
from benchmarks.generator import generate
from benchmarks.measures import report
from evipath.serve.listener import listener, server_of, url_of
from evipath.serve.server import application

CORPORA = ()
DOCUMENTS, LABELS = 30_000, 100
SECONDS_TO_READ = 0.5


def session(client: httpx.Client, labels: int) -> np.ndarray:
    """For each label, the seconds to store it and those until there is a next paper."""

    def next_paper() -> dict:
        while (answer := client.get("/app/next").raise_for_status().json())["waiting"]:
            time.sleep(0.02)
        return answer["paper"]

    paper, seconds = next_paper(), []
    for _ in range(labels):
        time.sleep(SECONDS_TO_READ)
        began = time.perf_counter()
        decision = {"id": paper["id"], "labels": [paper["predicted"][0]["id"]], "action": "label"}
        client.post("/app/label", json=decision).raise_for_status()
        stored = time.perf_counter()
        paper = next_paper()
        seconds.append((stored - began, time.perf_counter() - stored))
    return np.array(seconds)


def measured(papers: evipath.Collection, labels: int = LABELS) -> np.ndarray:
    listening, server = listener("127.0.0.1", 0), server_of(application(papers))
    thread = threading.Thread(target=server.run, args=([listening],))
    thread.start()
    try:
        with httpx.Client(base_url=url_of(listening), timeout=60, trust_env=False) as client:
            return session(client, labels)
    finally:
        server.should_exit = True
        thread.join()


def run(corpora: Sequence[str]) -> str:
    """It generates its own collection, whichever corpora are asked for."""
    with TemporaryDirectory() as folder, evipath.open(Path(folder, "store")) as papers:
        papers.load(generate(Path(folder, "source"), DOCUMENTS))
        seconds = measured(papers)
    names = "median", "95th percentile", "slowest"
    rows = [
        {"step": step}
        | {
            name: f"{1000 * value:.0f} ms"
            for name, value in zip(names, np.percentile(times, [50, 95, 100]), strict=True)
        }
        for step, times in zip(("store the label", "next paper"), seconds.T, strict=True)
    ]
    return report(
        rows,
        f"{LABELS} labels over HTTP, {SECONDS_TO_READ} s apart, in {DOCUMENTS:,} generated "
        "documents. The wait for the very first paper is left out; any later wait counts.",
    )
