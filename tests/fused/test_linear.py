"""The linear model's kernels against plain twins and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

from evipath.engine.fused import linear
from evipath.support.lists import Lists

ROWS, COLUMNS = 60, 25
NONE_DENSE = np.empty((ROWS, 0), np.float32)


def problem(seed):
    rng = np.random.default_rng(seed)
    dense = rng.random((ROWS, COLUMNS)) * (rng.random((ROWS, COLUMNS)) < 0.25)
    dense[0] = 0
    return rng, dense, Lists.of(csr_array(dense))


def descended(rng, rows, targets, passes):
    order = np.array([rng.permutation(ROWS) for _ in range(passes)], np.int32)
    weights = np.zeros((COLUMNS, targets.shape[1]), np.float32)
    linear.descend(rows, NONE_DENSE, targets, order, weights)
    return order, weights


def plain_descent(dense, targets, order):
    weights, duals, ridge = np.zeros(COLUMNS), np.zeros(ROWS), 0.5 / linear.COST
    for row in order.ravel():
        if target := targets[row]:
            slope = target * (dense[row] @ weights) - 1 + ridge * duals[row]
            dual = max(duals[row] - slope / (dense[row] @ dense[row] + ridge), 0)
            weights += (dual - duals[row]) * target * dense[row]
            duals[row] = dual
    return weights


@pytest.mark.parametrize("seed", range(3))
def test_descent_matches_the_plain_one_step_for_step(seed):
    rng, dense, rows = problem(seed)
    targets = rng.integers(-1, 2, (ROWS, 16), np.int8)
    order, weights = descended(rng, rows, targets, 3)
    for lane in range(16):
        assert_allclose(weights[:, lane], plain_descent(dense, targets[:, lane], order), atol=1e-4)


def test_descent_converges_to_scikit_learns_machine():
    rng, dense, rows = problem(3)
    targets = rng.integers(-1, 2, (ROWS, 16), np.int8)
    _, weights = descended(rng, rows, targets, 300)
    for lane, signs in enumerate(targets.T):
        peer = LinearSVC(C=linear.COST, fit_intercept=False, tol=1e-8)
        peer.fit(dense[signs != 0], signs[signs != 0])
        assert_allclose(weights[:, lane], peer.coef_[0], atol=1e-3)


@pytest.mark.parametrize("classes", [4, 16])
def test_packed_scores_match_dense_ones(classes):
    rng, dense, rows = problem(classes)
    shape = COLUMNS, classes * linear.FOLDS
    large = rng.random(shape) < np.linspace(0, 1, COLUMNS)[:, None]
    weights = (rng.normal(size=shape) * np.where(large, 1, linear.UNIT)).astype(np.float32)
    weights[-1, :2] = 1e3, -1e3
    kept = abs(weights) >= linear.SMALLEST * linear.UNIT
    kept[kept.mean(axis=1) > 0.5] = True
    rounded = np.rint(weights / linear.UNIT).clip(-32767, 32767) * linear.UNIT * kept
    columns = rng.permutation(COLUMNS).astype(np.int32)
    columns[np.isin(columns, [3, 20])] = -1
    machines = linear.Machines(*linear._packed(weights), None)
    assert len(machines.weights) == kept.sum()
    expected = (dense * (columns >= 0)) @ rounded[columns]
    assert_allclose(
        machines.scores(rows, NONE_DENSE, columns, classes).reshape(ROWS, -1), expected, atol=1e-4
    )


@pytest.mark.parametrize("classes", [1, 3, 19])
@pytest.mark.parametrize("sparse", [COLUMNS, 15])
def test_each_lane_is_its_class_without_its_fold(classes, sparse):
    rng, dense, _ = problem(classes)
    truth = rng.integers(classes, size=ROWS)[:, None] == np.arange(classes)
    folds = rng.integers(linear.FOLDS, size=ROWS)
    rows, last = Lists.of(csr_array(dense[:, :sparse])), dense[:, sparse:].astype(np.float32)
    machines = linear.train(rows, last, sparse, truth, folds)
    scores = machines.scores(rows, last, np.arange(sparse, dtype=np.int32), classes)
    shuffler = np.random.RandomState(0)
    order = np.array([shuffler.permutation(ROWS) for _ in range(linear.PASSES)])
    dropped_at_most = dense.sum(axis=1) * linear.SMALLEST * linear.UNIT
    for label, fold in np.ndindex(classes, linear.FOLDS):
        weights = plain_descent(dense, (truth[:, label] * 2 - 1) * (folds != fold), order)
        assert (abs(scores[:, label, fold] - dense @ weights) <= dropped_at_most).all()
    views = np.where(np.arange(ROWS) % 2, folds, linear.MEAN)
    seen = linear.seen_from(views, scores)
    assert_allclose(seen[1], scores[1, :, folds[1]], atol=1e-6)
    assert_allclose(seen[2], scores[2].mean(axis=1), atol=1e-6)
