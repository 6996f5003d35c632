"""Time rivals side by side, and report in Markdown with the hardware."""

import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from evipath.support.parallel import thread_count

RUNS = 5
LONG_SECONDS = 20


class Timing(NamedTuple):
    score: Any
    seconds: float


def side_by_side(*rivals: Callable[[], Any], runs: int = RUNS) -> list[Timing]:
    """Each rival's score from a warm-up run, and its median wall time after that.

    Rivals take turns, so that a change in the machine's load falls on all of them. A first run
    so long that warming up cannot matter is the only one.
    """
    first = [_timed(rival) for rival in rivals]
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(runs):
        for rival, seconds, warm_up in zip(rivals, times, first, strict=True):
            seconds.append((_timed(rival) if warm_up.seconds < LONG_SECONDS else warm_up).seconds)
    return [Timing(one.score, median(seconds)) for one, seconds in zip(first, times, strict=True)]


def _timed(rival: Callable[[], Any]) -> Timing:
    began = time.perf_counter()
    return Timing(rival(), time.perf_counter() - began)


def once(work: Callable[[], Any]) -> float:
    return _timed(work).seconds


def python(*arguments: object) -> Callable[[], str]:
    """A whole process as a rival; its score is its output."""
    line = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.run(line, check=True, capture_output=True, text=True).stdout


def command(*arguments: object) -> Callable[[], str]:
    return python("-m", "evipath", *arguments)


class Usage(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.1f} GB"


def usage(*arguments: object) -> Usage:
    """Of one command. A small process starts it, since a child's peak includes its parent's."""
    starter = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    output, seconds = _timed(python("-c", starter, sys.executable, "-m", "evipath", *arguments))
    return Usage(seconds, int(output.split()[-1]) * 1024 / 1e9)


def verdict_at_most(value: float, most: float, unit: str = "") -> str:
    return f"at most {most:g}{unit}: {'met' if value <= most else 'missed'}"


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


def report(rows: Sequence[dict[str, str]], note: str, with_hardware: bool = True) -> str:
    """A table whose header is the keys of a row, with what was measured and on what."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"{table}\n\n{note}" + (f"\n\n{hardware()}" if with_hardware else "")
