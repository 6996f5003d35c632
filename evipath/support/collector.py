"""Make garbage collections rare during bulk work."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

BULK_THRESHOLD = 1_000_000

_lock = threading.Lock()
_users = 0
_usual = gc.get_threshold()[0]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Documents hold no cycles, and scanning them again and again slows a large load.

    The program's other cycles are still collected, after every BULK_THRESHOLD new objects.
    The threshold is the process's, so the first to enter raises it and the last puts it back.
    """
    global _users, _usual
    with _lock:
        if not _users:
            _usual = gc.get_threshold()[0]
            if 0 < _usual < BULK_THRESHOLD:  # 0 means that the program has turned collection off
                gc.set_threshold(BULK_THRESHOLD)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users and gc.get_threshold()[0] == BULK_THRESHOLD:
                gc.set_threshold(_usual)
