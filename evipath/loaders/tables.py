"""Tell what a table holds, whatever format it came in, and read that."""

from __future__ import annotations

import re
from dataclasses import replace

from evipath.loaders import annif, columns
from evipath.loaders.cells import (
    Table,
)
from evipath.loaders.columns import fits
from evipath.loaders.links import links_between, read_links
from evipath.loaders.options import LoadOptions
from evipath.loaders.paper_columns import ANY_TOOL, columns_meaning, tool_of
from evipath.loaders.row_ids import first_column_is_id, without_totals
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
    table = without_totals(table)
    if tool := _tool(table, options):
        from evipath.loaders.exports import spreadsheets

        return spreadsheets.read(table, options, tool)
    if annif.is_corpus(table):
        return annif.read_table(table, options)
    ends = columns.link_ends(table)
    # Letters have a "from" and a "to" as well.
    prose = any(fits(columns.PROSE, header) for header in table.headers)
    if ends and not (prose and any(fits("|".join(columns.ID), name) for name in table.headers)):
        return links_between(table, *ends)
    if re.search(r"(^|[\W_])(links|edges|edgelist)\.[\w.]+$", table.name.lower()) and not prose:
        return read_links(table)
    return read_documents(_with_captions(table, options), options)


def _tool(table: Table, options: LoadOptions) -> str:
    """What wrote a table of papers. A user's own table, with ids of its own, is read as it is."""
    names = list(map(columns.key, table.headers))
    tool = tool_of(names)
    if tool == "OpenAlex":
        ids = table.texts(names.index("workid" if "workid" in names else "id"))
        tool = tool if any("openalex.org/W" in id for id in ids) else ""
    if tool or options.id or columns.candidates(table, columns.ID[:2]):
        return tool
    meant = columns_meaning(names).keys()
    details = meant & {"authors", "venue", "year", "doi", "pmid"}
    if "title" not in meant or len(details) < 2 or not details & {"authors", "venue"}:
        return ""
    usual = columns.candidates(table, columns.ID[2:])
    if not usual:
        return "" if first_column_is_id(table) else ANY_TOOL
    is_own = len(usual) == 1 and not fits("doi|pmid", table.headers[usual[0]])
    return "" if is_own and all(table.texts(usual[0])) else ANY_TOOL


def _with_captions(table: Table, options: LoadOptions) -> Table:
    """To a program that draws maps, "label" is what an item is called."""
    names = list(map(columns.key, table.headers))
    drawn = {"x", "y"} <= set(names) or any(name.startswith("weight") for name in names)
    if options.label or options.text or "label" not in names or "title" in names or not drawn:
        return table
    at = names.index("label")
    if len(set(table.texts(at))) <= max(2, 0.8 * len(table.numbers)):
        return table
    kept = [column for column, name in enumerate(names) if name not in ("x", "y")]
    headers = ["title" if column == at else table.headers[column] for column in kept]
    return replace(table, headers=headers, columns=[table.columns[column] for column in kept])
