"""Count an eset in each class by intersecting dsets, through the cache."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.bisection import find
from evipath.engine.kernels import helper, inlined
from evipath.engine.rules.cache import WAYS, Cache
from evipath.engine.rules.items import OWN, Dsets
from evipath.support.lists import Lists

SUPPORT, CLASSES, PAIRS = range(3)


class Projection(NamedTuple):
    """The training set as one document sees it: without that document itself."""

    dsets: Dsets
    labels: Lists
    row: int
    """-1 unless the document is stored."""
    own_row: int
    """-1 unless the document is labelled."""
    neighbours: np.ndarray
    sizes: np.ndarray
    total: int


@inlined
def dset(view: Projection, item: int) -> np.ndarray:
    if item == view.dsets.first[OWN]:
        return view.neighbours
    return view.dsets.rows[view.dsets.starts[item] : view.dsets.starts[item + 1]]


@helper
def holds(rows: np.ndarray, row: int) -> bool:
    return find(rows, 0, len(rows), row) >= 0


@helper
def rarest(view: Projection, eset: np.ndarray) -> int:
    best = eset[0]
    for item in eset[1:]:
        if len(dset(view, item)) < len(dset(view, best)):
            best = item
    return best


@helper
def fewest_others(view: Projection, eset: np.ndarray) -> int:
    """The size of the smallest dset without the document, which storing it does not change."""
    fewest = len(dset(view, rarest(view, eset)))
    for item in eset:
        rows = dset(view, item)
        if len(rows) == fewest and holds(rows, view.row):
            return fewest - 1
    return fewest


@helper
def class_counts(view: Projection, eset: np.ndarray, cache: Cache, dense: np.ndarray) -> int:
    """The row of `cache.counts` that now holds the eset's counts.

    `dense` is scratch space, all zeros before and after.
    """
    slot, found = _slot(view, eset, cache)
    counts = cache.counts[slot]
    if not found:
        _intersect(view, eset, counts, dense)
    if view.own_row < 0:
        return slot
    for item in eset:
        if not holds(dset(view, item), view.own_row):
            return slot
    without = cache.counts[len(cache.keys)]
    for place in range(PAIRS + 2 * counts[CLASSES]):
        without[place] = counts[place]
    without[SUPPORT] -= 1
    own = view.labels.items[view.labels.starts[view.own_row] : view.labels.starts[view.own_row + 1]]
    for pair in range(PAIRS, PAIRS + 2 * counts[CLASSES], 2):
        without[pair + 1] -= holds(own, without[pair])
    return len(cache.keys)


@helper
def _intersect(view: Projection, eset: np.ndarray, counts: np.ndarray, dense: np.ndarray) -> None:
    starts, classes = view.labels.starts, view.labels.items
    lead = rarest(view, eset)
    support, end = 0, PAIRS
    for row in dset(view, lead):
        shared = starts[row] < starts[row + 1]
        if len(eset) > 1:
            for item in eset:
                shared = shared and (item == lead or holds(dset(view, item), row))
        if shared:
            support += 1
            for place in range(starts[row], starts[row + 1]):
                label = classes[place]
                if not dense[label]:
                    counts[end] = label
                    end += 2
                dense[label] += 1
    for pair in range(PAIRS, end, 2):
        counts[pair + 1] = dense[counts[pair]]
        dense[counts[pair]] = 0
    counts[SUPPORT], counts[CLASSES] = support, (end - PAIRS) // 2


@helper
def _slot(view: Projection, eset: np.ndarray, cache: Cache) -> tuple[int, bool]:
    """Where an eset's counts are or belong, and whether they are there already."""
    size = len(cache.keys)
    key = np.uint64(0)
    for item in eset:
        if item == view.dsets.first[OWN]:  # its dset differs for every document
            return size, False
        key += _scramble(np.uint64(view.dsets.keys[item]))
    if not size:
        cache.tally[1] += 1
        return size, False
    ways = min(WAYS, size)
    group = np.int64((key >> np.uint64(32)) * np.uint64(size // ways) >> np.uint64(32))
    least = begin = int(group) * ways
    for slot in range(begin, begin + ways):
        if cache.keys[slot] == key:
            cache.uses[slot] += 1
            cache.tally[0] += 1
            return slot, True
        if cache.uses[slot] < cache.uses[least]:
            least = slot
    cache.tally[2] += cache.uses[least] == 0
    cache.keys[least], cache.uses[least] = key, 1
    cache.tally[1] += 1
    return least, False


@helper
def _scramble(key: np.uint64) -> np.uint64:
    """SplitMix64's finaliser: one to one, so the keys of single items never collide."""
    key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return key ^ key >> np.uint64(31)
