"""The lazy classifier: rules are induced for each document, from its own items."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.kernels import inlined, kernel
from evipath.engine.method import Clue, Model, Question, Reasoning, in_batches
from evipath.engine.rules.cache import Cache, pool_for
from evipath.engine.rules.clues import rule_clues
from evipath.engine.rules.counts import Projection
from evipath.engine.rules.induction import Found, Limits, Scratch, induce
from evipath.engine.rules.items import HOP, ITEM, Dsets, Held, dsets_of, items_held
from evipath.engine.rules.settings import RulesSettings
from evipath.engine.rules.votes import count_against, count_projection, to_confidences, vote
from evipath.engine.sums import LastWork
from evipath.support.lists import Lists

MOST_VOTES_LISTED = 100


class Evidence(NamedTuple):
    """The training set in the form that kernels take."""

    dsets: Dsets
    labels: Lists
    sizes: np.ndarray
    total: int
    several: bool


class Outcome(NamedTuple):
    """Each document's confidences, and the workings of the last."""

    confidences: np.ndarray
    scores: np.ndarray
    kept: int
    projected: int


class LazyRules(Model):
    def __init__(self, rules: RulesSettings, graph: Graph, training: Training):
        self.rules = rules
        self.graph = graph
        self.training = training
        self.limits = Limits.of(rules)
        self._last = LastWork[Reasoning]()
        self.caches = pool_for(training, rules.cache_size)
        sizes = training.sizes.astype(np.int64)
        self.evidence = Evidence(
            dsets_of(graph), training.labels, sizes, training.total, training.several
        )

    def confidences(self, queries: Queries) -> np.ndarray:
        def classify(batch: Queries) -> np.ndarray:
            held = items_held(self.graph, batch, self.rules)
            return self.run(batch, held, Found.room(self.rules.k, self.limits)).confidences

        return in_batches(classify, queries, len(self.training.classes))

    def reason(self, query: Queries, question: Question | None = None) -> Reasoning:
        """All the rules; or those of the class asked about, and then those of its rivals."""
        whole = self._last.of(query, self._work)
        clues: list[Clue] = list(whole.clues)
        summary = dict(whole.summary)
        if question:
            label, rival = question
            clues.sort(key=lambda clue: clue.label != label)
            if rival is not None and rival >= 0:
                summary["runner_up"] = self.training.classes[rival]
            if self.training.several or "runner_up" in summary:
                clues = [clue for clue in clues if clue.label in (label, rival)]
                shown = [self.training.classes[label], summary.get("runner_up")]
                summary["votes"] = {c: summary["votes"].get(c, 0.0) for c in shown if c}
        return Reasoning(whole.confidences, clues, summary)

    def _work(self, query: Queries) -> Reasoning:
        held = items_held(self.graph, query, self.rules)
        found = Found.room(self.rules.k, self.limits)
        outcome = self.run(query, held, found)
        clues = rule_clues(self.graph, self.training, query, held, found, outcome.kept)
        voted = np.flatnonzero(outcome.scores)
        if self.training.is_wide:  # where no rule is strong, a whole projection votes
            voted = voted[np.argsort(-outcome.scores[voted], kind="stable")[:MOST_VOTES_LISTED]]
        summary = {
            "votes": {self.training.classes[c]: float(outcome.scores[c]) for c in voted.tolist()},
            "decided_by": "rules" if clues else "projection" if outcome.projected else "majority",
            "cache": self.caches.statistics(),
        }
        return Reasoning(outcome.confidences[0], clues, summary)

    def run(self, queries: Queries, held: Held, found: Found) -> Outcome:
        most = min(len(held.table), 6 * self.rules.max_items + 1)
        room = Scratch.room(len(self.training.classes), most, self.limits)
        least = min(1, self.rules.degree) if self.rules.forward_when_needed else self.rules.degree
        degrees = least, self.rules.degree
        with self.caches.borrowed() as cache:
            return _classify(
                self.evidence, queries.rows, held, degrees, self.limits, cache, found, room
            )


@inlined
def project(evidence: Evidence, row: int, neighbours: np.ndarray, sizes: np.ndarray) -> Projection:
    """Leave a document's own label out. `sizes` receives the class sizes without it."""
    labels = evidence.labels
    for label in range(len(sizes)):
        sizes[label] = evidence.sizes[label]
    stored, own_row = int(np.int64(row)), int(np.int64(-1))  # one type, so one compilation
    if row >= 0:
        for label in labels.items[labels.starts[row] : labels.starts[row + 1]]:
            sizes[label] -= 1
            own_row = stored
    total = evidence.total - (own_row >= 0)
    return Projection(evidence.dsets, labels, stored, own_row, neighbours, sizes, total)


@kernel
def _classify(
    evidence: Evidence,
    rows: np.ndarray,
    held: Held,
    degrees: tuple[int, int],
    limits: Limits,
    cache: Cache,
    found: Found,
    room: Scratch,
) -> Outcome:
    classes = len(evidence.sizes)
    confidences = np.zeros((len(rows), classes))
    scores, sizes = np.zeros(classes), np.zeros(classes, np.int64)
    seen = np.zeros(len(evidence.labels.starts), np.int32)
    items = np.zeros(len(room.base), np.int32)
    kept = projected = count = 0
    for at in range(len(rows)):
        neighbours = held.own_rows[held.own_starts[at] : held.own_starts[at + 1]]
        view = project(evidence, rows[at], neighbours, sizes)
        for degree in range(degrees[0], degrees[1] + 1):
            count = 0
            for place in range(held.starts[at], held.starts[at + 1]):
                if held.table[place, HOP] <= degree:
                    items[count] = held.table[place, ITEM]
                    count += 1
            kept = induce(view, items[:count], limits, cache, found, room)
            if kept == len(found.rules) - 1:
                break
        scores[:] = 0
        vote(found, kept, limits, scores)
        projected = 0 if kept else count_projection(view, items[:count], seen, at + 1, scores)
        count_against(found, kept, scores, projected, evidence.several, confidences[at])
        to_confidences(scores, sizes, view.total, confidences[at])
    return Outcome(confidences, scores, kept, projected)
