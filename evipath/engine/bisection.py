"""Binary search inside kernels."""

from __future__ import annotations

import numpy as np

from evipath.engine.kernels import helper


@helper
def find(ordered: np.ndarray, first: int, last: int, value: int) -> int:
    """Where a value is in ordered[first:last], or -1. No step has a branch to mispredict."""
    low, size = np.uint64(first), np.uint64(last - first)
    while size > 1:
        half = size >> np.uint64(1)
        low += half & (np.uint64(0) - np.uint64(ordered[low + half] <= value))
        size -= half
    return int(np.int64(low)) if size and ordered[low] == value else -1
