"""Excel workbooks. A sheet is read as the CSV that it would be saved as."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from evipath.loaders import columns, delimited, tables
from evipath.loaders.cells import Table, to_text
from evipath.loaders.files import InputFile, check_expansion
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import Corpus

MAX_UNPACKED_BYTES = 1 << 30
MAX_CELLS = 50_000_000
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
# How Excel spells what XML has no place for, and the "_" of text that looks like that.
_ESCAPED = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff]|FFF[EF])_")


def read(file: InputFile, options: LoadOptions) -> Corpus:
    return tables.read(parse(file), options)


def read_links(file: InputFile) -> Corpus:
    return tables.read_links(parse(file))


def first_row(file: InputFile) -> list[str]:
    return next((rows[0] for rows in _sheets(file, most_rows=1).values() if rows), [])


def parse(file: InputFile) -> Table:
    """The one sheet that has a table under usual column names, or else the only one in use."""
    sheets = {title: rows for title, rows in _sheets(file).items() if any(map(any, rows))}
    headed = [
        title
        for title, rows in sheets.items()
        if any(
            columns.count_known(row) and sum(map(bool, row)) > 1
            for row in rows[: delimited.MAX_HEADER_ROW]
        )
    ]
    chosen = headed or list(sheets)
    if len(chosen) > 1:
        raise InputError(
            f"{file.name}: the sheets {', '.join(map(repr, chosen))} each hold a table; "
            "save the one to read as a file of its own"
        )
    rows = sheets[chosen[0]] if chosen else []
    width, text = max(map(len, rows), default=0), io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    return delimited.parse_text(text.getvalue(), file.name, ",")


def _sheets(file: InputFile, most_rows: int | None = None) -> dict[str, list[list[str]]]:
    if file.head.startswith(_OLD_EXCEL):
        return _old_sheets(file, most_rows)
    import openpyxl

    data, sheets, cells = io.BytesIO(file.read()), {}, 0
    too_large = InputError(f"{file.name}: over the limit of 1 GiB unpacked or {MAX_CELLS:,} cells")
    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(data).infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise too_large
        check_expansion(file.name, data.getbuffer().nbytes, unpacked)
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            for sheet in openpyxl.load_workbook(data, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs declare a wrong size
                rows: list[list[str]] = []
                for row in _whole_cells(sheet.iter_rows(max_row=most_rows, values_only=True)):
                    rows.append([to_text(cell) for cell in row])
                    while rows[-1] and not rows[-1][-1]:
                        rows[-1].pop()
                    cells += len(row) + 1
                    if cells > MAX_CELLS:
                        raise too_large
                if sheet.sheet_state == "visible":
                    sheets[sheet.title] = rows
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise InputError(f"{file.name}: not an xlsx workbook, or truncated or damaged") from error
    return sheets


def _old_sheets(file: InputFile, most_rows: int | None) -> dict[str, list[list[str]]]:
    """Of the .xls that Excel wrote until 2003, and Web of Science still does."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        shown = [of.name for of in book.sheets_metadata if of.visible == SheetVisibleEnum.Visible]
        with warnings.catch_warnings(action="ignore"):  # about merged cells, which are not read
            cells = [book.get_sheet_by_name(name).to_python(False, most_rows) for name in shown]
    except CalamineError as error:
        cause = "not an xls workbook, or truncated, damaged or protected by a password"
        raise InputError(f"{file.name}: {cause}") from error
    return {
        name: [list(map(to_text, row)) for row in rows]
        for name, rows in zip(shown, cells, strict=True)
    }


def _whole_cells(rows: Iterator[Sequence[Any]]) -> Iterator[list[Any]]:
    """Unescaped, and with each column "NAME (continued 2)" back at the end of its "NAME"."""
    continued: list[int] | None = None
    for row in rows:
        cells = [_unescaped(cell) if isinstance(cell, str) else cell for cell in row]
        is_header = continued is None
        continued = _continued(cells) if continued is None else continued
        for at in reversed(continued):
            if at < len(cells) and (rest := cells.pop(at)) is not None and not is_header:
                cells[at - 1] = f"{cells[at - 1] or ''}{rest}"
        yield cells


def _continued(header: Sequence[Any]) -> list[int]:
    found, first = [], 0
    for at, name in enumerate(header):
        if name == f"{header[first]} (continued {at - first + 1})":
            found.append(at)
        else:
            first = at
    return found


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)).strip("\0"), text)
