"""Fit the shared weights on documents without their own labels, and rank classes by them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from evipath.engine.fused.settings import FusedSettings
from evipath.engine.fused.wide import scores
from evipath.engine.fused.wide.accounts import Accounts
from evipath.engine.fused.wide.measures import Measured, Measurer, learn_linear
from evipath.engine.fused.wide.shortlists import CANDIDATES
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Fitted, Model, Question, Reasoning, sample_rows
from evipath.engine.ranks import Cut, Ranked, best_cut
from evipath.engine.weights import probabilities
from evipath.support.parallel import map_threads
from evipath.support.progress import advance

BATCH = 250
MOST_HELD_OUT = 3_000
# With fewer labelled documents than this, their best cut is mostly chance.
FEWEST_FOR_A_CUT, USUAL_CUT = 5, Cut(10, 0.2)


class WideModel(Model):
    def __init__(self, fused: FusedSettings, graph: Graph, training: Training, fitted: Fitted):
        self.graph, self.training, self._fitted = graph, training, fitted
        self.measurer = Measurer(fused, graph, training, fitted)
        self._weights = fitted.get("shared", scores.START).astype(np.float32)
        self._latest: Accounts | None = None

    def confidences(self, queries: Queries) -> np.ndarray:
        raise TypeError("with this many classes there is no column for each: use `ranked`")

    def ranked(self, queries: Queries, depth: int) -> Ranked:
        def rank(batch: Queries) -> Ranked:
            return _ranked(self.measurer.measure(batch), self._weights, depth)

        parts: list[Ranked] = []
        for part in map_threads(lambda at: rank(queries.take(at)), list(_batches(queries))):
            parts.append(part)
            advance("Classifying", len(parts) * BATCH, len(queries.rows))
        return Ranked.join(parts)

    @cached_property
    def cut(self) -> Cut:
        return Cut(int(self._fitted["cut"][0]), float(self._fitted["cut"][1]))

    def reason(self, query: Queries, question: Question | None = None) -> Reasoning:
        """Each of a document's labels is asked about in turn, so its measures are kept."""
        asked = tuple(label for label in question or () if label is not None and label >= 0)
        accounts = self._latest
        if accounts is None or accounts.query is not query or not accounts.has(asked):
            measured = self.measurer.measure(query, asked)
            if (measured.lists.classes < 0).all():  # it shares nothing with any labelled document
                measured = self.measurer.measure(query, (int(self.training.sizes.argmax()),))
            accounts = self._latest = Accounts(self.measurer, query, measured, self._weights)
        return accounts.reasoning(question)


def learn_wide(fused: FusedSettings, graph: Graph, training: Training) -> Fitted:
    fitted = learn_linear(fused, graph, training)
    if training.total < 2:
        cut = USUAL_CUT if training.several or not training.total else Cut(1, 0.5)
        return fitted | {"shared": scores.START, "cut": np.array(cut)}
    measurer, rows = (
        Measurer(fused, graph, training, fitted),
        sample_rows(training.rows, 1, MOST_HELD_OUT),
    )
    queries, labels = graph.queries(rows), training.labels.take(rows)
    parts = list(
        map_threads(lambda at: measurer.measure(queries.take(at)), list(_batches(queries)))
    )
    classes = np.concatenate([part.lists.classes for part in parts])
    measures = np.concatenate([part.lists.measures for part in parts])[classes >= 0]
    bands = scores.bands_of(measures, np.concatenate([p.has_linear for p in parts])[classes >= 0])
    truth = Ranked(classes, classes).hits(labels)[classes >= 0]
    weights = scores.fitted_weights(scores.terms_of(measures), bands, truth).astype(np.float32)
    cut = best_cut(Ranked.join([_ranked(part, weights, CANDIDATES) for part in parts]), labels)
    if training.several and training.total < FEWEST_FOR_A_CUT:
        cut = USUAL_CUT
    return fitted | {"shared": weights, "cut": np.array(cut)}


def _batches(queries: Queries) -> Iterator[np.ndarray]:
    count = len(queries.rows)
    return (np.arange(at, min(at + BATCH, count)) for at in range(0, max(count, 1), BATCH))


def _ranked(measured: Measured, weights: np.ndarray, depth: int) -> Ranked:
    classes, measures = measured.lists[:2]
    bands = scores.bands_of(measures, measured.has_linear)
    shares = probabilities(scores.log_odds(scores.terms_of(measures), bands, weights), True)
    return Ranked.of(np.where(classes >= 0, shares, 0), depth, classes)
