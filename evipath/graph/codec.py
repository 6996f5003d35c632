"""How documents and arrays are written down, the same in every store. Nothing is pickled."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Mapping

import numpy as np

from evipath.support.records import Citation, Document, Work

PIECE_BYTES = 8_000_000
CAPTION_CHARACTERS = 120

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def encode_document(document: Document) -> str:
    record: dict[str, object] = {"fields": document.fields}
    if document.references is not None:
        record["references"] = document.references
    for name in ("title", "elements", "aliases"):
        if value := getattr(document, name):
            record[name] = value
    if work := document.work:
        record["work"] = [work.format, *map(_trimmed, (work.own, *work.cited))]
    return to_json(record)


def decode_document(id: str, encoded: str) -> Document:
    record = json.loads(encoded)
    for name, value in record.items():
        if isinstance(value, list):
            record[name] = tuple(value)
    if "work" in record:
        format, *listed = record["work"]
        own, *cited = (Citation(tuple(ids), tuple(by), *rest) for ids, by, *rest in listed)
        record["work"] = Work(format, own, tuple(cited))
    return Document(id, **record)


def _trimmed(citation: Citation) -> tuple[object, ...]:
    end = len(citation)
    while end > 2 and not citation[end - 1]:
        end -= 1
    return citation[:end]


def caption(document: Document) -> str:
    """The title, or else how the text begins."""
    text = document.title or next(filter(None, (document.fields or {}).values()), "")
    return " ".join(text[: 3 * CAPTION_CHARACTERS].split())[:CAPTION_CHARACTERS]


def encode_arrays(arrays: Mapping[str, np.ndarray]) -> list[bytes]:
    """An .npz file, in pieces small enough for one value of a database."""
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    pieces = []
    while size := buffer.getbuffer().nbytes:  # from the end, so that no whole copy is held
        start = buffer.seek((size - 1) // PIECE_BYTES * PIECE_BYTES)
        pieces.append(buffer.read())
        buffer.truncate(start)
    return pieces[::-1]


def decode_arrays(pieces: Iterable[bytes]) -> dict[str, np.ndarray] | None:
    whole = b"".join(pieces)
    return dict(np.load(io.BytesIO(whole), allow_pickle=False)) if whole else None
