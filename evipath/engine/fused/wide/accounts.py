"""Share out one document's log-odds for a class among its neighbours, links, words and names."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from evipath.engine.fused import linear, walks
from evipath.engine.fused.ledger import LINKS, Ledger
from evipath.engine.fused.wide import scores
from evipath.engine.fused.wide import shortlists as m
from evipath.engine.fused.wide.measures import Measured, Measurer
from evipath.engine.graph import Queries
from evipath.engine.method import Clue, Item, Question, Reasoning, Step
from evipath.engine.sums import EVIDENCE_LISTED
from evipath.engine.weights import probabilities

_NAMES = [m.NAMED, m.NAMED_IN_TITLE, m.PARTLY, m.PARTLY_IN_TITLE, m.NAME_RIGHT, m.TITLE_RIGHT]
_OF_THE_CLASS = {
    m.CENTRE: "its words, beside those of all the documents of {}",
    m.BROADER: "similar documents have a class that is broader than {}",
    m.NARROWER: "similar documents have a class that is narrower than {}",
    m.MEANT: "its meaning, beside that of the name {}",
}
LABELS_SHOWN = 12


class Accounts:
    def __init__(self, measurer: Measurer, query: Queries, measured: Measured, weights: np.ndarray):
        self.query, self._measurer, self._measured = query, measurer, measured
        self._training, self._graph = measurer.training, measurer.graph
        classes, self._measures = measured.lists.classes[0], measured.lists.measures[0]
        self._places = {label: at for at, label in enumerate(classes.tolist()) if label >= 0}
        self._weights = weights[scores.bands_of(self._measures, measured.has_linear[0])].astype(
            float
        )
        self._parts = scores.terms_of(self._measures) * self._weights
        self._scores = self._parts.sum(axis=1)
        order = np.array(sorted(self._places.values(), key=lambda at: (-self._scores[at], at)))
        self._classes, self._confidences = classes[order], probabilities(self._scores[order], True)
        self._enrol()

    def has(self, classes: tuple[int, ...]) -> bool:
        return all(label in self._places for label in classes)

    def reasoning(self, question: Question | None) -> Reasoning:
        label, rival = question or (int(self._classes[0]), None)
        if rival is None:
            others = (other for other in self._classes.tolist() if other != label)
            rival = -1 if self._training.several or not self._training.total else next(others, -1)
        voters, words = np.zeros(len(self._routes)), np.zeros(len(self.query.features.items))
        said: list[Clue] = []
        margin = baseline = linear_links = 0.0
        for of, sign in [(label, 1), (rival, -1)][: 1 + (rival >= 0)]:
            at = self._places[of]
            parts = sign * np.bincount(scores.MEASURE_OF, self._parts[at])
            margin += parts.sum()
            baseline += parts[m.SIZE] + parts[m.CROWDED] + parts[m.LINEAR]
            voters += self._by_voter(of, at, parts)
            said += self._about_the_class(of, at, parts)
            baseline += parts[m.REBUILT] * (not self._measures[at, m.REBUILT])
            if self._measured.has_linear[0, at]:
                ledger = self._by_word(of, at, sign)
                words += ledger.words
                linear_links += ledger.totals["link ends"]
                baseline -= ledger.words.sum() + ledger.totals["link ends"]
        if abs(linear_links) > 1e-9:
            said.append(Clue("links", [], label, linear_links, {"text": "what it is linked to"}))
        leads = np.concatenate([voters, words, [clue.contribution for clue in said]])
        strongest = np.argsort(-abs(leads).round(9), kind="stable")[:EVIDENCE_LISTED]
        clues = []
        for at, lead in zip(strongest.tolist(), leads[strongest].tolist(), strict=True):
            if abs(lead) > 1e-9:
                clues.append(
                    self._clue(at, lead, label if lead > 0 or rival < 0 else rival, label, said)
                )
        summary = {
            "runner_up": self._training.classes[rival] if rival >= 0 else None,
            "margin": float(margin),
            "baseline": float(baseline),
            "remainder": float(leads.sum() - sum(clue.contribution for clue in clues)),
            "channels": {
                "similar and linked documents": float(voters.sum()),
                "linear, words": float(words.sum()),
                "names and classes": float(leads[len(voters) + len(words) :].sum()),
            },
        }
        return Reasoning(self._confidences, clues, summary, classes=self._classes)

    def _enrol(self) -> None:
        """One item for each similar document, and one for each link path."""
        voters, paths = self._measured.lists[2:]
        self._paths = np.flatnonzero(self._training.labels.take(paths.ends).sizes())
        linked = len(self._paths)
        similar, which = np.unique(voters.rows[linked:], return_inverse=True)
        self._item_of = np.append(np.arange(linked), linked + which)
        self._routes = np.append(voters.rows[:linked], similar)
        self._labels = self._training.labels.take(voters.rows)
        self._owners = self._labels.owners()
        self._cosines = np.zeros(len(self._routes))
        is_broad = voters.measures == m.BROAD
        self._cosines[self._item_of[is_broad]] = self._measured.cosines[: is_broad.sum()]

    def _by_voter(self, label: int, at: int, parts: np.ndarray) -> np.ndarray:
        """A measure's part is split among the documents of the class by their votes."""
        voters, sums = self._measured.lists.voters, self._measures[at, : m.VOTES]
        having = self._owners[self._labels.items == label]
        each = parts[: m.VOTES] / np.where(sums == 0, np.inf, sums)
        shares = voters.weights[having] * each[voters.measures[having]]
        leads = np.bincount(self._item_of[having], shares, len(self._routes)).astype(float)
        if len(having):
            items = self._item_of[having]
            leads[items[self._cosines[items].argmax()]] += parts[m.CLOSEST]
        return leads

    def _by_word(self, label: int, at: int, sign: int) -> Ledger:
        """Between its hinges the linear score counts by one slope."""
        measurer, measured = self._measurer, self._measured
        assert measurer.machines
        on = np.append(True, self._measures[at, m.LINEAR] > scores.HINGES[1:])
        gains = np.zeros(measurer.linear_count)
        gains[measurer.lanes[label]] = sign * self._weights[at, scores.MEASURE_OF == m.LINEAR] @ on
        by_lane = linear.lane_gains(gains, measured.views[0])
        leads = measurer.machines.shares(measured.rows, measurer.columns, by_lane)
        ledger = Ledger(self._graph, self._training, self.query)
        ledger.enter_row(measured.rows, leads)
        ledger.totals["link ends"] = float(leads.sum() - ledger.words.sum() - ledger.constant)
        return ledger

    def _about_the_class(self, label: int, at: int, parts: np.ndarray) -> list[Clue]:
        names, measures = self._training.names, self._measures[at]
        name = f'"{names.of(label) if names else self._training.classes[label]}"'
        clues = [
            Clue("class", [], label, float(parts[measure]), {"text": text.format(name)})
            for measure, text in _OF_THE_CLASS.items()
            if parts[measure]
        ]
        if lead := float(parts[_NAMES].sum()):
            place = "title" if measures[m.NAMED_IN_TITLE] else "text"
            how = "the name" if measures[m.NAMED] else "part of the name"
            items = self._words_of_the_name(label)
            details = {"text": f"{how} {name} in its {place}"}
            clues.append(Clue("term" if items else "class", items, label, lead, details))
        return clues

    @cached_property
    def _name_words(self) -> dict[int, int]:
        """The words of names that the document has, each with a term that holds it."""
        terms = self._graph.feature_terms[self.query.features.items]
        held = self._measurer.index.phrases.in_terms.take(terms)
        return dict(zip(held.items.tolist(), terms[held.owners()].tolist(), strict=True))

    def _words_of_the_name(self, label: int) -> list[Item]:
        phrases, held = self._measurer.index.phrases, self._name_words
        names = (
            phrases.words.row(name).tolist() for name in range(*phrases.firsts[label : label + 2])
        )
        best = max(names, key=lambda words: sum(word in held for word in words) / len(words))
        return [Item("term", self._graph.terms[held[word]]) for word in best if word in held]

    def _clue(self, at: int, lead: float, speaks_for: int, asked: int, said: list[Clue]) -> Clue:
        graph, features = self._graph, self.query.features.items
        if at >= len(self._routes) + len(features):
            return said[at - len(self._routes) - len(features)]
        if at >= len(self._routes):
            feature = features[at - len(self._routes)]
            term, path = (
                graph.terms[graph.feature_terms[feature]],
                graph.paths[graph.feature_paths[feature]],
            )
            return Clue("term", [Item("term", term, path)], speaks_for, lead)
        row, route = self._routes[at], self._route(at)
        labels = self._training.labels.row(row).tolist()
        # A dozen subjects beside each document would hide the one that matters.
        shown = [label for label in dict.fromkeys((asked, speaks_for)) if label in labels] or labels
        details = {"labelled": [self._training.classes[label] for label in shown[:LABELS_SHOWN]]}
        item = Item("document", route[-1].id, role=route[-1].link, route=route)
        if at < len(self._paths):
            return Clue("document", [item], speaks_for, lead, details)
        return Clue(
            "similar", [item], speaks_for, lead, details | {"similarity": float(self._cosines[at])}
        )

    def _route(self, at: int) -> tuple[Step, ...]:
        ids, end = self._graph.ids, self._routes[at]
        if at >= len(self._paths):
            return (Step("resembles", ids[end]),)
        way, turn = (int(part[self._paths[at]]) for part in self._measured.lists.paths[:2])
        if turn < 0:
            return (Step(LINKS[way - walks.CITES], ids[end]),)
        first, second = divmod(way - walks.FORWARD, 2)
        return Step(LINKS[first], ids[turn]), Step(LINKS[second], ids[end])
