"""The classes that a method works on: none that is deprecated, and perhaps a coarser level."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from evipath.support.errors import InputError
from evipath.support.hierarchy import ancestors_at, parents_of, successors
from evipath.support.lists import distinct
from evipath.support.records import Concept

StandIns = Mapping[str, list[str]]
"""For each class that a method does not see, those that its documents count for."""


@dataclass(frozen=True)
class Level:
    """The classes down to one depth of the vocabulary, or some of those."""

    depth: int
    classes: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        whole = isinstance(self.depth, int | np.integer) and not isinstance(self.depth, bool)
        if not whole or self.depth < 1:
            raise InputError(f"level must be a whole number from 1 up; got {self.depth!r}")


def stand_ins(vocabulary: Mapping[str, Concept], depth: int | None) -> StandIns:
    replaced = successors(vocabulary)
    if depth is None:
        return replaced
    if not any(parents_of(vocabulary).values()):
        raise InputError("--level needs a vocabulary with broader classes; load one first")
    above = ancestors_at(vocabulary, depth)
    return above | {id: above.get(new[0], new) if new else [] for id, new in replaced.items()}


def as_seen(labels: Iterable[str], others: StandIns) -> tuple[str, ...]:
    return tuple(sorted({seen for label in labels for seen in others.get(label, [label])}))


def dsets_as_seen(dsets: Mapping[str, np.ndarray], others: StandIns) -> dict[str, np.ndarray]:
    kept = {label: members for label, members in dsets.items() if label not in others}
    gained: dict[str, list[np.ndarray]] = {}
    for label, instead in others.items():
        for other in instead if label in dsets else ():
            gained.setdefault(other, [kept[other]]).append(dsets[label])
    return kept | {label: distinct(np.concatenate(parts)) for label, parts in gained.items()}
