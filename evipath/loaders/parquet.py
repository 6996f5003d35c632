"""Parquet tables."""

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from evipath.loaders import frames, tables
from evipath.loaders.cells import Table
from evipath.loaders.files import MAX_UNPACKED_BYTES, InputFile, check_expansion
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import Corpus


def read(file: InputFile, options: LoadOptions) -> Corpus:
    return tables.read(parse(file), options)


def read_links(file: InputFile) -> Corpus:
    return tables.read_links(parse(file))


def first_row(file: InputFile) -> list[str]:
    """The names of the columns; none if it is damaged, which `parse` will report."""
    try:
        with file.open() as stream:
            return list(ParquetFile(stream).schema_arrow.names)
    except (pa.ArrowException, OSError, ValueError):
        return []


def parse(file: InputFile) -> Table:
    data = file.read()
    try:
        parquet = ParquetFile(pa.BufferReader(data))
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        unpacked = sum(group.total_byte_size for group in groups)
        check_expansion(file.name, len(data), unpacked)
        table = None if unpacked > MAX_UNPACKED_BYTES else parquet.read()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{file.name}: not Parquet, or truncated or damaged") from error
    if table is None:
        raise InputError(f"{file.name}: over the limit of {MAX_UNPACKED_BYTES >> 30} GiB unpacked")
    return frames.to_table(table, file.name)
