import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import logsumexp

from evipath.engine.weights import IMPOSSIBLE, Penalties, Weights, fit_weights

CLASSES, CHANNELS = 3, 4
PENALTIES = Penalties(bias=1.0, channels=5.0, mixing=10.0)


def sample(several, mixed):
    rng = np.random.default_rng(mixed)
    truth = rng.integers(CLASSES, size=(150, 1)) == np.arange(CLASSES)
    if several:
        truth |= rng.random(truth.shape) < 0.2
    evidence = rng.normal(size=(150, CHANNELS, CLASSES)) + truth[:, None] * rng.random(
        (CHANNELS, 1)
    )
    start = Weights(np.zeros(CLASSES), np.full(CHANNELS, 0.3), np.zeros((mixed, CLASSES, CLASSES)))
    return evidence, rng.normal(size=truth.shape) / 3, truth, start


def plain_scores(weights, evidence):
    last = evidence[:, CHANNELS - len(weights.mixing) :]
    return np.einsum("dhc,h->dc", evidence, weights.channels) + np.einsum(
        "dms,msc->dc", last, weights.mixing
    )


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("mixed", [0, 2])
def test_reaches_the_minimum_that_scipy_finds(several, mixed):
    evidence, offsets, truth, start = sample(several, mixed)

    def joined(weights):
        return np.concatenate([part.ravel() for part in weights])

    def loss(vector):
        bias, channels, mixing = np.split(vector, [CLASSES, CLASSES + CHANNELS])
        weights = Weights(bias, channels, mixing.reshape(start.mixing.shape))
        scores = offsets + bias + plain_scores(weights, evidence)
        norms = np.logaddexp(0, scores) if several else logsumexp(scores, axis=1)
        held = zip(PENALTIES, weights, start, strict=True)
        penalty = sum(firmness * ((now - then) ** 2).sum() / 2 for firmness, now, then in held)
        return norms.sum() - scores[truth].sum() + penalty

    best = minimize(loss, joined(start), method="BFGS")
    found = fit_weights(evidence, offsets, truth, several, start, PENALTIES)
    assert loss(joined(found)) == pytest.approx(best.fun, rel=1e-4)
    assert_allclose(joined(found), best.x, atol=0.02)


def test_apply_and_towards_are_the_plain_sum():
    evidence, _, _, start = sample(False, 2)
    rng = np.random.default_rng(0)
    weights = Weights(*(rng.normal(size=part.shape) for part in start))
    expected, contrast = plain_scores(weights, evidence), np.array([1.0, 0.0, -1.0])
    assert_allclose(weights.apply(evidence), expected)
    assert_allclose((evidence * weights.towards(contrast)).sum(axis=(1, 2)), expected @ contrast)


def test_documents_alone_in_their_class_teach_nothing():
    evidence, offsets, truth, start = sample(False, 0)
    offsets[truth] = IMPOSSIBLE
    assert fit_weights(evidence, offsets, truth, False, start, PENALTIES) is start
