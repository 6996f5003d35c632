"""What the rows of a plain table are called, and which rows are no documents."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from evipath.loaders import columns
from evipath.loaders.cells import Table, to_text
from evipath.loaders.paper_columns import MEANINGS, WORKFLOW
from evipath.support.errors import InputError
from evipath.support.records import Corpus
from evipath.text.identifiers import identifier, pmid, preferred_first

_PMID = frozenset(MEANINGS["pmid"].split())
_IDENTIFIERS = _PMID.union(MEANINGS["doi"].split(), ["eid", "pmcid", "openalexid"])
_TOTAL = re.compile(r"(?i)(grand |sub-?)?totals?:?|sum:?")


def without_totals(table: Table) -> Table:
    """A last row that says "Total", and has only numbers after that, is no document."""
    last = [column[-1] for column in table.columns] if len(table.numbers) > 1 else []
    texts = (to_text(cell.as_py() if hasattr(cell, "as_py") else cell) for cell in last)
    first, *rest = list(filter(None, texts)) or [""]
    if not _TOTAL.fullmatch(first) or any(re.search(r"[^\W\d]", cell) for cell in rest):
        return table
    return replace(table, columns=[of[:-1] for of in table.columns], numbers=table.numbers[:-1])


def identifier_columns(table: Table) -> list[int]:
    return [at for at, name in enumerate(table.headers) if columns.key(name) in _IDENTIFIERS]


def identifiers_by_row(table: Table, cells: Sequence[list[str]]) -> list[tuple[str, ...]]:
    """The DOIs, PMIDs and the like of each row, in their usual spelling."""
    found = [
        map(pmid if columns.key(table.headers[at]) in _PMID else identifier, cells[at])
        for at in identifier_columns(table)
    ]
    if not found:
        return [()] * len(table.numbers)
    return [preferred_first(row) for row in zip(*found, strict=True)]


def first_column_is_id(table: Table) -> bool:
    header = table.headers[0]
    ids = [id for id in table.texts(0) if id]
    return bool(ids) and not (
        (columns.count_known([header]) and not columns.fits("name", header))
        or columns.fits(f"{WORKFLOW.pattern}|year|authors?", header)
        or len(set(ids)) < len(ids)
        or any(" " in id for id in ids)
    )


def ids_from_text(
    table: Table, cells: Sequence[list[str]], given: list[str], label: int | None, corpus: Corpus
) -> list[str]:
    """Fill the gaps in `given`. Row numbers won't do: the next file's would replace this one's.

    An id made from the text stays the same when rows are sorted or labelled, or columns added.
    """
    rest = [
        at
        for at, header in enumerate(table.headers)
        if at != label and not WORKFLOW.fullmatch(columns.key(header))
    ]
    prose = [at for at in rest if columns.fits(columns.PROSE, table.headers[at])]
    if not prose and any(given):
        return given
    if not rest or not columns.count_known(table.headers):
        raise no_id_column(table)
    made = {
        row: _digest(cells[at][row] for at in prose or rest)
        for row, id in enumerate(given)
        if not id
    }
    whole = {row: _digest(cells[at][row] for at in rest) for row in made}
    first = {id: whole[row] for row, id in made.items()}
    # Two rows called "Editorial" are told apart by their other cells.
    shared = {id for row, id in made.items() if id and first[id] != whole[row]}
    ids = [id or (whole if made[row] in shared else made)[row] for row, id in enumerate(given)]
    if count := sum(map(bool, made.values())):
        corpus.notes.append(f"{table.name}: the ids of {count:,} rows are made from their text")
    return ids


def no_id_column(table: Table) -> InputError:
    return InputError(
        f"{table.name}: no id column among {columns.listing(table)}; add a header row if there is "
        "none, or name the column with --id"
    )


def _digest(texts: Iterable[str]) -> str:
    words = " ".join(" ".join(sorted(texts)).split())
    return f"t{hashlib.sha256(words.encode(errors='replace')).hexdigest()[:15]}" if words else ""
