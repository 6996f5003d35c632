"""Level-wise induction of the best k rules from a set of items."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.kernels import helper
from evipath.engine.rules.cache import Cache
from evipath.engine.rules.counts import (
    CLASSES,
    PAIRS,
    SUPPORT,
    Projection,
    class_counts,
    fewest_others,
)
from evipath.engine.rules.settings import CRITERIA, RulesSettings

# Columns of `Found.rules`; the eset's items follow them.
LABEL, COUNT, COVER, ORDER, SIZE, ESET = range(6)
# The column of `Found.measures` after the four criteria: the sum of those in use.
MERIT = len(CRITERIA)
# Columns of `Scratch.tree`.
PARENT, LAST = range(2)
# Counting an eset costs its smallest dset and this much more, out of the document's budget.
OVERHEAD = 20
MOST_ESETS = 1 << 21
_SLACK = 1e-12


class Limits(NamedTuple):
    used: tuple[bool, bool, bool, bool]
    thresholds: tuple[float, float, float, float]
    min_support: float
    min_documents: int
    smoothing: float
    drop_redundant: bool
    max_size: int
    budget: int

    @classmethod
    def of(cls, rules: RulesSettings) -> Limits:
        a, b, c, d = (criterion in rules.criteria for criterion in CRITERIA)
        w, x, y, z = (
            getattr(rules, f"min_{criterion}") - _SLACK if criterion in rules.criteria else -1.0
            for criterion in CRITERIA
        )
        return cls(
            (a, b, c, d),
            (w, x, y, z),
            float(rules.min_support),
            int(rules.min_documents),
            float(rules.smoothing),
            bool(rules.drop_redundant),
            int(rules.max_size),
            int(rules.budget),
        )


class Found(NamedTuple):
    """Room for k rules and one candidate."""

    rules: np.ndarray
    measures: np.ndarray

    @classmethod
    def room(cls, k: int, limits: Limits) -> Found:
        return cls(
            np.zeros((k + 1, ESET + limits.max_size), np.int32), np.zeros((k + 1, MERIT + 1))
        )


class Scratch(NamedTuple):
    dense: np.ndarray
    eset: np.ndarray
    promise: np.ndarray
    """For each item, its best confidence if it is frequent, and else -1."""
    base: np.ndarray
    tree: np.ndarray
    """Frequent esets, each as its parent in the tree and its last item's place in `base`."""

    @classmethod
    def room(cls, classes: int, items: int, limits: Limits) -> Scratch:
        esets = items + min(limits.budget // OVERHEAD, MOST_ESETS) + 1
        return cls(
            np.zeros(classes, np.int32),
            np.empty(limits.max_size, np.int32),
            np.empty(items),
            np.empty(items, np.int32),
            np.empty((esets, 2), np.int32),
        )


class _Search(NamedTuple):
    """What stays the same while one document's rules are induced."""

    projection: Projection
    limits: Limits
    cache: Cache
    found: Found
    room: Scratch


class _Ranking(NamedTuple):
    """How far `Found` is filled."""

    kept: int
    settled: int
    """The rules of earlier levels, which come first and are never replaced."""
    worst: int
    tried: int
    """How many esets have been counted. Their order settles ties."""


@helper
def induce(
    view: Projection, items: np.ndarray, limits: Limits, cache: Cache, found: Found, room: Scratch
) -> int:
    """Fill `found` with the most general strong rules, the best of the last level; count them.

    As in the paper: first the rules of one item, then of two, and so on, until there are k or no
    eset is left to extend. The budget, and trying the most promising items first, are our own.
    """
    search, k = _Search(view, limits, cache, found, room), len(found.rules) - 1
    ranking = _first_level(search, items)
    if ranking.kept == k or limits.max_size == 1:
        return ranking.kept
    frequent = _order_by_promise(items, room)
    level, budget = (int(np.int64(0)), frequent), limits.budget  # one type, so one compilation
    for size in range(2, limits.max_size + 1):
        ranking, level, budget = _next_level(search, size, level, frequent, ranking, budget)
        if ranking.kept == k or level[0] == level[1]:
            break
    return ranking.kept


@helper
def _first_level(search: _Search, items: np.ndarray) -> _Ranking:
    """Rank the rules of each item alone, and note its promise."""
    eset, ranking = search.room.eset[:1], _Ranking(0, 0, 0, 0)
    for place in range(len(items)):
        eset[0] = items[place]
        ranking, promise = _rank_rules(search, eset, ranking)
        search.room.promise[place] = promise
    return ranking


@helper
def _next_level(
    search: _Search, size: int, level: tuple[int, int], frequent: int, before: _Ranking, budget: int
) -> tuple[_Ranking, tuple[int, int], int]:
    """Extend each eset of a level, which is a range of the tree, by each later frequent item.

    The frequent results are the next level. It is empty once the budget or the tree is used up.
    """
    tree, eset = search.room.tree, search.room.eset[:size]
    ranking = _Ranking(before.kept, before.kept, before.worst, before.tried)
    start = end = level[1]
    for parent in range(level[0], level[1]):
        _spell(search.room, parent, eset[:-1])
        for last in range(tree[parent, LAST] + 1, frequent):
            eset[size - 1] = search.room.base[last]
            budget -= OVERHEAD + fewest_others(search.projection, eset)
            if budget < 0 or end == len(tree):
                return ranking, (end, end), budget
            ranking, promise = _rank_rules(search, eset, ranking)
            if promise >= 0:
                tree[end, PARENT], tree[end, LAST] = parent, last
                end += 1
    return ranking, (start, end), budget


@helper
def _spell(room: Scratch, node: int, eset: np.ndarray) -> None:
    """Write out the items of an eset in the tree."""
    for place in range(len(eset) - 1, -1, -1):
        eset[place], node = room.base[room.tree[node, LAST]], room.tree[node, PARENT]


@helper
def _rank_rules(search: _Search, eset: np.ndarray, ranking: _Ranking) -> tuple[_Ranking, float]:
    """Offer each strong rule eset -> class. Also gives the eset's promise: -1 if it is rare."""
    view, limits, cache, found, room = search
    kept, settled, worst, tried = ranking
    k, most = len(found.rules) - 1, 0
    counts = cache.counts[class_counts(view, eset, cache, room.dense)]
    cover = counts[SUPPORT]
    if cover >= limits.min_documents:
        for pair in range(PAIRS, PAIRS + 2 * counts[CLASSES], 2):
            label, count = counts[pair], counts[pair + 1]
            if count == 0 or count < limits.min_support * view.total - 1e-9:
                continue
            most = max(most, count)
            if not _measure(view, label, count, cover, limits, found.measures[k]):
                continue
            if kept == k and found.measures[k, MERIT] < found.measures[worst, MERIT]:
                continue
            if limits.drop_redundant and _is_redundant(found.rules[:settled], eset, label):
                continue
            _describe(found.rules[k], eset, label, count, cover, tried + 1)
            kept, worst = offer(found, kept, settled, worst)
    return _Ranking(kept, settled, worst, tried + 1), most / (cover + 1) if most else -1.0


@helper
def offer(found: Found, kept: int, settled: int, worst: int) -> tuple[int, int]:
    """Keep the candidate if there is room, or in place of a worse rule that is not settled."""
    k = len(found.rules) - 1
    if kept < k:
        worst = kept
        kept += 1
    elif not _beats(found, k, worst):
        return kept, worst
    for column in range(found.rules.shape[1]):
        found.rules[worst, column] = found.rules[k, column]
    for column in range(MERIT + 1):
        found.measures[worst, column] = found.measures[k, column]
    if kept == k:
        for rule in range(settled, k):
            if _beats(found, worst, rule):
                worst = rule
    return kept, worst


@helper
def _beats(found: Found, one: int, other: int) -> bool:
    if found.measures[one, MERIT] != found.measures[other, MERIT]:
        return found.measures[one, MERIT] > found.measures[other, MERIT]
    if found.rules[one, COUNT] != found.rules[other, COUNT]:
        return found.rules[one, COUNT] > found.rules[other, COUNT]
    if found.rules[one, ORDER] != found.rules[other, ORDER]:
        return found.rules[one, ORDER] < found.rules[other, ORDER]
    return found.rules[one, LABEL] < found.rules[other, LABEL]


@helper
def _measure(
    view: Projection, label: int, count: int, cover: int, limits: Limits, out: np.ndarray
) -> bool:
    """Whether a rule is strong. Each measure is one division, so equal fractions come out equal."""
    both, members = np.float64(count), np.float64(view.sizes[label])
    if both + limits.smoothing < limits.thresholds[0] * cover:
        return False
    smoothed = both * view.total + limits.smoothing * members
    out[0] = smoothed / ((cover + limits.smoothing) * view.total)
    if out[0] < limits.thresholds[0]:
        return False
    inside, outside = both * (view.total - members), (cover - both) * members
    out[1] = inside / (inside + outside) if outside else 1.0
    out[2] = both * both / (cover * members)
    out[3] = both / (cover + members - both)
    merit = 0.0
    for criterion in range(MERIT):
        if out[criterion] < limits.thresholds[criterion]:
            return False
        merit += out[criterion] * limits.used[criterion]
    out[MERIT] = merit
    return True


@helper
def _describe(
    rule: np.ndarray, eset: np.ndarray, label: int, count: int, cover: int, order: int
) -> None:
    rule[LABEL], rule[COUNT], rule[COVER] = label, count, cover
    rule[ORDER], rule[SIZE] = order, len(eset)
    for place in range(len(eset)):
        rule[ESET + place] = eset[place]


@helper
def _is_redundant(shorter: np.ndarray, eset: np.ndarray, label: int) -> bool:
    for rule in range(len(shorter)):
        if shorter[rule, LABEL] == label:
            shared = 0
            for place in range(shorter[rule, SIZE]):
                for item in eset:
                    shared += item == shorter[rule, ESET + place]
            if shared == shorter[rule, SIZE]:
                return True
    return False


@helper
def _order_by_promise(items: np.ndarray, room: Scratch) -> int:
    """Put the frequent items in `base`, best first, and at the root of the tree."""
    order, frequent = room.base, 0
    for place in range(len(items)):
        if room.promise[place] >= 0:
            at = frequent
            while at and room.promise[order[at - 1]] < room.promise[place]:
                order[at] = order[at - 1]
                at -= 1
            order[at] = place
            frequent += 1
    for at in range(frequent):
        order[at] = items[order[at]]
        room.tree[at, PARENT], room.tree[at, LAST] = -1, at
    return frequent
