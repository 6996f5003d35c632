"""Documents as tf-idf rows of length one, and their most similar labelled documents."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph
from evipath.engine.kernels import helper, kernel, summing_helper
from evipath.support.lists import Lists

TITLE_WORTH = 2.0
NEAREST = 128
# Words are looked up from the rarest on, until their dsets come to this many documents.
MOST_POSTINGS = 150_000
RIDGE, SOLVING_STEPS = 1.0, 8


class Weighting(NamedTuple):
    feature_terms: np.ndarray
    worth: np.ndarray
    """Of one use of each feature."""
    idf: np.ndarray

    @classmethod
    def of(cls, graph: Graph) -> Weighting:
        holders = graph.by_term.sizes()
        idf = np.log((1 + graph.is_document.sum()) / (1 + holders)) + 0.3
        worth = np.where(graph.is_title, TITLE_WORTH, 1).astype(np.float32)[graph.feature_paths]
        return cls(graph.feature_terms, worth, idf.astype(np.float32))


@kernel
def weighted(weighting: Weighting, features: Lists) -> Lists:
    starts, end = np.zeros(len(features.starts), np.int32), 0
    terms, values = (
        np.empty(len(features.items), np.int32),
        np.empty(len(features.items), np.float32),
    )
    for at in range(len(starts) - 1):
        count, squares, last = 0.0, 0.0, features.starts[at + 1]
        for entry in range(features.starts[at], last):
            term = weighting.feature_terms[features.items[entry]]
            count += features.values[entry] * weighting.worth[features.items[entry]]
            if entry + 1 == last or weighting.feature_terms[features.items[entry + 1]] != term:
                terms[end], values[end] = term, (1 + np.log(count)) * weighting.idf[term]
                squares += values[end] ** 2
                count, end = 0.0, end + 1
        for entry in range(starts[at], end):
            values[entry] /= np.sqrt(squares)
        starts[at + 1] = end
    return Lists(starts, terms[:end], values[:end])


class Neighbours(NamedTuple):
    """Of one document: the most similar first; and room to find them in."""

    rows: np.ndarray
    cosines: np.ndarray
    rebuilding: np.ndarray
    """Their weights in the sum that comes nearest to the document, by ridge regression."""
    every_cosine: np.ndarray
    """By row. It must be cleared, by the `touched` rows, before the next document."""
    touched: np.ndarray
    gram: np.ndarray
    latest: np.ndarray
    """For each term: its latest entry among the neighbours' words, plus one."""
    vectors: np.ndarray


@kernel
def room_for_neighbours(rows: int, terms: int) -> Neighbours:
    return Neighbours(
        np.zeros(NEAREST, np.int32),
        np.zeros(NEAREST, np.float32),
        np.zeros(NEAREST, np.float32),
        np.zeros(rows, np.float32),
        np.zeros(rows + 1, np.int32),
        np.zeros((NEAREST, NEAREST), np.float32),
        np.zeros(terms, np.int32),
        np.zeros((3, NEAREST), np.float32),
    )


@kernel
def find_neighbours(
    texts: Lists, postings: Lists, terms: np.ndarray, values: np.ndarray, own: int, out: Neighbours
) -> tuple[int, int]:
    """Returns how many neighbours there are, and how many rows were touched."""
    sizes = np.empty(len(terms), np.int64)
    for at in range(len(terms)):
        sizes[at] = (postings.starts[terms[at] + 1] - postings.starts[terms[at]]) * len(terms) + at
    sizes.sort()
    touched = _add_cosines(postings, terms, values, sizes, out)
    if own >= 0:
        out.every_cosine[own] = 0
    count, entries = _keep_best(touched, out), 0
    for row in out.rows[:count]:
        entries += texts.starts[row + 1] - texts.starts[row]
    _fill_gram(texts, count, np.empty((entries, 2), np.int32), np.empty(entries, np.float32), out)
    _solve(count, out)
    return count, touched


@helper
def _add_cosines(
    postings: Lists, terms: np.ndarray, values: np.ndarray, order: np.ndarray, out: Neighbours
) -> int:
    touched, budget = 0, MOST_POSTINGS
    for key in order:
        at = key % len(terms)
        first = postings.starts[terms[at]]
        last = min(postings.starts[terms[at] + 1], first + budget)
        if last < postings.starts[terms[at] + 1] and touched:
            break
        budget -= last - first
        for entry in range(np.uint32(first), np.uint32(last)):
            row = np.uint32(postings.items[entry])
            out.touched[touched] = row
            touched += out.every_cosine[row] == 0
            out.every_cosine[row] += values[at] * postings.values[entry]
    return touched


@helper
def _keep_best(touched: int, out: Neighbours) -> int:
    count = 0
    for at in range(touched):
        row = out.touched[at]
        cosine = out.every_cosine[row]
        if cosine > (out.cosines[NEAREST - 1] if count == NEAREST else 0):
            place = min(count, NEAREST - 1)
            while place and out.cosines[place - 1] < cosine:
                out.cosines[place], out.rows[place] = out.cosines[place - 1], out.rows[place - 1]
                place -= 1
            out.cosines[place], out.rows[place] = cosine, row
            count = min(count + 1, NEAREST)
    return count


@helper
def _fill_gram(
    texts: Lists, count: int, earlier: np.ndarray, values: np.ndarray, out: Neighbours
) -> None:
    """Each word is chained to its earlier uses, so only pairs that share one cost anything."""
    end = 0
    for one in range(count):
        out.gram[one, :] = 0
        for entry in range(texts.starts[out.rows[one]], texts.starts[out.rows[one] + 1]):
            term, value = texts.items[entry], texts.values[entry]
            before = out.latest[term]
            earlier[end, 0], earlier[end, 1], values[end] = before, one, value
            out.latest[term] = end = end + 1
            while before:
                out.gram[one, earlier[before - 1, 1]] += value * values[before - 1]
                before = earlier[before - 1, 0]
    for one in range(count):
        for entry in range(texts.starts[out.rows[one]], texts.starts[out.rows[one] + 1]):
            out.latest[texts.items[entry]] = 0
        for other in range(one):
            out.gram[other, one] = out.gram[one, other]
        out.gram[one, one] = 1 + RIDGE


@summing_helper
def _solve(count: int, out: Neighbours) -> None:
    """By conjugate gradients."""
    left, direction, image = out.vectors[0], out.vectors[1], out.vectors[2]
    size = np.float32(0)
    for at in range(count):
        out.rebuilding[at], left[at], direction[at] = 0, out.cosines[at], out.cosines[at]
        size += left[at] ** 2
    for _ in range(SOLVING_STEPS):
        curvature = np.float32(0)
        for at in range(count):
            total = np.float32(0)
            for other in range(count):
                total += out.gram[at, other] * direction[other]
            image[at] = total
            curvature += total * direction[at]
        if curvature < 1e-12:
            break
        step, before, size = size / curvature, size, np.float32(0)
        for at in range(count):
            out.rebuilding[at] += step * direction[at]
            left[at] -= step * image[at]
            size += left[at] ** 2
        for at in range(count):
            direction[at] = left[at] + size / before * direction[at]


@kernel
def squared_sums(texts: Lists, members: Lists, terms: int) -> np.ndarray:
    """For each class, the squared length of the sum of its members' rows."""
    found, dense = np.zeros(len(members.starts) - 1, np.float32), np.zeros(terms, np.float32)
    for label in range(len(found)):
        for reading in range(2):
            for row in members.items[members.starts[label] : members.starts[label + 1]]:
                for entry in range(texts.starts[row], texts.starts[row + 1]):
                    term = texts.items[entry]
                    found[label] += reading * dense[term] ** 2
                    dense[term] = 0 if reading else dense[term] + texts.values[entry]
    return found
