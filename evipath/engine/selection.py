"""Choose among documents by their confidences: which to trust, to doubt, and to label next."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evipath.engine.method import decide


def selected(confidences: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Which classes each document gets, when none may have a confidence under its threshold."""
    return decide(confidences) & (confidences >= thresholds)


def precision_curve(
    confidences: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct confidence, falling, with the precision and count of the labels from it up."""
    order = np.argsort(-confidences, kind="stable")
    ordered = confidences[order]
    last = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
    return ordered[last], np.cumsum(right[order])[last] / (last + 1), last + 1


def doubts(confidences: np.ndarray, truth: np.ndarray, several: bool) -> np.ndarray:
    """How far each document's stored labels are from what the others imply, from -1 to 1."""
    weakest = np.where(truth, confidences, 1).min(axis=1)
    strongest_other = np.where(truth, 0, confidences).max(axis=1)
    if several:
        return np.maximum(1 - 2 * weakest, 2 * strongest_other - 1)
    return strongest_other - weakest


def chosen_labels(
    classes: Sequence[str], confidences: np.ndarray, chosen: np.ndarray | None = None
) -> list[tuple[str, ...]]:
    """Each document's classes, the best first. `chosen` may withhold some."""
    if not len(confidences):
        return []
    chosen = decide(confidences) if chosen is None else chosen
    labels: list[tuple[str, ...]] = [(classes[c],) for c in chosen.argmax(axis=1).tolist()]
    for row in (chosen.sum(axis=1) != 1).nonzero()[0].tolist():
        order = np.argsort(-confidences[row], kind="stable")
        labels[row] = tuple(classes[label] for label in order[chosen[row, order]])
    return labels
