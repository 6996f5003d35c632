"""The few steps of linear algebra that the atlas is made with."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from evipath.support.parallel import map_threads

if TYPE_CHECKING:
    from scipy.sparse import csr_array

PASSES = 3
SPARE_AXES = 10
STEPS = 10
RESTART = 0.15
_ROWS_A_JOB = 4_096


def lengths(points: np.ndarray) -> np.ndarray:
    """Infinite for a point at zero, which so stays there."""
    found = np.sqrt(np.einsum("...a,...a->...", points, points))[..., None]
    return np.where(found > 1e-9, found, np.inf).astype(points.dtype)


def unit(points: np.ndarray) -> np.ndarray:
    return points / lengths(points)


def times(matrix: csr_array, dense: np.ndarray) -> np.ndarray:
    """On every core."""
    if matrix.shape[0] <= _ROWS_A_JOB:
        return matrix @ dense
    starts = range(0, matrix.shape[0], _ROWS_A_JOB)
    return np.vstack(list(map_threads(lambda at: matrix[at : at + _ROWS_A_JOB] @ dense, starts)))


def eigen(gram: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest values that are more than rounding, and their vectors as columns."""
    values, vectors = np.linalg.eigh(gram.astype(float))
    kept = np.flatnonzero(values > max(1e-6 * values.max(initial=0), 1e-9))[::-1][:most]
    return values[kept].astype(np.float32), vectors[:, kept].astype(np.float32)


def main_axes(matrix: csr_array, count: int) -> np.ndarray:
    """The leading right singular vectors, as columns (Halko, Martinsson and Tropp, 2011)."""
    transposed, width = matrix.T.tocsr(), min(count + SPARE_AXES, *matrix.shape)
    left = np.random.RandomState(0).standard_normal((matrix.shape[0], width)).astype(np.float32)
    for _ in range(PASSES):
        left = times(matrix, times(transposed, left))
        values, vectors = eigen(left.T.astype(float) @ left, width)
        left = left @ (vectors / np.sqrt(values))
    right = times(transposed, left)
    values, vectors = eigen(right.T @ right, count)
    return right @ (vectors / np.sqrt(values))


def spread(step: csr_array, points: np.ndarray, through: csr_array | None = None) -> np.ndarray:
    """Personalised PageRank of the points. A step also goes to `through`'s columns and back."""
    back = None if through is None else through.T.tocsr()
    reached = points
    for _ in range(STEPS):
        moved = times(step, reached)
        if through is not None and back is not None:
            moved += times(through, times(back, reached))
        reached = np.float32(1 - RESTART) * moved + np.float32(RESTART) * points
    return reached
