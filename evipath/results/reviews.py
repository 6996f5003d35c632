"""The results of `audit` and `suggest`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evipath.results.names import SEPARATOR, Vocabulary, names_in, with_name
from evipath.results.tables import Row, Table, printable


class Candidate(NamedTuple):
    """A document that is worth a person's look."""

    id: str
    stored: str
    """Its labels now."""
    predicted: str
    confidence: float
    title: str


class Suggestion(Candidate):
    """A candidate with enough of its text to label it by."""

    abstract = ""


class Faults(NamedTuple):
    """Of a document's many labels, those to look at, the most doubtful first."""

    looks_wrong: str
    looks_missing: str


@dataclass(repr=False)
class Review(Table):
    """Documents to look at, the most pressing first."""

    candidates: list[Candidate]
    notes: list[str] = field(default_factory=list)
    stopping: Any = None
    """Of a search for one class: whether enough of it has been found."""
    estimate: Any = None
    """Of a check: what the labels of the random sample say so far."""
    to_label: bool = False
    """Whether the table has the abstracts, and an empty column for the labels."""
    vocabulary: Vocabulary = field(default_factory=dict)
    faults: list[Faults] = field(default_factory=list)
    """Of an audit among very many classes: one for each candidate."""

    def __post_init__(self) -> None:
        self.to_label |= any(isinstance(each, Suggestion) for each in self.candidates)

    def __len__(self) -> int:
        return len(self.candidates)

    def __getitem__(self, place: int) -> Candidate:
        return self.candidates[place]

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *map(printable, self.notes)])

    def table(self, most: int | None = None) -> tuple[list[str], list[Row]]:
        header, rows = self._columns(most)
        if self.faults:
            header += Faults._fields
            rows = [(*row, *self._named(of)) for row, of in zip(rows, self.faults, strict=False)]
        if not self.to_label:
            return header, rows
        # "label" is never filled here, so that loading this table cannot set labels by accident.
        abstracts = (getattr(each, "abstract", "") for each in self.candidates)
        rows = [(*row, abstract, "") for row, abstract in zip(rows, abstracts, strict=False)]
        return [*header, "abstract", "label"], rows

    def _shown(self, most: int | None) -> tuple[list[str], list[Row]]:
        if not self.faults:
            return self._columns(most)
        pairs = zip(self.candidates[:most], self.faults, strict=False)
        return ["id", *Faults._fields, "title"], [
            (c.id, *self._named(of), c.title) for c, of in pairs
        ]

    def _named(self, faults: Faults) -> list[str]:
        return [
            SEPARATOR.join(with_name(label, self.vocabulary) for label in cell.split(SEPARATOR))
            for cell in faults
        ]

    def _columns(self, most: int | None) -> tuple[list[str], list[Row]]:
        listed = self.candidates[:most]
        if not self.vocabulary:
            return list(Candidate._fields), list(listed)
        named = {"name": "predicted"} | ({} if self.to_label else {"stored_name": "stored"})
        return [*Candidate._fields, *named], [
            (*each, *(names_in(getattr(each, of), self.vocabulary) for of in named.values()))
            for each in listed
        ]
