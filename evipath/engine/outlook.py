"""What to expect of the unlabelled documents, from their confidences and the labelled ones'.

Labels that were chosen are no sample, so their held-out score says little. They do still show how
often a given confidence is right, and that carries over to the rest of the collection.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.evaluation import HeldOut
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Model, decide, sample_rows

MOST_CELLS = 2_000_000
MOST_UNLABELLED = 10_000
LEAST_CONFIDENCE = 1e-6
# How far the confidences may be off, as standard deviations: their log-odds' scale, and each class.
SCALE_SPREAD = 0.3
BIAS_SPREAD = 0.5
SHARE_ROUNDS = 5
# Two groups differ if chance explains it this seldom, and they are this far apart.
SELDOM = 0.001
FAR_APART = 0.1


class Outlook(NamedTuple):
    held_out: HeldOut
    """Labelled documents, each judged without its label."""
    confidences: np.ndarray
    """Of unlabelled documents."""
    unlike: np.ndarray
    chances: np.ndarray
    """That each of those has each class."""
    several: bool
    chosen: bool
    """Whether the labelled documents are no sample of the collection."""

    @classmethod
    def of(
        cls, model: Model, graph: Graph, training: Training, rows: np.ndarray, picked: bool = False
    ) -> Outlook:
        """`rows` are the unlabelled ones; `picked`, that someone is known to have chosen."""
        classes, several = len(training.classes), training.several
        known = sample_rows(training.rows, classes, MOST_CELLS)
        # The only example of a class cannot be got right without itself, unlike any other document.
        known = known[(training.truth(known) & (training.sizes > 1)).any(axis=1)]
        held_out = HeldOut(known, _judged(model, graph, known, classes)[0], training.truth(known))
        rows = sample_rows(rows, classes, min(MOST_CELLS, MOST_UNLABELLED * classes))
        confidences, unlike = _judged(model, graph, rows, classes)
        by_quota = _is_quota(training.sizes) or not len(known)
        chosen = bool(len(rows)) and (
            picked or by_quota or _differ(held_out.confidences, confidences)
        )
        chances = _calibrated(held_out, confidences, several)
        if chosen and len(known) and not several and not unlike.all():
            chances = _with_own_shares(chances, held_out.truth.sum(axis=0), ~unlike)
        return cls(held_out, confidences, unlike, chances, several, chosen)

    def expected(self) -> HeldOut:
        """The unlabelled documents, with chances in place of the truth."""
        return HeldOut(np.arange(len(self.chances)), self.confidences, self.chances)


def _judged(
    model: Model, graph: Graph, rows: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    if not len(rows):
        return np.empty((0, classes)), np.empty(0, bool)
    return model.judge(graph.queries(rows))


def _is_quota(sizes: np.ndarray) -> bool:
    """Whether classes are more equal in size than a draw would make them, as with ten of each."""
    from scipy.special import chdtr

    sizes = sizes[sizes > 0]
    if len(sizes) < 2:
        return True
    return bool(chdtr(len(sizes) - 1, len(sizes) * sizes.var() / sizes.mean()) < SELDOM)


def _differ(labelled: np.ndarray, others: np.ndarray) -> bool:
    """Whether two groups differ in their confidences, or in the classes that they are given."""
    from scipy.special import chdtrc, kolmogorov

    effective = len(labelled) * len(others) / (len(labelled) + len(others))
    groups = labelled, others
    best = [np.sort(group.max(axis=1).round(3)) for group in groups]
    below = [each.searchsorted(np.concatenate(best), "right") / len(each) for each in best]
    gap = abs(below[0] - below[1]).max()
    if gap > FAR_APART and kolmogorov(gap * effective**0.5) < SELDOM:
        return True
    counts = np.array([decide(group).sum(axis=0) for group in groups])
    counts = counts[:, counts.sum(axis=0) * min(map(len, groups)) >= 2 * sum(map(len, groups))]
    if counts.shape[1] < 2 or not counts.sum(axis=1).all():
        return False
    even = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    misfit = ((counts - even) ** 2 / even).sum()
    return bool(misfit / effective > FAR_APART**2 and chdtrc(counts.shape[1] - 1, misfit) < SELDOM)


def _calibrated(held_out: HeldOut, confidences: np.ndarray, several: bool) -> np.ndarray:
    """Scale and shift the log-odds as far as the held-out labels give reason to."""
    from scipy.optimize import minimize
    from scipy.special import expit, log_expit, log_softmax, logit, softmax

    def odds(shares: np.ndarray) -> np.ndarray:
        shares = shares.astype(float).clip(LEAST_CONFIDENCE, 1 - LEAST_CONFIDENCE)
        return logit(shares) if several else np.log(shares)

    if not len(held_out.rows) or not len(confidences):
        return confidences
    given, truth = odds(held_out.confidences), held_out.truth
    spreads = np.append(SCALE_SPREAD, np.full(truth.shape[1], BIAS_SPREAD))

    def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = np.exp(change[0]) * given
        scores = scaled + change[1:]
        if several:
            fit, errors = log_expit(np.where(truth, scores, -scores)).sum(), expit(scores) - truth
        else:
            logs = log_softmax(scores, axis=1)
            fit, errors = logs[truth].sum(), np.exp(logs) - truth
        slope = np.append((errors * scaled).sum(), errors.sum(axis=0))
        return ((change / spreads) ** 2).sum() / 2 - fit, slope + change / spreads**2

    bounds = [(-5.0, 5.0)] * len(spreads)
    change = minimize(loss, 0 * spreads, jac=True, bounds=bounds, options={"maxiter": 30}).x
    scores = np.exp(change[0]) * odds(confidences) + change[1:]
    if several:
        return expit(scores)
    # What the confidences leave to no class stays so.
    return softmax(scores, axis=1) * confidences.sum(axis=1, keepdims=True).clip(max=1)


def _with_own_shares(chances: np.ndarray, sizes: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """Chances under the classes' shares of the unlabelled documents, not of the labelled ones.

    Saerens, Latinne and Decaestecker (2002), stopped early: with few labels it would run away.
    """
    before = (sizes + 1) / (sizes + 1).sum()
    totals, shifted = chances.sum(axis=1, keepdims=True), chances
    for _ in range(SHARE_ROUNDS):
        shifted = chances * (shifted[alike].sum(axis=0) + 1) / before
        shifted *= totals / shifted.sum(axis=1, keepdims=True).clip(min=1e-300)
    return shifted
