"""The result of `export`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from evipath.results.names import SEPARATOR, Vocabulary, names_of
from evipath.results.predictions import confidences_cell
from evipath.results.tables import Row, Table
from evipath.support.marks import CONFIDENCES, EXPORT_COLUMNS, ORIGINAL

PREDICTED = "predicted"

Kind = Literal["article", "conference", "chapter", "book", "thesis", "report", "other"]


class Description(NamedTuple):
    """What a reference manager keeps of a work, as its source spelt it."""

    kind: Kind = "other"
    title: str = ""
    year: str = ""
    authors: tuple[str, ...] = ()
    venue: str = ""
    doi: str = ""
    abstract: str = ""
    keywords: tuple[str, ...] = ()
    volume: str = ""
    issue: str = ""
    first_page: str = ""
    last_page: str = ""
    article: str = ""
    publisher: str = ""
    issn: str = ""
    url: str = ""
    pmid: str = ""
    cited: tuple[str, ...] = ()
    format: str = ""
    """That of its latest record."""
    rest: tuple[tuple[str, str], ...] = ()
    """The columns or tags of that record which none of the above stands for."""


class Entry(NamedTuple):
    id: str
    labels: tuple[str, ...]
    """The stored ones, or else the predicted."""
    origin: str
    confidence: float | None
    """Only of a prediction."""
    description: Description
    columns: Mapping[str, str]
    """The original ones."""
    confidences: tuple[float, ...] = ()
    """Of each predicted label, where a document may have several."""

    def cells(self) -> Row:
        work = self.description
        ours = self.id, SEPARATOR.join(self.labels), self.origin, self.confidence
        return *ours, work.title, work.year, "; ".join(work.authors), work.venue, work.doi


@dataclass(repr=False)
class Export(Table):
    """Documents with their labels and their original columns, in order of id."""

    entries: list[Entry]
    vocabulary: Vocabulary = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def _shown(self, most: int | None) -> tuple[list[str], list[Row]]:
        """Only the first columns: a whole record is too wide for a screen."""
        rows = [["" if c is None else c for c in each.cells()[:5]] for each in self.entries[:most]]
        return self._with_names(list(EXPORT_COLUMNS[:5]), list(rows))

    def _with_names(self, header: list[str], rows: list[Row]) -> tuple[list[str], list[Row]]:
        if not self.vocabulary:
            return header, rows
        header = [name + ORIGINAL * (name.casefold() == "name") for name in header]
        names = (names_of(entry.labels, self.vocabulary) for entry in self.entries)
        return [*header, "name"], [(*row, name) for row, name in zip(rows, names, strict=False)]

    def table(self, most: int | None = None) -> tuple[list[str], list[Row]]:
        ours = [entry.cells() for entry in self.entries]
        header, kept = list(EXPORT_COLUMNS), []
        originals = self._originals()
        taken = {*EXPORT_COLUMNS, *originals}
        for folded, (name, cells) in originals.items():
            if folded in EXPORT_COLUMNS:
                column = EXPORT_COLUMNS.index(folded)
                if all(text == ours[row][column] for row, text in cells.items()):
                    continue
                while name.casefold() in taken:
                    name += ORIGINAL
            header.append(name)
            kept.append(cells)
        rows: list[Row] = [
            (*row, *(cells.get(at, "") for cells in kept)) for at, row in enumerate(ours[:most])
        ]
        header, rows = self._with_names(header, rows)
        if not any(entry.confidences for entry in self.entries):
            return header, rows
        header = [name + ORIGINAL * (name.casefold() == CONFIDENCES) for name in header]
        shares = (confidences_cell(entry.confidences) for entry in self.entries)
        return [*header, CONFIDENCES], [(*row, of) for row, of in zip(rows, shares, strict=False)]

    def _originals(self) -> dict[str, tuple[str, dict[int, str]]]:
        """Each column's name and filled cells. Files that differ in case share a column."""
        columns: dict[str, tuple[str, dict[int, str]]] = {}
        for row, entry in enumerate(self.entries):
            for name, text in entry.columns.items():
                _, cells = columns.setdefault(name.casefold(), (name, {}))
                if text and cells.setdefault(row, text) != text:
                    cells[row] += f"\n{text}"
        return columns
