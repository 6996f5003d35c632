"""Links from a table. Only distinct ids become Python objects, so that millions of rows fit."""

from __future__ import annotations

from typing import Any

import numpy as np

from evipath.loaders import columns
from evipath.loaders.cells import Table, are_whole_numbers, is_several, to_references, to_text
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import Corpus, Links


def read_links(table: Table) -> Corpus:
    """Read a table that is known to hold links."""
    if not table.headers:
        return Corpus()
    if ends := columns.link_ends(table):
        return links_between(table, *ends)
    roles = columns.find_roles(table, LoadOptions(label=""))
    if roles.id is not None and roles.references is not None:
        ids = [to_text(cell) for cell in table.values(roles.id)]
        known = set(ids)
        cited = [to_references(cell, known) for cell in table.values(roles.references)]
        return _links_of_lists(table, ids, cited)
    if len(table.headers) == 2 and _header_is_a_link(table):
        cells = [[header, *table.values(at)] for at, header in enumerate(table.headers)]
        corpus = links_between(Table(table.name, table.headers, cells, ()), 0, 1)
        corpus.notes.append(f"{table.name}: no header, so each row is read as citing, then cited")
        return corpus
    raise InputError(
        f"{table.name}: cannot tell which way links run from the columns "
        f"{columns.listing(table)}; call them source and target, or citing and cited"
    )


def _header_is_a_link(table: Table) -> bool:
    if table.unit != "row" or table.numbers[:1] == range(1, 2):
        return False  # Rows count from 1 only where the names are no row of a file.
    if all(header.isdigit() for header in table.headers):
        return True
    return any(header in table.values(at) for header in table.headers for at in (0, 1))


def links_between(table: Table, citing: int, cited: int) -> Corpus:
    """Links from one column to another. A cited cell may be a list."""
    sources, targets = table.columns[citing], table.columns[cited]
    if isinstance(targets, list) or targets.type.num_fields:
        targets = table.values(cited)
        if any(map(is_several, targets)):
            lists = [cell if is_several(cell) else [cell] for cell in targets]
            return _links_of_lists(table, table.values(citing), lists)
    position = {"": -1}
    starts, ends = _positions(sources, position), _positions(targets, position)
    corpus = Corpus(links=Links(list(position)[1:], starts, ends))
    whole = (starts >= 0) & (ends >= 0)
    if not whole.all():
        corpus.skipped["links without a source"] = int(((starts < 0) & (ends >= 0)).sum())
        corpus.skipped["links without a target"] = int(((starts >= 0) & (ends < 0)).sum())
        used = np.zeros(len(position) - 1, bool)
        used[starts[whole]] = used[ends[whole]] = True
        moved = np.cumsum(used, dtype=np.int32) - 1
        ids = [id for id, keep in zip(corpus.links.ids, used.tolist(), strict=True) if keep]
        corpus.links = Links(ids, moved[starts[whole]], moved[ends[whole]])
    return corpus


def _links_of_lists(table: Table, citing: list[Any], cited: list[Any]) -> Corpus:
    sources = [id for id, row in zip(citing, cited, strict=True) for _ in row]
    targets = [to_text(id) for row in cited for id in row]
    return links_between(Table(table.name, ["source", "target"], [sources, targets], ()), 0, 1)


def _positions(column: Any, position: dict[str, int]) -> np.ndarray:
    """Number each cell's id, adding new ids to `position`. An empty cell is -1."""
    if not isinstance(column, list) and (
        column.type.num_fields or column.null_count == len(column)
    ):
        column = column.to_pylist()
    if isinstance(column, list):
        found = [position.setdefault(to_text(cell), len(position) - 1) for cell in column]
        return np.array(found, np.int32)
    if hasattr(column.type, "index_type"):
        column = column.cast(column.type.value_type)
    encoded = column.dictionary_encode(null_encoding="encode").combine_chunks()
    # Arrow's own to_numpy() imports pandas, which takes longer than the whole read.
    indices: Any = np.from_dlpack(encoded.indices)
    distinct = encoded.dictionary.to_pylist()
    if "" in distinct and are_whole_numbers(filter(None, distinct)):
        distinct = [cell and cell[:-2] for cell in distinct]
    return _positions(distinct, position)[indices]
