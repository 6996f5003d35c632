"""The confidence that each class needs, for its labels to have an asked precision."""

from __future__ import annotations

import numpy as np

from evipath.engine.choices import Choice
from evipath.engine.evaluation import HeldOut
from evipath.engine.method import Model, decide, sample_rows
from evipath.engine.outlook import Outlook
from evipath.engine.ranks import Cut
from evipath.engine.selection import precision_curve

# What is expected of the unlabelled documents counts as this many held-out ones.
EXPECTED_WEIGHT = 20
# A class of fewer documents holds back no other class's label.
FEWEST_GUARDED = 5
# "Far below the labelled documents": under this share of the confidence that nearly all reach.
FAR_BELOW = 0.8
NEARLY_ALL = 0.9
MOST_HELD_OUT = 2_000


def precise_thresholds(outlook: Outlook, precision: float) -> np.ndarray:
    """For each class, the lowest confidence from which its label meets three demands.

    It is that often right. It goes to at most `1 - precision` of the documents of other classes,
    which binds a majority class. And it takes no more than half of any one of them.
    A threshold is infinite where even the surest documents fail.
    """
    held_out, alike = outlook.held_out, ~outlook.unlike
    expected = HeldOut(*(each[alike] for each in outlook.expected()))
    counted = not outlook.chosen
    sources = [_Tally(expected, EXPECTED_WEIGHT), *([_Tally(held_out, None)] if counted else [])]
    floor = 0.0
    if len(held_out.rows):
        usual = np.quantile(held_out.confidences.max(axis=1), 1 - NEARLY_ALL)
        floor = min(precision, FAR_BELOW * float(usual))
    classes = range(held_out.truth.shape[1])
    lowest = [_threshold(sources, label, precision, outlook.several) for label in classes]
    return np.maximum(lowest, floor)


def common_threshold(model: Model, cut: Cut, precision: float) -> float:
    """One for all classes, where most are too rare to measure their own."""
    rows = sample_rows(model.training.rows, 1, MOST_HELD_OUT)
    choice = Choice.of(model, model.graph.queries(rows), cut)
    if not choice.given.any():
        return precision
    right = choice.ranked.hits(model.training.labels.take(rows))[choice.given]
    levels, precisions, _ = precision_curve(choice.ranked.confidences[choice.given], right)
    return float(levels[precisions >= precision].min(initial=np.inf))


class _Tally:
    """Documents with their true or expected classes, which count as `most` at the most."""

    def __init__(self, documents: HeldOut, most: int | None):
        _, self.confidences, self.truth = documents
        self.given = decide(self.confidences)
        self.sizes = self.truth.sum(axis=0)
        self.most = np.inf if most is None else most

    def levels(self, label: int) -> np.ndarray:
        return self.confidences[self.given[:, label], label]

    def shares(self, label: int, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Parts and wholes by level: errors of the labels, of other documents, of each class."""
        own = self.levels(label)
        order = np.argsort(-own, kind="stable")
        counts = (-own[order]).searchsorted(-levels, "right")
        truth = self.truth[self.given[:, label]][order]
        taken = np.vstack([np.zeros(len(self.sizes)), truth.cumsum(axis=0)])[counts]
        wrong = counts - taken[:, label]
        parts = np.column_stack([wrong, wrong, taken])
        wholes = np.tile([0.0, len(self.truth) - self.sizes[label], *self.sizes], (len(levels), 1))
        wholes[:, 0] = counts
        weights = np.minimum(1, self.most / wholes.clip(min=1e-9))
        return parts * weights, wholes * weights


def _threshold(sources: list[_Tally], label: int, precision: float, several: bool) -> float:
    levels = np.unique(np.concatenate([source.levels(label) for source in sources]))
    if not len(levels):
        return precision
    parts, wholes = np.sum([source.shares(label, levels) for source in sources], axis=0)
    allowed = np.full(parts.shape[1], 1.0 if several else max(0.5, 1 - precision))
    allowed[2:][wholes[0, 2:] < FEWEST_GUARDED] = allowed[2 + label] = 1
    allowed[:2] = 1 - precision
    enough = np.flatnonzero((parts <= allowed * wholes + 1e-9).all(axis=1))
    if not len(enough):
        return np.inf
    # Where all of them qualify, a document less sure than any must qualify by its own confidence.
    return float(levels[enough[0]] if enough[0] else min(levels[0], precision))
