"""Which labels documents get, whether the classes are few or thousands."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Queries
from evipath.engine.method import Model, check_number
from evipath.engine.ranks import MOST_DEPTH, USUAL_DEPTH, Cut, Ranked

# Just over a half, in single precision too.
MORE_LIKELY_THAN_NOT = Cut(MOST_DEPTH, 0.5 + 1e-7)


def cut_of(model: Model) -> Cut:
    """The rule for a model's labels. Where it is measured, the model's graph is a snapshot."""
    training = model.training
    if not training.is_wide:
        return MORE_LIKELY_THAN_NOT
    return model.cut if training.several or not training.total else Cut(1, 0.5)


def asked_cut(limit: int | None, threshold: float | None) -> Cut | None:
    """Given alone, either of the two leaves the other free."""
    if limit is not None:
        check_number("limit", limit, 1, MOST_DEPTH)
    if threshold is None:
        return None if limit is None else Cut(limit, 0.0)
    check_number("threshold", threshold, 0.0, 1.0)
    return Cut(limit or MOST_DEPTH, threshold, at_least=0)


class Choice(NamedTuple):
    """Documents' best classes, and which of them each gets."""

    ranked: Ranked
    given: np.ndarray
    """By document and rank."""
    unlike: np.ndarray
    """Which documents resemble no class."""
    in_full: np.ndarray | None = None
    """The confidence of every class, where the classes are few."""

    @classmethod
    def of(cls, model: Model, queries: Queries, cut: Cut | None = None, depth: int = 1) -> Choice:
        """With at least `depth` ranks, as far as there are classes."""
        cut, count = cut or cut_of(model), len(queries.rows)
        if not count:
            return cls.among(np.empty((0, len(model.training.classes))), cut)
        if not model.training.is_wide:
            confidences, unlike = model.judge(queries)
            return cls.among(confidences, cut, depth)._replace(unlike=unlike)
        most = min(cut.limit, len(model.training.classes))
        depth = min(max(depth, min(most, USUAL_DEPTH) if cut.threshold else most), MOST_DEPTH)
        while True:
            ranked = model.ranked(queries, depth)
            given = cut.chosen(ranked)
            if depth >= most or not given[:, depth - 1 :].any():
                return cls(ranked, given, np.zeros(count, bool))
            depth = min(4 * depth, most)

    @classmethod
    def among(
        cls, confidences: np.ndarray, cut: Cut = MORE_LIKELY_THAN_NOT, depth: int = 1
    ) -> Choice:
        """From a column for each class."""
        passing = int((confidences >= cut.threshold).sum(axis=1).max(initial=0))
        ranked = Ranked.of(confidences, max(depth, min(passing, cut.limit)))
        return cls(ranked, cut.chosen(ranked), np.zeros(len(confidences), bool), confidences)

    @classmethod
    def join(cls, parts: Sequence[Choice]) -> Choice:
        if len(parts) == 1:
            return parts[0]
        ranks, masks, unlike, in_full = map(list, zip(*parts, strict=True))
        whole = None if any(each is None for each in in_full) else np.concatenate(in_full)
        ranked = Ranked.join(ranks)
        depth = ranked.classes.shape[1]
        given = np.concatenate([np.pad(of, ((0, 0), (0, depth - of.shape[1]))) for of in masks])
        return cls(ranked, given, np.concatenate(unlike), whole)

    def take(self, places: np.ndarray) -> Choice:
        whole = None if self.in_full is None else self.in_full[places]
        return Choice(self.ranked.take(places), self.given[places], self.unlike[places], whole)

    def labels(self, classes: Sequence[str]) -> list[tuple[str, ...]]:
        """Each document's, the best first."""
        names = iter([classes[label] for label in self.ranked.classes[self.given].tolist()])
        return [tuple(islice(names, count)) for count in self.given.sum(axis=1).tolist()]
