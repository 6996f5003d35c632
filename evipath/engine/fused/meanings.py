"""What `fused` makes of an encoder's vectors: dense columns, and similar labelled documents."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.algebra import lengths, unit
from evipath.engine.atlas.nearest import keep_nearest
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.kernels import kernel
from evipath.engine.method import Fitted, sample_rows
from evipath.engine.vectors import GRID, Basis
from evipath.support.lists import Lists

# The blocks of a dense row, and each one's length.
OWN, TITLE, CITES, CITED_BY, AROUND = range(5)
LENGTHS = np.array([0.5, 0.45, 0.25, 0.25, 0.25])
NEAREST = 30
MOST_COMPARED = 60_000
TEMPERATURE = 0.2
_BLOCK_CELLS = 1 << 22


class Space:
    """A snapshot's documents as points. It depends on no label."""

    def __init__(self, graph: Graph, basis: Basis):
        assert graph.vectors
        self.basis, self._vectors = basis, graph.vectors.rows
        self.points = basis.points(self._vectors)
        sums = sum(
            links.matrix(graph.size) @ self.points[0] for links in (graph.cites, graph.cited_by)
        )
        degrees = np.maximum(graph.cites.sizes() + graph.cited_by.sizes(), 1).astype(np.float32)
        self.around = sums / degrees[:, None]
        """The mean point of the nodes that each node is linked to."""

    def own_points(self, queries: Queries) -> np.ndarray:
        if queries.vectors.shape[1]:
            return self.basis.points(queries.vectors)
        return self.points[:, queries.rows]

    def rows(self, queries: Queries) -> np.ndarray:
        blocks = unit(self._sums(queries)) * LENGTHS[:, None].astype(np.float32)
        return blocks.reshape(len(blocks), len(LENGTHS) * blocks.shape[2])

    def split(self, query: Queries, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One document's score under these weights: what each of its links brings, and the
        direction in which its own vector adds the rest."""
        by_block = weights.reshape(len(LENGTHS), -1) * LENGTHS[:, None]
        scaled = by_block / lengths(self._sums(query)[0])
        leads = [
            self.points[0, links.items] @ scaled[block] + self.around[links.items] @ scaled[AROUND]
            for block, links in ((CITES, query.cites), (CITED_BY, query.cited_by))
        ]
        vector = query.vectors if query.vectors.shape[1] else self._vectors[query.rows]
        own = by_block[:CITES] / lengths(self.basis.offsets(vector)[:, 0])
        return np.concatenate(leads), np.einsum("hda,ha->hd", self.basis.axes, own).ravel()

    def _sums(self, queries: Queries) -> np.ndarray:
        sums = np.zeros((len(queries.rows), len(LENGTHS), self.points.shape[2]), np.float32)
        sums[:, OWN], sums[:, TITLE] = self.own_points(queries)
        for block, links in (CITES, queries.cites), (CITED_BY, queries.cited_by):
            _add_ends(links, self.points[0], sums, block)
            _add_ends(links, self.around, sums, AROUND)
        return sums


def space_of(graph: Graph, fitted: Fitted) -> Space | None:
    """Folds share one, as they have the same basis."""
    if "axes" not in fitted:
        return None
    basis = Basis(fitted["centres"], fitted["axes"])
    return graph.latest("space", basis.axes, lambda: Space(graph, basis))


def dense_rows(
    space: Space | None, queries: Queries, places: np.ndarray | None = None
) -> np.ndarray:
    if space is None:
        return np.empty((len(queries.rows if places is None else places), 0), np.float32)
    return space.rows(queries if places is None else queries.take(places))


class Likeness(NamedTuple):
    """By document and rank: the most similar labelled rows, their cosines, and their votes."""

    rows: np.ndarray
    cosines: np.ndarray
    votes: np.ndarray
    sums: np.ndarray
    """The votes by document and class."""

    @property
    def evidence(self) -> np.ndarray:
        return np.log1p(20 * self.sums) / 3


class Examples:
    """The labelled documents that others are compared with."""

    def __init__(self, space: Space, training: Training):
        self._space, self._training = space, training
        rows = training.rows[space.points[0, training.rows].any(axis=1)]
        self._rows = sample_rows(rows, 1, MOST_COMPARED).astype(np.int32)
        self._points = space.points[0, self._rows]

    def nearest(self, queries: Queries) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By document and rank: rows, cosines and votes."""
        points = self._space.own_points(queries)[0]
        shape = len(points), NEAREST
        rows, products = np.zeros(shape, np.int32), np.full(shape, -np.inf, np.float32)
        step = max(256, _BLOCK_CELLS // max(len(points), 1))
        for start in range(0, len(self._rows), step):
            batch = slice(start, start + step)
            block = points @ self._points[batch].T
            keep_nearest(block, self._rows[batch], queries.rows, products, rows)
        cosines = products.astype(float) / GRID**2
        votes = np.exp((cosines - 1) / TEMPERATURE) * points.any(axis=1, keepdims=True)
        votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1e-300)
        return rows, cosines, votes

    def likeness(self, queries: Queries) -> Likeness:
        rows, cosines, votes = self.nearest(queries)
        labels, classes = self._training.labels.take(rows.ravel()), len(self._training.classes)
        owners = labels.owners()
        cells = owners // NEAREST * classes + labels.items
        sums = np.bincount(cells, votes.ravel()[owners], len(rows) * classes)
        return Likeness(rows, cosines, votes, sums.reshape(len(rows), classes))


@kernel
def _add_ends(links: Lists, points: np.ndarray, sums: np.ndarray, block: int) -> None:
    for at in range(len(sums)):
        for entry in range(links.starts[at], links.starts[at + 1]):
            for axis in range(points.shape[1]):
                sums[at, block, axis] += points[links.items[entry], axis]
