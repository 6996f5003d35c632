"""Excel workbooks in which text stays text, and none is cut off."""

import io
import re
from collections.abc import Sequence
from zipfile import ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from evipath.results.tables import Row
from evipath.support.errors import InputError

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 1_048_575, 16_384, 32_767

# XML has no place for these, so Excel spells them _x000B_, and guards text that looks like that.
_UNWRITABLE = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
)


def as_workbook(header: Sequence[str], rows: Sequence[Row], maker: str) -> bytes:
    """Text that is too long for a cell goes on in columns named "NAME (continued 2)" and so on."""
    _check_size(len(rows), MAX_ROWS, "rows")
    pieces = [[_pieces(cell) for cell in row] for row in rows]
    widths = [max((len(row[at]) for row in pieces), default=1) for at in range(len(header))]
    _check_size(sum(widths), MAX_COLUMNS, "columns")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("documents")
    sheet.freeze_panes = "A2"

    def inert(value: object) -> object:
        if not isinstance(value, str) or not value.startswith(("=", "+", "-", "@", "#")):
            return None if value == "" else value
        cell = WriteOnlyCell(sheet, value)
        cell.data_type, cell.quotePrefix = "s", True
        return cell

    sheet.append(
        inert(_escaped(name) + (f" (continued {part + 1})" if part else ""))
        for name, width in zip(header, widths, strict=True)
        for part in range(width)
    )
    for row in pieces:
        sheet.append(
            inert(piece)
            for parts, width in zip(row, widths, strict=True)
            for piece in parts + [None] * (width - len(parts))
        )
    file = io.BytesIO()
    book.save(file)
    with ZipFile(file, "a") as archive:
        archive.comment = maker.encode()
    return file.getvalue()


def _check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(
            f"a workbook holds {limit:,} {what}, and this table has {size:,}; "
            "write a .csv or .parquet file"
        )


def _escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _pieces(cell: object) -> list[object]:
    if not isinstance(cell, str):
        return [round(cell, 6) if isinstance(cell, float) else cell]
    pieces: list[object] = []
    start = 0
    while start < len(cell):
        length = MAX_CHARACTERS
        while (size := _size(piece := _escaped(cell[start : start + length]))) > MAX_CHARACTERS:
            length = length * MAX_CHARACTERS // size
        pieces.append(piece)
        start += length
    return pieces or [""]


def _size(text: str) -> int:
    """As Excel counts: an emoji is two characters."""
    return len(text.encode("utf-16-le")) // 2
