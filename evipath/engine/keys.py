"""64-bit keys of names, by which a fitted part finds its terms and documents again."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np


def keys_of(names: Sequence[str]) -> np.ndarray:
    """A sum over the bytes, each mixed with its place, so that numpy does all names at once."""
    if not names:
        return np.empty(0, np.uint64)
    text = np.frombuffer("\0".join([*names, ""]).encode(errors="replace"), np.uint8)
    ends = np.flatnonzero(text == 0) + 1
    if len(ends) != len(names):
        return keys_of([name.replace("\0", "\1") for name in names])
    sizes = np.diff(ends, prepend=0)
    places = np.arange(len(text)) - np.repeat(ends - sizes, sizes)
    return mixed(np.add.reduceat(mixed((places << 8 | text).view(np.uint64)), ends - sizes))


def mixed(keys: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> 31


def places_of(wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Where each wanted key is among the others, or -1."""
    if np.array_equal(wanted, keys):
        return np.arange(len(keys), dtype=np.int32)
    if not len(keys):
        return np.full(len(wanted), -1, np.int32)
    order = np.argsort(keys)
    found = order.take(np.searchsorted(keys[order], wanted), mode="clip")
    return np.where(keys[found] == wanted, found, -1).astype(np.int32)
