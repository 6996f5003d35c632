"""Exports that are tables: Scopus CSV, and Web of Science as a spreadsheet saves it."""

from __future__ import annotations

import re

from evipath.loaders.cells import Table, as_lines
from evipath.loaders.columns import key
from evipath.loaders.exports import wos
from evipath.loaders.exports.records import Record, Tags, corpus_of
from evipath.loaders.options import LoadOptions
from evipath.support.records import Corpus
from evipath.text.citations import cited_in

TAGS = Tags(
    title="title articletitle documenttitle",
    keywords="authorkeywords",
    indexkeywords="indexkeywords keywordsplus",
    venue="sourcetitle",
    year="year publicationyear",
    page="pagestart startpage",
    article="artno articlenumber",
    pmid="pubmedid",
    ids="eid utuniquewosid link",
    category="woscategories",
    area="researchareas",
    type="documenttype",
    references="references citedreferences",
    key="id",
)


def read(table: Table, options: LoadOptions) -> Corpus:
    names = [key(header) for header in table.headers]
    tagged = "ti" in names
    records = []
    for row, cells in enumerate(zip(*map(table.texts, range(len(names))), strict=True)):
        if any(cells):
            raw = {name: [cell] for name, cell in zip(names, cells, strict=True)}
            records.append((wos.record if tagged else _record)(table.origin(row), raw))
            records[-1].values = as_lines(zip(table.headers, cells, strict=True))
    format = wos.FORMAT if tagged or "utuniquewosid" in names else "Scopus"
    return corpus_of(records, table.name, format, options, wos.TAGS if tagged else TAGS)


def _record(origin: str, raw: dict[str, list[str]]) -> Record:
    fields = TAGS.apply(raw)
    authors = "".join(fields.get("authors", ()))
    if ";" not in authors:  # until 2023: "Gong B., Wang L."
        fields["authors"] = re.split(r"(?<=\.), ", authors)
    return Record(origin, fields, cited_in("".join(fields["references"])))
