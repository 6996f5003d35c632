"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from evipath.results.tables import Row

_FORMULA = re.compile(r"\s*(?![+-]\d+(\.\d+)?$)[=+\-@]|[\t\r]")
# Where lists are parted by semicolons, a spreadsheet starts a new cell after each one.
_FORMULA_WITHIN = re.compile(r"(?<=[;\t\r\n])(?=[\s\"]*[=+\-@])")


def as_csv(header: Sequence[str], rows: Iterable[Row], delimiter: str = ",") -> str:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(_inert, header))
    writer.writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    if isinstance(cell, float):
        return round(cell, 6)
    if not isinstance(cell, str) or cell.isalnum():
        return cell
    cell = _FORMULA_WITHIN.sub("'", cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell
