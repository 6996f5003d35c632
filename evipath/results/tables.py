"""Rows as aligned text, as CSV that is safe in a spreadsheet, and as a data frame."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from evipath.support.errors import EvipathError

if TYPE_CHECKING:
    import pandas as pd


Row = Sequence[object]

ROWS_SHOWN = 20

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


class Table(ABC):
    """A result that is a list of rows."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def table(self, most: int | None = None) -> tuple[list[str], list[Row]]: ...

    def _shown(self, most: int | None) -> tuple[list[str], list[Row]]:
        """The columns for a screen."""
        return self.table(most)

    def __repr__(self) -> str:
        return self.to_text(ROWS_SHOWN)

    def to_text(self, most: int | None = None) -> str:
        header, rows = self._shown(most)
        hidden = len(self) - len(rows)
        return as_text(header, rows) + (f"\n... and {hidden:,} more" if hidden else "")

    def to_frame(self) -> pd.DataFrame:
        return as_frame(*self.table())


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_of(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def as_text(header: Sequence[str], rows: Sequence[Row]) -> str:
    numeric = [isinstance(cell, int | float) for cell in (rows[0] if rows else header)]
    cells = [header, *([_shown(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        ).rstrip()
        for row in cells
    )


def as_frame(header: Sequence[str], rows: Iterable[Row]) -> pd.DataFrame:
    try:
        import pandas as pd
    except ImportError:
        raise EvipathError("data frames need pandas: install it, or evipath[pandas]") from None
    return pd.DataFrame(list(rows), columns=list(header))


def _shown(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.3f}"
    return f"{cell:,}" if isinstance(cell, int) else printable(str(cell))
