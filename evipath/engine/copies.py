"""Find documents with the same words or nearly so. Each would give away the other's label."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from evipath.engine.graph import Graph, Training
from evipath.engine.kernels import helper, kernel
from evipath.engine.keys import keys_of, mixed
from evipath.support.lists import Lists

# Copies share this much of the terms that either has. One word, as in "Editorial", tells nothing.
LEAST_SHARED, FEWEST_TERMS = 0.75, 2
# MinHash: documents are compared where all the hashes of some band agree.
BANDS, IN_A_BAND, COMPARED = 10, 3, 3
_FACTORS = (mixed(np.arange(BANDS * IN_A_BAND, dtype=np.uint64)) | 1).astype(np.uint32)

AS_OFTEN = 0.6


def originals_of(graph: Graph) -> np.ndarray:
    """For each row of a snapshot, the row that stands for it and its copies."""

    def build() -> np.ndarray:
        hashes = keys_of(graph.terms).astype(np.uint32)[graph.feature_terms]
        bands, sizes = _band_keys(graph.features, graph.feature_terms, hashes, _FACTORS)
        rows = np.flatnonzero(sizes >= FEWEST_TERMS)
        originals = np.arange(graph.size, dtype=np.int32)
        for band in range(BANDS):
            # Within a crowded band, the next band's key brings the copies side by side.
            keys = bands[rows, band].astype(np.uint64) << 32 | bands[rows, band - 1]
            order = np.argsort(keys, kind="stable")
            ordered = rows[order], bands[rows[order], band]
            _join(graph.features, graph.feature_terms, sizes, *ordered, originals)
        while (originals[originals] != originals).any():
            originals = originals[originals]
        return originals

    return graph.derived("originals", build)


def copies_mislead(graph: Graph, training: Training) -> bool:
    """Whether labelled documents have a labelled copy far more often than the unlabelled do.

    If not, one that is judged beside its copies is a fair example of what is to be labelled.
    """
    originals = originals_of(graph)
    labelled = np.bincount(originals[training.rows], minlength=graph.size)[originals]
    others = graph.is_document & (training.labels.sizes() == 0)
    theirs = np.count_nonzero(labelled[others]) / max(others.sum(), 1)
    return bool(theirs * training.total < AS_OFTEN * (labelled[training.rows] > 1).sum())


def to_learn_from(graph: Graph, training: Training) -> Training:
    return without_copies(graph, training) if copies_mislead(graph, training) else training


def without_copies(graph: Graph, training: Training) -> Training:
    """Of the copies that have the same labels, only the first keeps them."""
    rows, labels = training.rows, training.labels
    groups = originals_of(graph)[rows]
    if (groups == rows).all():
        return training
    sets = np.add.reduceat(mixed(labels.items.astype(np.uint64)), labels.starts[rows])
    kinds = mixed(sets + groups.astype(np.uint64))
    _, firsts, which = np.unique(kinds, return_index=True, return_inverse=True)
    thinned = training.only(rows[firsts])
    if thinned.total == training.total or thinned.is_wide != training.is_wide:
        return training
    stand_ins = np.append(np.arange(labels.length), -1)
    stand_ins[rows] = rows[firsts][which]
    return replace(thinned, stand_ins=stand_ins)


@kernel
def _band_keys(
    features: Lists, terms: np.ndarray, hashes: np.ndarray, factors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By row and band; and each row's number of terms."""
    count = len(features.starts) - 1
    bands, sizes = np.zeros((count, BANDS), np.uint32), np.zeros(count, np.int32)
    least = np.empty(len(factors), np.uint32)
    for row in range(count):
        least[:], last = 0xFFFFFFFF, -1
        for entry in range(features.starts[row], features.starts[row + 1]):
            feature = features.items[entry]
            sizes[row] += terms[feature] != last
            last, key = terms[feature], hashes[feature]
            for at in range(len(factors)):
                least[at] = min(least[at], np.uint32(key * factors[at]))
        for at in range(len(factors)):
            bands[row, at // IN_A_BAND] += least[at]
    return bands, sizes


@kernel
def _join(
    features: Lists,
    terms: np.ndarray,
    sizes: np.ndarray,
    rows: np.ndarray,
    keys: np.ndarray,
    originals: np.ndarray,
) -> None:
    """Groups join only where their originals are alike, so small changes make no long chain."""
    for at in range(len(rows)):
        for before in range(max(at - COMPARED, 0), at):
            if keys[before] == keys[at]:
                one, other = _root(originals, rows[at]), _root(originals, rows[before])
                small, large = min(sizes[one], sizes[other]), max(sizes[one], sizes[other])
                if one != other and small >= LEAST_SHARED * large:
                    shared = _shared(features, terms, one, other)
                    if shared >= LEAST_SHARED * (small + large - shared):
                        originals[max(one, other)] = min(one, other)


@helper
def _root(originals: np.ndarray, row: int) -> int:
    while originals[row] != row:
        row = originals[row]
    return row


@helper
def _shared(features: Lists, terms: np.ndarray, one: int, other: int) -> int:
    at, end, shared, last = features.starts[other], features.starts[other + 1], 0, -1
    for entry in range(features.starts[one], features.starts[one + 1]):
        term = terms[features.items[entry]]
        while at < end and terms[features.items[at]] < term:
            at += 1
        shared += term != last and at < end and terms[features.items[at]] == term
        last = term
    return shared
