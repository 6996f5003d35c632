"""Say so when a label does more than it seems to."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping, Sequence
from itertools import chain

import numpy as np

from evipath.engine.graph import Graph, Training
from evipath.engine.leaks import Leaks, giveaways
from evipath.graph.store import EDITED, Store
from evipath.ingest.labels import one_letter_apart
from evipath.results.tables import some_of
from evipath.support.errors import Notice
from evipath.support.lists import distinct

MOST_EDITS_SOUGHT = 1_000
_KIND = "so every document of the collection can now be given several"


def of_label(
    id: str, labels: Sequence[str], before: Mapping[str, np.ndarray], named: Collection[str]
) -> None:
    for label in labels:
        near = (name for name in chain(before, named) if one_letter_apart(label, name))
        if label not in before and label not in named and (meant := next(near, None)):
            _say(f"{label!r} is a new class, one letter from {meant!r}; `undo` takes it back")
    if len(labels) > 1 and before:
        members = np.concatenate(list(before.values()))
        if len(distinct(members)) == len(members):
            _say(f"{id} is the first document with several labels, {_KIND}")


def of_edits(store: Store, labels: Training) -> None:
    """A LABELLED relationship that was meant to replace a label may have been added beside it."""
    if not labels.several or store.files():
        return
    numbers = np.flatnonzero(labels.labels.sizes() > 1)
    if len(numbers) <= MOST_EDITS_SOUGHT:
        ids = sorted(store.names("node", numbers).values())
        if ids and all(each.turn == EDITED for each in store.labellings(ids).values()):
            _say(
                f"{ids[0]} was given a second label in Cypher, {_KIND}; "
                "`label` it with the class that you mean, or with both"
            )


def of_leaks(leaks: Leaks) -> None:
    parts = [f"the field {_field(path)}" for path in leaks.paths]
    for path in dict(leaks.values):
        terms = [repr(term) for place, term in leaks.values if place == path]
        parts.append(f"{some_of(terms, 8)} in the field {_field(path)}")
    _say(
        f"left out of the evidence: {'; '.join(parts)}. That gives the class of labelled documents "
        "away, and the unlabelled ones lack it. To put a field back, name it with the other "
        "evidence: `evipath load STORE --text FIELD,FIELD`"
    )


def of_giveaways(graph: Graph, training: Training) -> None:
    if fields := [*map(_field, giveaways(graph, training))]:
        _say(
            f"one field alone gives every class away: {some_of(fields, 8)}. If it records the "
            "decision, these figures will not hold for new documents. To leave it out, name the "
            "other fields: `evipath load STORE --text FIELD,FIELD`"
        )


def _field(path: str) -> str:
    return repr(path.removeprefix("@"))


def _say(message: str) -> None:
    warnings.warn(message, Notice, stacklevel=2)
