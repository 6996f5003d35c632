"""Parquet tables."""

import re
from collections.abc import Sequence

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from evipath.results.tables import Row


def as_parquet(header: Sequence[str], rows: Sequence[Row], maker: str) -> bytes:
    """The types follow from the names, so that an empty table has them too."""
    schema = pa.schema(
        (name, pa.float64() if _is_number(name, at, rows) else pa.string())
        for at, name in enumerate(header)
    )
    table = pa.table([[row[at] for row in rows] for at in range(len(header))], schema=schema)
    sink = pa.BufferOutputStream()
    with ParquetWriter(sink, schema, store_schema=False) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"maker": maker})
    return bytes(sink.getvalue())


def _is_number(name: str, column: int, rows: Sequence[Row]) -> bool:
    ours = re.fullmatch(r"confidence(_\d+)?", name)
    return bool(ours) and not any(isinstance(row[column], str) for row in rows)
