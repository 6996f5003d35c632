"""A bounded cache of rules that discards the least frequently used.

An entry holds an eset's count in every class, which answers all of its rules under any
thresholds. An eset hashes to a group of WAYS entries, and the least used of those makes room.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from evipath.engine.graph import Training

WAYS = 8
MOST_BYTES = 1 << 27


class Cache(NamedTuple):
    keys: np.ndarray
    uses: np.ndarray
    counts: np.ndarray
    """A row for each entry, and a last row for counts that are not kept."""
    tally: np.ndarray
    """Hits, misses and entries."""


class CachePool:
    """One cache for each thread at work, so that kernels need no locks."""

    def __init__(self, size: int, classes: int):
        self._width = counts_width(classes)
        self._size = min(size, MOST_BYTES // (4 * self._width))
        self._idle: list[Cache] = []
        self._all: list[Cache] = []

    @contextmanager
    def borrowed(self) -> Iterator[Cache]:
        try:
            cache = self._idle.pop()
        except IndexError:
            cache = Cache(
                np.zeros(self._size, np.uint64),
                np.zeros(self._size, np.int64),
                np.empty((self._size + 1, self._width), np.int32),
                np.zeros(3, np.int64),
            )
            self._all.append(cache)
        yield cache
        self._idle.append(cache)

    def statistics(self) -> dict[str, int]:
        return {
            "hits": sum(int(cache.tally[0]) for cache in self._all),
            "misses": sum(int(cache.tally[1]) for cache in self._all),
            "entries": sum(int(cache.tally[2]) for cache in self._all),
        }


def counts_width(classes: int) -> int:
    """Support, the number of classes that occur, and then (class, count) pairs."""
    return 2 + 2 * classes


_pools: WeakKeyDictionary[object, dict[int, CachePool]] = WeakKeyDictionary()
_pools_lock = threading.Lock()


def pool_for(training: Training, size: int) -> CachePool:
    """Caches live and die with a training's identity, which any write replaces: none is stale."""
    with _pools_lock:
        pools = _pools.setdefault(training.identity, {})
        return pools.setdefault(size, CachePool(size, len(training.classes)))
