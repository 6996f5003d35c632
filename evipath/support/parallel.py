"""Use every core through threads. Kernels release the GIL.

Numba's own thread pools are avoided: they do not survive a fork or calls from two threads.
"""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORKER = "evipath-worker"


def thread_count() -> int:
    """EVIPATH_THREADS, or the cores that this process may use."""
    asked = os.environ.get("EVIPATH_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """Results in order. Few jobs run ahead, which bounds memory and lets Ctrl-C stop soon."""
    nested = threading.current_thread().name.startswith(_WORKER)
    if len(jobs) < 2 or nested or (threads := thread_count()) == 1:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(threads, _WORKER)
    try:
        running: deque[Future[Result]] = deque()
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
