"""The chance that a document belongs to any class at all, which a softmax cannot give.

Each measure compares it with the labelled documents, each of those without its own label.
"""

from __future__ import annotations

import numpy as np

from evipath.engine.algebra import unit
from evipath.engine.atlas.lenses import flattened, lenses_of
from evipath.engine.atlas.places import Atlas
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.kernels import kernel
from evipath.engine.method import sample_rows
from evipath.engine.weights import probabilities
from evipath.support.lists import Lists

UNLIKE = 0.5
"""Under this chance, a document resembles no class."""
MOST_COMPARED = 2_000
# The chance is a half this many standard deviations under the labelled documents' mean closeness.
CLOSE_ENOUGH, CLOSE_SLOPE = 1.9, 2.0
HALF_TRUSTED = 8
LEAST_FOR_WORDS, RAREST_SHARE, WORD_SLOPE = 100, 0.005, 25
BACKGROUND_SLOPE = 25


def _logistic(scores: np.ndarray) -> np.ndarray:
    return probabilities(scores, True)


def closeness_scale(closeness: np.ndarray) -> np.ndarray:
    """From the held-out documents' closeness to their nearest class: a midpoint and a slope."""
    if len(closeness) < 2:
        return np.array([-1.0, 100.0])
    # Few documents tell little of how far a class's own can lie.
    spread = max(closeness.std(), 0.05)
    far = CLOSE_ENOUGH + HALF_TRUSTED / len(closeness)
    return np.array([closeness.mean() - far * spread, CLOSE_SLOPE / spread])


def by_closeness(closeness: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return _logistic((closeness - scale[0]) * scale[1])


class Wording:
    """How far the labelled documents use a document's words as often as the collection does."""

    def __init__(self, graph: Graph, training: Training):
        self._graph, self._is_labelled = graph, np.append(training.labels.sizes() > 0, False)
        self._used = count_holders(graph.by_term, self._is_labelled)
        share = training.total / graph.is_document.sum()
        self._expected = np.maximum(graph.by_term.sizes() * share, 1.0)
        usual = self._familiar(graph.queries(sample_rows(training.rows, 1, MOST_COMPARED)))
        usual = usual[usual >= 0]
        self._lowest, self._slope = -1.0, 100.0
        if len(usual) >= LEAST_FOR_WORDS:
            low, middle = np.quantile(usual, [RAREST_SHARE, 0.5])
            gap = max(middle - low, 0.1)
            self._lowest, self._slope = middle - 1.15 * gap, WORD_SLOPE / gap

    def chances(self, queries: Queries) -> np.ndarray:
        familiar = self._familiar(queries)
        return np.where(familiar < 0, 1.0, _logistic((familiar - self._lowest) * self._slope))

    def _familiar(self, queries: Queries) -> np.ndarray:
        own = self._is_labelled[queries.rows] & queries.are_stored
        words = queries.features, queries.lengths, self._graph.feature_terms
        return familiarity(*words, own, self._used, self._expected)


@kernel
def count_holders(by_term: Lists, counted: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(by_term.starts) - 1)
    for term in range(len(counts)):
        for at in range(by_term.starts[term], by_term.starts[term + 1]):
            counts[term] += counted[by_term.items[at]]
    return counts


@kernel
def familiarity(
    features: Lists,
    lengths: Lists,
    terms: np.ndarray,
    own: np.ndarray,
    used: np.ndarray,
    expected: np.ndarray,
) -> np.ndarray:
    """From 0 to 1 for each document, or -1 for one without words. An unknown word counts 0."""
    found = np.full(len(own), -1.0)
    for at in range(len(own)):
        total, length = 0.0, lengths.values[lengths.starts[at] : lengths.starts[at + 1]].sum()
        for entry in range(features.starts[at], features.starts[at + 1]):
            term = terms[features.items[entry]]
            total += features.values[entry] * min((used[term] - own[at]) / expected[term], 1.0)
        if length:
            found[at] = total / length
    return found


class Background:
    """Documents marked as none of the classes have no centre: each speaks for its surroundings."""

    def __init__(self, atlas: Atlas, training: Training, centres: np.ndarray):
        self._lens = lenses_of(atlas).middle
        self._rows = [
            sample_rows(rows, 1, MOST_COMPARED) for rows in (training.rows, training.background)
        ]
        self._points = [
            unit(self._lens(flattened(atlas.places(atlas.graph.queries(rows)).points)))
            for rows in self._rows
        ]
        self._centres = centres[training.sizes == 0]

    def chances(self, rows: np.ndarray, directions: np.ndarray) -> np.ndarray:
        labelled, marked = (
            np.where(rows[:, None] == others, 0, directions @ points.T).max(axis=1, initial=0)
            for others, points in zip(self._rows, self._points, strict=True)
        )
        named = (directions @ self._centres.T).max(axis=1, initial=0)
        lead = np.maximum(labelled, named) - marked
        return np.where(marked > 0, _logistic(lead * BACKGROUND_SLOPE + 1), 1.0)
