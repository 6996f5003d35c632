"""Each document's best few classes: the form that scores take where classes are thousands."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.support.lists import Lists, is_among, pair_keys

USUAL_DEPTH = 40
MOST_DEPTH = 1_000
# Up to this many columns, sorting whole rows is quicker than picking the best first.
MOST_SORTED = 256


class Ranked(NamedTuple):
    """By document and rank, the best first. Where a document has no more, the class is -1."""

    classes: np.ndarray
    confidences: np.ndarray

    @classmethod
    def of(cls, confidences: np.ndarray, depth: int, classes: np.ndarray | None = None) -> Ranked:
        """From a column for each class, or for each of a document's own `classes`."""
        places = _best_places(confidences, depth)
        best = places if classes is None else np.take_along_axis(classes, places, 1)
        shares = np.take_along_axis(confidences, places, 1)
        return cls(best.astype(np.int32), shares)

    @classmethod
    def join(cls, parts: list[Ranked]) -> Ranked:
        if len(parts) == 1:
            return parts[0]
        depth = max(part.classes.shape[1] for part in parts)
        return cls(*map(np.concatenate, zip(*(p._padded(depth) for p in parts), strict=True)))

    def _padded(self, depth: int) -> Ranked:
        more = (0, 0), (0, depth - self.classes.shape[1])
        return Ranked(
            np.pad(self.classes, more, constant_values=-1), np.pad(self.confidences, more)
        )

    def take(self, places: np.ndarray) -> Ranked:
        return Ranked(self.classes[places], self.confidences[places])

    def first(self, depth: int) -> Ranked:
        return Ranked(self.classes[:, :depth], self.confidences[:, :depth])

    def hits(self, labels: Lists) -> np.ndarray:
        """Which of the classes are among each document's labels."""
        keys = pair_keys(np.arange(len(self.classes))[:, None], self.classes.clip(0)).ravel()
        found = is_among(keys, pair_keys(labels.owners(), labels.items))
        return found.reshape(self.classes.shape) & (self.classes >= 0)


def _best_places(confidences: np.ndarray, depth: int) -> np.ndarray:
    """As a stable sort would give them: of equals, the first column wins."""
    if confidences.shape[1] <= max(depth, MOST_SORTED):
        return np.argsort(-confidences, axis=1, kind="stable")[:, :depth]
    least = np.partition(confidences, -depth, axis=1)[:, [-depth]]
    above, equal = confidences > least, confidences == least
    room = depth - above.sum(axis=1, keepdims=True)
    kept = above | equal & (equal.cumsum(axis=1, dtype=np.int32) <= room)
    places = kept.nonzero()[1].reshape(-1, depth)
    order = np.argsort(-np.take_along_axis(confidences, places, 1), axis=1, kind="stable")
    return np.take_along_axis(places, order, 1)


class Cut(NamedTuple):
    """A document gets its best class, and the next ones from `threshold` up, `limit` in all."""

    limit: int
    threshold: float
    at_least: int = 1
    """0 where even the best class must reach the threshold."""

    def chosen(self, ranked: Ranked) -> np.ndarray:
        ranks = np.arange(ranked.classes.shape[1])
        passes = (ranked.confidences >= self.threshold) | (ranks < self.at_least)
        return passes & (ranks < self.limit) & (ranked.classes >= 0)


def best_cut(ranked: Ranked, labels: Lists, usual: float = 0.5) -> Cut:
    """The cut with the highest micro-F1 on documents that were ranked without their own labels."""
    most = int(labels.sizes().max(initial=0))
    if most == 1:
        return Cut(1, usual)
    hits, best = ranked.hits(labels), (0.0, Cut(max(most, 5), usual))
    # A limit above the true counts costs nothing here, and would let other sources run wild.
    for limit in range(min(most, hits.shape[1]), 0, -1):
        real = ranked.classes[:, 1:limit] >= 0
        shares = ranked.confidences[:, 1:limit][real]
        order = np.argsort(-shares, kind="stable")
        shares = np.append(np.inf, shares[order])
        right = hits[:, 0].sum() + np.append(0, hits[:, 1:limit][real][order].cumsum())
        given = (ranked.classes[:, 0] >= 0).sum() + np.arange(len(right))
        scores = 2 * right / (given + len(labels.items)) * np.append(shares[1:] < shares[:-1], True)
        at = int(scores.argmax())
        if scores[at] > best[0] * 1.002:
            best = float(scores[at]), Cut(limit, min(float(shares[at]), 1.0))
    return best[1]
