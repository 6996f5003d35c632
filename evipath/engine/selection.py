"""Choose among documents by their confidences: which to trust, to doubt, and to label next."""

from __future__ import annotations

import numpy as np

from evipath.engine.ranks import Ranked
from evipath.support.lists import Lists, pair_keys

# What a class usually reaches is doubted as if so many more of its documents had scored nothing.
DOUBTED_BY = 2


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
    return _doubts(weakest, strongest_other, several)


def _doubts(weakest: np.ndarray, strongest_other: np.ndarray, several: bool) -> np.ndarray:
    if several:
        return np.maximum(1 - 2 * weakest, 2 * strongest_other - 1)
    return strongest_other - weakest


def stored_confidences(ranked: Ranked, labels: Lists) -> np.ndarray:
    """Of each of `labels.items`; 0 for one that is not among its document's ranks."""
    hits, shares = ranked.hits(labels), np.zeros(len(labels.items))
    found = pair_keys(hits.nonzero()[0], ranked.classes[hits])
    shares[pair_keys(labels.owners(), labels.items).searchsorted(found)] = ranked.confidences[hits]
    return shares


def ranked_doubts(ranked: Ranked, labels: Lists, several: bool) -> np.ndarray:
    """`doubts`, from ranks. Every document has a label."""
    weakest = np.minimum.reduceat(stored_confidences(ranked, labels), labels.starts[:-1])
    strongest_other = np.where(ranked.hits(labels), 0, ranked.confidences).max(axis=1)
    return _doubts(weakest, strongest_other, several)


def shortfalls(ranked: Ranked, labels: Lists) -> np.ndarray:
    """How far each stored label's confidence is under that of its class's other documents.

    A low confidence alone says nothing: most rare classes are never found.
    """
    shares = stored_confidences(ranked, labels)
    sums, sizes = (np.bincount(labels.items, of)[labels.items] for of in (shares, None))
    return (sums - shares) / (sizes - 1 + DOUBTED_BY) - shares
