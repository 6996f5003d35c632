"""The eager classifier, for comparison: one set of rules, mined before any document is seen."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

import numpy as np

from evipath.engine.graph import Queries
from evipath.engine.kernels import kernel
from evipath.engine.rules.cache import Cache
from evipath.engine.rules.induction import ESET, MERIT, SIZE, Found, Limits, Scratch, induce, offer
from evipath.engine.rules.items import ITEM, Held, allowed_items
from evipath.engine.rules.lazy import Evidence, LazyRules, Outcome, project
from evipath.engine.rules.votes import count_against, to_confidences, vote
from evipath.support.lists import distinct

MOST_RULES = 1_000_000
# Mining may do the work of this many lazy documents.
BUDGETS = 10_000


class EagerRules(LazyRules):
    """The best k rules that match a document vote; with none, the largest class wins."""

    @cached_property
    def mined(self) -> Found:
        """Every strong rule of the training set, as far as the budget goes."""
        limits = self.limits._replace(budget=self.limits.budget * BUDGETS)
        dsets = self.evidence.dsets
        labelled = self.training.labels.sizes()[dsets.rows] > 0
        holders = np.repeat(np.arange(len(dsets.keys), dtype=np.int32), np.diff(dsets.starts))
        items = distinct(holders[labelled])
        items = items[allowed_items(self.graph, self.rules, items)]
        found = Found.room(MOST_RULES, limits)
        room = Scratch.room(len(self.training.classes), len(items), limits)
        with self.caches.borrowed() as cache:
            kept = _mine(self.evidence, items, limits, cache, found, room)
        return Found(found.rules[:kept].copy(), found.measures[:kept].copy())

    @cached_property
    def _by_first_item(self) -> dict[int, list[tuple[int, frozenset[int]]]]:
        index = defaultdict(list)
        for number, rule in enumerate(self.mined.rules.tolist()):
            index[rule[ESET]].append((number, frozenset(rule[ESET : ESET + rule[SIZE]])))
        return dict(index)

    def run(self, queries: Queries, held: Held, found: Found) -> Outcome:
        outcomes = []
        for at, row in enumerate(queries.rows.tolist()):
            model = self
            if row >= 0 and len(self.training.labels.row(row)):  # its label is in the mined rules
                others = self.training.only(self.training.rows[self.training.rows != row])
                model = EagerRules(self.rules, self.graph, others)
            items = set(held.table[held.starts[at] : held.starts[at + 1], ITEM].tolist())
            candidates = (rule for item in items for rule in model._by_first_item.get(item, ()))
            matches = np.array([number for number, eset in candidates if eset <= items], np.int64)
            outcomes.append(_vote_matches(model.evidence, model.mined, matches, self.limits, found))
        confidences = np.concatenate([outcome.confidences for outcome in outcomes])
        return outcomes[-1]._replace(confidences=confidences)


@kernel
def _mine(
    evidence: Evidence, items: np.ndarray, limits: Limits, cache: Cache, found: Found, room: Scratch
) -> int:
    view = project(evidence, -1, items[:0], evidence.sizes.copy())
    return induce(view, items, limits, cache, found, room)


@kernel
def _vote_matches(
    evidence: Evidence, mined: Found, matches: np.ndarray, limits: Limits, found: Found
) -> Outcome:
    k = len(found.rules) - 1
    kept = worst = 0
    for match in matches:
        for column in range(found.rules.shape[1]):
            found.rules[k, column] = mined.rules[match, column]
        for column in range(MERIT + 1):
            found.measures[k, column] = mined.measures[match, column]
        kept, worst = offer(found, kept, int(np.int64(0)), worst)
    scores = np.zeros(len(evidence.sizes))
    confidences = np.zeros((1, len(scores)))
    vote(found, kept, limits, scores)
    count_against(found, kept, scores, int(np.int64(0)), evidence.several, confidences[0])
    to_confidences(scores, evidence.sizes, evidence.total, confidences[0])
    return Outcome(confidences, scores, kept, 0)
