"""Many lists of numbers in flat arrays, the form that compiled kernels take."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Lists(NamedTuple):
    """List i is items[starts[i]:starts[i + 1]], ascending; `values` runs beside `items`.

    The dtypes are fixed (int32, int32, float32), so that each kernel is compiled once.
    """

    starts: np.ndarray
    items: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: csr_array) -> Lists:
        matrix.sort_indices()
        return cls(
            matrix.indptr.astype(np.int32, copy=False),
            matrix.indices.astype(np.int32, copy=False),
            matrix.data.astype(np.float32, copy=False),
        )

    @classmethod
    def from_pairs(
        cls, owners: np.ndarray, items: np.ndarray, length: int, values: np.ndarray | None = None
    ) -> Lists:
        """Group items by owner. The values of a repeated pair add up."""
        from scipy.sparse import csr_array

        values = np.ones(len(items), np.float32) if values is None else values.astype(np.float32)
        width = int(items.max(initial=0)) + 1
        return cls.of(csr_array((values, (owners, items)), shape=(length, width)))

    @classmethod
    def from_dicts(cls, rows: Sequence[dict[int, int]]) -> Lists:
        """Build from one {item: value} for each list."""
        starts, items = [0], []
        values: list[int] = []
        for row in rows:
            ordered = sorted(row)
            items += ordered
            values += map(row.__getitem__, ordered)
            starts.append(len(items))
        return cls(
            np.array(starts, np.int32), np.array(items, np.int32), np.array(values, np.float32)
        )

    @property
    def length(self) -> int:
        return len(self.starts) - 1

    def sizes(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    def owners(self) -> np.ndarray:
        """The list that each item is in."""
        return np.repeat(np.arange(self.length, dtype=np.int32), self.sizes())

    def row(self, owner: int) -> np.ndarray:
        return self.items[self.starts[owner] : self.starts[owner + 1]]

    def take(self, owners: np.ndarray) -> Lists:
        if len(owners) == 1:  # the common single document, in a fifth of the time
            begin, end = self.starts[owners[0] : owners[0] + 2].tolist()
            starts = np.array([0, end - begin], np.int32)
            return Lists(starts, self.items[begin:end], self.values[begin:end])
        first = self.starts[owners]
        sizes = self.starts[owners + 1] - first
        at = spans(first, sizes)
        return Lists(starts_of(sizes), self.items[at], self.values[at])

    def where(self, keep: np.ndarray) -> Lists:
        """The same lists with only the items that the mask keeps."""
        return Lists(starts_of(keep)[self.starts], self.items[keep], self.values[keep])

    def merged(self) -> Lists:
        """With each run of equal items in a list as one item, their values added."""
        if not len(self.items):
            return self
        first = np.ones(len(self.items) + 1, bool)
        np.not_equal(self.items[1:], self.items[:-1], out=first[1:-1])
        first[self.starts] = True
        at = np.flatnonzero(first[:-1])
        starts = np.searchsorted(at, self.starts).astype(np.int32)
        return Lists(starts, self.items[at], np.add.reduceat(self.values, at))

    def matrix(self, width: int) -> csr_array:
        from scipy.sparse import csr_array

        return csr_array((self.values, self.items, self.starts), shape=(self.length, width))

    def transposed(self, width: int) -> Lists:
        return Lists.of(self.matrix(width).T.tocsr())


def starts_of(sizes: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=starts[1:])
    return starts


def spans(first: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges first[i], first[i] + 1, ... of the given sizes, end to end."""
    starts = starts_of(sizes)
    return np.repeat(first - starts[:-1], sizes) + np.arange(starts[-1], dtype=np.int32)


def run_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values begins."""
    begins = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=begins[1:])
    return np.flatnonzero(begins)


def distinct(values: np.ndarray) -> np.ndarray:
    """The sorted distinct values; several times faster than np.unique's hash table."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One sortable number for each pair of numbers."""
    return first.astype(np.int64) << 32 | second


def key_pairs(keys: np.ndarray) -> np.ndarray:
    """The two-column table that `pair_keys` was made from."""
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)


def is_among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Which values occur in a sorted array."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    return ordered.take(np.searchsorted(ordered, values), mode="clip") == values


def batches(sizes: np.ndarray, limit: int) -> list[slice]:
    """Cut a sequence into runs whose sizes add up to about the limit."""
    before = np.cumsum(sizes) - sizes
    cuts = [*run_starts(before // limit).tolist(), len(sizes)]
    return [slice(start, stop) for start, stop in pairwise(cuts)]
