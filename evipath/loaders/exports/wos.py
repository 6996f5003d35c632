"""Web of Science: plain text and tab-delimited."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rispy.parser import WokParser

from evipath.loaders.bad_records import bad_record
from evipath.loaders.cells import QUOTED_CELL
from evipath.loaders.exports.records import Record, Tags, corpus_of
from evipath.loaders.exports.tagged import tagged_records, whole
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import Corpus
from evipath.text.citations import cited_in

FORMAT = "Web of Science"
TAGS = Tags(
    title="TI",
    abstract="AB",
    keywords="DE",
    indexkeywords="ID",
    authors="AU AF",
    venue="SO",
    year="PY EA",
    volume="VL",
    page="BP",
    article="AR",
    doi="DI",
    pmid="PM",
    ids="UT",
    category="WC",
    area="SC",
    type="DT",
)
_ONE_A_LINE = {"au", "af", "cr"}
_BEFORE_ABSTRACT = "FN VR PT AU AF BA BF CA GP BE TI SO SE BS LA DT CT CY CL SP HO DE ID AB"
_AFTER_ABSTRACT = (
    "C1 C3 RP EM RI OI FU FP FX CR NR TC Z9 U1 U2 PU PI PA SN EI BN J9 JI PD PY VL IS PN SU SI MA "
    "BP EP AR DI DL D2 EA PG WC WE SC GA UT PM OA HC HP DA ER EF"
)
_KNOWN_TAGS = frozenset(f"{_BEFORE_ABSTRACT} {_AFTER_ABSTRACT}".split())
_UNINDENTED = re.compile(r"\n(?!  |[A-Z][A-Z0-9](?:\s|$)|[ \t]*(?:\n|$))")


def read(file: InputFile, options: LoadOptions) -> Corpus:
    # Users join exports end to end, each with its byte order mark.
    text = file.text().replace("\n\ufeff", "\n").replace("\xa0", " ")
    if header := re.search(r'(?m)^([" ]*\w\w[" ]*\t){8}', text[:10_000]):
        raws = _rows(text, header.start(), file.name)
    else:
        if _UNINDENTED.search(text):
            text = "".join(map(_indented, re.split(r"(?m)(?<=^ER)(?= *$)", text)))
        raws = tagged_records(text, file.name, WokParser, "PT ", r"ER[ \t]*$")
    return corpus_of((record(*each) for each in raws), file.name, FORMAT, options, TAGS)


def record(origin: str, raw: dict[str, list[str]]) -> Record:
    tags = {tag: lines if tag in _ONE_A_LINE else [" ".join(lines)] for tag, lines in raw.items()}
    return Record(origin, TAGS.apply(tags), cited_in("\n".join(raw.get("cr", ()))), whole(tags))


def _indented(piece: str) -> str:
    """One record that has lost its indents. A line of its abstract may begin "CT scans"."""
    lines = piece.split("\n")
    tags = [line[:2] if line[2:3] in ("", " ") else "" for line in lines]
    last = {tag: at for at, tag in enumerate(tags)}
    seen = [""]
    for at, (line, tag) in enumerate(zip(lines, tags, strict=True)):
        is_tag = tag in _KNOWN_TAGS
        if is_tag and seen[-1] in ("TI", "AB"):
            too_late = seen[-1] == "AB" and tag in _BEFORE_ABSTRACT and "SO" in seen
            # A second PT J starts a record: this one has lost its end.
            is_tag = bool(re.fullmatch(r"PT [A-Z] *", line)) or not (
                tag in seen or last[tag] > at or too_late
            )
        elif is_tag and seen[-1] == "CR":
            is_tag = not re.search(r", \d{4}, ", line)
        if is_tag:
            seen.append(tag)
        elif line.strip():
            lines[at] = "   " + line.strip()
    return "\n".join(lines)


def _rows(text: str, start: int, name: str) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Not read as CSV: its rows end in a tab that the header lacks, and it has no quoting."""
    header, *lines = text[start:].split("\n")
    tags = [tag.strip('" ').lower() for tag in header.rstrip('\t" ').split("\t")]
    for number, line in enumerate(lines, text.count("\n", 0, start) + 2):
        cells = [_unquoted(cell) for cell in line.split("\t")]
        if not line.strip() or line == header:
            continue
        if len(cells) < len(tags) or any(cells[len(tags) :]):
            fault = f"{len(cells)} cells where the header has {len(tags)}"
            bad_record(
                InputError(f"{name}, row {number}: {fault}; the file is truncated or damaged")
            )
            continue
        row = zip(tags, cells, strict=False)
        yield f"{name}, row {number}", {tag: [cell] for tag, cell in row}


def _unquoted(cell: str) -> str:
    """A spreadsheet adds quotes when it saves the file again."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(QUOTED_CELL, cell) else cell
