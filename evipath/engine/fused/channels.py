"""Each channel's evidence for each class, got without the document's own label."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from evipath.engine.design import design_of
from evipath.engine.fused import linear, walks
from evipath.engine.fused.meanings import Examples, Likeness, Space, dense_rows, space_of
from evipath.engine.fused.settings import FusedSettings
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.keys import places_of
from evipath.engine.method import Fitted, Model, batch_size
from evipath.engine.multinomial import Entries, Multinomial
from evipath.engine.rules.method import Rules
from evipath.engine.scanb.factors import Factors, Words, sums_beside
from evipath.support.lists import Lists, is_among
from evipath.support.parallel import map_threads

WIDTH = walks.KINDS + 4
# Counted from the end, since SIMILAR comes before them only where there are vectors.
SIMILAR, LINEAR, SCANB, RULES, FIRST_WALK = 0, *range(-WIDTH, 4 - WIDTH)
LIKELY = -1
"""How far a linear score is above FLOOR. Few classes are, so mixing it is cheap."""
FLOOR = -0.9
SMOOTHING = 0.1
SCANB_SCALE = 0.3
RULE_SETTINGS = Rules(max_size=1)
ONE_CHANNEL = np.zeros(1, np.int32)


class Workings(NamedTuple):
    """The evidence by document, channel and class, and what explains it."""

    evidence: np.ndarray
    views: np.ndarray
    rows: Lists
    dense: np.ndarray
    likeness: Likeness | None
    words: Entries | None
    votes: walks.Votes | None


class _Held(NamedTuple):
    """What one fit makes of one snapshot. It outlasts changes of labels."""

    columns: np.ndarray
    views: np.ndarray
    beliefs: walks.Beliefs
    believed: np.ndarray
    space: Space | None


class Channels:
    def __init__(self, fused: FusedSettings, graph: Graph, training: Training, fitted: Fitted):
        self.used = fused.channels
        self.graph = graph
        self.training = training
        self.design = design_of(graph)
        self.machines = linear.Machines._make(fitted[part] for part in linear.Machines._fields)
        self._held = graph.latest("fused", fitted["starts"], lambda: self._hold(fitted))
        self.space = self._held.space
        self.examples = Examples(self.space, training) if self.space else None
        self.walking = len(graph.cites.items) and {"links", "neighbours"} & set(self.used)
        if self.walking and "neighbours" in self.used:
            self._believe()
        self.network = walks.Network.of(graph, training, self._held.beliefs)

    @cached_property
    def rules(self) -> Model:
        return RULE_SETTINGS.model(self.graph, self.training, {})

    @cached_property
    def factors(self) -> Factors:
        return Factors(self.graph, self.training, SMOOTHING)

    def work(self, queries: Queries, rule_votes: np.ndarray | None = None) -> Workings:
        classes, used = len(self.training.classes), self.used
        evidence = np.zeros((len(queries.rows), WIDTH + bool(self.space), classes))
        views, rows = (
            self._held.views[self.training.stand_in(queries.rows)],
            self.design.rows(queries),
        )
        dense = dense_rows(self.space, queries)
        words = votes = likeness = None
        if self.examples:
            likeness = self.examples.likeness(queries)
            evidence[:, SIMILAR] = likeness.evidence
        if "linear" in used:
            evidence[:, LINEAR] = scores = linear.seen_from(views, self.by_fold(rows, dense))
            evidence[:, LIKELY] = np.maximum(scores - FLOOR, 0)
        if "scanb" in used:
            words = word_entries(self.factors, queries)
            evidence[:, SCANB] = self.likelihoods(words)
        if "rules" in used:
            evidence[:, RULES] = (
                self.rules.confidences(queries) if rule_votes is None else rule_votes
            )
        if self.walking:
            votes = walks.vote(self.network, queries, views, classes)
            for skipped, name in (
                (np.s_[: walks.FORWARD], "neighbours"),
                (np.s_[walks.FORWARD :], "links"),
            ):
                if name not in used:
                    votes.sums[:, skipped] = votes.mass[:, skipped] = 0
            gain, drag = votes.evidence(self.training)
            evidence[:, FIRST_WALK:LIKELY] = gain - drag[..., None]
        return Workings(evidence, views, rows, dense, likeness, words, votes)

    def by_fold(self, rows: Lists, dense: np.ndarray) -> np.ndarray:
        return self.machines.scores(rows, dense, self._held.columns, len(self.training.classes))

    def shares(self, row: Lists, by_lane: np.ndarray) -> np.ndarray:
        return self.machines.shares(row, self._held.columns, by_lane)

    def likelihoods(self, words: Entries) -> np.ndarray:
        flat: Multinomial = self.factors.flat
        scores = flat.scores(words, ONE_CHANNEL, 1)[:, 0] * SCANB_SCALE
        return (
            scores
            if self.training.several
            else scores - scores.sum(axis=1, keepdims=True) / scores.shape[1]
        )

    def _hold(self, fitted: Fitted) -> _Held:
        graph = self.graph
        seen = is_among(graph.keys, fitted["trained"])
        views = np.where(seen, linear.folds_of(graph.keys), linear.MEAN)
        return _Held(
            places_of(self.design.keys, fitted["keys"]),
            np.append(views, linear.MEAN).astype(np.int32),  # the last stands for row -1
            walks.Beliefs.empty(graph.size, len(self.training.classes)),
            ~graph.is_document | (graph.cites.sizes() + graph.cited_by.sizes() == 0),
            space_of(graph, fitted),
        )

    def _believe(self) -> None:
        """Score the unlabelled documents that have links, unless that is done."""
        held, training = self._held, self.training
        wanted = np.flatnonzero(~held.believed & (training.labels.sizes() == 0))
        size = batch_size(len(training.classes))

        def note(start: int) -> None:
            rows = wanted[start : start + size]
            queries = self.graph.everything
            scores = self.by_fold(
                self.design.rows(queries, rows), dense_rows(self.space, queries, rows)
            )
            held.beliefs.note(rows, scores, training.several)
            held.believed[rows] = True

        list(map_threads(note, range(0, len(wanted), size)))


def word_entries(factors: Factors, queries: Queries) -> Entries:
    """Damped counts, over the root of their sum."""
    words, features = Words.of(factors.graph, queries), queries.features
    damped = 1 + np.log(features.values)
    lengths = sums_beside(features.starts, np.zeros_like(features.items), damped, 1)
    return factors.flat_entries(words, damped / np.sqrt(lengths))
