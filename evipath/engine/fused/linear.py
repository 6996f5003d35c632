"""Linear support vector machines: one for each class and inner fold, trained side by side.

A labelled document is scored by the machines that never saw it, and any other by their mean. A
*lane* is one machine. The lanes of a block share each pass over the data, in vector instructions.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.kernels import kernel, summing_kernel
from evipath.support.lists import Lists
from evipath.support.parallel import map_threads
from evipath.support.progress import advance

FOLDS = 4
MEAN = FOLDS
"""The view of a document that no machine saw. Any other's view is its fold."""
COST = 1.0
PASSES = 4
MOST_LANES = 64
# Weights are kept as 16-bit multiples of UNIT, and those under SMALLEST of them are dropped.
UNIT = 1 / 2048
SMALLEST = 8


class Machines(NamedTuple):
    """For each block and column, the lanes that have a weight. Lane = class * FOLDS + fold."""

    starts: np.ndarray
    lanes: np.ndarray
    weights: np.ndarray
    dense: np.ndarray
    """The weights of the dense columns, by lane."""

    def scores(
        self, rows: Lists, dense: np.ndarray, columns: np.ndarray, classes: int
    ) -> np.ndarray:
        """By row, class and fold. `columns` turns the rows' columns into these machines', or -1."""
        width = _block_width(classes)
        out = np.zeros((rows.length, len(self.starts), width), np.float32)
        _score(self, rows, columns, out)
        lanes = out.reshape(rows.length, len(self.starts) * width)[:, : classes * FOLDS]
        if dense.shape[1]:
            lanes = lanes + dense.astype(float) @ self.dense[:, : classes * FOLDS]
        return lanes.reshape(rows.length, classes, FOLDS)

    def shares(self, row: Lists, columns: np.ndarray, by_lane: np.ndarray) -> np.ndarray:
        """What each entry of a row adds to a weighted sum of the lanes."""
        width = _block_width(len(by_lane) // FOLDS)
        return _shares(self, row, columns, by_lane, width)


def folds_of(keys: np.ndarray) -> np.ndarray:
    return (keys % FOLDS).astype(np.int32)


_VIEWS = np.vstack([np.eye(FOLDS), np.full(FOLDS, 1 / FOLDS)])


def seen_from(views: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each row's scores by class, in its own view."""
    return np.einsum("dcf,df->dc", scores, _VIEWS[views])


def lane_gains(gains: np.ndarray, view: int) -> np.ndarray:
    """From a weight on each class's score in one view."""
    return (gains[:, None] * _VIEWS[view]).ravel()


def train(
    rows: Lists, dense: np.ndarray, columns: int, truth: np.ndarray, folds: np.ndarray
) -> Machines:
    classes = truth.shape[1]
    width = _block_width(classes)
    shuffler = np.random.RandomState(0)  # numpy promises this one's stream for good
    order = np.array([shuffler.permutation(rows.length) for _ in range(PASSES)], np.int32)
    takes_part = (folds[:, None] != np.arange(FOLDS)).astype(np.int8)

    def train_block(first: int) -> Machines:
        signs = truth[:, first : first + width // FOLDS].astype(np.int8) * 2 - 1
        targets = np.zeros((rows.length, width), np.int8)
        lanes = (signs[:, :, None] * takes_part[:, None, :]).reshape(rows.length, -1)
        targets[:, : lanes.shape[1]] = lanes
        weights = np.zeros((columns + dense.shape[1], width), np.float32)
        descend(rows, dense, targets, order, weights)
        return Machines(*_packed(weights[:columns]), weights[columns:].copy())

    blocks, firsts = [], range(0, classes, width // FOLDS)
    for block in map_threads(train_block, firsts):
        blocks.append(block)
        advance("Fitting", len(blocks), len(firsts))
    starts, lanes, weights, full = zip(*blocks, strict=True)
    before = np.cumsum([0, *map(len, lanes[:-1])])
    all_starts = np.concatenate(starts) + before[:, None]
    return Machines(all_starts, np.concatenate(lanes), np.concatenate(weights), np.hstack(full))


def _block_width(classes: int) -> int:
    return min(MOST_LANES, -(-classes * FOLDS // 16) * 16)


@summing_kernel
def descend(
    rows: Lists, dense: np.ndarray, targets: np.ndarray, order: np.ndarray, weights: np.ndarray
) -> None:
    """Dual coordinate descent on the squared hinge loss (Hsieh et al., ICML 2008).

    A target is 1, -1, or 0 where the lane must not see the row. Dense columns come last.
    """
    width, first_dense = targets.shape[1], np.uint32(len(weights) - dense.shape[1])
    duals, steps = np.zeros(targets.shape, np.float32), np.zeros(width, np.float32)
    ridge, one, zero = np.float32(0.5 / COST), np.float32(1), np.float32(0)
    for row in order.ravel():
        first, last = np.uint32(rows.starts[row]), np.uint32(rows.starts[row + 1])
        curvature = ridge
        steps[:] = 0
        for entry in range(first, last):
            column, value = np.uint32(rows.items[entry]), rows.values[entry]
            curvature += value * value
            for lane in range(width):
                steps[lane] += value * weights[column, lane]
        for at in range(np.uint32(dense.shape[1])):
            value = dense[row, at]
            curvature += value * value
            for lane in range(width):
                steps[lane] += value * weights[first_dense + at, lane]
        moved = zero
        for lane in range(width):
            target, dual = np.float32(targets[row, lane]), duals[row, lane]
            slope = target * steps[lane] - one + ridge * dual
            duals[row, lane] = max(dual - slope / curvature, zero) * target * target
            steps[lane] = (duals[row, lane] - dual) * target
            moved += abs(steps[lane])
        if moved:
            for entry in range(first, last):
                column, value = np.uint32(rows.items[entry]), rows.values[entry]
                for lane in range(width):
                    weights[column, lane] += value * steps[lane]
            for at in range(np.uint32(dense.shape[1])):
                value = dense[row, at]
                for lane in range(width):
                    weights[first_dense + at, lane] += value * steps[lane]


@kernel
def _packed(dense: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A column with weights in many lanes keeps them all, which is quicker to add up."""
    columns, width = dense.shape
    starts, least = np.zeros((1, columns + 1), np.int64), np.float32(SMALLEST * UNIT)
    for column in range(columns):
        count = 0
        for lane in range(width):
            count += abs(dense[column, lane]) >= least
        starts[0, column + 1] = starts[0, column] + (width if 2 * count > width else count)
    lanes, weights = np.empty(starts[0, -1], np.uint8), np.empty(starts[0, -1], np.int16)
    for column in range(columns):
        at, last = starts[0, column], starts[0, column + 1]
        whole = last - at == width
        for lane in range(width if at < last else 0):
            if whole or abs(dense[column, lane]) >= least:
                lanes[at] = lane
                weights[at] = max(-32767.0, min(32767.0, np.rint(dense[column, lane] / UNIT)))
                at += 1
    return starts, lanes, weights


@summing_kernel
def _score(machines: Machines, rows: Lists, columns: np.ndarray, out: np.ndarray) -> None:
    width = out.shape[2]
    for block in range(out.shape[1]):
        starts = machines.starts[block]
        for row in range(len(out)):
            for entry in range(np.uint32(rows.starts[row]), np.uint32(rows.starts[row + 1])):
                column = columns[np.uint32(rows.items[entry])]
                if column < 0:
                    continue
                value = rows.values[entry] * np.float32(UNIT)
                first, last = np.uint64(starts[column]), np.uint64(starts[column + 1])
                if last - first == width:
                    for lane in range(np.uint64(width)):
                        out[row, block, lane] += value * np.float32(machines.weights[first + lane])
                else:
                    for at in range(first, last):
                        out[row, block, machines.lanes[at]] += value * machines.weights[at]


@summing_kernel
def _shares(
    machines: Machines, row: Lists, columns: np.ndarray, by_lane: np.ndarray, width: int
) -> np.ndarray:
    shares = np.zeros(len(row.items))
    for entry in range(len(shares)):
        column = columns[row.items[entry]]
        for block in range(len(machines.starts) if column >= 0 else 0):
            for at in range(machines.starts[block, column], machines.starts[block, column + 1]):
                lane = block * width + machines.lanes[at]
                if lane < len(by_lane):
                    shares[entry] += by_lane[lane] * machines.weights[at]
        shares[entry] *= row.values[entry] * UNIT
    return shares
