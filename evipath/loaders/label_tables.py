"""Labels from the user's own spreadsheet, whose rows name documents by id, DOI, PMID or title."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from evipath.loaders import columns, formats, frames, own_tables
from evipath.loaders.cells import Table
from evipath.loaders.files import InputFile
from evipath.loaders.rows import labels_in
from evipath.support.errors import InputError
from evipath.support.marks import own_table
from evipath.support.records import Corpus, Document
from evipath.text.finder import Finder

# The surest key comes first.
_KEYS: tuple[tuple[str, Callable[[Finder, str], str | None]], ...] = (
    ("|".join(columns.ID[:2]), Finder.by_any),
    ("(article)?doi(link|url)?|di|eid|ut|utuniquewosid|wos(id)?|accessionnumber", Finder.by_id),
    ("openalex(id)?|pmcid|(bibtex|citation|cite)key|url|link|isbn|node", Finder.by_id),
    ("pmid|pubmed(id)?", Finder.by_pmid),
    ("|".join(columns.TITLE[:3]) + "|ti", Finder.by_title),
)


class LabelTable:
    def __init__(self, source: Any, label: str | None):
        """`label` may name the column of classes here, or else a field of the other sources."""
        self._table = table = own_tables.unguarded(_table(source))
        if not table.headers:
            raise InputError(f"{table.name}: it is empty")
        headers = list(enumerate(table.headers))
        named = [at for at, name in headers if label and columns.key(name) == columns.key(label)]
        self.has_named_column = bool(named)
        self._keys = [
            (at, find)
            for pattern, find in _KEYS
            for at, header in headers
            if columns.fits(pattern, header) and at not in named
        ]
        if not self._keys:
            raise InputError(
                f"{table.name}: no id, DOI, PMID or title column among {columns.listing(table)}; "
                "add a header row if there is none"
            )
        self._column: int | None
        if own_table(table.headers):
            # Our "name" is that of the class, and no title.
            self._keys = [key for key in self._keys if columns.key(table.headers[key[0]]) != "name"]
            self._column = named[0] if named else own_tables.label_column(table)
            return
        rest = [at for at, _ in headers if at not in dict(self._keys)]
        usual = columns.candidates(table, columns.LABEL, dict(self._keys))
        chosen = named or usual or [at for at in rest if any(table.values(at))]
        if len(chosen) != 1:
            raise InputError(
                f"{table.name}: which of {columns.listing(table, chosen or None)} holds the "
                "classes? Name it with --label"
            )
        self._column = chosen[0]

    def apply(self, corpus: Corpus, stored: Mapping[str, Document]) -> list[str]:
        """Add a document with only its labels for each one named. Returns rows that fit none."""
        table = self._table
        kept = [each for id, each in stored.items() if id not in corpus.absorbed]
        finder = Finder([*kept, *corpus.documents])
        cells = [table.texts(at) for at, _ in self._keys]
        rows = [next(filter(None, row), "") for row in zip(*cells, strict=True)]
        origins = own_tables.origins(table, self._column)
        found: dict[str, Document] = {}
        unmatched = []
        for row, labels in enumerate(labels_in(table, self._column, rows, corpus)):
            if not labels:
                continue
            if id := self._document_of([column[row] for column in cells], finder):
                document = found.setdefault(id, Document(id, origin=table.origin(row)))
                document.labels = tuple(dict.fromkeys(document.labels + labels))
                document.labelled_by = "prediction" if origins[row] == "prediction" else "table"
            else:
                unmatched.append(f"{table.origin(row)}: {rows[row][:100] or 'no key'}")
        corpus.documents = [*corpus.documents, *found.values()]
        if own_table(table.headers) == "review":
            corpus.answered = [*corpus.answered, *found]
        corpus.notes.append(f"{table.name}: its rows label {len(found):,} of the documents")
        return unmatched

    def _document_of(self, keys: list[str], finder: Finder) -> str | None:
        """An "ID" column may just number the rows, so it must not overrule a DOI or a title."""
        hits = [
            (key, id)
            for key, (_, find) in zip(keys, self._keys, strict=True)
            if key and (id := find(finder, key))
        ]
        telling = [id for key, id in hits if not key.isdigit()]
        return next(iter(telling or [id for _, id in hits]), None)


def _table(source: Any) -> Table:
    if frames.is_frame(source):
        return frames.to_table(source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"labels must be a file or a data frame; got {type(source).__name__}")
    file = InputFile.at(Path(source).expanduser())
    module = (formats.detect(file) or formats.named("csv")).load()
    table: Table = (module if hasattr(module, "parse") else formats.named("csv").load()).parse(file)
    return table
