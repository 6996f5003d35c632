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


@helper
def induce(
    view: Projection, items: np.ndarray, limits: Limits, cache: Cache, found: Found, room: Scratch
) -> int:
    """Fill `found` with the most general strong rules, the best of the last level; count them.

    Longer esets are tried from the most promising items, until the budget is spent.
    """
    k = len(found.rules) - 1
    tree, base = room.tree, room.base
    kept = settled = worst = tried = 0
    frequent = nodes = level_start = level_end = 0
    budget = limits.budget
    size, parent, last = 1, -1, -1
    while True:
        last += 1
        if last >= (len(items) if size == 1 else frequent):  # this parent has no more children
            parent += 1
            if size == 1 or parent == level_end:
                if kept == k or size == limits.max_size:
                    return kept
                if size == 1:
                    frequent = nodes = _order_by_promise(items, room)
                level_start, level_end = level_end, nodes
                size, parent, settled = size + 1, level_start, kept
                if level_start == level_end:
                    return kept
            last = tree[parent, 1]
            continue
        eset = room.eset[:size]
        eset[size - 1] = items[last] if size == 1 else base[last]
        if size > 1:
            node = parent
            for place in range(size - 2, -1, -1):
                eset[place], node = base[tree[node, 1]], tree[node, 0]
            budget -= OVERHEAD + fewest_others(view, eset)
            if budget < 0 or nodes == len(tree):
                return kept
        counts = cache.counts[class_counts(view, eset, cache, room.dense)]
        tried += 1
        most = 0
        if counts[SUPPORT] >= limits.min_documents:
            for pair in range(PAIRS, PAIRS + 2 * counts[CLASSES], 2):
                label, count = counts[pair], counts[pair + 1]
                if count == 0 or count < limits.min_support * view.total - 1e-9:
                    continue
                most = max(most, count)
                if not _measure(view, label, count, counts[SUPPORT], limits, found.measures[k]):
                    continue
                if kept == k and found.measures[k, MERIT] < found.measures[worst, MERIT]:
                    continue
                if limits.drop_redundant and _is_redundant(found.rules[:settled], eset, label):
                    continue
                _describe(found.rules[k], eset, label, count, counts[SUPPORT], tried)
                kept, worst = offer(found, kept, settled, worst)
        if size == 1:
            room.promise[last] = most / (counts[SUPPORT] + 1) if most else -1.0
        elif most:
            tree[nodes, 0], tree[nodes, 1] = parent, last
            nodes += 1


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
        room.tree[at, 0], room.tree[at, 1] = -1, at
    return frequent
