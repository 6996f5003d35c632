"""The classes that a user names: a table, a list, a dict, or a published vocabulary."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from evipath.loaders import columns, formats, frames, skos
from evipath.loaders.cells import QUOTED_CELL, Table, to_labels, to_text
from evipath.loaders.files import InputFile
from evipath.loaders.languages import Preference
from evipath.support.collector import collector_paused
from evipath.support.errors import InputError
from evipath.support.limits import check_classes, check_name
from evipath.support.records import Concept
from evipath.support.uris import bare_uri

_CLASS = "(label|class|category|topic|subject|concept|term|heading)"
_ID = (f"{_CLASS}?id", f"{_CLASS}?code|identifier|key|uri|descriptorui", "notation")
_NAME = (f"{_CLASS}?names?|preflabel", "title", f"{_CLASS}s?|classes|categories")
_DESCRIPTION = f"{_CLASS}?(descriptions?|definition|keywords?)|scope(note)?|synonyms"
_BROADER = f"(broader|parents?){_CLASS}?(id|code|uri|name)?s?"
_OTHER_NAMES = "(alt|alternative|other|hidden)(labels?|names?)|entryterms?"
_IN_LANGUAGE = re.compile(r"(?:pref)?label[_@]([a-z]{2,3}(?:-\w+)?)", re.IGNORECASE)
_URI_FIRST = re.compile(r"(?:<[^\s<>]+>|https?://[^\s,;]+)(?:\t|$)")
_HEADER = "|".join([*_ID, *_NAME, _DESCRIPTION, _BROADER, _OTHER_NAMES])
_HEADER_ROWS = 50

Entry = tuple[str, Concept]
"""With its place, for messages."""


@collector_paused()
def read_vocabulary(source: Any, language: str = "english") -> list[Concept]:
    """Where the source gives only an id or only a name, that is both."""
    concepts: dict[str, Concept] = {}
    for place, concept in _entries(source, Preference(language)):
        id = bare_uri(concept.id or concept.name)
        name = bare_uri(concept.name) or id
        if not (id or concept.description):
            continue
        check_name(id, "the id of a class", place)
        check_name(name, "the name of a class", place)
        if concept.description.strip():
            check_name(concept.description, "a description", place, longest=1_000_000)
        concept = concept._replace(id=id, name=" ".join(name.split()) if name != id else id)
        if not all(
            map(str.isprintable, (*concept.other_names, *concept.broader, concept.notation))
        ):
            for text in filter(
                str.strip, (*concept.other_names, *concept.broader, concept.notation)
            ):
                check_name(text, "the name of a class", place)
        if (earlier := concepts.setdefault(id, concept)) != concept:
            if earlier._replace(broader=concept.broader) != concept:
                raise InputError(f"{place}: the class {id!r} is listed twice, and differently")
            broader = tuple(dict.fromkeys(earlier.broader + concept.broader))  # a row for each
            concepts[id] = concept._replace(broader=broader)
        check_classes(len(concepts), place)
    if not concepts:
        named = source if isinstance(source, str | os.PathLike) else "the vocabulary"
        raise InputError(f"{named}: it names no class")
    return list(concepts.values())


def _entries(source: Any, preference: Preference) -> Iterator[Entry]:
    if isinstance(source, str | os.PathLike):
        return _of_file(InputFile.at(Path(source).expanduser()), preference)
    if frames.is_frame(source):
        return _of_table(frames.to_table(source), preference)
    if not isinstance(source, Iterable):
        raise InputError(
            f"a vocabulary is a file, a data frame, a list or a dict; got {type(source).__name__}"
        )
    items = source.items() if isinstance(source, Mapping) else source
    return (
        _of_item(f"vocabulary, item {at}", item, preference) for at, item in enumerate(items, 1)
    )


def _of_item(place: str, item: Any, preference: Preference) -> Entry:
    """A name, (id, name), (id, name, description), (id, (name, description)), or named cells."""
    if isinstance(item, Concept):
        return place, item
    cells = list(item) if isinstance(item, list | tuple) else [item]
    if cells and isinstance(cells[-1], Mapping):
        record = {"id": cells[0], **cells[-1]} if len(cells) > 1 else cells[-1]
        table = Table.of_records("vocabulary", [record], [1], "item")
        return place, next(_of_table(table, preference))[1]
    if len(cells) == 2 and isinstance(cells[1], list | tuple):
        cells = [cells[0], *cells[1]]
    if not 1 <= len(cells) <= 3:
        raise InputError(f"{place}: expected an id, a name and perhaps a description; got {item!r}")
    id, name, description, *_ = *map(to_text, cells), "", ""
    return place, Concept(id, name, description)


def _of_file(file: InputFile, preference: Preference) -> Iterator[Entry]:
    from evipath.loaders import mesh

    if skos.syntax_of(file):
        return ((file.name, concept) for concept in skos.concepts(file, preference))
    if mesh.is_mesh(file):
        numbered = enumerate(mesh.concepts(file), 1)
        return ((f"{file.name}, record {at}", concept) for at, concept in numbered)
    module = (formats.detect(file) or formats.named("csv")).load()
    if not hasattr(module, "parse"):
        raise InputError(
            f"{file.name}: a vocabulary is a table, a list with a name on each line, "
            "SKOS (Turtle, N-Triples or RDF/XML) or MeSH's descriptor XML"
        )
    if module is formats.named("csv").load():
        lines = file.text().split("\n")
        if _URI_FIRST.match(next(filter(None, map(str.strip, lines)), "")):
            return _of_uris(file, lines)
        if not any(_headers_in(line) > 1 for line in lines[:_HEADER_ROWS]):
            return _of_lines(file, lines, preference)
    return _of_table(module.parse(file), preference)


def _headers_in(line: str) -> int:
    cells = (cell.strip(' "') for cell in re.split(r"[,;\t|]", line))
    return sum(bool(columns.fits(_HEADER, c) or _IN_LANGUAGE.fullmatch(c)) for c in cells)


def _of_uris(file: InputFile, lines: list[str]) -> Iterator[Entry]:
    """Annif's TSV: a URI, a name and perhaps a notation. One that has lost its name is retired."""
    rows = {at: line.strip().split("\t") for at, line in enumerate(lines, 1) if line.strip()}
    check_classes(len(rows), file.name)
    has_names = any(len(cells) > 1 for cells in rows.values())
    for number, cells in rows.items():
        uri, name, notation, *_ = *map(str.strip, cells), "", ""
        concept = Concept(uri, name, notation=notation, deprecated=has_names and not name)
        yield f"{file.name}, line {number}", concept


def _of_lines(file: InputFile, lines: list[str], preference: Preference) -> Iterator[Entry]:
    """A name may hold a comma, so a list is not read as a table of one column."""
    rows = {at: text for at, line in enumerate(lines, 1) if (text := line.strip(" \t,;"))}
    check_classes(len(rows) - 1, file.name)
    bare = [re.sub(QUOTED_CELL, "", text) for text in rows.values()]
    separators = "\t,;|" if file.suffix == ".csv" else "\t"
    if bare and any(all(mark in text for text in bare) for mark in separators):
        if _headers_in(next(iter(rows.values()))):
            yield from _of_table(formats.named("csv").load().parse(file), preference)
            return
        raise InputError(f"{file.name}: add a header row, such as id, name, description")
    for place, (number, text) in enumerate(rows.items()):
        name = text[1:-1].replace('""', '"').strip() if re.fullmatch(QUOTED_CELL, text) else text
        if place or not columns.fits(_HEADER, name):
            yield f"{file.name}, line {number}", Concept(name, name)


def _of_table(table: Table, preference: Preference) -> Iterator[Entry]:
    is_annif = "uri" in table.headers and any(map(_IN_LANGUAGE.fullmatch, table.headers))
    ids = columns.candidates(table, ["uri"] if is_annif else _ID)[:1]
    names = columns.candidates(table, _NAME, ids)[:1]
    tagged = {
        tag[1]: table.texts(at)
        for at, header in enumerate(table.headers)
        if at not in ids and (tag := _IN_LANGUAGE.fullmatch(header))
    }
    ids = ids or columns.candidates(table, _NAME[2:], names)[:1]
    if not (ids or names or tagged):
        if len(table.headers) > 1:
            raise InputError(f"{table.name}: no id or name column among {columns.listing(table)}")
        if table.headers and table.file != "data frame":  # a list, whose first name is no header
            yield table.name, Concept(table.headers[0], "")
        names = [0] * len(table.headers)
    if ids:
        check_classes(len(set(table.texts(ids[0])) - {""}), table.name)

    def role(*patterns: str) -> list[int]:
        return columns.candidates(table, patterns, [*ids, *names])

    def joined(of: list[int]) -> list[str]:
        rows = zip(*map(table.texts, of), strict=True)
        return ["\n".join(filter(None, row)) for row in rows] if of else [""] * len(table.numbers)

    roles = (
        *(ids, names, role(_DESCRIPTION), role(_OTHER_NAMES), role(_BROADER)),
        *(role("notation", "uri|code")[:1], role("deprecated|obsolete"), role("(is)?replacedby")),
    )
    for row, cells in enumerate(zip(*map(joined, roles), strict=True)):
        id, name, description, others, broader, notation, deprecated, replaced_by = cells
        translated = preference.ordered((tag, of[row]) for tag, of in tagged.items())
        name = name or next(iter(translated), "")
        other_names = dict.fromkeys([*translated, *(to_labels(others) if others else ())])
        yield (
            table.origin(row),
            Concept(
                id,
                name,
                description,
                tuple(other for other in other_names if other != name),
                to_labels(broader) if broader else (),
                bare_uri(notation),
                deprecated.lower() in ("true", "yes", "y", "1", "x") or (is_annif and not name),
                to_labels(replaced_by) if replaced_by else (),
            ),
        )
