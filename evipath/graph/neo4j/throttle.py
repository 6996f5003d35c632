"""Bound the write transactions that are open at once, since they share the server's memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

MOST_WRITERS = 8


class Throttle:
    def __init__(self) -> None:
        self.limit = MOST_WRITERS
        self._open = 0
        self._changed = threading.Condition()

    @contextmanager
    def turn(self) -> Iterator[int]:
        """Wait for a place. Gives the limit under which it was got."""
        with self._changed:
            self._changed.wait_for(lambda: self._open < self.limit)
            self._open += 1
            limit = self.limit
        try:
            yield limit
        finally:
            with self._changed:
                self._open -= 1
                self._changed.notify_all()

    def halve(self, limit: int) -> None:
        """That limit was too high. Writers that fail together lower it only once."""
        with self._changed:
            self.limit = min(self.limit, max(limit // 2, 1))
