"""The corpus files of Annif: short texts with their subjects, and folders of full texts."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evipath.loaders import columns
from evipath.loaders.bad_records import bad_record
from evipath.loaders.cells import Table
from evipath.loaders.files import InputFile, describe
from evipath.loaders.options import LoadOptions
from evipath.loaders.rows import read_documents
from evipath.support.errors import InputError
from evipath.support.records import Corpus
from evipath.support.uris import bare_uri

_ID, _SUBJECTS = "document_id", ("subject_uris", "subjects")


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    parts, whole = [], []
    for file in files:
        if file.suffix in (".txt", ".json") and not _is_short_texts(file):
            whole.append(file)
        else:
            parts.append(read_table(_short_texts(file), options))
    if whole:
        records = [_json(file) if file.suffix == ".json" else _full_text(file) for file in whole]
        table = Table.of_records(describe(whole), records, range(1, len(whole) + 1), "file")
        parts.append(read_table(table, options))
    return Corpus.join(parts)


def is_corpus(table: Table) -> bool:
    headers = set(table.headers)
    if "text" not in headers:
        return False
    if "subject_uris" in headers or headers <= {"text", "subjects", "metadata"}:
        return True
    return "subjects" in headers and any(map(_lists_subjects, _column(table, "subjects")))


def read_table(table: Table, options: LoadOptions) -> Corpus:
    """A row without an id is known by its text, so that it has that id in any file and order."""
    if any(isinstance(cell, dict) for cell in _column(table, "metadata")):
        cells = [cell if isinstance(cell, dict) else {} for cell in _column(table, "metadata")]
        more = Table.of_records("", cells, table.numbers, "")
        own = [of for of in zip(table.headers, table.columns, strict=True) if of[0] != "metadata"]
        for name, column in zip(more.headers, more.columns, strict=True):
            own.append((f"metadata {name}" if name in table.headers else name, column))
        table = replace(table, headers=[name for name, _ in own], columns=[of for _, of in own])
    table = replace(table, headers=list(table.headers), columns=list(table.columns))
    subjects = [at for at, name in enumerate(table.headers) if name in _SUBJECTS]
    for at in subjects:
        table.columns[at] = [
            [each.get("uri") or each.get("label") for each in cell]
            if _lists_subjects(cell)
            else cell
            for cell in table.values(at)
        ]
    if subjects and options.label is None:
        options = replace(options, label=table.headers[subjects[0]])
    if options.id or (_ID not in table.headers and columns.candidates(table, columns.ID[:2])):
        return read_documents(table, options, never=subjects)
    if _ID not in table.headers:
        table.headers.append(_ID)
        table.columns.append([""] * len(table.numbers))
    id = table.headers.index(_ID)
    prose = [
        table.texts(at) for at, h in enumerate(table.headers) if columns.fits(columns.PROSE, h)
    ]
    table.columns[id] = [
        given or _digest(texts) for given, *texts in zip(table.texts(id), *prose, strict=True)
    ]
    return read_documents(table, options, id, subjects)


def _digest(texts: list[str]) -> str:
    words = " ".join(" ".join(sorted(texts)).split())
    return f"t{hashlib.sha256(words.encode(errors='replace')).hexdigest()[:15]}" if words else ""


def _column(table: Table, name: str) -> list[Any]:
    return table.values(table.headers.index(name)) if name in table.headers else []


def _lists_subjects(cell: Any) -> bool:
    return (
        isinstance(cell, list)
        and bool(cell)
        and all(isinstance(each, dict) and ("uri" in each or "label" in each) for each in cell)
    )


def _is_short_texts(file: InputFile) -> bool:
    return bool(re.search(rb"\t *<\w+:[^\s<>]+>", file.head)) and not _subject_file(file)


def _short_texts(file: InputFile) -> Table:
    """There is no quoting, and no header."""
    texts, subjects, numbers = [], [], []
    for number, line in enumerate(file.text().split("\n"), 1):
        if line.strip():
            text, _, uris = line.partition("\t")
            if strays := [
                uri for uri in uris.split() if not re.fullmatch(r"<\S+>|\w+:[^<>]+", uri)
            ]:
                fault = f"expected URIs after the tab; got {strays[0]!r}"
                bad_record(InputError(f"{file.name}, line {number}: {fault}"))
                continue
            texts.append(text)
            subjects.append([bare_uri(uri) for uri in uris.split()])
            numbers.append(number)
    return Table(file.name, ["text", _SUBJECTS[0]], [texts, subjects], numbers, "line")


def _stem(path: str) -> str:
    return path.removesuffix(".gz").rpartition(".")[0]


def _subject_file(file: InputFile) -> InputFile | None:
    stem = _stem(file.relative.rpartition("/")[2])
    return file.beside(f"{stem}.tsv") or file.beside(f"{stem}.key")


def _full_text(file: InputFile) -> dict[str, Any]:
    subjects = list(_subjects(beside)) if (beside := _subject_file(file)) else []
    return {_ID: _stem(file.relative), "text": file.text(), "subjects": subjects}


def _subjects(file: InputFile) -> Iterator[str]:
    """A line has a URI and then its name, or a name alone."""
    for line in file.text().split("\n"):
        if line.strip():
            yield bare_uri(line.strip().partition("\t")[0].strip())


def _json(file: InputFile) -> dict[str, Any]:
    try:
        record = json.loads(file.text(), strict=False)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(f"{file.name}: not one whole JSON object; the file may be truncated")
    return record if "id" in record else record | {_ID: record.get(_ID) or _stem(file.relative)}
