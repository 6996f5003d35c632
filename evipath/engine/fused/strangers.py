"""The chance that a document belongs to any class at all, which a softmax cannot give.

Each measure compares it with the labelled documents, each of those without its own label.
"""

from __future__ import annotations

from typing import NamedTuple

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
USUAL_TIGHTNESS, FARTHEST, MANY_FAR, AGAINST = 0.6, 0.2, 100, 0.6
# The chance is a half this many standard deviations under the labelled documents' mean closeness.
TOO_FAR, FAR_SLOPE = 2.5, 4.0
LEVEL, LEVEL_WORTH, CLOSE_SLOPE, SOFTMAX_WORTH, SHARPNESS = 1.1, 60, 0.95, 0.2, 2.0
HALF_TRUSTED = 3
LEAST_FOR_WORDS, RAREST_SHARE, WORD_SLOPE = 100, 0.005, 25
BACKGROUND_SLOPE = 25


def _logistic(scores: np.ndarray) -> np.ndarray:
    return probabilities(scores, True)


def class_directions(directions: np.ndarray, members: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """A document's closeness to a class is the product of its direction with the class's.

    A loose class counts for more, and what the sample's farthest documents share counts against.
    `members` has each document's weight in each class.
    """
    sums = members.T @ directions
    tightness = (np.linalg.norm(sums, axis=1) + 2 * USUAL_TIGHTNESS) / (members.sum(axis=0) + 2)
    centres = unit(sums) / np.sqrt(tightness)[:, None]
    closeness = (sample @ centres.T).max(axis=1)
    farthest = sample[closeness <= np.quantile(closeness, FARTHEST)]
    return centres - AGAINST * unit(farthest.mean(axis=0)) * min(len(farthest) / MANY_FAR, 1)


class Closeness(NamedTuple):
    """How close the labelled documents lie to a class, and how often they are then right."""

    mean: float
    spread: float
    level: float
    """The log-odds of being right at that mean."""
    trust: float
    """From 0 to 1. A few documents say little, and among many the softmax can speak for itself."""

    @classmethod
    def of(
        cls, closeness: np.ndarray, scores: np.ndarray, right: np.ndarray, fading: float
    ) -> Closeness:
        if len(closeness) < 2:
            return cls(-2.0, 0.01, LEVEL, 0.0)
        share = len(closeness) / (len(closeness) + HALF_TRUSTED)
        found = cls(
            float(closeness.mean()),
            max(float(closeness.std()), 0.05) / share,
            0.0,
            share * (1 - fading),
        )
        levels = np.linspace(-2, 6, 81)
        rightness = _logistic(found._odds(closeness, scores) + levels[:, None]).mean(axis=1)
        seen = np.interp((right.sum() + 1) / (len(right) + 2), rightness, levels)
        return found._replace(
            level=LEVEL + (seen - LEVEL) * len(right) / (len(right) + LEVEL_WORTH)
        )

    @property
    def sharpness(self) -> float:
        """The scores are stretched by this, since `ceilings` takes over part of their doubt."""
        return SHARPNESS**self.trust

    def chances(self, closeness: np.ndarray) -> np.ndarray:
        return _logistic(((closeness - self.mean) / self.spread + TOO_FAR) * FAR_SLOPE)

    def ceilings(self, closeness: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """What to multiply a softmax by, so that its best is no surer than its closeness allows."""
        allowed = _logistic(self.level + self._odds(closeness, scores / self.sharpness))
        return np.minimum(allowed / probabilities(scores, False).max(axis=1), 1) ** self.trust

    def _odds(self, closeness: np.ndarray, scores: np.ndarray) -> np.ndarray:
        best = probabilities(scores, False).max(axis=1).clip(0.05, 0.99)
        standard = (closeness - self.mean) / self.spread
        return CLOSE_SLOPE * (standard + SOFTMAX_WORTH * np.log(best / (1 - best)))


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
        self._centres = unit(centres[training.sizes == 0])

    def chances(self, rows: np.ndarray, directions: np.ndarray) -> np.ndarray:
        labelled, marked = (
            np.where(rows[:, None] == others, 0, directions @ points.T).max(axis=1, initial=0)
            for others, points in zip(self._rows, self._points, strict=True)
        )
        named = (directions @ self._centres.T).max(axis=1, initial=0)
        lead = np.maximum(labelled, named) - marked
        return np.where(marked > 0, _logistic(lead * BACKGROUND_SLOPE + 1), 1.0)
