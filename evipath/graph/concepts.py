"""A vocabulary as one group of arrays, which every store can keep."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evipath.graph.codec import pack, unpack
from evipath.support.records import Concept

VOCABULARY = "vocabulary"
"""The name of the arrays, and of the setting that holds their digest."""


def encode_vocabulary(concepts: Mapping[str, Concept]) -> dict[str, np.ndarray] | None:
    rows = [tuple(concepts[id]) for id in sorted(concepts)]
    return {"concepts": np.frombuffer(pack({"rows": rows}), np.uint8)} if rows else None


def decode_vocabulary(arrays: Mapping[str, np.ndarray] | None) -> dict[str, Concept]:
    rows = unpack(arrays["concepts"].tobytes())["rows"] if arrays else ()
    return {row[0]: concept_from_plain(row) for row in rows}


def concept_from_plain(row: Sequence[Any]) -> Concept:
    cells: list[Any] = [tuple(cell) if type(cell) is list else cell for cell in row]
    return Concept(*cells)
