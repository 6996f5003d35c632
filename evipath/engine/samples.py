"""A random sample that needs no record: the first documents in an order that their ids decide."""

from __future__ import annotations

import hashlib

import numpy as np

from evipath.engine.graph import Graph

# The share of a sample's rows that its labeller is expected to leave blank, at most.
LEFT_BLANK = 0.1
BY_CHANCE = 0.001
NORMAL_95 = 1.959964


def drawn(graph: Graph) -> np.ndarray:
    """The documents' rows in a random order that has nothing to do with the folds."""

    def order() -> np.ndarray:
        rows = np.flatnonzero(graph.is_document)
        ids = (graph.ids[row].encode() for row in rows.tolist())
        keys = b"".join(hashlib.blake2b(id, digest_size=8, salt=b"check").digest() for id in ids)
        return rows[np.argsort(np.frombuffer(keys, ">u8"), kind="stable")]

    return graph.derived("drawn", order)


def worked_through(seen: np.ndarray) -> int:
    """The likeliest length of a first stretch in which someone has seen nearly every document."""
    if seen.all() or not seen.any():
        return 0
    usual = seen.mean()
    inside = 1 - LEFT_BLANK * (1 - usual)
    odds = np.where(seen, np.log(inside / usual), np.log(LEFT_BLANK))
    return int(np.append(0, odds.cumsum()).argmax())


def in_long_runs(inside: np.ndarray, share: float) -> np.ndarray:
    """Which labels, in the order of labelling, were given to the sample as such.

    `inside` marks those in the stretch, which is `share` of the collection. A document that was
    chosen for another reason lies there by chance, and so seldom follows another that does.
    """
    runs = np.cumsum(~inside)
    lengths = np.bincount(runs, inside)[runs]
    return inside & (len(inside) * share**lengths < BY_CHANCE)


def wilson_interval(right: float, count: float) -> tuple[float, float]:
    """For a share, at 95% confidence (Wilson, 1927). With part marks it is wider than need be."""
    square = NORMAL_95**2
    reach = NORMAL_95 * (right * (count - right) / count + square / 4) ** 0.5
    low, high = ((right + square / 2 + each) / (count + square) for each in (-reach, reach))
    return max(low, 0.0), min(high, 1.0)
