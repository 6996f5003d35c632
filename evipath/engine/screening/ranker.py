"""Score every document for one class, from however few labels there are."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from evipath.engine.graph import Graph, position
from evipath.engine.kernels import summing_kernel
from evipath.engine.screening.space import Space
from evipath.support.lists import Lists

COST = 0.3
# Together, the documents found weigh this many times the others: to miss one is what costs.
FOUND_WEIGHT = 15.0
TOLERANCE, MOST_PASSES = 0.01, 200
BEST_MATCHES = 10


def scores(
    space: Space, found: np.ndarray, others: np.ndarray, matches: np.ndarray | None = None
) -> np.ndarray:
    """In standard deviations. `matches` of the class's name stand in until one is found."""
    if len(found) and len(others):
        raw = _margins(space, found, others)
    elif len(found):
        raw = _likeness(space, found) - _likeness(space, np.arange(space.columns.length))
    else:
        raw = _first_guess(space, others, matches)
    standard = _standard(raw)
    # A blank document scores what the bias gives, which says nothing of it.
    blank = space.is_blank if len(found) or matches is None else space.is_blank & (matches == 0)
    standard[blank] = standard.min() - 1
    return standard


def name_matches(graph: Graph, terms: Iterable[str]) -> np.ndarray:
    """How well each document matches some terms, by BM25 (Robertson and Zaragoza 2009)."""
    total, matches = int(graph.is_document.sum()), np.zeros(graph.size)
    lengths = np.bincount(graph.features.owners(), graph.features.values, graph.size)
    damping = 0.3 + 0.9 * lengths * total / max(lengths.sum(), 1)
    for term in sorted(set(terms)):
        if (at := position(graph.terms, term)) >= 0:
            _, rows, counts = graph.by_term.take(np.array([at]))
            idf = np.log((total + 1) / (len(rows) + 0.5))
            matches[rows] += idf * counts / (counts + damping[rows])
    return matches[graph.is_document]


def weights_of(found: int, others: int) -> np.ndarray:
    """The cost of an error on each document, those found first."""
    weights = np.repeat([FOUND_WEIGHT / found, 1 / others], [found, others])
    return COST * weights / weights.mean()


def _first_guess(space: Space, others: np.ndarray, matches: np.ndarray | None) -> np.ndarray:
    """The matches and what is like them; failing that, what is typical and unlike the rejected."""
    typical = _likeness(space, np.arange(space.columns.length))
    rejected = _likeness(space, others) if len(others) else 0
    if matches is not None:
        matches = matches.copy()
        matches[others] = 0
    if matches is None or not matches.any():
        return typical - 0.5 * rejected
    best = np.argsort(-matches, kind="stable")[: min(BEST_MATCHES, np.count_nonzero(matches))]
    alike = _likeness(space, best) - ((typical + rejected) / 2 if len(others) else typical)
    return _standard(matches) + 0.5 * _standard(alike)


def _standard(raw: np.ndarray) -> np.ndarray:
    return (raw - raw.mean()) / max(float(raw.std()), 1e-9)


def _likeness(space: Space, rows: np.ndarray) -> np.ndarray:
    """To the mean of these rows."""
    _, items, values = space.columns.take(rows)
    mean = np.bincount(items, values, _width(space)) / len(rows)
    return _products(space, mean, space.topics[rows].mean(axis=0))


def _margins(space: Space, found: np.ndarray, others: np.ndarray) -> np.ndarray:
    rows = np.concatenate([found, others])
    signs = np.repeat([1.0, -1.0], [len(found), len(others)])
    of_columns = np.zeros(_width(space), np.float32)
    of_topics = np.zeros(space.topics.shape[1], np.float32)
    costs = weights_of(len(found), len(others))
    _descend(*space, rows, signs, costs, of_columns, of_topics, TOLERANCE)
    return _products(space, of_columns, of_topics)


def _width(space: Space) -> int:
    return int(space.columns.items.max(initial=0)) + 1


def _products(space: Space, of_columns: np.ndarray, of_topics: np.ndarray) -> np.ndarray:
    sparse = space.columns.matrix(len(of_columns)) @ of_columns.astype(np.float32)
    return (sparse + space.topics @ of_topics).astype(np.float64)


@summing_kernel
def _descend(
    columns: Lists,
    topics: np.ndarray,
    rows: np.ndarray,
    signs: np.ndarray,
    costs: np.ndarray,
    of_columns: np.ndarray,
    of_topics: np.ndarray,
    tolerance: float,
) -> None:
    """Fill the weights of a squared-hinge SVM, by dual coordinate descent (Hsieh et al. 2008)."""
    starts, items, values = columns
    duals, curvatures, bias = np.zeros(len(rows)), 1 + 0.5 / costs, 0.0
    for at in range(len(rows)):
        row = rows[at]
        for entry in range(starts[row], starts[row + 1]):
            curvatures[at] += values[entry] ** 2
        for axis in range(len(of_topics)):
            curvatures[at] += topics[row, axis] ** 2
    # One fixed order converges very slowly, so each pass shuffles it, the same way in every run.
    order, state = np.arange(len(rows)), 1
    for _ in range(MOST_PASSES):
        for place in range(1, len(rows)):
            state = state * 48271 % 2147483647
            other = state % (place + 1)
            order[place], order[other] = order[other], order[place]
        steepest = 0.0
        for place in range(len(rows)):
            at = int(order[place])
            row, margin = rows[at], np.float32(bias)
            for entry in range(starts[row], starts[row + 1]):
                margin += values[entry] * of_columns[items[entry]]
            for axis in range(len(of_topics)):
                margin += topics[row, axis] * of_topics[axis]
            slope = signs[at] * margin - 1 + 0.5 * duals[at] / costs[at]
            change = max(-slope / curvatures[at], -duals[at])
            if change == 0:
                continue
            steepest = max(steepest, abs(slope))
            duals[at] += change
            step = np.float32(change * signs[at])
            bias += float(step)
            for entry in range(starts[row], starts[row + 1]):
                of_columns[items[entry]] += step * values[entry]
            for axis in range(len(of_topics)):
                of_topics[axis] += step * topics[row, axis]
        if steepest < tolerance:
            break
