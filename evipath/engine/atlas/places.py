"""A document's place: its own words, then spread over its links, then over its nearest.

Each stage is a sum over the document's own words, its links and its similar documents, so a linear
score of a place splits exactly among them, and a new document gets a place in the same way.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evipath.engine.algebra import RESTART, lengths, main_axes, spread, times, unit
from evipath.engine.atlas.nearest import nearest_among, nearest_of_each
from evipath.engine.design import CITES, DEGREE, IDF_POWER, IN_PATH, TERM, Design, design_of
from evipath.engine.graph import Graph, Queries
from evipath.engine.kernels import summing_kernel
from evipath.engine.method import Fitted, sample_rows
from evipath.engine.vectors import Basis, basis_of
from evipath.support.lists import Lists

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Part of the name that it is kept under. Raise it when the arrays change meaning.
VERSION = 1
TOPIC_AXES, FORM_AXES = 192, 96
MOST_COLUMNS = 30_000
MOST_FOR_AXES = 20_000
NEAREST = 10
# Documents that cite one outside work are joined through it, unless very many do.
THROUGH_A_STUB = 0.5
MOST_CITERS = 300
OWN_AMONG_NEAREST = 0.23
MEANING = 0.8
"""The length of an encoder's vector in a topic, whose words make up the rest."""
OWN, LINKED, NEAR = range(3)


class Places(NamedTuple):
    """Of some documents. A point has their topic, and then their form: words by path, link ends."""

    points: np.ndarray
    """By stage, document and axis."""
    nearest: np.ndarray
    """The rows of the most similar documents, or -1."""


class Shares(NamedTuple):
    """What the parts of one document add to a linear score of its place."""

    row: np.ndarray
    """For each entry of its row of the design."""
    links: np.ndarray
    """For each that it cites, and then each that cites it."""
    nearest: np.ndarray
    rows: np.ndarray
    cosines: np.ndarray
    """Of those nearest."""
    meaning: np.ndarray | None
    """The direction in which its own vector, from the collection's mean, adds the rest."""


class _Network(NamedTuple):
    """Links between documents, both ways, and from documents to the stubs that join several."""

    direct: csr_array
    through: csr_array
    stubs: np.ndarray
    mass: np.ndarray
    """What a link to each node adds to a document's degree."""
    degrees: np.ndarray

    @classmethod
    def of(cls, graph: Graph, documents: np.ndarray) -> _Network:
        cites = graph.cites.matrix(graph.size)
        links = (cites + cites.T).tocsr()[documents]
        citers = np.bincount(links.indices, minlength=graph.size)
        stubs = np.flatnonzero(~graph.is_document & (citers > 1) & (citers < MOST_CITERS))
        mass = graph.is_document.astype(np.float32)
        mass[stubs] = THROUGH_A_STUB * np.sqrt(citers[stubs] - 1)
        degrees = 1 + links @ mass
        links = links.multiply(degrees[:, None] ** -0.5).tocsr()
        direct = links[:, documents].multiply(degrees**-0.5).tocsr()
        through = links[:, stubs].multiply(np.sqrt(mass[stubs] / (citers[stubs] - 1))).tocsr()
        return cls(direct.astype(np.float32), through.astype(np.float32), stubs, mass, degrees)


class Atlas:
    def __init__(self, graph: Graph, uses_vectors: bool):
        self.graph, self.design = graph, design_of(graph)
        self.documents = np.flatnonzero(graph.is_document).astype(np.int32)
        self._number = np.append(np.cumsum(graph.is_document) - 1, -1).astype(np.int32)
        self.basis: Basis | None = basis_of(graph) if uses_vectors and graph.vectors else None
        self.meaning = MEANING * _share_of_real_words(graph) if self.basis else 0.0
        self._network = _Network.of(graph, self.documents)
        model = graph.vectors.model[:16] if graph.vectors and self.basis else "words"
        arrays = graph.kept(f"atlas/{VERSION}/{model}", self._survey)
        self._take_axes(arrays)
        self._linked, self._near = (arrays[name].astype(np.float32) for name in ("linked", "near"))
        self._nearest = arrays["nearest"]
        self.checksum = np.array(arrays["near"].view(np.uint16).sum(dtype=np.uint64))

    def places(self, queries: Queries) -> Places:
        own = self.own_points(queries)
        linked = self._unit(self._linked_sums(queries, own)[0])
        nearest = self._nearest_to(queries, linked)
        return Places(
            np.stack([own, linked, self._unit(self._near_sums(linked, nearest))]), nearest
        )

    def own_points(self, queries: Queries) -> np.ndarray:
        blocks = self._blocks(queries)
        return np.hstack([unit(block) * np.float32(length) for block, length in blocks])

    def shares(self, query: Queries, places: Places, weights: np.ndarray) -> Shares:
        """`weights` are by stage and axis."""
        own, linked, _ = places.points
        near = weights[NEAR] / self._lengths(self._near_sums(linked, places.nearest))[0]
        nearest = places.nearest[0][places.nearest[0] >= 0]
        by_nearest = self._near[self._number[nearest]] @ near * (1 - OWN_AMONG_NEAREST) / NEAREST
        sums, (stays,), (reach,) = self._linked_sums(query, own)
        along = (weights[LINKED] + OWN_AMONG_NEAREST * near) / self._lengths(sums)[0]
        ends = np.concatenate([query.cites.items, query.cited_by.items])
        direction, blocks = weights[OWN] + stays * along, self._blocks(query)
        cuts = np.cumsum([block.shape[1] for block, _ in blocks])[:-1]
        scaled = [
            part * length / lengths(block)[0]
            for part, (block, length) in zip(np.split(direction, cuts), blocks, strict=True)
        ]
        row = self.design.rows(query)
        by_entry = sum(
            axes[columns[row.items]] @ part * row.values
            for (columns, axes), part in zip(self._axes, scaled[-2:], strict=True)
        )
        cosines = self._linked[self._number[nearest], : self.topic] @ linked[0, : self.topic]
        meaning = self.basis.axes[0] @ scaled[0] if self.basis else None
        return Shares(
            np.asarray(by_entry),
            reach * self._ends[self._end_of[ends]] @ along,
            by_nearest,
            nearest,
            cosines,
            meaning,
        )

    def meaning_of(self, vectors: np.ndarray) -> np.ndarray:
        """An encoder's vectors on the first axes of a topic."""
        assert self.basis
        return self.basis.offsets(vectors)[0].astype(np.float32)

    def _blocks(self, queries: Queries) -> list[tuple[np.ndarray, float]]:
        """The meaning, if there are vectors, the words and the form; each with its length."""
        rows = self.design.rows(queries)
        words, form = (_projected(rows, *each) for each in self._axes)
        blocks = [(words, np.sqrt(1 - self.meaning**2)), (form, 1.0)]
        if self.basis and self.graph.vectors:
            given = queries.vectors.shape[1]
            vectors = queries.vectors if given else self.graph.vectors.rows[queries.rows]
            blocks.insert(0, (self.meaning_of(vectors), self.meaning))
        return blocks

    def _lengths(self, points: np.ndarray) -> np.ndarray:
        """For each axis, the length of the topic or the form that it is part of."""
        parts = np.split(points, [self.topic], axis=-1)
        return np.concatenate([np.broadcast_to(lengths(p), p.shape) for p in parts], axis=-1)

    def _unit(self, points: np.ndarray) -> np.ndarray:
        return points / self._lengths(points)

    def _linked_sums(self, queries: Queries, own: np.ndarray) -> tuple[np.ndarray, ...]:
        """The sums, and the weights in them of the own point and of each link."""
        sums, degrees = np.zeros_like(own), np.ones(len(own), np.float32)
        for links in queries.cites, queries.cited_by:
            if len(links.items):
                degrees += np.bincount(links.owners(), self._network.mass[links.items], len(own))
                sums += _projected(links, self._end_of, self._ends)
        stays, reach = RESTART + (1 - RESTART) / degrees, (1 - RESTART) / np.sqrt(degrees)
        return own * stays[:, None] + sums * reach[:, None], stays, reach

    def _near_sums(self, linked: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        lists = _as_lists(nearest, (1 - OWN_AMONG_NEAREST) / NEAREST)
        return np.float32(OWN_AMONG_NEAREST) * linked + _projected(lists, self._number, self._near)

    def _nearest_to(self, queries: Queries, linked: np.ndarray) -> np.ndarray:
        if queries.are_stored:
            return self._nearest[self._number[queries.rows]]
        topics = np.s_[:, : self.topic]
        return nearest_among(
            linked[topics], queries.rows, self._linked[topics], self.documents, NEAREST
        )

    @cached_property
    def _end_of(self) -> np.ndarray:
        """Each node's row of `_ends`."""
        rows = np.where(self.graph.is_document, self._number[:-1], len(self._ends) - 1)
        rows[self._network.stubs] = len(self.documents) + np.arange(len(self._network.stubs))
        return rows.astype(np.int32)

    @cached_property
    def _ends(self) -> np.ndarray:
        """What a link brings from each document, from each joining stub, and from any other."""
        network = self._network
        citers = np.bincount(network.through.indices, minlength=len(network.stubs))
        scale = np.sqrt(network.mass[network.stubs] / np.maximum(citers - 1, 1))[:, None]
        of_stubs = times(network.through.T.tocsr(), self._linked) * scale
        of_documents = self._linked / np.sqrt(network.degrees)[:, None]
        return np.vstack(
            [of_documents, of_stubs, np.zeros((1, self._linked.shape[1]))], dtype=np.float32
        )

    def _take_axes(self, arrays: Fitted) -> None:
        self._axes = []
        for name in "words", "form":
            axes, taken = arrays[f"{name} axes"], arrays[f"{name} columns"]
            columns = np.full(len(self.design.keys), len(taken), np.int32)
            columns[taken] = np.arange(len(taken))
            nothing = np.zeros((1, axes.shape[1]))
            self._axes.append((columns, np.vstack([axes, nothing], dtype=np.float32)))
        self.topic = self._axes[0][1].shape[1] + (self.basis.axes.shape[2] if self.basis else 0)
        """How many of the axes are the topic's."""

    def _survey(self) -> Fitted:
        from scipy.sparse import diags_array

        arrays = _axes_of(self.graph, self.design, sample_rows(self.documents, 1, MOST_FOR_AXES))
        self._take_axes(arrays)
        batches = np.array_split(self.documents, len(self.documents) // MOST_FOR_AXES + 1)
        points = np.vstack([self.own_points(self.graph.queries(rows)) for rows in batches])
        direct, through, _, _, degrees = self._network
        if direct.nnz or through.nnz:
            # A step through a stub must not lead back to where it began.
            stays = 1 / degrees - through.multiply(through).sum(axis=1)
            step = (direct + diags_array(stays.astype(np.float32))).tocsr()
            points = self._unit(spread(step, points, through if through.nnz else None))
        nearest = nearest_of_each(np.ascontiguousarray(points[:, : self.topic]), NEAREST)
        joined = _as_lists(nearest, 1).matrix(len(points))
        joined = joined.maximum(joined.T) + diags_array(np.ones(len(points), np.float32))
        scale = joined.sum(axis=1) ** -0.5
        step = joined.multiply(scale).multiply(scale[:, None]).tocsr().astype(np.float32)
        return arrays | {
            "linked": points.astype(np.float16),
            "near": self._unit(spread(step, points)).astype(np.float16),
            "nearest": np.append(self.documents, -1).astype(np.int32)[nearest],
        }


def atlas_of(graph: Graph, uses_vectors: bool) -> Atlas:
    uses_vectors = uses_vectors and bool(graph.vectors)
    return graph.derived(("atlas", uses_vectors), lambda: Atlas(graph, uses_vectors))


def _axes_of(graph: Graph, design: Design, rows: np.ndarray) -> Fitted:
    """For the words wherever they stand, as plain tf-idf; and for all that the design has."""
    matrix = design.rows(graph.everything, rows).matrix(len(design.keys))
    holders = np.bincount(matrix.indices, minlength=len(design.keys))
    flat = TERM if design.paths > 1 else IN_PATH
    arrays: Fitted = {}
    for name, first, last, count in (
        ("words", flat, CITES, TOPIC_AXES),
        ("form", 0, DEGREE, FORM_AXES),
    ):
        inside = (design.sources >= design.firsts[first]) & (design.sources < design.firsts[last])
        columns = np.flatnonzero(inside & (holders > 0))
        columns = np.sort(columns[np.argsort(-holders[columns], kind="stable")[:MOST_COLUMNS]])
        weights = design.idf[columns] ** np.float32((name == "words") * (1 / IDF_POWER - 1))
        part = matrix[:, columns].multiply(weights).tocsr()
        sizes = np.sqrt(part.multiply(part).sum(axis=1)).clip(1e-9)
        axes = np.zeros((len(columns), 1))
        if len(columns):
            axes = main_axes(part.multiply(1 / sizes[:, None]).tocsr(), count) * weights[:, None]
        arrays |= {
            f"{name} columns": columns.astype(np.int32),
            f"{name} axes": axes.astype(np.float16),
        }
    return arrays


def _share_of_real_words(graph: Graph) -> float:
    """An encoder can make nothing of codes such as "w17"."""
    is_real = np.array([term.isalpha() for term in graph.terms], bool)[graph.feature_terms]
    return float(
        np.interp(graph.holders @ is_real / max(graph.holders.sum(), 1), (0.2, 0.6), (0, 1))
    )


def _as_lists(nearest: np.ndarray, value: float) -> Lists:
    starts = np.arange(0, nearest.size + 1, nearest.shape[1], dtype=np.int32)
    return Lists(starts, nearest.ravel(), np.full(nearest.size, value, np.float32)).where(
        nearest.ravel() >= 0
    )


def _projected(lists: Lists, rows: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Each list's sum of its items' `rows` of a table, times their values."""
    sums = np.zeros((lists.length, table.shape[1]), np.float32)
    add_rows(lists, rows, table, sums)
    return sums


@summing_kernel
def add_rows(lists: Lists, rows: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    for at in range(len(sums)):
        for entry in range(lists.starts[at], lists.starts[at + 1]):
            row, value = table[rows[lists.items[entry]]], lists.values[entry]
            for axis in range(len(row)):
                sums[at, axis] += value * row[axis]
