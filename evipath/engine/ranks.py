"""Each document's best few classes: the form that scores take where classes are thousands."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.support.lists import Lists, is_among, pair_keys

USUAL_DEPTH = 40


class Ranked(NamedTuple):
    """By document and rank, the best first. Where a document has no more, the class is -1."""

    classes: np.ndarray
    confidences: np.ndarray

    @classmethod
    def of(cls, confidences: np.ndarray, depth: int, classes: np.ndarray | None = None) -> Ranked:
        """From a column for each class, or for each of a document's own `classes`."""
        places = np.argsort(-confidences, axis=1, kind="stable")[:, :depth]
        best = places if classes is None else np.take_along_axis(classes, places, 1)
        shares = np.take_along_axis(confidences, places, 1)
        return cls(best.astype(np.int32), shares.astype(np.float32))

    @classmethod
    def join(cls, parts: list[Ranked]) -> Ranked:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def hits(self, labels: Lists) -> np.ndarray:
        """Which of the classes are among each document's labels."""
        keys = pair_keys(np.arange(len(self.classes))[:, None], self.classes.clip(0)).ravel()
        found = is_among(keys, pair_keys(labels.owners(), labels.items))
        return found.reshape(self.classes.shape) & (self.classes >= 0)


class Cut(NamedTuple):
    """A document gets its best class, and the next ones from `threshold` up, `limit` in all."""

    limit: int
    threshold: float

    def chosen(self, ranked: Ranked) -> np.ndarray:
        ranks = np.arange(ranked.classes.shape[1])
        passes = (ranked.confidences >= self.threshold) | (ranks == 0)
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
