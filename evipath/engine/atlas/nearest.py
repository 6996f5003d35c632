"""Each point's nearest others: exactly among thousands, and cell by cell among more."""

from __future__ import annotations

import numpy as np

from evipath.engine.algebra import unit
from evipath.engine.kernels import kernel
from evipath.support.progress import advance

MOST_EXACT = 12_000
CELL = 400
COMPARED = 6_000
_POINTS_FOR_A_CENTRE = 40
_ROWS_A_BLOCK = 512


def nearest_among(
    asked: np.ndarray, own: np.ndarray, points: np.ndarray, rows: np.ndarray, count: int
) -> np.ndarray:
    """For each asked point, the `rows` of the nearest `points` but its `own`; -1 where none is."""
    found = np.full((len(asked), count), -1, np.int32)
    best = np.full(found.shape, 1e-3, np.float32)  # what shares nothing is not near
    for start in range(0, len(asked), _ROWS_A_BLOCK):
        part = slice(start, start + _ROWS_A_BLOCK)
        keep_nearest(asked[part] @ points.T, rows, own[part], best[part], found[part])
    return found


def nearest_of_each(points: np.ndarray, count: int) -> np.ndarray:
    rows = np.arange(len(points), dtype=np.int32)
    if len(points) <= MOST_EXACT:
        return nearest_among(points, rows, points, rows, count)
    centres = centres_of(points, len(points) // CELL)
    cells = _cells(points, centres)
    members = np.split(
        np.argsort(cells, kind="stable").astype(np.int32),
        np.bincount(cells, minlength=len(centres)).cumsum()[:-1],
    )
    sizes, found = np.array(list(map(len, members))), np.empty((len(points), count), np.int32)
    for cell, own in enumerate(members):
        order = np.argsort(-centres @ centres[cell], kind="stable")
        around = order[: np.searchsorted(sizes[order].cumsum(), COMPARED) + 1]
        others = np.concatenate([members[each] for each in around])[: 2 * COMPARED]
        found[own] = nearest_among(points[own], own, points[others], others, count)
        advance("Finding similar documents", cell + 1, len(members))
    return found


def centres_of(points: np.ndarray, count: int, rounds: int = 4) -> np.ndarray:
    """Spherical k-means, on an even spread of the points."""
    some = points[:: max(len(points) // (count * _POINTS_FOR_A_CENTRE), 1)]
    centres = some[np.linspace(0, len(some) - 1, count).astype(int)]
    for _ in range(rounds):
        sums = np.zeros_like(centres)
        np.add.at(sums, _cells(some, centres), some)
        centres = unit(sums)
    return centres


def _cells(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    parts = np.array_split(points, len(points) // 8_192 + 1)
    return np.concatenate([(part @ centres.T).argmax(axis=1) for part in parts])


@kernel
def keep_nearest(
    block: np.ndarray, columns: np.ndarray, own: np.ndarray, best: np.ndarray, rows: np.ndarray
) -> None:
    """Merge a block of products into each document's falling list. It is never its own example."""
    last = best.shape[1] - 1
    for at in range(len(block)):
        least = best[at, last]
        for column in range(len(columns)):
            product = block[at, column]
            if product > least and columns[column] != own[at]:
                place = last
                while place and best[at, place - 1] < product:
                    best[at, place], rows[at, place] = best[at, place - 1], rows[at, place - 1]
                    place -= 1
                best[at, place], rows[at, place] = product, columns[column]
                least = best[at, last]
