"""Pieces of evidence as numbered items, each with its dset."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Queries
from evipath.engine.kernels import helper, inlined, kernel
from evipath.engine.rules.settings import RulesSettings
from evipath.support.lists import Lists, pair_keys, starts_of

# The kinds of item. A document holds OUT x if it cites x, IN x if x cites it, and NEAR x if it is
# x or is linked to x. OWN is its NEAR item for itself, which an unstored document has too.
TERM, FEATURE, PATH, OUT, IN, NEAR, OWN = range(7)

# The columns of a document's item table. VIA is the node before this one on its k-hop path.
ITEM, HOP, VIA = range(3)


class Dsets(NamedTuple):
    """The rows that hold each item, labelled or not, so that no label invalidates them."""

    starts: np.ndarray
    rows: np.ndarray
    keys: np.ndarray
    """Names each item across the graphs of one store version."""
    first: np.ndarray
    """The first item of each kind."""


def dsets_of(graph: Graph) -> Dsets:
    return graph.derived("dsets", lambda: _build_dsets(graph))


def _build_dsets(graph: Graph) -> Dsets:
    everyone = np.arange(graph.size, dtype=np.int32)
    sources, targets = graph.cites.owners(), graph.cites.items
    near = Lists.from_pairs(
        np.concatenate([everyone, sources, targets]),
        np.concatenate([everyone, targets, sources]),
        graph.size,
    )
    by_path = graph.elements.transposed(len(graph.paths))
    kinds = [graph.by_term, graph.by_feature, by_path, graph.cited_by, graph.cites, near]
    features = pair_keys(
        graph.path_numbers[graph.feature_paths], graph.term_numbers[graph.feature_terms]
    )
    numbers = [graph.term_numbers, features, graph.path_numbers, *[graph.node_numbers] * 3]
    return Dsets(
        starts_of(np.concatenate([lists.sizes() for lists in kinds])),
        np.concatenate([lists.items for lists in kinds]),
        np.concatenate([of.astype(np.int64) * 8 + kind + 1 for kind, of in enumerate(numbers)]),
        starts_of(np.array([lists.length for lists in kinds])),
    )


class Held(NamedTuple):
    """The items of some documents, in an order that depends only on names."""

    starts: np.ndarray
    table: np.ndarray
    own_starts: np.ndarray
    own_rows: np.ndarray
    """Each document's neighbours: the dset of its OWN item."""


def _wanted_kinds(graph: Graph, rules: RulesSettings) -> np.ndarray:
    # Beside "text", a term in the only path would be the same evidence twice.
    structured = "structure" in rules.evidence and len(graph.paths) > ("text" in rules.evidence)
    linked = [kind in rules.evidence and rules.degree > 0 for kind in ("out", "in", "near")]
    return np.array(["text" in rules.evidence, structured, structured, *linked])


def allowed_items(graph: Graph, rules: RulesSettings, items: np.ndarray) -> np.ndarray:
    """Which items are of a kind that the settings use."""
    return _wanted_kinds(graph, rules)[np.searchsorted(dsets_of(graph).first, items, "right") - 1]


def items_held(graph: Graph, queries: Queries, rules: RulesSettings) -> Held:
    wanted = _wanted_kinds(graph, rules)
    limits = np.array([rules.max_items, rules.degree, rules.hub], np.int64)
    first = dsets_of(graph).first
    return Held(
        *_gather(queries, graph.cites, graph.cited_by, graph.feature_terms, first, wanted, limits)
    )


@kernel
def _gather(
    queries: Queries,
    cites: Lists,
    cited_by: Lists,
    feature_terms: np.ndarray,
    first: np.ndarray,
    wanted: np.ndarray,
    limits: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    most, degree, hub = limits[0], limits[1], limits[2]
    count = len(queries.rows)
    starts = np.zeros(count + 1, np.int32)
    own_starts = np.zeros(count + 1, np.int32)
    own_rows = np.empty(len(queries.cites.items) + len(queries.cited_by.items), np.int32)
    table = np.empty((0, 3), np.int32)
    seen = np.zeros(len(cites.starts), np.int32)
    size = 0
    for at in range(count):
        if size + 6 * most + 1 > len(table):
            grown = np.empty((2 * size + 6 * most + 1, 3), np.int32)
            for kept in range(size):
                _put(grown, kept, table[kept, ITEM], table[kept, HOP], table[kept, VIA])
            table = grown
        size = _words(queries.features, at, feature_terms, first, wanted, most, table, size)
        if wanted[PATH]:
            for path in _row(queries.elements, at)[:most]:
                size = _put(table, size, first[PATH] + path, 0, -1)
        own = _row(queries.cites, at), _row(queries.cited_by, at)
        for kind, links in ((OUT, cites), (IN, cited_by)):
            if wanted[kind]:
                stamp = 2 * at + kind
                seen[queries.rows[at]] = stamp  # row -1 is the spare last cell
                begin = size
                size = _walk(links, own[kind - OUT], degree, hub, seen, stamp, table, size, most)
                for added in range(begin, size):
                    table[added, ITEM] += first[kind]
        own_starts[at + 1] = _union(own[0], own[1], own_rows, own_starts[at])
        if wanted[NEAR] and own_starts[at + 1] > own_starts[at]:
            for node in own_rows[own_starts[at] : own_starts[at + 1]][:most]:
                size = _put(table, size, first[NEAR] + node, 1, -1)
            size = _put(table, size, first[OWN], 1, -1)
        starts[at + 1] = size
    return starts, table[:size], own_starts, own_rows


@inlined
def _row(lists: Lists, owner: int) -> np.ndarray:
    return lists.items[lists.starts[owner] : lists.starts[owner + 1]]


@helper
def _put(table: np.ndarray, size: int, item: int, hop: int, via: int) -> int:
    table[size, ITEM], table[size, HOP], table[size, VIA] = item, hop, via
    return size + 1


@helper
def _words(
    features: Lists,
    at: int,
    feature_terms: np.ndarray,
    first: np.ndarray,
    wanted: np.ndarray,
    most: int,
    table: np.ndarray,
    size: int,
) -> int:
    """Add a document's terms. Of a very long one, only the `most` that it uses most."""
    begin, end = features.starts[at], features.starts[at + 1]
    floor, room = 0, most
    if end - begin > most:
        high = 1 << 31
        while floor < high:  # the least count that fewer than `most` features exceed
            middle = (floor + high) // 2
            above = 0
            for value in features.values[begin:end]:
                above += value > middle
            if above < most:
                high, room = middle, most - above
            else:
                floor = middle + 1
    last = -1
    for place in range(begin, end):
        if features.values[place] == floor and room:
            room -= 1
        elif features.values[place] <= floor:
            continue
        feature = features.items[place]
        if wanted[TERM] and feature_terms[feature] != last:
            last = feature_terms[feature]
            size = _put(table, size, first[TERM] + last, 0, -1)
        if wanted[FEATURE]:
            size = _put(table, size, first[FEATURE] + feature, 0, -1)
    return size


@helper
def _walk(
    links: Lists,
    own: np.ndarray,
    degree: int,
    hub: int,
    seen: np.ndarray,
    stamp: int,
    table: np.ndarray,
    size: int,
    most: int,
) -> int:
    """Forward or backward a document's links, breadth first, until `most` ends are found."""
    head, limit = size, size + most
    ends, hop, via = own, 1, -1
    while True:
        for node in ends:
            if size == limit:
                return size
            if seen[node] != stamp:
                seen[node] = stamp
                size = _put(table, size, node, hop, via)
        if head == size or table[head, HOP] == degree:
            return size
        via, hop = table[head, ITEM], table[head, HOP] + 1
        head += 1
        ends = _row(links, via)
        if len(ends) > hub:
            ends = ends[:0]


@helper
def _union(left: np.ndarray, right: np.ndarray, out: np.ndarray, size: int) -> int:
    i = j = 0
    while i < len(left) or j < len(right):
        from_left = j == len(right) or (i < len(left) and left[i] <= right[j])
        node = left[i] if from_left else right[j]
        i += i < len(left) and left[i] == node
        j += j < len(right) and right[j] == node
        out[size] = node
        size += 1
    return size
