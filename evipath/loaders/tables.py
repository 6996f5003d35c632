"""Documents from a table, whatever format it came in."""

from __future__ import annotations

import re
from collections.abc import Iterable

from evipath.loaders import columns
from evipath.loaders.cells import (
    Table,
    are_whole_numbers,
    is_several,
    to_labels,
    to_references,
    to_text,
)
from evipath.loaders.columns import Roles, fits, listing
from evipath.loaders.links import links_between, read_links
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import Corpus, Document

__all__ = ["read", "read_documents", "read_links"]

_NOT_WORDS = re.compile(r"(?:[-+\d\s.,:/%]|(?<=\d)[ETZ])*+|true|false|nan?|null", re.IGNORECASE)
_MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "?"}

Labels = list[tuple[str, ...]]


def read(table: Table, options: LoadOptions) -> Corpus:
    """Read documents or links, as the header says."""
    if not table.headers:
        raise InputError(f"{table.name}: it is empty")
    if columns.is_export(table.headers):
        from evipath.loaders.exports import spreadsheets

        return spreadsheets.read(table, options)
    ends = columns.link_ends(table)
    # Letters have a "from" and a "to" as well.
    prose = any(fits(columns.PROSE, header) for header in table.headers)
    if ends and not (prose and any(fits("|".join(columns.ID), name) for name in table.headers)):
        return links_between(table, *ends)
    if re.search(r"(^|[\W_])(links|edges|edgelist)\.[\w.]+$", table.name.lower()) and not prose:
        return read_links(table)
    return read_documents(table, options)


def read_documents(table: Table, options: LoadOptions, id: int | None = None) -> Corpus:
    """One document for each row. `id` is the id column, where the format itself fixes it."""
    corpus = Corpus()
    roles = columns.find_roles(table, options, id)
    id = _first_column_as_id(table, corpus) if roles.id is None else roles.id
    ids = _ids(table, id)
    labels = labels_in(table, roles.label, ids, corpus)
    texts = _texts(table, roles, id, labels, corpus)
    titles = [""] * len(ids) if roles.title is None else _column_text(table, roles.title)
    references: list[tuple[str, ...] | None] = [None] * len(ids)
    if roles.references is not None:
        known = set(ids)
        references = [to_references(cell, known) for cell in table.values(roles.references)]
    for row, name in enumerate(ids):
        fields = {path: cells[row] for path, cells in texts.items() if cells[row]}
        if name:
            corpus.documents.append(
                Document(
                    name,
                    fields if texts else None,
                    labels[row],
                    references[row],
                    titles[row],
                    origin=table.origin(row),
                )
            )
        elif fields or labels[row] or references[row]:
            corpus.skipped["rows without an id"] += 1
    return corpus


def _column_text(table: Table, column: int) -> list[str]:
    return [cell.strip() if type(cell) is str else to_text(cell) for cell in table.values(column)]


def _ids(table: Table, column: int) -> list[str]:
    cells = table.values(column)
    for row, cell in enumerate(cells):
        if type(cell) is not str and (is_several(cell) or isinstance(cell, dict)):
            raise InputError(f"{table.origin(row)}: the id is a list or object, not one value")
    return list(map(to_text, cells))


def _first_column_as_id(table: Table, corpus: Corpus) -> int:
    """Row numbers are never ids: the next file's rows would replace this one's."""
    header = table.headers[0]
    ids = [id for id in _column_text(table, 0) if id]
    if (
        not columns.count_known(table.headers)
        or (columns.count_known([header]) and not fits("name", header))
        or len(set(ids)) < len(ids)
        or any(" " in id for id in ids)
    ):
        raise InputError(
            f"{table.name}: no id column among {listing(table)}; add a header row if there is "
            "none, or name the column with --id"
        )
    corpus.notes.append(f"{table.name}: ids are from the first column, {header!r}")
    return 0


def labels_in(table: Table, column: int | None, ids: list[str], corpus: Corpus) -> Labels:
    if column is None:
        corpus.notes.append(f"{table.name}: no label column; if there is one, name it with --label")
        return [()] * len(ids)
    if not fits("label", table.headers[column]):
        corpus.notes.append(f"{table.name}: labels are from {listing(table, [column])}")
    cells = table.values(column)
    parsed = {cell: to_labels(cell) for cell in {cell for cell in cells if type(cell) is str}}
    labels = [parsed[cell] if type(cell) is str else to_labels(cell) for cell in cells]
    names = {name for row in set(labels) for name in row}
    renamed: dict[str, str] = {}
    # Where empty cells already stand for unknown, "NA" is a class, such as North America.
    if names & _MISSING and all(row or not id for row, id in zip(labels, ids, strict=True)):
        renamed = dict.fromkeys(sorted(names & _MISSING), "")
        corpus.notes.append(f"{table.name}: the label {' or '.join(renamed)} is read as unknown")
    if are_whole_numbers(names - renamed.keys()):
        renamed = {name: name[:-2] for name in names} | renamed
    if renamed:
        labels = [tuple(filter(None, (renamed.get(name, name) for name in row))) for row in labels]
    return labels


def _texts(
    table: Table, roles: Roles, id: int, labels: Labels, corpus: Corpus
) -> dict[str, list[str]]:
    """The cells of each text column, by path."""
    chosen = roles.text
    if chosen is None:
        chosen = [at for at in range(len(table.headers)) if at not in (id, roles.references)]
    elif roles.label in chosen:
        corpus.notes.append(f"{table.name}: the label column is never used as text")
    texts: dict[str, list[str]] = {}
    left_out = []
    for column in dict.fromkeys(chosen):
        if column == roles.label:
            continue
        header, cells = table.headers[column], _column_text(table, column)
        if roles.text is None and not fits(columns.PROSE, header):
            if not any(cells):
                continue
            if fits(columns.ABOUT_THE_LABEL, header) or restates(cells, labels):
                left_out.append(f"{header!r} (restates the label)")
                continue
            if all(map(_NOT_WORDS.fullmatch, cells)):
                left_out.append(f"{header!r} (no words)")
                continue
        path = columns.path_name(header, column)
        if path in texts:
            raise InputError(f"{table.name}: several columns are called {path!r}; rename one")
        texts[path] = cells
    if texts and roles.text is None:
        corpus.notes.append(f"{table.name}: text is from {', '.join(texts)}")
    if left_out:
        corpus.notes.append(f"{table.name}: not used as text: {', '.join(left_out)}")
    return texts


def restates(cells: Iterable[str], labels: Labels) -> bool:
    """Whether values and labels pair off one to one, too often for it to be chance."""
    value_of: dict[tuple[str, ...], str] = {}
    rows = 0
    for cell, row in zip(cells, labels, strict=True):
        if cell and row:
            rows += 1
            if value_of.setdefault(row, cell.casefold()) != cell.casefold():
                return False
    if rows and all(";".join(row).casefold() == value for row, value in value_of.items()):
        return True
    return 1 < len(value_of) == len(set(value_of.values())) and rows >= 2 * len(value_of)
