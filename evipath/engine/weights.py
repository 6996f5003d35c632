"""Weigh channels of evidence by penalised log-loss, on scores got without the own label.

A class's score is its bias, plus each channel's weight times that channel's evidence for the
class, plus class-to-class terms on the last few channels. It is a sum, so it explains itself.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.logloss import Problem, combine, minimise

# The score of a class that no labelled document has. It is finite so that sums stay exact.
IMPOSSIBLE = -1e6


class Weights(NamedTuple):
    bias: np.ndarray
    channels: np.ndarray
    mixing: np.ndarray
    """By mixed channel, the class that its evidence is for, and the class that gains."""

    def apply(self, evidence: np.ndarray) -> np.ndarray:
        """Scores without the bias, from evidence by document, channel and class."""
        scores = np.zeros((len(evidence), len(self.bias)))
        combine(evidence.astype(np.float64, copy=False), self.channels, self.mixing, scores)
        return scores

    def towards(self, contrast: np.ndarray) -> np.ndarray:
        """What a unit of evidence, by channel and class, adds to each combination of the scores."""
        gains = self.channels[:, None] * contrast[..., None, :]
        mixed = np.einsum("hsc,...c->...hs", self.mixing, contrast)
        gains[..., len(self.channels) - len(self.mixing) :, :] += mixed
        return gains


class Penalties(NamedTuple):
    """How firmly each kind of weight is held to where it starts, in documents' worth."""

    bias: float
    channels: float
    mixing: float


def fit_weights(
    evidence: np.ndarray,
    offsets: np.ndarray,
    truth: np.ndarray,
    several: bool,
    start: Weights,
    penalties: Penalties,
    steps: int = 60,
    tolerance: float = 5e-5,
) -> Weights:
    """`offsets` are fixed parts of the scores. With few labels the weights stay near `start`."""
    # A document that is alone in its class cannot be got right, and teaches the weights nothing.
    if (lost := (truth & (offsets <= IMPOSSIBLE)).any(axis=1)).any():
        evidence, offsets, truth = evidence[~lost], offsets[~lost], truth[~lost]
    if not len(evidence):
        return start
    evidence = np.ascontiguousarray(evidence, np.float32)
    centre = np.concatenate([part.ravel() for part in start])
    firmness = np.repeat(np.array(penalties, float), [part.size for part in start])
    # Steps are taken in units of each weight's curvature, which cuts their number severalfold.
    share = (truth.sum(axis=0) + 1) * 0.15
    power = np.einsum("dhc,dhc->hc", evidence, evidence) / len(evidence)
    mixed = power[len(power) - len(start.mixing) :, :, None] * share
    curvature = np.concatenate([share, (power * share).sum(axis=1), mixed.ravel()]) + firmness
    problem = Problem(evidence, offsets, truth, several, centre, firmness, 1 / np.sqrt(curvature))
    best = minimise(problem, steps, tolerance)
    bias, channels, mixing = np.split(best, np.cumsum([part.size for part in start])[:-1])
    return Weights(bias, channels, mixing.reshape(start.mixing.shape))


def probabilities(scores: np.ndarray, several: bool) -> np.ndarray:
    """One class of all, or each class against the rest."""
    if several:
        return np.exp(-np.logaddexp(0, -scores))
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
