"""The results of `audit` and `suggest`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from evipath.results.tables import Row, Table


class Candidate(NamedTuple):
    """A document that is worth a person's look."""

    id: str
    stored: str
    """Its labels now."""
    predicted: str
    confidence: float
    title: str


@dataclass(repr=False)
class Review(Table):
    """Documents to look at, the most pressing first."""

    candidates: list[Candidate]

    def __len__(self) -> int:
        return len(self.candidates)

    def __getitem__(self, place: int) -> Candidate:
        return self.candidates[place]

    def table(self, most: int | None = None) -> tuple[list[str], list[Row]]:
        # No column is called "label", so that loading this table cannot set labels by accident.
        return list(Candidate._fields), list(self.candidates[:most])
