"""Tell what a table holds, whatever format it came in, and read that."""

from __future__ import annotations

import re

from evipath.loaders import annif, columns
from evipath.loaders.cells import (
    Table,
)
from evipath.loaders.columns import fits
from evipath.loaders.links import links_between, read_links
from evipath.loaders.options import LoadOptions
from evipath.loaders.rows import read_documents
from evipath.support.errors import InputError
from evipath.support.marks import own_table
from evipath.support.records import Corpus

__all__ = ["read", "read_documents", "read_links"]


def read(table: Table, options: LoadOptions) -> Corpus:
    """Read documents or links, as the header says."""
    if not table.headers:
        raise InputError(f"{table.name}: it is empty")
    if own_table(table.headers):
        from evipath.loaders import own_tables

        return own_tables.read(table, options)
    if columns.is_export(table.headers):
        from evipath.loaders.exports import spreadsheets

        return spreadsheets.read(table, options)
    if annif.is_corpus(table):
        return annif.read_table(table, options)
    ends = columns.link_ends(table)
    # Letters have a "from" and a "to" as well.
    prose = any(fits(columns.PROSE, header) for header in table.headers)
    if ends and not (prose and any(fits("|".join(columns.ID), name) for name in table.headers)):
        return links_between(table, *ends)
    if re.search(r"(^|[\W_])(links|edges|edgelist)\.[\w.]+$", table.name.lower()) and not prose:
        return read_links(table)
    return read_documents(table, options)
