"""What the linear model sees of a document: its words and its link ends, as one sparse row."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Queries
from evipath.engine.kernels import helper, kernel
from evipath.engine.keys import keys_of, mixed
from evipath.support.lists import Lists

# The blocks of a row. "Near x" is held by x and by all that is linked to x.
IN_PATH, TERM, CITES, CITED_BY, NEAR, DEGREE, CONSTANT = range(7)
# Each block's length. Where there is one path, IN_PATH also takes the place of TERM.
LENGTHS = (0.9, 0.6, 0.4, 0.4, 0.5, 0.15, 0.1)
# References are counted by powers of two; the first of these columns is for any at all. Citations
# are not counted, since a new paper has none whatever its class.
DEGREES = 33
ANY_LINK = 0.3
IDF_POWER = 0.75


class Design(NamedTuple):
    """A *source* is anything that a document can hold. Those with two holders get a column."""

    firsts: np.ndarray
    """The first source of each block."""
    columns: np.ndarray
    """Of each source, or -1."""
    idf: np.ndarray
    sources: np.ndarray
    keys: np.ndarray
    """Of each column. A key depends on names alone, so it is the same in every snapshot."""
    feature_terms: np.ndarray
    feature_paths: np.ndarray
    paths: int

    def rows(self, queries: Queries, places: np.ndarray | None = None) -> Lists:
        """The columns are in no order."""
        chosen = np.arange(len(queries.rows)) if places is None else places
        return _rows(self, queries, chosen.astype(np.int32))


def design_of(graph: Graph) -> Design:
    return graph.derived("design", lambda: _build(graph))


def _build(graph: Graph) -> Design:
    terms, paths, nodes = keys_of(graph.terms), keys_of(graph.paths), graph.keys
    out, into = graph.cites, graph.cited_by
    citing = np.bincount(out.items[graph.is_document[out.owners()]], minlength=graph.size)
    cited = np.bincount(into.items[graph.is_document[into.owners()]], minlength=graph.size)
    flat = graph.by_term.sizes() if len(paths) > 1 else np.zeros(len(terms), np.int32)
    steps = np.arange(DEGREES, dtype=np.uint64)
    blocks = [
        (graph.holders, mixed(terms[graph.feature_terms]) + paths[graph.feature_paths]),
        (flat, terms),
        (citing, nodes),
        (cited, nodes),
        (citing + cited + graph.is_document, nodes),
        (np.full(DEGREES, 2), steps),
        (np.full(1, 2), steps[:1]),
    ]
    firsts = np.cumsum([0, *(len(holders) for holders, _ in blocks)])
    holders = np.concatenate([holders for holders, _ in blocks])
    keys = np.concatenate([mixed(keys) + block for block, (_, keys) in enumerate(blocks)])
    sources = np.flatnonzero(holders > 1)
    columns = np.full(len(holders), -1, np.int32)
    columns[sources] = np.arange(len(sources))
    rarity = np.log((1 + graph.is_document.sum()) / (1 + holders[sources])) + 1
    idf = np.where(sources < firsts[CITES], np.maximum(rarity, 1) ** IDF_POWER, 1)
    named = graph.feature_terms, graph.feature_paths, len(paths)
    return Design(firsts, columns, idf.astype(np.float32), sources, keys[sources], *named)


@kernel
def _rows(design: Design, queries: Queries, places: np.ndarray) -> Lists:
    words, out, into = queries.features.starts, queries.cites.starts, queries.cited_by.starts
    room = 0
    for at in places:
        room += (1 + (design.paths > 1)) * (words[at + 1] - words[at]) + 6
        room += 2 * (out[at + 1] - out[at] + into[at + 1] - into[at])
    starts = np.zeros(len(places) + 1, np.int32)
    rows = Lists(starts, np.empty(room, np.int32), np.empty(room, np.float32))
    squares, end = np.zeros(design.paths), 0
    for place in range(len(places)):
        end = _add_words(design, queries.features, places[place], squares, rows, end)
        end = _add_links(design, queries, places[place], rows, end)
        starts[place + 1] = end
    return Lists(starts, rows.items[:end], rows.values[:end])


@helper
def _add_words(
    design: Design, features: Lists, at: int, squares: np.ndarray, rows: Lists, end: int
) -> int:
    """Every path of a document weighs the same, however long its text."""
    first, last, begin, paths = features.starts[at], features.starts[at + 1], end, 0
    for entry in range(first, last):
        end = _put(design, features.items[entry], _damped(features.values[entry]), rows, end)
    if design.paths <= 1:
        _scale(rows, begin, end, np.hypot(LENGTHS[IN_PATH], LENGTHS[TERM]))
        return end
    for entry in range(begin, end):
        path = design.feature_paths[design.sources[rows.items[entry]]]
        paths += squares[path] == 0
        squares[path] += rows.values[entry] ** 2
    for entry in range(begin, end):
        path = design.feature_paths[design.sources[rows.items[entry]]]
        rows.values[entry] *= LENGTHS[IN_PATH] / np.sqrt(squares[path] * paths)
    for entry in range(first, last):
        squares[design.feature_paths[features.items[entry]]] = 0
    begin, count = end, 0.0
    for entry in range(first, last):
        term = design.feature_terms[features.items[entry]]
        count += features.values[entry]
        if entry + 1 == last or design.feature_terms[features.items[entry + 1]] != term:
            end = _put(design, design.firsts[TERM] + term, _damped(count), rows, end)
            count = 0.0
    _scale(rows, begin, end, LENGTHS[TERM])
    return end


@helper
def _add_links(design: Design, queries: Queries, at: int, rows: Lists, end: int) -> int:
    firsts = design.firsts
    for way in range(2):
        links = queries.cited_by if way else queries.cites
        begin, degree = end, links.starts[at + 1] - links.starts[at]
        end = _put_ends(design, firsts[CITES + way], links, at, rows, end)
        _scale(rows, begin, end, LENGTHS[CITES + way])
        if degree and not way:
            step = 1 + int(np.log2(degree + 0.5))
            end = _put(design, firsts[DEGREE], ANY_LINK, rows, end)
            end = _put(design, firsts[DEGREE] + step, LENGTHS[DEGREE], rows, end)
    begin = end
    end = _put_ends(design, firsts[NEAR], queries.cites, at, rows, end)
    end = _put_ends(design, firsts[NEAR], queries.cited_by, at, rows, end)
    if queries.rows[at] >= 0:
        end = _put(design, firsts[NEAR] + queries.rows[at], 1.0, rows, end)
    _scale(rows, begin, end, LENGTHS[NEAR])
    return _put(design, firsts[CONSTANT], LENGTHS[CONSTANT], rows, end)


@helper
def _put_ends(design: Design, first: int, links: Lists, at: int, rows: Lists, end: int) -> int:
    for entry in range(links.starts[at], links.starts[at + 1]):
        end = _put(design, first + links.items[entry], 1.0, rows, end)
    return end


@helper
def _put(design: Design, source: int, value: float, rows: Lists, end: int) -> int:
    column = design.columns[source]
    if column < 0:
        return end
    rows.items[end], rows.values[end] = column, value * design.idf[column]
    return end + 1


@helper
def _damped(count: float) -> float:
    return 1.0 if count <= 1 else 1 + np.log(count)


@helper
def _scale(rows: Lists, begin: int, end: int, length: float) -> None:
    squares = 0.0
    for entry in range(begin, end):
        squares += rows.values[entry] ** 2
    factor = length / np.sqrt(squares)
    for entry in range(begin, end):
        rows.values[entry] *= factor
