"""Turn a store's edge tables into the engine's graph, renumbered in order of name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph
from evipath.support.lists import Lists, distinct


class Tables(NamedTuple):
    """Names and edges under the store's numbers. Nodes need not all be named."""

    nodes: Mapping[int, str]
    documents: np.ndarray
    terms: Mapping[int, str]
    paths: Mapping[int, str]
    vocabulary_sizes: Mapping[int, int] | None
    """None where `contains` is whole, and so tells them."""
    contains: np.ndarray
    has_path: np.ndarray
    cites: np.ndarray
    vocabulary: int | None = None


def assemble(tables: Tables) -> Graph:
    contains, has_path, cites = tables.contains, tables.has_path, tables.cites
    ids, named = _by_name(tables.nodes)
    terms, term_numbers = _by_name(tables.terms)
    paths, path_numbers = _by_name(tables.paths)
    members = [tables.documents, contains[:, 0], has_path[:, 0], cites.ravel()]
    unnamed = np.zeros(max(int(each.max(initial=0)) for each in [named, *members]) + 1, bool)
    for each in members:
        unnamed[each] = True
    unnamed[named] = False
    node_numbers = np.concatenate([named, np.flatnonzero(unnamed)], dtype=np.int32)
    row, term, path = map(positions_of, (node_numbers, term_numbers, path_numbers))
    size = len(node_numbers)
    contains = _whole(_whole(contains, 1, term), 2, path)
    has_path = _whole(has_path, 1, path)

    width = max(len(paths), 1)
    keys = term[contains[:, 1]].astype(np.int64) * width + path[contains[:, 2]]
    features, feature = _factorised(keys, len(terms) * width)
    is_document = np.zeros(size, bool)
    is_document[row[tables.documents]] = True
    holders, held = row[has_path[:, 0]], path[has_path[:, 1]]
    if tables.vocabulary_sizes is None:
        sizes = np.bincount(features % width, minlength=len(paths)).tolist()
    else:
        sizes = [tables.vocabulary_sizes.get(number, 0) for number in path_numbers.tolist()]
    return Graph(
        ids=ids,
        is_document=is_document,
        terms=terms,
        paths=paths,
        feature_terms=(features // width).astype(np.int32),
        feature_paths=(features % width).astype(np.int32),
        features=Lists.from_pairs(row[contains[:, 0]], feature, size, contains[:, 3]),
        elements=Lists.from_pairs(holders, held, size, has_path[:, 2]),
        lengths=Lists.from_pairs(holders, held, size, has_path[:, 3]),
        cites=Lists.from_pairs(row[cites[:, 0]], row[cites[:, 1]], size),
        vocabulary_sizes=np.array(sizes, np.int64),
        vocabulary=len(terms) if tables.vocabulary is None else tables.vocabulary,
        node_numbers=node_numbers,
        term_numbers=term_numbers,
        path_numbers=path_numbers,
    )


def positions_of(numbers: np.ndarray) -> np.ndarray:
    """For each number up to the largest and one more, where it is in the array, or -1."""
    positions = np.full(int(numbers.max(initial=-1)) + 2, -1, np.int32)
    positions[numbers] = np.arange(len(numbers), dtype=np.int32)
    return positions


def _whole(edges: np.ndarray, column: int, positions: np.ndarray) -> np.ndarray:
    """Without the edges to a term or path that someone deleted while we read."""
    known = positions.take(edges[:, column], mode="clip") >= 0
    return edges if known.all() else edges[known]


def _by_name(names: Mapping[int, str]) -> tuple[list[str], np.ndarray]:
    numbers = sorted(names, key=names.__getitem__)
    return [names[number] for number in numbers], np.array(numbers, np.int32)


def _factorised(keys: np.ndarray, bound: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, and each key's place among them."""
    if bound > 8 * len(keys):
        values = distinct(keys)
        return values, np.searchsorted(values, keys).astype(np.int32)
    present = np.zeros(bound, bool)
    present[keys] = True
    return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[keys]
