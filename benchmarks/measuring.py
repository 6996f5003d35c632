"""Time rivals side by side, and report in Markdown with the hardware."""

import platform
import re
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import NamedTuple

from evipath.parallel import thread_count

RUNS = 5


class Timing(NamedTuple):
    score: float
    seconds: float


def side_by_side(*rivals: Callable[[], float], runs: int = RUNS) -> list[Timing]:
    """Each rival's score from a warm-up run, and its median wall time after that.

    Rivals take turns, so that a change in the machine's load falls on all of them.
    """
    scores = [rival() for rival in rivals]
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(runs):
        for rival, seconds in zip(rivals, times, strict=True):
            began = time.perf_counter()
            rival()
            seconds.append(time.perf_counter() - began)
    return [Timing(score, median(seconds)) for score, seconds in zip(scores, times, strict=True)]


def verdict(value: float, least: float | None, unit: str = "") -> str:
    if least is None:
        return "none"
    return f"{least:g}{unit}: {'met' if value >= least else 'missed'}"


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "scikit-learn"))
    return (
        f"{model[1] if model else platform.machine()}, threads: {thread_count()}; "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}."
    )


def report(rows: Sequence[dict[str, str]], note: str) -> str:
    """A table whose header is the keys of a row, with what was measured and on what."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"{table}\n\n{note}\n\n{hardware()}"
