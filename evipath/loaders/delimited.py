"""CSV and TSV, as spreadsheets and people save them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from evipath.loaders import columns, tables
from evipath.loaders.bad_records import bad_record, is_skipping
from evipath.loaders.cells import QUOTED_CELL, Table
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.loaders.quotes import with_sound_quotes
from evipath.support.errors import InputError
from evipath.support.records import Corpus

SEPARATORS = ",\t;|"
MAX_HEADER_ROW = 50
_SAMPLE_CHARACTERS = 100_000


@dataclass(frozen=True)
class _Header:
    separator: str
    cells: list[str]
    row: int
    end: int
    """Where in the text the records begin."""


def read(file: InputFile, options: LoadOptions) -> Corpus:
    return tables.read(parse(file), options)


def read_links(file: InputFile) -> Corpus:
    return tables.read_links(parse(file))


def parse(file: InputFile) -> Table:
    return parse_text(file.text(), file.name)


def parse_text(text: str, name: str, separators: str = SEPARATORS) -> Table:
    header = _find_header(text[:_SAMPLE_CHARACTERS], separators)
    if header is None:
        return Table(name, [], [], ())
    names = [cell.strip() for cell in header.cells]
    text, separator = text[header.end :], header.separator
    if separator != "\t" and f'{separator} "' in text and header.cells[-1].startswith(" "):
        # Typed with a space after each separator, which would hide the opening quotes.
        text = re.sub(rf"(?m)(?:^|(?<=[{separator}])) *({QUOTED_CELL})", r"\1", text)
    quoted = with_sound_quotes(text, separator, len(names), name, header.row + 1)
    cells, numbers = _records((quoted or text).encode(), header, quoted is not None, name)
    while names and not names[-1] and not any(cells[-1].unique().to_pylist()):
        del names[-1], cells[-1]
    return Table(name, names, cells, numbers)


def _find_header(sample: str, separators: str) -> _Header | None:
    """The separator and row that give the most usual column names, or else the most cells."""
    declared = re.match(r'"?sep=(.)"?[,;\t]*\n', sample, re.IGNORECASE)
    separators = declared[1] if declared and declared[1] in separators else separators
    best, best_score = None, (-1, 0, False)
    for separator in separators:
        rows = list(islice(_rows(sample, separator), MAX_HEADER_ROW))
        widest = 0
        for row in rows[bool(declared) :]:
            width = sum(1 for cell in row.cells if cell.strip())
            known = columns.count_known(row.cells) if width > 1 else 0
            known += 2 * columns.is_export(row.cells)
            # Rows above a header are narrower than it, unless its names leave no doubt.
            if width > widest or known > 1:
                regular = sum(len(other.cells) == len(row.cells) for other in rows)
                score = (known, regular if width > 1 else 0, width > 1)
                if score > best_score:
                    best, best_score = row, score
            widest = max(widest, width)
    return best


def _rows(sample: str, separator: str) -> Iterator[_Header]:
    stream = io.StringIO(sample)
    for number, cells in enumerate(csv.reader(stream, delimiter=separator), 1):
        yield _Header(separator, cells, number, stream.tell())


def _records(
    data: bytes, header: _Header, quoted: bool, name: str
) -> tuple[list[pa.ChunkedArray], Sequence[int]]:
    """The columns under the header, and the number that a spreadsheet shows for each row."""
    names = [str(at) for at in range(len(header.cells))]
    left_out: list[int] = []
    ragged: list[InputError] = []
    goes_on = is_skipping()

    def on_other_width(row: arrow_csv.InvalidRow) -> str:
        left_out.append(row.number - 1)
        if not row.text.strip(f' \t"{header.separator}'):
            return "skip"
        ragged.append(
            InputError(
                f"{name}, row {header.row + row.number}: {row.actual_columns} cells where "
                f"the header has {len(names)}; the row is cut short, or a cell that holds "
                f"{header.separator!r} lacks quotes"
            )
        )
        return "skip" if goes_on else "error"

    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data or b"\n"),
            # One block, so that no cell is too long; one thread, so that rows have numbers.
            arrow_csv.ReadOptions(
                column_names=names, use_threads=False, block_size=min(len(data) + 2, 1 << 28)
            ),
            arrow_csv.ParseOptions(
                delimiter=header.separator,
                quote_char='"' if quoted else False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_other_width,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowException as error:
        if ragged:
            bad_record(ragged[0])
        raise InputError(f"{name}: not a table: {str(error).splitlines()[0]}") from error
    for fault in ragged:
        bad_record(fault)
    numbers = range(header.row + 1, header.row + 1 + len(table) + len(left_out))
    return table.columns, np.delete(numbers, left_out).tolist() if left_out else numbers
