"""Progress bars for long work, on standard error and only where that is a terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

QUIET_SECONDS = 0.4


class _Bars:
    """Appears only once the work has lasted a while, so quick calls pay nothing for it."""

    def __init__(self) -> None:
        self.began = time.monotonic()
        self.display: Progress | None = None
        self.tasks: dict[str, TaskID] = {}

    def update(self, task: str, done: int, total: int) -> None:
        if self.display is None:
            if time.monotonic() - self.began < QUIET_SECONDS:
                return
            from rich.console import Console
            from rich.progress import Progress

            self.display = Progress(console=Console(stderr=True), transient=True)
            self.display.start()
        if task not in self.tasks:
            self.tasks[task] = self.display.add_task(task)
        self.display.update(self.tasks[task], completed=done, total=total)


_bars: ContextVar[_Bars | None] = ContextVar("bars", default=None)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show what `advance` reports inside this block."""
    if _bars.get() or not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    bars = _Bars()
    token = _bars.set(bars)
    try:
        yield
    finally:
        _bars.reset(token)
        if bars.display:
            bars.display.stop()


def advance(task: str, done: int, total: int) -> None:
    """Report how far a task has come."""
    if bars := _bars.get():
        bars.update(task, done, total)
