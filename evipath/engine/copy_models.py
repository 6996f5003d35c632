"""A model that counts each labelled document once, however many copies of it there are."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from evipath.engine.copies import without_copies
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Model, Question, Reasoning
from evipath.engine.ranks import Cut, Ranked

FOLDS = 10


def once_each(make: Callable[[Training], Model], graph: Graph, training: Training) -> Model:
    thinned = without_copies(graph, training)
    return make(training) if thinned is training else _OnceEach(make, graph, training, thinned)


class _OnceEach(Model):
    """A labelled copy is judged without the fold of copied documents that has its original."""

    def __init__(
        self, make: Callable[[Training], Model], graph: Graph, training: Training, thinned: Training
    ):
        self.graph, self.training, self._thinned = graph, training, thinned
        stand_ins = thinned.stand_in(np.arange(graph.size))
        copies = np.flatnonzero(stand_ins != np.arange(graph.size))
        self._folds = np.full(graph.size + 1, -1)
        self._folds[copies] = graph.keys[stand_ins[copies]] % FOLDS

        @cache
        def model(fold: int) -> Model:
            hidden = stand_ins[copies[self._folds[copies] == fold]]
            seen = thinned.only(np.setdiff1d(thinned.rows, hidden))
            if not len(hidden) or not seen.total or seen.is_wide != thinned.is_wide:
                return make(thinned)
            return make(replace(seen, stand_ins=thinned.stand_ins, several=thinned.several))

        self._model = model

    def confidences(self, queries: Queries) -> np.ndarray:
        return self.judge(queries)[0]

    def judge(self, queries: Queries) -> tuple[np.ndarray, np.ndarray]:
        parts = zip(*(model.judge(part) for model, part in self._parts(queries)), strict=True)
        confidences, unlike = (np.concatenate(part)[self._back(queries)] for part in parts)
        return confidences, unlike

    def ranked(self, queries: Queries, depth: int) -> Ranked:
        parts = [model.ranked(part, depth) for model, part in self._parts(queries)]
        return Ranked.join(parts).take(self._back(queries))

    @cached_property
    def cut(self) -> Cut:
        return self._model(-1).cut

    def reason(self, query: Queries, question: Question | None = None) -> Reasoning:
        return self._model(int(self._folds[query.rows[0]])).reason(query, question)

    def _parts(self, queries: Queries) -> Iterator[tuple[Model, Queries]]:
        folds = self._folds[queries.rows]
        if (folds < 0).all():
            yield self._model(-1), queries
        else:
            for fold in np.unique(folds).tolist():
                yield self._model(fold), queries.take(np.flatnonzero(folds == fold))

    def _back(self, queries: Queries) -> np.ndarray:
        return np.argsort(np.argsort(self._folds[queries.rows], kind="stable"))
