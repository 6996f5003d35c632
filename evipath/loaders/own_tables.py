"""Tables that evipath wrote: predictions, reviews of labels, and exports."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from evipath.loaders import columns
from evipath.loaders.cells import Table, to_labels
from evipath.loaders.exports import own_rows
from evipath.loaders.exports.own_tags import origin_meant
from evipath.loaders.options import LoadOptions
from evipath.loaders.rows import labels_in, read_documents, restates
from evipath.support.marks import ANSWERS, CONFIDENCES, EXPORT_COLUMNS, ORIGINAL, own_table
from evipath.support.records import Corpus, Document, Origin

_GUARD = re.compile(r"""^'(?=\s*[=+\-@]|[\t\r\n])|(?<=[;\t\r\n])'(?=[\s"]*[=+\-@])""")
_PREDICTED = re.compile(r"label(_\d+)?|predicted")
_WRITTEN = re.compile(r"id|stored|predicted|confidence|title")


def read(table: Table, options: LoadOptions) -> Corpus:
    table = unguarded(table)
    if own_table(table.headers) == "export":
        return _read_export(table, options)
    corpus = Corpus()
    column = label_column(table) if options.label is None else None
    if options.label:
        column = columns.named(table, "label", options.label)
    ids = table.texts(_names(table).index("id"))
    rows = zip(ids, labels_in(table, column, ids, corpus), origins(table, column), strict=True)
    corpus.documents = [
        Document(id, labels=labels, origin=table.origin(row), labelled_by=by, echo=True)
        for row, (id, labels, by) in enumerate(rows)
        if id
    ]
    if own_table(table.headers) == "review":
        corpus.answered = [each.id for each in corpus.documents if each.labels]
    return corpus


def unguarded(table: Table) -> Table:
    """Without the apostrophe that our CSV puts before what looks like a formula."""

    def plain(cell: object) -> object:
        return _GUARD.sub("", cell) if isinstance(cell, str) and "'" in cell else cell

    cells = [list(map(plain, table.values(at))) for at in range(len(table.headers))]
    table = replace(table, headers=[str(plain(name)) for name in table.headers], columns=cells)
    if own_table(table.headers) == "review" and (column := label_column(table)) is not None:
        cells[column] = list(map(_as_answer, cells[column]))
    return table


def _as_answer(cell: object) -> object:
    """In one spelling, and so never the "None" that stands for an unknown label."""
    word = " ".join(str(cell).lower().split())
    return word if isinstance(cell, str) and word in ANSWERS else cell


def label_column(table: Table) -> int | None:
    """Where one of our tables has its labels. A review has none until its user adds them."""
    names = _names(table)
    if own_table(names) != "review":
        return names.index("label")
    written = [at for at, name in enumerate(names) if _WRITTEN.fullmatch(name)]
    empty = [at for at in range(len(names)) if not any(table.texts(at))]
    filled = columns.candidates(table, columns.LABEL, written + empty)
    return next(iter(filled or columns.candidates(table, columns.LABEL, written)), None)


def origins(table: Table, column: int | None) -> list[Origin]:
    """Where the label in each row of that column came from."""
    names = _names(table)
    kind, name = own_table(names), "" if column is None else names[column]
    if kind == "export" and name == "label":
        return list(map(origin_meant, table.texts(names.index("origin"))))
    predicted = name == "predicted" if kind == "review" else kind and _PREDICTED.fullmatch(name)
    origin: Origin = "prediction" if predicted else "table"
    return [origin] * len(table.numbers)


def _names(table: Table) -> list[str]:
    return [header.strip('" ').lower() for header in table.headers]


def _read_export(table: Table, options: LoadOptions) -> Corpus:
    by = origins(table, label_column(table))
    table = _with_original_names(_without_class_names(_without_confidences(table)))
    telling = [
        table.columns[at]
        for at, name in enumerate(table.headers)
        if own_rows.TELLING.fullmatch(name)
    ]
    papers: list[int] = []
    others: list[int] = []
    for row, id in enumerate(table.columns[0]):
        if id:
            (papers if any(cells[row] for cells in telling) else others).append(row)
    parts = [
        reader(_rows(table, rows), [by[row] for row in rows], replace(options, id=None))
        for reader, rows in ((own_rows.read, papers), (_read_rows, others))
        if rows
    ]
    return Corpus.join(parts)


def _without_confidences(table: Table) -> Table:
    """Ours are filled for the predictions alone. A record's own "confidences" stays."""
    names = _names(table)
    if CONFIDENCES not in names:
        return table
    at = names.index(CONFIDENCES)
    pairs = zip(table.texts(names.index("confidence")), table.texts(at), strict=True)
    return table if any(each and not best for best, each in pairs) else _without(table, at)


def _without(table: Table, at: int) -> Table:
    kept = [column for column in range(len(table.headers)) if column != at]
    headers, cells = [table.headers[c] for c in kept], [table.columns[c] for c in kept]
    return replace(table, headers=headers, columns=cells)


def _without_class_names(table: Table) -> Table:
    """The vocabulary's names would give the labels away. A record's own "name" stays."""
    names = _names(table)
    if "name" not in names:
        return table
    at = names.index("name")
    pairs = zip(table.texts(names.index("label")), table.texts(at), strict=True)
    uses = Counter((label, name) for label, name in pairs if name)
    commonest = {label: count for (label, _), count in uses.most_common()[::-1]}
    follows = 2 * sum(commonest.values()) > uses.total() > len(uses)
    return _without(table, at) if follows or f"name{ORIGINAL}" in names else table


def _with_original_names(table: Table) -> Table:
    """The id and label, then the records' columns as they were, filled up from ours."""
    start = _names(table).index("id")
    cells = [table.texts(at) for at in range(start, len(table.headers))]
    ours = dict(zip(EXPORT_COLUMNS, cells, strict=False))
    del ours["origin"], ours["confidence"]
    headers, kept = list(ours), list(ours.values())
    theirs = table.headers[start + len(EXPORT_COLUMNS) :]
    for header, column in zip(theirs, cells[len(EXPORT_COLUMNS) :], strict=True):
        name = header.removesuffix(ORIGINAL)
        if name.lower() in ("id", "label"):
            name = header
        elif name.lower() in ours:
            at = list(ours).index(name.lower())
            # Ours are in one form for every database, and a column of any table is as it was.
            kept[at] = [own or cell for own, cell in zip(kept[at], column, strict=True)]
            continue
        headers.append(name)
        kept.append(column)
    return replace(table, headers=headers, columns=kept)


def _rows(table: Table, rows: Sequence[int]) -> Table:
    """These rows, without the columns that only other records have."""
    cells = [[column[row] for row in rows] for column in table.columns]
    used = [at for at, column in enumerate(cells) if at < 2 or any(column)]
    headers, numbers = [table.headers[at] for at in used], [table.numbers[row] for row in rows]
    return Table(table.name, headers, [cells[at] for at in used], numbers, table.unit)


def _read_rows(table: Table, by: list[Origin], options: LoadOptions) -> Corpus:
    label = "label" if options.label is None else options.label
    never = {0, 1, *_first_label_columns(table, by)}
    for at, (header, cells) in enumerate(zip(table.headers, table.columns, strict=True)):
        # Our first columns are copies, perhaps of a column with another name.
        copied = header in ("title", "authors", "venue") and cells in table.columns[at + 1 :]
        if copied or cells == table.columns[0] or header.lower() in ("doi", f"id{ORIGINAL}"):
            never.add(at)
    corpus = read_documents(table, replace(options, label=label), 0, never)
    for document, origin in zip(corpus.documents, by, strict=True):
        document.echo = True
        if document.labels and document.records[0].source.label == "label":
            document.labelled_by = origin
            if origin != "source":  # Switching roles back restores a record's as the source's.
                record = document.records[0]
                record.loaded = record.reading = record.loaded._replace(labels=())
    return corpus


def _first_label_columns(table: Table, by: list[Origin]) -> list[int]:
    """The columns that the labels were once taken from. Classes may have been renamed since."""
    found = [at for at, name in enumerate(_names(table)) if name == f"label{ORIGINAL}"]
    usual = [] if found else columns.candidates(table, columns.LABEL, (0, 1))
    rows = [row for row, origin in enumerate(by) if origin == "source"]
    labels = [to_labels(table.columns[1][row]) for row in rows]
    for at in range(2, len(table.headers)):
        cells = [table.columns[at][row] for row in rows]
        same = sum(
            any(name in cell for name in names) and not set(names).isdisjoint(to_labels(cell))
            for names, cell in zip(labels, cells, strict=True)
        )
        # Merged classes still follow from the column's values.
        merged = at in usual and len(set(zip(cells, labels, strict=True))) == len(set(cells))
        if merged or 2 * same > len(rows) or restates(cells, labels):
            found.append(at)
    return found
