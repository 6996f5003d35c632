"""The test of Callaghan and Müller-Hansen (2020), Systematic Reviews 9:273.

Had the recall been missed, how likely is it that the latest documents held so few of the class?
It takes them for a random sample of what was left, which is cautious where the ranking works.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from itertools import groupby, pairwise

import numpy as np

from evipath.support.lists import run_starts

# A table whose hits come in runs this long, on average, is taken to have been sorted.
SORTED_RUN = 8


def p_value(
    hits: np.ndarray, left: int, recall: float, before: int = 0, starts: np.ndarray | None = None
) -> float:
    """`hits` is in the order of reading, and `before` were found ahead of it.

    `starts` marks the places from which the latest documents may be counted; by default, all.
    """
    found = before + int(hits.sum())
    missing = math.floor(found / recall + 1e-9) + 1 - found
    if missing > left:
        return 0.0
    places = np.arange(len(hits)) if starts is None else np.flatnonzero(starts)
    seen = np.cumsum(hits[::-1])[::-1][places]
    longest = run_starts(seen)  # of samples with the same hits, the longest says the most
    factorials = np.append(0, np.cumsum(np.log(np.arange(1, len(hits) + left + 1))))

    def ways(among: int, chosen: np.ndarray | int) -> np.ndarray:
        return factorials[among] - factorials[chosen] - factorials[among - chosen]

    least = 1.0
    for size, held in zip(len(hits) - places[longest], seen[longest], strict=True):
        # The chance that `missing` or more lie outside the sample, by the shorter of its two sums.
        relevant = held + missing
        fewer = np.arange(max(0, relevant - size), missing)
        more = np.arange(missing, min(relevant, left) + 1)
        outside = more if len(more) <= len(fewer) else fewer
        logs = ways(left, outside) + ways(size, relevant - outside) - ways(size + left, relevant)
        chance = float(np.exp(logs).sum())
        least = min(least, chance if outside is more else 1 - chance)
    return max(least, 0.0)


def trusted_starts(
    hits: np.ndarray, decisions: Sequence[Hashable], tables: np.ndarray
) -> np.ndarray:
    """The places where a sample may start: not inside a table that was sorted by decision.

    `tables` has one number for the rows of a table, and another for each label given alone.
    """
    starts = np.ones(len(hits), bool)
    edges = [*run_starts(tables).tolist(), len(hits)]
    parts = [slice(begin, end) for begin, end in pairwise(edges)]
    for part in parts:
        if part.stop - part.start > 1 and _is_sorted(hits[part], decisions[part]):
            starts[part.start + 1 : part.stop] = False
    for one, after in pairwise(parts):
        # A table of the class and then a table of the rest are one sorted table.
        if after.stop - after.start > 1 and hits[one].all() and not hits[after].any():
            starts[after] &= one.stop - one.start == 1
    return starts


def _is_sorted(hits: np.ndarray, decisions: Sequence[Hashable]) -> bool:
    if hits.all() or not hits.any():
        return False
    runs = [decision for decision, _ in groupby(decisions)]
    runs_of_hits = int(hits[run_starts(hits)].sum())
    return len(runs) == len(set(runs)) or hits.sum() >= SORTED_RUN * runs_of_hits
