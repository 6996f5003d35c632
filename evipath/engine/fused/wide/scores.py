"""From a candidate's measures to its log-odds: a sum, with weights that all classes share."""

from __future__ import annotations

import numpy as np

from evipath.engine.fused.wide import shortlists as m
from evipath.engine.weights import probabilities

# Rare classes, common ones, and those with a linear model each have their own weights.
BANDS, COMMON = 3, 8
LOGGED = [m.BROAD, m.SHARP, m.LINKED, m.COUPLED, m.NAME_RIGHT, m.TITLE_RIGHT, m.BROADER, m.NARROWER]
ROOTED, SQUARED = [m.CLOSEST, m.CENTRE], [m.PARTLY, m.PARTLY_IN_TITLE]
HINGED, HINGES = [m.REBUILT, m.LINEAR, m.LINEAR], np.array([0.05, -0.7, 0], np.float32)
MEASURE_OF = np.array([*range(m.MEASURES), *LOGGED, *ROOTED, *SQUARED, *HINGED, *[m.SIZE] * 3])
"""The measure that each term of the sum is made from."""
FIRMNESS, STEPS = 3.0, 12
# Where the weights start, and stay if there are few labels: a fit to MeSH and GND records together.
START = np.array([
    [
        0.5, 0.6, 1.7, -0.1, 0.0, 1.5, 0.2, 1.0, -1.6, -0.4, 1.1, 0.9, -0.1, -0.4, 0.0, 0.0,
        -0.2, -1.9, 0.0, 1.5, 1.4, 0.7, 0.0, 0.4, 2.3, 1.1, 0.1, 0.1, -0.5, 0.5, 0.6, 0.4, 1.4,
        -2.4, 0.0, 0.3, 1.4, -3.4,
    ],
    [
        -1.8, 0.4, 3.8, 0.2, 0.4, 1.5, -0.4, 0.2, -0.8, -0.3, 1.0, 0.5, 0.3, 0.7, 0.0, 0.0,
        -1.4, -1.9, 0.0, 1.5, 2.0, 0.4, -0.1, -0.2, 0.8, 0.3, 0.0, 0.0, -0.9, 2.0, 0.4, 0.2,
        3.0, -2.1, 0.0, 0.6, 0.0, -3.0,
    ],
    [
        -1.1, 0.3, 0.8, -0.1, 0.5, 1.5, 0.2, -0.3, -0.6, -0.3, 0.8, 0.2, 0.6, 0.7, 0.0, 0.0,
        -0.5, -0.5, 2.1, 1.5, 1.7, 0.3, 0.0, -0.1, 0.1, 0.2, 0.0, 0.0, 0.0, 0.8, 0.5, 0.0, 0.6,
        -0.6, 0.2, 0.2, 0.0, -2.5,
    ],
])  # fmt: skip


def terms_of(measures: np.ndarray) -> np.ndarray:
    size = np.log1p(measures[..., m.SIZE, None]) / 4
    terms = np.concatenate(
        [
            measures,
            np.log1p(measures[..., LOGGED] * 100) / 3,
            np.sqrt(measures[..., ROOTED].clip(0)),
            measures[..., SQUARED] ** 2,
            np.maximum(measures[..., HINGED] - HINGES, 0),
            *(size**2, size == 0, np.ones_like(size)),
        ],
        axis=-1,
    )
    terms[..., m.SIZE] = size[..., 0]
    return terms


def bands_of(measures: np.ndarray, has_linear: np.ndarray) -> np.ndarray:
    return np.where(has_linear, 2, measures[..., m.SIZE] >= COMMON)


def log_odds(terms: np.ndarray, bands: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.take_along_axis(terms @ weights.T, bands[..., None], -1)[..., 0]


def fitted_weights(terms: np.ndarray, bands: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """By band and term, from a row for each candidate."""
    return np.array([_newton(terms[bands == b], truth[bands == b], START[b]) for b in range(BANDS)])


def _newton(terms: np.ndarray, truth: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Minimise the log-loss, plus a penalty on leaving the start."""

    def loss(weights: np.ndarray) -> float:
        scores = terms @ weights.astype(np.float32)
        losses = np.logaddexp(0, np.where(truth, -scores, scores))
        return losses.sum(dtype=float) + FIRMNESS / 2 * ((weights - start) ** 2).sum()

    weights, lowest = start, loss(start)
    for _ in range(STEPS):
        chances = probabilities(terms @ weights.astype(np.float32), True)
        scaled = terms * np.sqrt(chances * (1 - chances))[:, None]
        curvature = scaled.T @ scaled + FIRMNESS * np.eye(len(start))
        step = np.linalg.solve(curvature, (chances - truth) @ terms + FIRMNESS * (weights - start))
        while (reached := loss(weights - step)) > lowest and abs(step).max() > 1e-4:
            step /= 2
        weights, gain, lowest = weights - step, lowest - reached, reached
        if gain < 1e-4 * lowest:
            break
    return weights
