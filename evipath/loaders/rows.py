"""One document for each row of a table."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from evipath.loaders import columns, row_ids
from evipath.loaders.cells import (
    Table,
    are_whole_numbers,
    as_lines,
    is_several,
    to_labels,
    to_references,
)
from evipath.loaders.columns import fits, listing
from evipath.loaders.decision_columns import decisions_in, other_tags
from evipath.loaders.options import LoadOptions
from evipath.loaders.paper_columns import DECISION, NOTES, WORKFLOW
from evipath.support.errors import InputError
from evipath.support.records import TABLE, Corpus, Document, Reading, Record, Source
from evipath.text.identifiers import identifier

_NOT_WORDS = re.compile(r"(?:[-+\d\s.,:/%]|(?<=\d)[ETZ])*+|true|false|nan?|null", re.IGNORECASE)
_SPLIT = re.compile(
    r"(train(ing)?|dev(el(opment)?)?|val(id(ation|ate)?)?|test(ing)?|)", re.IGNORECASE
)
_SCHEMES = {"topic", "concept", "label", "mesh"}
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
    cells = [table.texts(column) for column in range(len(table.headers))]
    if roles.label is None and options.label is None and options.labels is None:
        roles = replace(roles, label=_decision_column(table, cells, roles.text or ()))
    names = row_ids.identifiers_by_row(table, cells)
    id, ids = _ids(table, cells, roles, names, options.id is None and id is None, corpus)
    labels = labels_in(table, roles.label, ids, corpus)
    reserved = {id, roles.references, *row_ids.identifier_columns(table)} - set(roles.text or ())
    reserved |= set(never)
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
                    aliases=names[row] and _other_names(ids[row], names[row]),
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


def _ids(
    table: Table,
    cells: Sequence[list[str]],
    roles: columns.Roles,
    names: list[tuple[str, ...]],
    guessed: bool,
    corpus: Corpus,
) -> tuple[int | None, list[str]]:
    """The id column, if there is one, and each row's id."""
    id = roles.id
    if id is not None:
        _check_ids(table, id)
        if not guessed or all(cells[id]) or not fits(columns.ID[2], table.headers[id]):
            return id, cells[id]
    elif not columns.count_known(table.headers):
        raise row_ids.no_id_column(table)
    elif row_ids.first_column_is_id(table):
        _check_ids(table, 0)
        corpus.notes.append(f"{table.name}: ids are from the first column, {table.headers[0]!r}")
        return 0, cells[0]
    given = [
        (id is not None and cells[id][row]) or next(iter(known), "")
        for row, known in enumerate(names)
    ]
    return id, row_ids.ids_from_text(table, cells, given, roles.label, corpus)


def _other_names(id: str, names: tuple[str, ...]) -> tuple[str, ...]:
    own = identifier(id) or id
    return tuple(name for name in names if name != own)


def _decision_column(table: Table, cells: Sequence[list[str]], text: Collection[int]) -> int | None:
    """In a table of papers, that of a screening tool or a reviewer."""
    names = list(map(columns.key, table.headers))
    order = sorted(range(len(names)), key=lambda at: not DECISION.fullmatch(names[at]))
    found = (at for at in order if at not in text and any(decisions_in(names[at], cells[at]) or ()))
    return next(found, None) if _has_papers(table) else None


def _has_papers(table: Table) -> bool:
    """Elsewhere, notes and comments may be the very text to classify."""
    return any(fits(r"\w*title|abstract", header) for header in table.headers)


def labels_in(table: Table, column: int | None, ids: list[str], corpus: Corpus) -> Labels:
    if column is None:
        corpus.notes.append(f"{table.name}: no label column; if there is one, name it with --label")
        return [()] * len(ids)
    if not fits("label", table.headers[column]):
        corpus.notes.append(f"{table.name}: labels are from {listing(table, [column])}")
    name = columns.key(table.headers[column])
    cells = table.values(column)
    if DECISION.fullmatch(name) or NOTES.fullmatch(name):
        cells = decisions_in(name, table.texts(column)) or cells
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
            if _has_papers(table) and WORKFLOW.fullmatch(columns.key(header)):
                left_out.append(f"{header!r} (a reviewer's; --text can name it)")
                continue
            sibling = label is not None and _subjects(header) & _subjects(table.headers[label])
            if sibling or fits(columns.ABOUT_THE_LABEL, header) or restates(cells, labels):
                left_out.append(f"{header!r} (restates the label)")
                continue
            if all(map(_NOT_WORDS.fullmatch, cells)):
                left_out.append(f"{header!r} (no words)")
                continue
            if NOTES.fullmatch(columns.key(header)) and _has_papers(table):
                cells = list(map(other_tags, cells))
        path = columns.path_name(header, column)
        if path in texts:
            raise InputError(f"{table.name}: several columns are called {path!r}; rename one")
        texts[path] = cells
    if texts and named is None:
        corpus.notes.append(f"{table.name}: text is from {', '.join(texts)}")
    if left_out:
        corpus.notes.append(f"{table.name}: not used as text: {', '.join(left_out)}")
    return texts


def _subjects(header: str) -> set[str]:
    """ "topics.name" and "primary_topic.field" are both about topics."""
    return {word.removesuffix("s") for word in re.findall("[a-z]+", header.lower())} & _SCHEMES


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
