"""Read relationships as the tables of the store interface."""

from __future__ import annotations

from itertools import chain
from typing import Any

import numpy as np

from evipath.graph.neo4j.cypher import KINDS, Cypher
from evipath.graph.store import Direction, Kind, Relation
from evipath.support.lists import distinct, key_pairs

# For each relation that documents keep a packed copy of: the property, and the far end's kind.
_PACKED: dict[Relation, tuple[str, Kind]] = {
    Relation.CONTAINS: ("packed_terms", "term"),
    Relation.HAS_PATH: ("packed_paths", "path"),
}


def read_edges(
    cypher: Cypher, relation: Relation, ends: np.ndarray, direction: Direction
) -> np.ndarray:
    if not len(ends):
        return relation.empty()
    is_dset = relation is Relation.CONTAINS and direction == "in"
    if is_dset and (edges := _packed_dsets(cypher, ends)) is not None:
        return edges
    rows = cypher.read(f"{relation.name}_{direction}", numbers=ends.tolist())
    if relation is Relation.CITES:
        return _distinct_pairs(rows[0][0])
    if relation is Relation.HAS_PATH:
        return np.hstack([_pairs(keys) for keys in rows[0]])
    names, numbers = cypher.read("numbers", KINDS["path"], names=[row[0] for row in rows])[0]
    paths = dict(zip(names, numbers, strict=True))
    tables = [
        np.column_stack([_pairs(keys), np.full(len(keys), paths[path]), counts])
        for path, keys, counts in rows
        if path in paths
    ]
    return np.concatenate([relation.empty(), *tables], dtype=np.int32)


def read_all_edges(cypher: Cypher, relation: Relation) -> np.ndarray:
    if relation is Relation.CITES:
        return _distinct_pairs(cypher.read("all_links")[0][0])
    property, kind = _PACKED[relation]
    rows = cypher.read("packed_contents", property=property)
    packed = b"".join([blob for (blobs,) in rows for blob in blobs])
    edges = np.frombuffer(packed, "<i4").reshape(-1, len(relation.value))
    count = cypher.read("edge_count", KINDS[kind] | {"TYPE": relation.name})[0][0]
    if count == len(edges):
        return edges
    # Someone has edited the relationships, and they are the truth.
    documents = np.array(cypher.read("all_document_numbers")[0][0], np.int32)
    parts = np.array_split(documents, len(documents) // 5_000 + 1)
    return np.concatenate([read_edges(cypher, relation, part, "out") for part in parts])


def _packed_dsets(cypher: Cypher, terms: np.ndarray) -> np.ndarray | None:
    """None where an edge has no packed property: the user made it, or its count is too large."""
    tables = [Relation.CONTAINS.empty()]
    for numbers, dsets in cypher.read("packed_dsets", numbers=terms.tolist()):
        sizes = list(map(len, dsets))
        try:
            packed = np.fromiter(chain.from_iterable(dsets), np.int64, sum(sizes))
        except TypeError:
            return None
        columns = [packed >> 32, np.repeat(numbers, sizes), packed >> 17 & 0x7FFF, packed & 0x1FFFF]
        tables.append(np.stack(columns, axis=1, dtype=np.int32))
    return np.concatenate(tables)


def _pairs(keys: list[Any]) -> np.ndarray:
    return key_pairs(np.array(keys, np.int64))


def _distinct_pairs(keys: list[Any]) -> np.ndarray:
    """A link that the user made twice is one link, and one to itself is none."""
    pairs = key_pairs(distinct(np.array(keys, np.int64)))
    return pairs[pairs[:, 0] != pairs[:, 1]]
