"""The result of `search`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from evipath.results.tables import Row, Table


class Match(NamedTuple):
    id: str
    stored: str
    """Its labels now."""
    title: str
    snippet: str


@dataclass(repr=False)
class Matches(Table):
    """Documents that hold the words, the best first."""

    matches: list[Match]

    def __len__(self) -> int:
        return len(self.matches)

    def __getitem__(self, place: int) -> Match:
        return self.matches[place]

    def table(self, most: int | None = None) -> tuple[list[str], list[Row]]:
        return list(Match._fields), list(self.matches[:most])

    def to_dict(self) -> dict[str, Any]:
        return {"matches": [match._asdict() for match in self.matches]}
