"""Which format a file's ending asks for. Each writer is imported only when it is used."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evipath.support.errors import InputError
from evipath.support.marks import MAKER

if TYPE_CHECKING:
    from evipath.results.export import Entry
    from evipath.results.tables import Row

# The first of each is what a name without an ending gets.
CSV = (".csv", ".txt")
TABLES = (*CSV, ".tsv", ".xlsx", ".parquet")
BIBLIOGRAPHIES = (".ris", ".bib", ".bibtex")
EXPORTS = (*TABLES, *BIBLIOGRAPHIES)
PAGES = (".html", ".htm")


def is_device(path: str | os.PathLike[str]) -> bool:
    """Or a pipe."""
    return Path(path).exists() and not Path(path).is_file() and not Path(path).is_dir()


def ending_of(path: str | os.PathLike[str], allowed: Sequence[str]) -> str:
    ending = Path(path).suffix.lower()
    if ending in allowed:
        return ending
    if not ending or is_device(path):
        return allowed[0]
    raise InputError(
        f"cannot write {path}: its name must end in {', '.join(allowed[:-1])} or {allowed[-1]}"
    )


def table_as(ending: str, header: Sequence[str], rows: Sequence[Row]) -> str | bytes:
    if ending == ".xlsx":
        from evipath.render.workbooks import as_workbook

        return as_workbook(header, rows, MAKER)
    if ending == ".parquet":
        from evipath.render.parquet import as_parquet

        return as_parquet(header, rows, MAKER)
    from evipath.render.delimited import as_csv

    return as_csv(header, rows, "\t" if ending == ".tsv" else ",")


def bibliography_as(ending: str, entries: Sequence[Entry]) -> str:
    from evipath.render.bibliographies import as_bibtex, as_ris

    return as_ris(entries) if ending == ".ris" else as_bibtex(entries)
