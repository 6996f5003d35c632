"""Tables from objects in memory. Neither pandas nor polars is imported here."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from evipath.loaders import columns
from evipath.loaders.cells import Table
from evipath.support.errors import InputError


def is_frame(source: Any) -> bool:
    return hasattr(source, "columns")


def to_table(frame: Any, name: str = "data frame") -> Table:
    """From a pandas or polars data frame, or an Arrow table."""
    import pyarrow as pa

    if hasattr(frame, "iloc"):
        headers, cells = _from_pandas(frame)
    else:
        try:
            frame = frame.to_arrow() if hasattr(frame, "to_arrow") else frame
            frame = frame if isinstance(frame, pa.Table) else pa.table(frame)
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot read a {type(frame).__name__} as a table") from error
        headers, cells = frame.column_names, frame.columns
    return Table(name, headers, cells, range(1, len(frame) + 1))


def _from_pandas(frame: Any) -> tuple[list[str], list[Any]]:
    headers = [str(header) for header in frame.columns]
    series = [frame.iloc[:, at] for at in range(len(headers))]
    index = frame.index
    for level, name in enumerate(index.names):
        # An index without a name is mostly row numbers, which would clash between loads.
        if name is None and index.nlevels == 1 and index.dtype.kind == "O" and len(index):
            has_id = any(columns.fits("|".join(columns.ID[:2]), header) for header in headers)
            name = None if has_id else "id"
        if name is not None and str(name) not in headers:
            headers.insert(0, str(name))
            series.insert(0, index.get_level_values(level).to_series())
    return headers, [_cells(column) for column in series]


def _cells(series: Any) -> Any:
    import pyarrow as pa

    try:
        cells = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):  # Such as numbers mixed with text.
        return [None if gap else cell for cell, gap in zip(series, series.isna(), strict=True)]
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def of_pairs(pairs: Any) -> Table:
    """From (citing, cited) pairs."""
    if not isinstance(pairs, Iterable):
        raise InputError(f"links must be a path, a data frame or pairs, not {pairs!r}")
    citing, cited = [], []
    for number, pair in enumerate(pairs, 1):
        try:
            source, target = [] if isinstance(pair, str | bytes | dict | set) else pair
        except (TypeError, ValueError):
            raise InputError(f"link {number}: {pair!r} is not a (citing, cited) pair") from None
        citing.append(source)
        cited.append(target)
    return Table("links", ["citing", "cited"], [citing, cited], range(1, len(citing) + 1))
