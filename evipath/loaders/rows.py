"""One document for each row of a table."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from evipath.loaders import columns
from evipath.loaders.cells import (
    Table,
    are_whole_numbers,
    as_lines,
    is_several,
    to_labels,
    to_references,
)
from evipath.loaders.columns import fits, listing
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import TABLE, Corpus, Document, Reading, Record, Source

_NOT_WORDS = re.compile(r"(?:[-+\d\s.,:/%]|(?<=\d)[ETZ])*+|true|false|nan?|null", re.IGNORECASE)
_SPLIT = re.compile(
    r"(train(ing)?|dev(el(opment)?)?|val(id(ation|ate)?)?|test(ing)?|)", re.IGNORECASE
)
_MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "?"}

Labels = list[tuple[str, ...]]


def read_documents(
    table: Table, options: LoadOptions, id: int | None = None, never: Collection[int] = ()
) -> Corpus:
    """One document for each row.

    `id` is the id column, where the format itself fixes it. Columns in `never` are not evidence.
    """
    corpus = Corpus()
    roles = columns.find_roles(table, options, id)
    id = _first_column_as_id(table, corpus) if roles.id is None else roles.id
    _check_ids(table, id)
    cells = [table.texts(column) for column in range(len(table.headers))]
    ids = cells[id]
    labels = labels_in(table, roles.label, ids, corpus)
    reserved = {id, roles.references} - set(roles.text or ()) | set(never)
    texts = text_columns(table, cells, roles.label, roles.text, reserved, labels, corpus)
    titles = [""] * len(ids) if roles.title is None else cells[roles.title]
    references: list[tuple[str, ...] | None] = [None] * len(ids)
    if roles.references is not None:
        known = set(ids)
        references = [to_references(cell, known) for cell in table.values(roles.references)]
    headers = [header or columns.path_name("", at) for at, header in enumerate(table.headers)]
    source = Source(
        table.file,
        TABLE,
        "" if roles.label is None else headers[roles.label],
        None if roles.text is None else tuple(headers[at] for at in roles.text),
        tuple(header for at, header in enumerate(headers) if at in reserved),
    )
    repeated = len(set(headers)) < len(headers)
    for row, whole in enumerate(zip(*cells, strict=True)):
        fields = {path: column[row] for path, column in texts.items() if column[row]}
        if ids[row]:
            values = zip(headers, whole)  # noqa: B905 (the check costs a tenth of the loop)
            reading = Reading(fields if texts else None, None, labels[row])
            corpus.documents.append(
                Document(
                    ids[row],
                    reading.fields,
                    labels[row],
                    references[row],
                    titles[row],
                    origin=table.origin(row),
                    records=(Record(as_lines(values) if repeated else values, source, reading),),
                )
            )
        elif fields or labels[row] or references[row]:
            corpus.skipped["rows without an id"] += 1
    return corpus


def _check_ids(table: Table, column: int) -> None:
    for row, cell in enumerate(table.values(column)):
        if type(cell) is not str and (is_several(cell) or isinstance(cell, dict)):
            raise InputError(f"{table.origin(row)}: the id is a list or object, not one value")


def _first_column_as_id(table: Table, corpus: Corpus) -> int:
    """Row numbers are never ids: the next file's rows would replace this one's."""
    header = table.headers[0]
    ids = [id for id in table.texts(0) if id]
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


def text_columns(
    table: Table,
    all_cells: Sequence[list[str]],
    label: int | None,
    named: Sequence[int] | None,
    reserved: Collection[int | None],
    labels: Labels,
    corpus: Corpus,
) -> dict[str, list[str]]:
    """The cells of each text column, by path. `named` is None where the user named none."""
    if named and label in named:
        corpus.notes.append(f"{table.name}: the label column is never used as text")
    texts: dict[str, list[str]] = {}
    left_out = []
    for column in range(len(table.headers)) if named is None else dict.fromkeys(named):
        if column == label or column in reserved:
            continue
        header, cells = table.headers[column], all_cells[column]
        if _is_split(header, cells):
            left_out.append(f"{header!r} (parts training from test)")
            continue
        if named is None and not fits(columns.PROSE, header):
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
    if texts and named is None:
        corpus.notes.append(f"{table.name}: text is from {', '.join(texts)}")
    if left_out:
        corpus.notes.append(f"{table.name}: not used as text: {', '.join(left_out)}")
    return texts


def _is_split(header: str, cells: list[str]) -> bool:
    if fits(columns.PROSE, header) or not any(cells):
        return False
    return fits("split", header) or all(map(_SPLIT.fullmatch, cells))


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
