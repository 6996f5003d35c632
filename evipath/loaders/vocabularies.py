"""The classes that a user names: a table, a list of names, or a dict from id to name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from evipath.loaders import columns, formats, frames
from evipath.loaders.cells import QUOTED_CELL, Table, to_text
from evipath.loaders.files import InputFile
from evipath.support.errors import InputError
from evipath.support.limits import check_name
from evipath.support.records import Concept

_CLASS = "(label|class|category|topic|subject|concept|term|heading)"
_ID = (f"{_CLASS}?id", f"{_CLASS}?code|identifier|key|uri|notation")
_NAME = (f"{_CLASS}?names?|preflabel", "title", f"{_CLASS}s?|classes|categories")
_DESCRIPTION = f"{_CLASS}?(descriptions?|definition|keywords?)|scope(note)?|synonyms"
_HEADER = "|".join([*_ID, *_NAME, _DESCRIPTION])
_HEADER_ROWS = 50

Entry = tuple[str, Concept]
"""With its place, for messages."""


def read_vocabulary(source: Any) -> list[Concept]:
    """Where the source gives only an id or only a name, that is both."""
    concepts: dict[str, Concept] = {}
    for place, concept in _entries(source):
        id, name = concept.id or concept.name, concept.name or concept.id
        if not (id or concept.description):
            continue
        check_name(id, "the id of a class", place)
        check_name(name, "the name of a class", place)
        if concept.description.strip():
            check_name(concept.description, "a description", place, longest=1_000_000)
        concept = concept._replace(id=id, name=" ".join(name.split()) if name != id else id)
        if concepts.setdefault(id, concept) != concept:
            raise InputError(f"{place}: the class {id!r} is listed twice, and differently")
    if not concepts:
        named = source if isinstance(source, str | os.PathLike) else "the vocabulary"
        raise InputError(f"{named}: it names no class")
    return list(concepts.values())


def _entries(source: Any) -> Iterator[Entry]:
    if isinstance(source, str | os.PathLike):
        return _of_file(InputFile.at(Path(source).expanduser()))
    if frames.is_frame(source):
        return _of_table(frames.to_table(source))
    if not isinstance(source, Iterable):
        raise InputError(
            f"a vocabulary is a file, a data frame, a list or a dict; got {type(source).__name__}"
        )
    items = source.items() if isinstance(source, Mapping) else source
    return (_of_item(f"vocabulary, item {at}", item) for at, item in enumerate(items, 1))


def _of_item(place: str, item: Any) -> Entry:
    """A name, (id, name), (id, name, description), (id, (name, description)), or named cells."""
    if isinstance(item, Concept):
        return place, item
    cells = list(item) if isinstance(item, list | tuple) else [item]
    if cells and isinstance(cells[-1], Mapping):
        record = {"id": cells[0], **cells[-1]} if len(cells) > 1 else cells[-1]
        return place, next(_of_table(Table.of_records("vocabulary", [record], [1], "item")))[1]
    if len(cells) == 2 and isinstance(cells[1], list | tuple):
        cells = [cells[0], *cells[1]]
    if not 1 <= len(cells) <= 3:
        raise InputError(f"{place}: expected an id, a name and perhaps a description; got {item!r}")
    id, name, description, *_ = *map(to_text, cells), "", ""
    return place, Concept(id, name, description)


def _of_file(file: InputFile) -> Iterator[Entry]:
    module = (formats.detect(file) or formats.named("csv")).load()
    if not hasattr(module, "parse"):
        raise InputError(
            f"{file.name}: a vocabulary is a table, or a list with a name on each line"
        )
    if module is formats.named("csv").load():
        lines = file.text().splitlines()
        if not any(_headers_in(line) > 1 for line in lines[:_HEADER_ROWS]):
            return _of_lines(file, lines)
    return _of_table(module.parse(file))


def _headers_in(line: str) -> int:
    return sum(columns.fits(_HEADER, cell) for cell in re.split(r"[,;\t|]", line))


def _of_lines(file: InputFile, lines: list[str]) -> Iterator[Entry]:
    """A name may hold a comma, so a list is not read as a table of one column."""
    rows = {at: text for at, line in enumerate(lines, 1) if (text := line.strip(" \t,;"))}
    bare = [re.sub(QUOTED_CELL, "", text) for text in rows.values()]
    separators = "\t,;|" if file.suffix == ".csv" else "\t"
    if bare and any(all(mark in text for text in bare) for mark in separators):
        if _headers_in(next(iter(rows.values()))):
            yield from _of_table(formats.named("csv").load().parse(file))
            return
        raise InputError(f"{file.name}: add a header row, such as id, name, description")
    for place, (number, text) in enumerate(rows.items()):
        name = text[1:-1].replace('""', '"').strip() if re.fullmatch(QUOTED_CELL, text) else text
        if place or not columns.fits(_HEADER, name):
            yield f"{file.name}, line {number}", Concept(name, name)


def _of_table(table: Table) -> Iterator[Entry]:
    ids = columns.candidates(table, _ID)[:1]
    names = columns.candidates(table, _NAME, ids)[:1]
    ids = ids or columns.candidates(table, _NAME[2:], names)[:1]
    if not (ids or names):
        if len(table.headers) > 1:
            raise InputError(f"{table.name}: no id or name column among {columns.listing(table)}")
        if table.headers and table.file != "data frame":  # a list, whose first name is no header
            yield table.name, Concept(table.headers[0], "")
        names = [0] * len(table.headers)
    cells = [
        [table.texts(at) for at in role]
        for role in (ids, names, columns.candidates(table, [_DESCRIPTION]))
    ]
    for row in range(len(table.numbers)):
        id, name, description = ("\n".join(filter(None, (c[row] for c in of))) for of in cells)
        yield table.origin(row), Concept(id, name, description)
