"""Rules as evidence that names its terms, paths and documents."""

from __future__ import annotations

from bisect import bisect_right
from functools import cached_property
from typing import Literal

from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Clue, Item, Step
from evipath.engine.rules.induction import COUNT, COVER, ESET, LABEL, MERIT, ORDER, SIZE, Found
from evipath.engine.rules.items import (
    FEATURE,
    ITEM,
    NEAR,
    OUT,
    OWN,
    PATH,
    TERM,
    VIA,
    Held,
    dsets_of,
)
from evipath.engine.rules.settings import CRITERIA

NEIGHBOURS_SHOWN = 3


def rule_clues(
    graph: Graph, training: Training, query: Queries, held: Held, found: Found, kept: int
) -> list[Clue]:
    """The rules of a single document, by falling vote."""
    namer = _Namer(graph, training, query, held)
    rules = sorted(
        zip(found.rules[:kept].tolist(), found.measures[:kept].tolist(), strict=True),
        key=lambda rule: (-rule[1][MERIT], rule[0][ORDER], rule[0][LABEL]),
    )
    return [
        Clue(
            "rule",
            [
                named
                for item in rule[ESET : ESET + rule[SIZE]]
                for named in namer.name(item, rule[LABEL])
            ],
            rule[LABEL],
            measures[MERIT],
            {"count": rule[COUNT], "cover": rule[COVER]}
            | dict(zip(CRITERIA, measures, strict=False)),
        )
        for rule, measures in rules
    ]


class _Namer:
    def __init__(self, graph: Graph, training: Training, query: Queries, held: Held):
        self.graph = graph
        self.training = training
        self.first: list[int] = dsets_of(graph).first.tolist()
        self.table = held.table
        self.cited = set(query.cites.items.tolist())
        self.neighbours: list[int] = held.own_rows[: held.own_starts[1]].tolist()

    @cached_property
    def via(self) -> dict[int, int]:
        return dict(zip(self.table[:, ITEM].tolist(), self.table[:, VIA].tolist(), strict=True))

    def name(self, item: int, label: int) -> list[Item]:
        graph = self.graph
        kind = bisect_right(self.first, item) - 1
        number = item - self.first[kind]
        if kind == TERM:
            return [Item("term", graph.terms[number])]
        if kind == FEATURE:
            term, path = graph.feature_terms[number], graph.feature_paths[number]
            return [Item("term", graph.terms[term], graph.paths[path])]
        if kind == PATH:
            return [Item("path", graph.paths[number])]
        if kind == NEAR:
            return [self._neighbour(number, "near")]
        if kind == OWN:
            members = [row for row in self.neighbours if label in self.training.labels.row(row)]
            return [self._neighbour(row, "neighbour") for row in members[:NEIGHBOURS_SHOWN]]
        link: Literal["cites", "cited by"] = "cites" if kind == OUT else "cited by"
        route: list[Step] = []
        while number >= 0:
            route.insert(0, Step(link, graph.ids[number]))
            number = self.via[self.first[kind] + number]
        return [Item("document", route[-1].id, role=link, route=tuple(route))]

    def _neighbour(self, row: int, role: Literal["near", "neighbour"]) -> Item:
        step = Step("cites" if row in self.cited else "cited by", self.graph.ids[row])
        return Item("document", step.id, role=role, route=(step,))
