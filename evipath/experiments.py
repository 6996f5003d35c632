"""Tables 2, 3, 6 and 8 of the lazy associative paper (Veloso et al.), redone on any collection."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from evipath.engine import evaluation, registry
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Fitted, Method, Reach
from evipath.engine.rules.cache import CachePool
from evipath.engine.rules.induction import SIZE, Found
from evipath.engine.rules.items import items_held
from evipath.engine.rules.lazy import LazyRules
from evipath.engine.rules.method import Rules
from evipath.engine.rules.settings import CRITERIA
from evipath.engine.timer import timed
from evipath.results.tables import as_frame, as_text, counted
from evipath.support.errors import InputError
from evipath.support.progress import advance, showing_progress

if TYPE_CHECKING:
    import pandas as pd

    from evipath.collection import Collection

EVIDENCE_MIXES = ("text", "in", "out", "in+text", "out+text", "in+out", "in+out+text")
CRITERIA_MIXES = tuple("+".join(mix) for n in range(1, 5) for mix in combinations(CRITERIA, n))
RULE_SIZE_SAMPLE = 200


@dataclass(repr=False)
class Table:
    """One row for each cross-validation: the settings varied, and then the measures."""

    number: int
    title: str
    measures: tuple[str, ...]
    rows: list[dict[str, Any]]

    def __repr__(self) -> str:
        heading = f"Table {self.number}. {self.title}"
        if "evidence" in self.rows[0]:
            return "\n\n".join(f"{heading}: {name}\n{self._grid(name)}" for name in self.measures)
        rows = [list(row.values()) for row in self.rows]
        return f"{heading}\n{as_text(list(self.rows[0]), rows)}"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_frame(self) -> pd.DataFrame:
        return as_frame(list(self.rows[0]), (list(row.values()) for row in self.rows))

    def _grid(self, measure: str) -> str:
        setting = next(iter(self.rows[0]))
        lines: dict[object, list[object]] = {}
        for row in self.rows:
            lines.setdefault(row[setting], [row[setting]]).append(row[measure])
        return as_text([setting, *EVIDENCE_MIXES], list(lines.values()))


@dataclass(repr=False)
class PaperTables:
    """Index it by a table's number in the paper."""

    documents: int
    settings: dict[str, Any]
    notes: list[str]
    tables: dict[int, Table]

    def __getitem__(self, number: int) -> Table:
        return self.tables[number]

    def __repr__(self) -> str:
        settings = " ".join(
            f"{name}={','.join(value) if isinstance(value, tuple) else value}"
            for name, value in self.settings.items()
        )
        lines = [
            f"Ten-fold cross-validation on {counted(self.documents, 'labelled document')}.",
            textwrap.fill(f"Base settings: {settings}", 100, subsequent_indent="  "),
            *self.notes,
        ]
        return "\n\n".join(["\n".join(lines), *map(repr, self.tables.values())])

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"tables": {str(n): each.to_dict() for n, each in self.tables.items()}}

    def to_frame(self) -> pd.DataFrame:
        """The rows of every table; a cell is empty where its table has no such column."""
        rows = [{"table": n} | row for n, table in self.tables.items() for row in table.rows]
        header = list(dict.fromkeys(name for row in rows for name in row))
        return as_frame(header, ([row.get(name) for name in header] for row in rows))


class _Design(NamedTuple):
    title: str
    setting: str
    values: tuple[Any, ...]
    measures: tuple[str, ...]
    by_evidence: bool = False

    def variations(self) -> Iterator[dict[str, Any]]:
        for value in self.values:
            if self.by_evidence:
                yield from ({self.setting: value, "evidence": mix} for mix in EVIDENCE_MIXES)
            else:
                yield {self.setting: value}


_DESIGNS = {
    2: _Design("Evidence and criteria", "criteria", CRITERIA_MIXES, ("micro_f1",), True),
    3: _Design("Link forwarding and backwarding", "degree", (0, 1, 2, 3), ("micro_f1", "macro_f1")),
    6: _Design("Caching", "cache_size", (0, 1_000, 10_000, 100_000), ("seconds", "hit_rate"), True),
    8: _Design(
        "Ranking size", "k", (10, 15, 20, 25, 30, 35, 40), ("seconds", "micro_f1", "rule_size")
    ),
}


@showing_progress()
def paper_tables(
    collection: Collection,
    tables: Iterable[int] | None = None,
    rules: str | Method | None = None,
) -> PaperTables:
    """Cross-validate once for each cell of the chosen tables; the default is all four.

    `rules` gives the base settings, of which each table varies one or two.
    """
    numbers = list(dict.fromkeys(_DESIGNS if tables is None else tables))
    for number in numbers:
        if number not in _DESIGNS:
            raise InputError(
                f"table must be one of {', '.join(map(str, _DESIGNS))}; got {number!r}"
            )
    base = registry.resolve(rules or "rules")
    if not isinstance(base, Rules):
        raise InputError(f"the paper's tables need rules or rules-paper; got {base.name}")
    graph, training = collection.workspace.snapshot()
    trials = _Trials(graph, training, evaluation.splits(graph, training), base)
    # Untimed, so that the first cell does not pay for the dsets that all cells share.
    trials.measure({}, ())
    made = {number: _table(number, trials) for number in numbers}
    return PaperTables(training.total, asdict(base), _notes(base, numbers), made)


def _table(number: int, trials: _Trials) -> Table:
    design = _DESIGNS[number]
    variations = list(design.variations())
    rows = []
    for variation in variations:
        rows.append(variation | trials.measure(variation, design.measures))
        advance(f"Table {number}", len(rows), len(variations))
    return Table(number, design.title, design.measures, rows)


def _notes(base: Rules, numbers: list[int]) -> list[str]:
    notes = []
    ranking = [name for name in CRITERIA if not getattr(base, f"min_{name}")]
    if ranking and 2 in numbers:
        notes.append(f"With no threshold in these settings, {', '.join(ranking)} only rank rules.")
    if any(_DESIGNS[number].by_evidence for number in numbers):
        notes.append("An evidence column uses only the evidence that it names.")
    if 8 in numbers:
        notes.append(
            f"rule_size is the mean items in a voting rule, over at most {RULE_SIZE_SAMPLE} "
            "held-out documents."
        )
    return notes


class _Watched(Method):
    """Keeps the caches of each fold's model, so that their hits can be read afterwards."""

    def __init__(self, rules: Rules):
        self.rules = rules
        self.pools: list[CachePool] = []

    def reach(self) -> Reach | None:
        return self.rules.reach()

    def model(self, graph: Graph, training: Training, fitted: Fitted) -> LazyRules:
        model = cast(LazyRules, self.rules.fit(graph, training))
        self.pools.append(model.caches)
        return model

    def hit_rate(self) -> float:
        tallies = [pool.statistics() for pool in self.pools]
        hits, misses = (sum(tally[kind] for tally in tallies) for kind in ("hits", "misses"))
        return hits / max(hits + misses, 1)


@dataclass
class _Trials:
    graph: Graph
    training: Training
    parts: list[evaluation.Split]
    base: Rules

    def measure(self, variation: dict[str, Any], measures: tuple[str, ...]) -> dict[str, float]:
        """Each fold has a training set of its own, so its cache starts empty."""
        changes: dict[str, Any] = {
            name: tuple(value.split("+")) if isinstance(value, str) else value
            for name, value in variation.items()
        }
        rules = replace(self.base, **changes)
        held_out, seconds = timed(
            lambda: evaluation.cross_validate(rules, self.graph, self.training, self.parts)
        )
        micro, macro, _ = evaluation.f1_scores(held_out, self.training.classes)
        found = {"micro_f1": micro, "macro_f1": macro, "seconds": seconds}
        if "hit_rate" in measures:
            # A run of its own: keeping every fold's cache alive would slow the timed one.
            watched = _Watched(rules)
            evaluation.cross_validate(watched, self.graph, self.training, self.parts)
            found["hit_rate"] = watched.hit_rate()
        if "rule_size" in measures:
            found["rule_size"] = self._rule_size(rules)
        return {name: found[name] for name in measures}

    def _rule_size(self, rules: Rules) -> float:
        """From a sample, because classifying in bulk keeps only the last document's rules."""
        sizes: list[int] = []
        each = RULE_SIZE_SAMPLE // len(self.parts)
        for train, test in self.parts:
            model = cast(LazyRules, rules.fit(self.graph, self.training.only(train)))
            found = Found.room(rules.k, model.limits)
            for row in test[:: -(-len(test) // each)]:
                query = self.graph.queries(np.array([row]))
                outcome = model.run(query, items_held(self.graph, query, rules), found)
                sizes += found.rules[: outcome.kept, SIZE].tolist()
        return sum(sizes) / max(len(sizes), 1)
