"""The result of `merges`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from evipath.results.tables import Row, Table


class MergedRecord(NamedTuple):
    id: str
    """Of the document that it is now part of."""
    file: str
    record: str
    """The id that it would have alone."""
    labels: str
    conflict: str
    """It is "yes" where the document's records differ in their labels."""
    year: str
    title: str


@dataclass(repr=False)
class Merges(Table):
    """A row for each record of the documents that were merged from several."""

    records: list[MergedRecord]

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, place: int) -> MergedRecord:
        return self.records[place]

    def table(self, most: int | None = None) -> tuple[list[str], list[Row]]:
        return list(MergedRecord._fields), list(self.records[:most])

    def to_dict(self) -> dict[str, Any]:
        return {"records": [record._asdict() for record in self.records]}
