"""Cross-validation: every document's text and links are visible, and only labels are hidden."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Training
from evipath.engine.method import Method, decide
from evipath.support.errors import InputError
from evipath.support.parallel import map_threads
from evipath.support.progress import advance

FEW_LABEL_RUNS = 3
CALIBRATION_BANDS = 15


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray

    @classmethod
    def apart(cls, train: np.ndarray, test: np.ndarray, originals: np.ndarray) -> Split:
        """Neither a tested document nor a copy of one is learned from."""
        return cls(train[~np.isin(originals[train], originals[test])], test)


class HeldOut(NamedTuple):
    """Predictions for documents whose labels were hidden, beside those labels."""

    rows: np.ndarray
    confidences: np.ndarray
    truth: np.ndarray


def folds_of(ids: Sequence[str], folds: int) -> np.ndarray:
    """A document's fold depends on its id alone, so figures compare across stores and tools."""
    return np.array([zlib.crc32(id.encode()) % folds for id in ids], np.int64)


def splits(
    graph: Graph,
    training: Training,
    folds: int = 10,
    few: bool = False,
    originals: np.ndarray | None = None,
) -> list[Split]:
    """Test on each fold in turn; with `few`, train on fold 0, 1 or 2 alone.

    A copy takes the fold of its row among the `originals`.
    """
    if folds < 2:
        raise InputError(f"folds must be 2 or more; got {folds}")
    rows = training.rows
    groups = rows if originals is None else originals[rows]
    fold = folds_of([graph.ids[row] for row in groups.tolist()], folds)
    if len(rows) < 2:
        raise InputError(
            f"too few labelled documents to evaluate ({len(rows)}): "
            "label those that `suggest --check` lists"
        )
    if fold.min() == fold.max():
        fold = np.unique(groups, return_inverse=True)[1] % folds
    if fold.min() == fold.max():
        raise InputError("the labelled documents are all copies of one, so none can be tested")
    parts = [(rows[fold != one], rows[fold == one]) for one in np.unique(fold)]
    if few:
        return [Split(one, rest) for rest, one in parts[:FEW_LABEL_RUNS]]
    return [Split(rest, one) for rest, one in parts]


def cross_validate(
    method: Method, graph: Graph, training: Training, parts: Sequence[Split]
) -> HeldOut:
    def run(split: Split) -> np.ndarray:
        return method.fit(graph, training.only(split.train)).confidences(graph.queries(split.test))

    confidences = []
    for part in map_threads(run, parts):
        confidences.append(part)
        advance("Cross-validating", len(confidences), len(parts))
    rows = np.concatenate([split.test for split in parts])
    return HeldOut(rows, np.concatenate(confidences), training.truth(rows))


def f1_scores(held_out: HeldOut, classes: Sequence[str]) -> tuple[float, float, dict[str, dict]]:
    """Micro-F1, macro-F1, and each class's precision, recall, F1 and support.

    The truth may be chances, which gives what to expect.
    """
    chosen = decide(held_out.confidences)
    right, given, true = (
        of.sum(axis=0) for of in (chosen * held_out.truth, chosen, held_out.truth)
    )
    return scores_of(classes, right.tolist(), given.tolist(), true.tolist())


def scores_of(
    classes: Sequence[str], right: Sequence[float], given: Sequence[float], true: Sequence[float]
) -> tuple[float, float, dict[str, dict]]:
    """The same, from each class's counts."""
    per_class = {
        label: {
            "precision": hits / max(predicted, 1),
            "recall": hits / max(support, 1),
            "f1": 2 * hits / (predicted + support),
            "support": support,
        }
        for label, hits, predicted, support in zip(classes, right, given, true, strict=True)
        if predicted + support
    }
    macro = sum(scores["f1"] for scores in per_class.values()) / len(per_class)
    return 2 * sum(right) / (sum(given) + sum(true)), macro, per_class


def calibration(held_out: HeldOut) -> np.ndarray:
    """A row for each band of the best class's confidence: documents, confidence and accuracy."""
    best = held_out.confidences.argmax(axis=1)[:, None]
    shares, right = (np.take_along_axis(each, best, 1)[:, 0] for each in held_out[1:])
    return calibration_bands(shares, right)


def calibration_bands(shares: np.ndarray, right: np.ndarray) -> np.ndarray:
    bands = np.minimum((shares * CALIBRATION_BANDS).astype(int), CALIBRATION_BANDS - 1)
    table = np.column_stack([np.bincount(bands, each) for each in (None, shares, right)]) * 1.0
    table = table[table[:, 0] > 0]
    table[:, 1:] /= table[:, :1]
    return table


def calibration_error(held_out: HeldOut) -> float:
    return mean_gap(calibration(held_out))


def mean_gap(bands: np.ndarray) -> float:
    if not len(bands):
        return 0.0
    sizes, confidence, accuracy = bands.T
    return float(sizes @ abs(confidence - accuracy) / sizes.sum())
