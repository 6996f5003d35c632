"""Edges packed into blobs, once by each end, because SQLite is slow row by row.

A cell holds the edges of a few consecutive nodes, terms or paths. The dset of a term or path is
also cut by blocks of documents, so that adding a document rewrites little.
"""

from __future__ import annotations

import numpy as np

from evipath.graph.codec import to_json
from evipath.graph.sqlite.database import Database
from evipath.graph.store import Direction, Relation
from evipath.support.lists import distinct, is_among, pair_keys, run_starts

BLOCK_BITS = 14
_KEY_BLOCK_BITS = 20
_KEY_TABLE_SHIFT = 52

# For each relation and direction: its code in a cell's key, and log2 of the ends in a cell.
_LAYOUT: dict[tuple[Relation, Direction], tuple[int, int]] = {
    (Relation.CITES, "out"): (0, 7),
    (Relation.CITES, "in"): (1, 7),
    (Relation.CONTAINS, "out"): (2, 5),
    (Relation.CONTAINS, "in"): (3, 3),
    (Relation.HAS_PATH, "out"): (4, 7),
    (Relation.HAS_PATH, "in"): (5, 0),
}


def read_edges(
    database: Database, relation: Relation, ends: np.ndarray | None, direction: Direction
) -> np.ndarray:
    if ends is None:
        everything = _keys(relation, "out", np.zeros(1, np.int64))
        return _read(database, relation, everything, (1 << _KEY_TABLE_SHIFT) - 1)
    keys = distinct(_keys(relation, direction, ends))
    edges = _read(database, relation, keys, (1 << _KEY_BLOCK_BITS) - 1)
    return edges[is_among(edges[:, int(direction == "in")], np.sort(ends))]


def change_edges(
    database: Database, relation: Relation, removed: np.ndarray, added: np.ndarray
) -> None:
    """Take out every edge between the ends of a `removed` one, then put in the `added`."""
    if not len(removed) and not len(added):
        return
    gone = distinct(pair_keys(removed[:, 0], removed[:, 1]))
    directions: tuple[Direction, ...] = ("out", "in")
    for direction in directions:
        new_keys, emptied = (_cells(relation, direction, edges) for edges in (added, removed))
        kept = _read(database, relation, distinct(np.concatenate([emptied, new_keys])), 0)
        kept = kept[~is_among(pair_keys(kept[:, 0], kept[:, 1]), gone)]
        edges = np.concatenate([kept, added], dtype="<i4")
        keys = np.concatenate([_cells(relation, direction, kept), new_keys])
        order = np.argsort(keys, kind="stable" if direction == "out" else None)
        keys, edges = keys[order], edges.take(order, axis=0)
        first = run_starts(keys)
        emptied = distinct(emptied[~is_among(emptied, keys[first])])
        database.run("delete_cells", to_json(emptied.tolist()))
        cuts, packed = (first * 4 * edges.shape[1]).tolist(), edges.view(np.uint8).ravel().data
        blobs = map(packed.__getitem__, map(slice, cuts, [*cuts[1:], None]))
        database.run_many("put_cell", zip(keys[first].tolist(), blobs, strict=False))


def _keys(relation: Relation, direction: Direction, ends: np.ndarray) -> np.ndarray:
    table, shift = _LAYOUT[relation, direction]
    return ends.astype(np.int64) >> shift << _KEY_BLOCK_BITS | table << _KEY_TABLE_SHIFT


def _cells(relation: Relation, direction: Direction, edges: np.ndarray) -> np.ndarray:
    keys = _keys(relation, direction, edges[:, int(direction == "in")])
    if direction == "in" and relation is not Relation.CITES:
        keys |= edges[:, 0] >> BLOCK_BITS
    return keys


def _read(database: Database, relation: Relation, keys: np.ndarray, span: int) -> np.ndarray:
    cells = database.run("cells_between", to_json(keys.tolist()), span)
    packed = b"".join([edges for (edges,) in cells])
    return np.frombuffer(packed, "<i4").reshape(-1, len(relation.value))
