"""An encoder's vectors, centred and reduced to a collection's main axes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.algebra import unit
from evipath.engine.graph import Graph
from evipath.engine.method import sample_rows

AXES = 128
MOST_FOR_AXES = 20_000
# Points lie on a grid of whole numbers, so that their products are exact in any order of adding.
GRID = 2048


class Basis(NamedTuple):
    """For each half of a vector: the collection's mean, and its main axes."""

    centres: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, graph: Graph) -> Basis:
        assert graph.vectors
        rows = sample_rows(np.flatnonzero(graph.is_document), 1, MOST_FOR_AXES)
        centres, axes = [], []
        for half in np.hsplit(graph.vectors.rows[rows].astype(float), 2):
            half = half[half.any(axis=1)]
            centres.append(half.sum(axis=0) / max(len(half), 1))
            half -= centres[-1]
            axes.append(np.linalg.eigh(half.T @ half)[1][:, -AXES:])
        return cls(np.array(centres), np.array(axes))

    def offsets(self, vectors: np.ndarray) -> np.ndarray:
        """By half, row and axis. An absent half stays at zero."""
        halves = np.array(np.hsplit(vectors, 2), float)
        return (halves - self.centres[:, None]) @ self.axes * halves.any(axis=2, keepdims=True)

    def points(self, vectors: np.ndarray) -> np.ndarray:
        points = np.empty((2, len(vectors), self.axes.shape[2]), np.float32)
        for start in range(0, len(vectors), 8192):
            batch = slice(start, start + 8192)
            points[:, batch] = np.rint(unit(self.offsets(vectors[batch])) * GRID)
        return points


def basis_of(graph: Graph) -> Basis:
    return graph.derived("basis", lambda: Basis.of(graph))
