"""Web of Science: plain text and tab-delimited."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rispy.parser import WokParser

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


def read(file: InputFile, options: LoadOptions) -> Corpus:
    # Users join exports end to end, each with its byte order mark.
    text = file.text().replace("\n\ufeff", "\n").replace("\xa0", " ")
    if header := re.search(r'(?m)^([" ]*\w\w[" ]*\t){8}', text[:10_000]):
        raws = _rows(text, header.start(), file.name)
    else:
        raws = tagged_records(text, file.name, WokParser, "PT ", r"ER\s*$")
    return corpus_of((record(*each) for each in raws), file.name, FORMAT, options, TAGS)


def record(origin: str, raw: dict[str, list[str]]) -> Record:
    tags = {tag: lines if tag in _ONE_A_LINE else [" ".join(lines)] for tag, lines in raw.items()}
    return Record(origin, TAGS.apply(tags), cited_in("\n".join(raw.get("cr", ()))), whole(tags))


def _rows(text: str, start: int, name: str) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Not read as CSV: its rows end in a tab that the header lacks, and it has no quoting."""
    header, *lines = text[start:].split("\n")
    tags = [tag.strip('" ').lower() for tag in header.rstrip('\t" ').split("\t")]
    for number, line in enumerate(lines, text.count("\n", 0, start) + 2):
        cells = [_unquoted(cell) for cell in line.split("\t")]
        if not line.strip() or line == header:
            continue
        if len(cells) < len(tags) or any(cells[len(tags) :]):
            raise InputError(
                f"{name}, row {number}: {len(cells)} cells where the header has {len(tags)}; "
                "the file is truncated or damaged"
            )
        row = zip(tags, cells, strict=False)
        yield f"{name}, row {number}", {tag: [cell] for tag, cell in row}


def _unquoted(cell: str) -> str:
    """A spreadsheet adds quotes when it saves the file again."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(QUOTED_CELL, cell) else cell
