"""The entries of a BibTeX file, with their macros, joined values and parents resolved."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import bibtexparser
from bibtexparser import model

from evipath.loaders.bad_records import bad_record
from evipath.loaders.files import InputFile
from evipath.support.errors import InputError

# Signs that would mislead the parser are hidden from it as Unicode's noncharacters.
_HIDDEN = str.maketrans('@,"', "\ufdd0\ufdd1\ufdd2")
_SHOWN = {hidden: sign for sign, hidden in _HIDDEN.items()}
_KEY_LINE = re.compile(r"(?m)^([ \t]*@\w+[ \t]*\{)([^=\n]*)(?=,[ \t]*\n\s*[\w-]+\s*=)")
_AT_IN_TEXT = re.compile(
    r"(?im)^[ \t]*@(?!comment|preamble)(?=\w*[ \t]*(?:\{[^{}=]*\}|\([^()=]*\)))"
)
_JOIN = re.compile("#")
_INHERITED = ("year", "date", "booktitle", "journal", "journaltitle", "volume", "publisher")


class Entry(NamedTuple):
    origin: str
    type: str
    key: str
    fields: list[tuple[str, str]]


def entries(file: InputFile) -> list[Entry]:
    text = file.text()
    library = bibtexparser.parse_string(text, parse_stack=[])
    if mended := any(isinstance(_first(each), model.ParsingFailedBlock) for each in library.blocks):
        text = _KEY_LINE.sub(lambda line: line[1] + line[2].translate(_HIDDEN), text)
        text = _AT_IN_TEXT.sub(lambda at: at[0].translate(_HIDDEN), text)
        library = bibtexparser.parse_string(text, parse_stack=[])
    macros: dict[str, str] = {}
    for macro in library.strings:
        macros[macro.key.lower()] = _value(macro.value, macros)
    found = []
    for origin, block in _blocks(library, file.name):
        # What stands before a field's name is a comment, and so is a field after a "%".
        named = ((each.key.rpartition("\n")[2].strip(), each.value) for each in block.fields)
        fields = [(name, _value(value, macros)) for name, value in named if name[:1] != "%"]
        if mended:
            fields = [(name, value.translate(_SHOWN)) for name, value in fields]
        found.append(Entry(origin, block.entry_type, block.key.translate(_SHOWN), fields))
    by_key = {entry.key.lower(): entry for entry in found}
    for entry in found:
        for parent in [value for name, value in entry.fields if name.lower() == "crossref"]:
            if parent.lower() in by_key:
                _inherit(entry, by_key[parent.lower()])
    return found


def outside_braces(separator: re.Pattern[str], text: str, quotes: bool = False) -> list[str]:
    """The parts of a text, cut only where no brace is open, nor with `quotes` a quote."""
    parts, start, depth, quoted = [], 0, 0, False
    for mark in re.finditer(rf'\\.|[{{}}"]|({separator.pattern})', text, separator.flags):
        depth += (mark[0] == "{") - (mark[0] == "}")
        quoted ^= quotes and mark[0] == '"' and not depth
        if mark[1] and not depth and not quoted:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [*parts, text[start:]]


def _first(block: model.Block) -> model.Block:
    """Scopus repeats fields and keys, which does no harm here."""
    while isinstance(block, model.DuplicateFieldKeyBlock | model.DuplicateBlockKeyBlock):
        block = block.ignore_error_block or block.raw  # type: ignore[assignment]
    return block


def _blocks(library: bibtexparser.Library, name: str) -> Iterator[tuple[str, model.Entry]]:
    number = 0
    for block in map(_first, library.blocks):
        failed = isinstance(block, model.ParsingFailedBlock) or (
            isinstance(block, model.ImplicitComment) and re.search(r"(?m)^@\w*\Z", block.comment)
        )
        if failed or isinstance(block, model.Entry):
            number += 1
            origin = f"{name}, entry {number} (line {(block.start_line or 0) + 1})"
            if isinstance(block, model.Entry):
                yield origin, block
            elif "Expected" in getattr(getattr(block, "error", None), "abort_reason", ""):
                bad_record(InputError(f"{origin}: a brace, a comma or an = is missing or extra"))
            else:
                bad_record(InputError(f"{origin}: a brace is not closed, or the file is truncated"))


def _value(written: str, macros: Mapping[str, str]) -> str:
    parts = outside_braces(_JOIN, written, quotes=True) if "#" in written else [written]
    return "".join(
        part[1:-1] if part[:1] + part[-1:] in ("{}", '""') else macros.get(part.lower(), part)
        for part in map(str.strip, parts)
    )


def _inherit(entry: Entry, parent: Entry) -> None:
    """Only where and when it appeared: a book's DOI and abstract are not its chapter's."""
    offered = {name.lower(): value for name, value in parent.fields}
    if parent.type.lower() != "article" and "title" in offered:
        offered.setdefault("booktitle", offered["title"])
    own = {name.lower() for name, value in entry.fields if value}
    entry.fields.extend((n, offered[n]) for n in _INHERITED if n in offered and n not in own)
