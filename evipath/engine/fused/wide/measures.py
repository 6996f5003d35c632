"""Measure documents' candidate classes: by neighbours, names, linear models and the encoder."""

from __future__ import annotations

import threading
import zlib
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evipath.engine.design import design_of
from evipath.engine.fused import linear, walks
from evipath.engine.fused.meanings import Examples, Space
from evipath.engine.fused.settings import FusedSettings
from evipath.engine.fused.wide import shortlists, texts
from evipath.engine.fused.wide.phrases import Phrases, Wording, count_mentions, phrase_arrays
from evipath.engine.fused.wide.shortlists import LINEAR, MEANT, MOST_MEMBERS, Index, Shortlists
from evipath.engine.graph import Graph, Queries, Training, position
from evipath.engine.keys import places_of
from evipath.engine.method import Fitted, packed_names, sample_rows, unpacked_names
from evipath.engine.vectors import GRID, basis_of
from evipath.support.lists import Lists, is_among

# The largest classes get linear models too.
MOST_LINEAR, LEAST_FOR_LINEAR, MOST_TRAINED = 128, 20, 50_000
LEAST_SHARE = 0.005


class Measured(NamedTuple):
    lists: Shortlists
    has_linear: np.ndarray
    """By document and candidate."""
    rows: Lists
    """Of the design."""
    views: np.ndarray
    cosines: np.ndarray
    """Of the last document's neighbours."""


def learn_linear(fused: FusedSettings, graph: Graph, training: Training) -> Fitted:
    largest = np.argsort(-training.sizes, kind="stable")[:MOST_LINEAR]
    largest = np.sort(
        largest[training.sizes[largest] >= max(LEAST_FOR_LINEAR, LEAST_SHARE * training.total)]
    )
    if "linear" not in fused.channels or not len(largest):
        return {}
    design, rows = design_of(graph), sample_rows(training.rows, 1, MOST_TRAINED)
    truth = training.labels.take(rows).matrix(len(training.classes))[:, largest].toarray() > 0
    words, keys = design.rows(graph.everything, rows), graph.keys[rows]
    # A column of two or three documents costs more room than it is worth.
    used = np.bincount(words.items, minlength=len(design.keys)) > 3
    words = words.where(used[words.items])
    words = words._replace(items=(np.cumsum(used, dtype=np.int32) - 1)[words.items])
    dense = np.empty((len(rows), 0), np.float32)
    machines = linear.train(words, dense, int(used.sum()), truth, linear.folds_of(keys))
    names = packed_names(training.classes[label] for label in largest)
    return machines._asdict() | {
        "keys": design.keys[used],
        "trained": np.sort(keys),
        "linear": names,
    }


class Measurer:
    def __init__(self, fused: FusedSettings, graph: Graph, training: Training, fitted: Fitted):
        self.graph, self.training, self._fused = graph, training, fused
        self._weighting = graph.derived("weighting", lambda: texts.Weighting.of(graph))
        self.names = training.names if "names" in fused.channels else None
        self.phrase_arrays = self._phrase_arrays()
        self.index = self._index()
        self._rooms = threading.local()
        self.machines: linear.Machines | None = None
        self.lanes = np.full(len(training.classes) + 1, -1)
        """Each class's place among those with a linear model."""
        if "linear" in fitted:
            self.machines = linear.Machines._make(fitted[part] for part in linear.Machines._fields)
            covered = [
                position(training.classes, name) for name in unpacked_names(fitted["linear"])
            ]
            self.lanes[covered], self.lanes[-1], self.linear_count = (
                np.arange(len(covered)),
                -1,
                len(covered),
            )
            self.columns, self._views = graph.latest(
                "wide", fitted["starts"], lambda: self._placed(fitted)
            )
        self._examples = None
        if fused.model_of(graph):
            self._space = graph.derived("wide space", lambda: Space(graph, basis_of(graph)))
            self._examples = Examples(self._space, training)

    def measure(self, queries: Queries, asked: tuple[int, ...] = ()) -> Measured:
        if not hasattr(self._rooms, "room"):
            self._rooms.room = shortlists.room_for(self.index)
        if "links" not in self._fused.channels:
            queries = queries._replace(
                cites=_nothing(len(queries.rows)), cited_by=_nothing(len(queries.rows))
            )
        own, extra = texts.weighted(self._weighting, queries.features), np.array(asked, np.int32)
        lists = shortlists.shortlist(
            self.index, queries, own, self._alike(queries), extra, self._rooms.room
        )
        lanes, rows, views = self.lanes[lists.classes], _nothing(0), np.zeros(0, int)
        if self.machines:
            rows = design_of(self.graph).rows(queries)
            views = self._views[self.training.stand_in(queries.rows)]
            dense = np.empty((rows.length, 0), np.float32)
            scores = linear.seen_from(
                views, self.machines.scores(rows, dense, self.columns, self.linear_count)
            )
            lists.measures[..., LINEAR] = np.take_along_axis(scores, lanes, 1) * (lanes >= 0)
        if self._examples and self._name_points is not None:
            points = self._space.own_points(queries)[0] / GRID
            lists.measures[..., MEANT] = np.einsum(
                "dca,da->dc", self._name_points[lists.classes], points
            )
        return Measured(lists, lanes >= 0, rows, views, self._rooms.room.neighbours.cosines.copy())

    @cached_property
    def _name_points(self) -> np.ndarray | None:
        if self.names is None or self.names.vectors is None:
            return None
        return self._space.basis.points(self.names.vectors)[0] / GRID

    def _alike(self, queries: Queries) -> Lists:
        if not self._examples:
            return _nothing(len(queries.rows))
        rows, _, votes = self._examples.nearest(queries)
        starts = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
        return Lists(starts, rows.ravel(), votes.ravel().astype(np.float32)).where(
            votes.ravel() > 0
        )

    def _placed(self, fitted: Fitted) -> tuple[np.ndarray, np.ndarray]:
        keys = self.graph.keys
        views = np.where(is_among(keys, fitted["trained"]), linear.folds_of(keys), linear.MEAN)
        return places_of(design_of(self.graph).keys, fitted["keys"]), np.append(views, linear.MEAN)

    def _phrase_arrays(self) -> Fitted:
        graph, names, classes = self.graph, self.names, len(self.training.classes)
        if names is None:
            return phrase_arrays(graph, None, classes)

        def kept() -> Fitted:
            return graph.kept(
                "phrases",
                lambda: phrase_arrays(graph, names, classes),
                zlib.crc32(names.digest.encode()),
            )

        return graph.latest("phrases", names, kept)

    def _index(self) -> Index:
        graph, training, terms = self.graph, self.training, len(self.graph.terms)
        rows = graph.derived("texts", lambda: texts.weighted(self._weighting, graph.features))
        is_labelled = training.labels.sizes() > 0
        postings = rows.where(np.repeat(is_labelled, rows.sizes())).transposed(terms)
        members = training.labels.transposed(len(training.classes))
        step = np.repeat(-(-members.sizes() // MOST_MEMBERS), members.sizes())
        members = members.where(
            (np.arange(len(step)) - members.starts[members.owners()]) % step == 0
        )
        phrases = Phrases.of(self.phrase_arrays)
        wording = Wording(graph.feature_terms, graph.is_title[graph.feature_paths])
        return Index(
            rows,
            postings,
            walks.Network.of(graph, training, walks.Beliefs.empty(0, 1)),
            training.sizes.astype(np.float32),
            members,
            texts.squared_sums(rows, members, terms),
            phrases,
            wording,
            count_mentions(phrases, wording, graph.everything, training.labels),
        )


def _nothing(count: int) -> Lists:
    return Lists(np.zeros(count + 1, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))
