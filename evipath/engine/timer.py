"""Time work without the compiling that it sets off."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """The result, and the seconds during which no kernel was being compiled or loaded."""
    from numba.core import event

    compiling = event.TimingListener()
    began = time.perf_counter()
    with event.install_listener("numba:compiler_lock", compiling):
        result = work()
    return result, time.perf_counter() - began - (compiling.duration if compiling.done else 0.0)
