"""The results of `info` and `load`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from evipath.results.names import Vocabulary
from evipath.results.tables import ROWS_SHOWN, Row, as_frame, as_text, counted, printable, some_of
from evipath.support.lists import distinct

if TYPE_CHECKING:
    import pandas as pd

MOST_CLASSES_LISTED, LARGEST_LISTED = 30, 10


@dataclass
class Loaded:
    """What one load did."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    relabelled: int = 0
    """Stored documents whose labels changed."""
    kept_corrections: list[str] = field(default_factory=list)
    """Documents whose stored label outranks the one that was read, and stayed."""
    skipped: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    references: dict[str, int] | None = None
    """Of the exports' references: the `total`, those `matched` to a document, and `ambiguous`."""
    unmatched_labels: list[str] = field(default_factory=list)
    """The rows of the table of labels that fit no document, or several."""
    bad_records: list[str] = field(default_factory=list)
    """What `skip_bad` left out: each record or file, with its fault."""


@dataclass(repr=False)
class Info:
    documents: int
    labelled: int
    links: int
    """Distinct links between documents."""
    terms: int
    classes: int
    paths: int
    outside_links: int
    """Links with an end outside the collection."""
    stubs: int
    class_sizes: dict[str, int]
    unfinished: bool
    """A write was cut off; running it again finishes it."""
    skipped: int = 0
    none: int = 0
    """Documents that a person found to belong to no class."""
    class_names: dict[str, str] = field(default_factory=dict)
    """From the vocabulary, by id."""

    @classmethod
    def of(
        cls,
        totals: Mapping[str, Any],
        class_dsets: Mapping[str, np.ndarray],
        marked: Mapping[str, np.ndarray],
        vocabulary: Vocabulary,
    ) -> Info:
        labelled = distinct(np.concatenate([np.empty(0, np.int32), *class_dsets.values()]))
        sizes = {c: len(class_dsets.get(c, ())) for c in sorted({*class_dsets, *vocabulary})}
        return cls(
            labelled=len(labelled),
            classes=len(sizes),
            class_sizes=sizes,
            skipped=len(marked.get("skipped", ())),
            none=len(marked.get("none", ())),
            class_names={id: concept.name for id, concept in vocabulary.items()},
            **totals,
        )

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, all_classes: bool = False) -> str:
        """Of many classes, it lists the largest and counts the rare ones."""
        header, rows = self._classes()
        if not rows:
            return self.summary()
        if all_classes or len(rows) <= MOST_CLASSES_LISTED:
            return f"{self.summary()}\n\n{as_text(header, rows)}"
        sizes = np.array(list(self.class_sizes.values()))
        largest = [rows[at] for at in np.argsort(-sizes, kind="stable")[:LARGEST_LISTED]]
        bands = np.bincount(np.searchsorted([0, 1, 9, 99], sizes), minlength=5).tolist()
        words = "no document", "one", "2 to 9", "10 to 99", "100 or more"
        counts = (f"{n:,} with {band}" for n, band in zip(bands, words, strict=True) if n)
        return (
            f"{self.summary()}\n\n{as_text(header, largest)}\n"
            f"... and {len(rows) - len(largest):,} more (--all-classes lists them)\n\n"
            f"Classes: {', '.join(counts)}."
        )

    def _classes(self) -> tuple[list[str], list[Row]]:
        sizes = self.class_sizes.items()
        if not self.class_names:
            return ["class", "documents"], list(sizes)
        rows: list[Row] = [(id, size, self.class_names.get(id, "")) for id, size in sizes]
        return ["class", "documents", "name"], rows

    def summary(self) -> str:
        lines = [
            f"{counted(self.documents, 'document')}, {self.labelled:,} labelled "
            f"in {counted(self.classes, 'class', 'classes')}",
            f"{counted(self.links, 'link')} inside the collection, {self.outside_links:,} "
            f"with an end outside ({counted(self.stubs, 'stub')})",
            f"{counted(self.terms, 'term')} in {counted(self.paths, 'path')}",
        ]
        if self.none or self.skipped:
            lines.insert(1, f'{self.none:,} marked "none of these", {self.skipped:,} skipped')
        if self.unfinished:
            lines.append("A write is unfinished: run it again to finish it, or `undo` it.")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_frame(self) -> pd.DataFrame:
        return as_frame(*self._classes())


@dataclass(repr=False, kw_only=True)
class LoadReport(Loaded):
    """What a load did, and what the store then holds."""

    info: Info

    def __repr__(self) -> str:
        lines = [
            f"Added {counted(self.added, 'document')}, replaced {self.replaced:,}, "
            f"relabelled {self.relabelled:,}; {self.unchanged:,} had the same text."
        ]
        lines += [f"Skipped {reason}: {count:,}" for reason, count in self.skipped.items()]
        lines += [f"Note: {note}" for note in self.notes]
        if self.references and (total := self.references["total"]):
            matched, ambiguous = self.references["matched"], self.references["ambiguous"]
            lines.append(
                f"Matched {matched:,} of {counted(total, 'reference')} ({matched / total:.1%}) to "
                f"documents in the collection; {ambiguous:,} ambiguous, the rest outside it."
            )
        if bad := self.bad_records:
            more = " (--json lists all)" if len(bad) > ROWS_SHOWN else ""
            what = counted(len(bad), "bad record or file", "bad records or files")
            lines += [f"Left out {what}{more}:", *(f"  {fault}" for fault in bad[:ROWS_SHOWN])]
        if rows := self.unmatched_labels:
            more = " (--json lists all)" if len(rows) > ROWS_SHOWN else ""
            lines.append(f"{counted(len(rows), 'row')} of labels matched no single document{more}:")
            lines += [f"  {row}" for row in rows[:ROWS_SHOWN]]
        if kept := self.kept_corrections:
            lines.append(
                f"Kept {counted(len(kept), 'correction')} that the source contradicts "
                f"({some_of(kept)}); --overwrite-labels takes the source's labels."
            )
        return "\n".join([*map(printable, lines), self.info.summary()])

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
