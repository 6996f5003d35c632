"""Five linear classifiers of a document's place, each with its own use for unlabelled documents.

No one of them suits every collection: classes may be clusters of like size, clusters of very
unlike size, or no clusters at all. Three minimise the entropy of their predictions on the
unlabelled sample (Grandvalet and Bengio, 2004) and hold the classes' shares near a target
(Boudiaf et al., 2020).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.algebra import lengths, unit
from evipath.engine.atlas.lenses import Lens, Lenses

GUESSES = ("plain", "centres", "even", "uneven", "form")
STEPS = 40
MOMENTUM = np.float32(0.85)
CONSTANT = 0.3
LEAST_SAMPLE, SAMPLE_A_CLASS = 1_500, 50
CENTRE_ROUNDS, CENTRE_SHARPNESS, LABELS_WORTH = 6, 16, 0.07


class Examples(NamedTuple):
    """Flattened places, each one's share in each class, and its weight."""

    places: np.ndarray
    targets: np.ndarray
    weights: np.ndarray


class _Recipe(NamedTuple):
    """`sure` and `even` weigh the two terms on the sample, in the first steps and in the last."""

    penalty: float
    centring: float
    """How far the origin moves from the collection's mean to that of the classes."""
    sure: tuple[float, float] = (0, 0)
    even: tuple[float, float] = (0, 0)


def guessed(lenses: Lenses, examples: Examples) -> np.ndarray:
    """By guess, axis of a flattened place (and last the bias) and class."""
    classes, size = examples.targets.shape[1], examples.weights.sum()
    held = float(np.interp(size / classes, (1, 3), (0.3, 0.1)))
    plain = _descended(lenses.near, examples, _Recipe(0.02, 1))
    own = _descended(lenses.form, examples, _Recipe(0.02, 1))
    votes = _scores(lenses.near, plain) + _scores(lenses.form, own) / 2
    shares = np.bincount(votes.argmax(axis=1), minlength=classes) / len(votes) + 0.1 / classes
    fitted = [
        (lenses.near, plain),
        (lenses.middle, _centres(lenses, examples)),
        (lenses.topic, _descended(lenses.topic, examples, _Recipe(0.1, 0, (2, 1), (2, 0.5)))),
        (
            lenses.topic,
            _descended(lenses.topic, examples, _Recipe(0.05, 0.5, (1, 1), (1, 1)), shares),
        ),
        (
            lenses.form,
            _descended(
                lenses.form,
                examples,
                _Recipe(0.02, 1.15 - 2 * held, (0.3, 0.3), (held, (held - 0.1) / 2)),
            ),
        ),
    ]
    found = np.stack([_unfolded(lens, weights) for lens, weights in fitted])
    return found - found.mean(axis=2, keepdims=True)


def _scores(lens: Lens, weights: np.ndarray) -> np.ndarray:
    return lens.sample @ weights[:-1] + weights[-1]


def _unfolded(lens: Lens, weights: np.ndarray) -> np.ndarray:
    direct = lens.matrix @ weights[:-1]
    return np.vstack([direct, weights[-1] - lens.centre @ direct], dtype=np.float32)


def _shares(scores: np.ndarray) -> np.ndarray:
    """By class and document, which numpy adds up far sooner than the other way round."""
    powers = np.exp(np.maximum(scores - scores.max(axis=0), -30))
    powers /= powers.sum(axis=0)
    return powers


def _descended(
    lens: Lens, examples: Examples, recipe: _Recipe, shares: np.ndarray | None = None
) -> np.ndarray:
    """Gradient descent with momentum. By axis of the lens, and last the bias; and by class."""
    classes = examples.targets.shape[1]
    known, targets = lens(examples.places), examples.targets.T
    members = targets * examples.weights
    origin = recipe.centring * (members @ known / members.sum(axis=1)[:, None]).mean(axis=0)
    others = lens.sample[: max(LEAST_SAMPLE, SAMPLE_A_CLASS * classes)] - origin
    scale = 1 / np.sqrt(np.einsum("da,da->", others, others) / len(others) + CONSTANT**2)
    known, others = (
        np.hstack([each, np.full((len(each), 1), CONSTANT)], dtype=np.float32) * np.float32(scale)
        for each in (known - origin, others)
    )
    across, worth = np.ascontiguousarray(others.T), examples.weights / examples.weights.sum()
    aim = np.log(np.ones(classes) if shares is None else shares).astype(np.float32)[:, None]
    penalty = np.float32(recipe.penalty / np.sqrt(classes * examples.weights.sum()))
    weights = np.zeros((classes, known.shape[1]), np.float32)
    speed = np.zeros_like(weights)
    for step in range(STEPS):
        slope = (_shares(weights @ known.T) - targets) * worth @ known + penalty * weights
        if step and any(recipe.sure):
            late = min(max((step / STEPS - 0.4) / 0.3, 0), 1)
            sure, even = (
                np.float32(min(step / 5, 1) * (first + (last - first) * late))
                for first, last in (recipe.sure, recipe.even)
            )
            scores = weights @ across
            chances = _shares(scores)
            pull = even * (np.log(chances.mean(axis=1, keepdims=True)) - aim) - sure * scores
            pull -= (chances * pull).sum(axis=0)
            slope += (pull * chances) @ others / len(others)
        speed = MOMENTUM * speed + slope
        weights -= np.float32(0.7 * classes) * speed
    weights *= scale
    return np.vstack([weights[:, :-1].T, CONSTANT * weights[:, -1] - weights[:, :-1] @ origin])


def _centres(lenses: Lenses, examples: Examples) -> np.ndarray:
    """Expectation maximisation of each class's direction, which its labels keep hold of."""
    others = lenses.directions
    known = examples.targets.T * examples.weights @ unit(lenses.middle(examples.places))
    centres, worth = unit(known), max(LABELS_WORTH * len(others) / examples.weights.sum(), 1)
    for _ in range(CENTRE_ROUNDS):
        centres = unit(_shares(CENTRE_SHARPNESS * centres @ others.T) @ others + worth * known)
    usual = np.median(lengths(lenses.middle.sample))
    return np.vstack([centres.T * CENTRE_SHARPNESS / usual, np.zeros(len(centres))])
