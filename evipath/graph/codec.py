"""How documents and arrays are written down, the same in every store. Nothing is pickled."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any, cast

import numpy as np
import orjson
from isal import isal_zlib

from evipath.support.records import Citation, Document, Reading, Record, Source, Work

PIECE_BYTES = 8_000_000
CAPTION_CHARACTERS = 120
SHORTEST_DEFLATED = 600

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def pack(plain: object) -> bytes:
    """A JSON object, deflated unless it is too short to gain."""
    text = orjson.dumps(plain, option=orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY)
    return text if len(text) < SHORTEST_DEFLATED else isal_zlib.compress(text, 1)


def unpack(packed: bytes | str) -> Any:
    """Format 1 has text, which is never deflated."""
    is_deflated = isinstance(packed, bytes) and not packed.startswith(b"{")
    return orjson.loads(isal_zlib.decompress(cast(bytes, packed)) if is_deflated else packed)


def encode_document(document: Document) -> bytes:
    return pack(document_as_plain(document))


def decode_document(id: str, encoded: bytes | str) -> Document:
    return document_from_plain(id, unpack(encoded))


def document_as_plain(document: Document) -> dict[str, Any]:
    plain: dict[str, Any] = {"fields": document.fields}
    if document.references is not None:
        plain["references"] = document.references
    if document.title:
        plain["title"] = document.title
    if document.elements:
        plain["elements"] = document.elements
    if document.aliases:
        plain["aliases"] = document.aliases
    if work := document.work:
        plain["work"] = [work.format, *map(_trimmed, (work.own, *work.cited))]
    if document.parts:
        plain["parts"] = [(part.id, document_as_plain(part)) for part in document.parts]
    if document.apart:
        plain["apart"] = document.apart
    if document.records:
        plain["records"] = _records_as_plain(document)
    return plain


def document_from_plain(id: str, plain: dict[str, Any]) -> Document:
    records = plain.pop("records", None)
    for name, value in plain.items():
        if isinstance(value, list):
            plain[name] = tuple(value)
    if "parts" in plain:
        plain["parts"] = tuple(document_from_plain(*part) for part in plain["parts"])
    if "work" in plain:
        format, *listed = plain["work"]
        own, *cited = (Citation(tuple(ids), tuple(by), *rest) for ids, by, *rest in listed)
        plain["work"] = Work(format, own, tuple(cited))
    document = Document(id, **plain)
    if records:
        document.records = _records_from_plain(document, records)
    return document


def _records_as_plain(document: Document) -> list[Any]:
    """Each text is written once, and after that as its number. Those of `fields` come first."""
    fields = document.fields
    numbers = dict(zip(dict.fromkeys(fields.values()), count())) if fields else {}

    def once(text: str) -> Any:
        if (number := numbers.get(text)) is not None:
            return number
        numbers[text] = len(numbers)
        return text

    def reading(of: Reading) -> tuple[Any, ...]:
        own = of.fields and (of.fields == fields or {k: once(v) for k, v in of.fields.items()})
        elements = of.elements and (of.elements == document.elements or of.elements)
        return own, elements, of.labels, of.withheld

    return [
        (
            tuple(record.source),
            {name: once(text) for name, text in record.items()},
            record.meanings and {k: list(map(once, v)) for k, v in record.meanings.items()},
            reading(record.loaded),
            record.reading != record.loaded and reading(record.reading),
        )
        for record in document.records
    ]


def _records_from_plain(document: Document, listed: list[Any]) -> tuple[Record, ...]:
    texts = list(dict.fromkeys((document.fields or {}).values()))

    def text(given: str | int) -> str:
        if isinstance(given, int):
            return texts[given]
        texts.append(given)
        return given

    def reading(fields: Any, elements: Any, labels: list[str], withheld: list[str]) -> Reading:
        if fields:
            own = document.fields if fields is True else {k: text(v) for k, v in fields.items()}
            fields = dict(own or ())
        elements = dict(document.elements or ()) if elements is True else elements
        return Reading(fields, elements, tuple(labels), tuple(withheld))

    records = []
    for source, values, meanings, loaded, present in listed:
        values = {name: text(value) for name, value in values.items()}
        meanings = meanings and {name: list(map(text, of)) for name, of in meanings.items()}
        source = Source._make(tuple(part) if isinstance(part, list) else part for part in source)
        records.append(Record(values, source, reading(*loaded), meanings))
        if present:
            records[-1].reading = reading(*present)
    return tuple(records)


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


def pieces_of(data: bytes) -> list[bytes]:
    return [data[at : at + PIECE_BYTES] for at in range(0, len(data), PIECE_BYTES)]


def decode_arrays(pieces: Iterable[bytes]) -> dict[str, np.ndarray] | None:
    whole = b"".join(pieces)
    return dict(np.load(io.BytesIO(whole), allow_pickle=False)) if whole else None
