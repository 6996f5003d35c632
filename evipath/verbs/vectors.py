"""Keep vectors in a store, filed by the model and the text that made them.

So a changed text never gets its old vector, and a run that was cut off loses one batch at most.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from evipath.encoder.files import DEFAULT_MODEL, Identity, find
from evipath.encoder.model import Encoder, encoder_of, text_of
from evipath.engine.graph import Vectors
from evipath.engine.keys import places_of
from evipath.graph.store import ENCODER, Change, Store
from evipath.support.errors import StoreError
from evipath.support.progress import advance

TEXTS_A_BATCH = 512
_PREFIX = "vectors/"


class Embedded(NamedTuple):
    """What `embed` did."""

    model: str
    documents: int
    encoded: int
    """The texts that had no vector yet."""

    def __repr__(self) -> str:
        return (
            f"{self.documents:,} documents have a vector from {self.model}; "
            f"{self.encoded:,} texts were encoded now."
        )

    def to_dict(self) -> dict[str, object]:
        return self._asdict()


def model_of(store: Store) -> Identity | None:
    known = store.settings().get(ENCODER)
    return Identity.of(known) if known else None


def embed(store: Store, model: str | os.PathLike[str] | None) -> Embedded:
    """The model becomes the store's only once every document has its vector."""
    with store.reading():
        known, texts = model_of(store), [text_of(each) for each in store.documents().values()]
    if model is None and known:
        encoder = encoder_of(known)
    else:
        encoder = Encoder(find(model or DEFAULT_MODEL))
    shelf = _Shelf(store, encoder.identity)
    encoded = shelf.fill(texts, encoder, must_keep=True)
    shelf.fill([""], encoder, must_keep=True)  # for stubs
    with store.writing():
        if model_of(store) != encoder.identity:
            store.write(Change(settings={ENCODER: encoder.identity.to_setting()}))
        shelf.keep_only([*texts, ""])
    return Embedded(encoder.identity.name, len(texts), encoded)


def remove(store: Store) -> None:
    with store.writing():
        store.write(Change(settings={ENCODER: None}))
        for name in store.array_names(_PREFIX):
            store.write_arrays(name, None)


def vectors_of(store: Store, ids: Sequence[str]) -> Vectors | None:
    """A row for each id, with zeros for a stub. New and changed texts are encoded first."""
    with store.reading():
        identity = model_of(store)
        if identity is None:
            return None
        documents, shelf = store.documents(), _Shelf(store, identity)
    texts = [text_of(documents[id]) if id in documents else "" for id in ids]
    shelf.fill(texts)
    return Vectors(identity.digest, shelf.rows(texts))


def vectors_of_texts(store: Store, texts: Sequence[str]) -> np.ndarray | None:
    if (identity := model_of(store)) is None:
        return None
    shelf = _Shelf(store, identity)
    shelf.fill(texts)
    return shelf.rows(texts)


class _Shelf:
    """One model's vectors, in batches that are named by their contents."""

    def __init__(self, store: Store, identity: Identity):
        self._store, self._identity = store, identity
        self._prefix = f"{_PREFIX}{identity.digest[:16]}/"
        with store.reading():
            stored = {name: store.read_arrays(name) for name in store.array_names(self._prefix)}
        self._batches = {name: batch for name, batch in stored.items() if batch}

    def fill(
        self, texts: Sequence[str], encoder: Encoder | None = None, must_keep: bool = False
    ) -> int:
        """Encode the distinct texts that have no vector, and count them."""
        lacking = np.flatnonzero(places_of(_keys(texts), self._all("keys")) < 0).tolist()
        wanted = sorted({texts[at] for at in lacking})
        for start in range(0, len(wanted), TEXTS_A_BATCH):
            batch = wanted[start : start + TEXTS_A_BATCH]
            encoder = encoder or encoder_of(self._identity)
            # Classifying needs no write: on a read-only or busy store they are made again later.
            with suppress(*(() if must_keep else (StoreError,))):
                self._add(_keys(batch), encoder.encode(batch), wait=must_keep)
            advance("Encoding", start + len(batch), len(wanted))
        return len(wanted)

    def rows(self, texts: Sequence[str]) -> np.ndarray:
        return self._all("vectors")[places_of(_keys(texts), self._all("keys"))]

    def keep_only(self, texts: Sequence[str]) -> None:
        """Delete other models' vectors, and those of texts that are gone."""
        used = _keys(texts)
        for name in self._store.array_names(_PREFIX):
            if batch := self._batches.get(name):
                kept = np.isin(batch["keys"], used)
                if kept.all():
                    continue
                if kept.any():
                    self._add(batch["keys"][kept], batch["vectors"][kept], wait=True)
            elif name.startswith(self._prefix):
                continue  # another process has just written it
            self._store.write_arrays(name, None)

    def _add(self, keys: np.ndarray, vectors: np.ndarray, wait: bool) -> None:
        name = self._prefix + hashlib.sha256(keys.tobytes()).hexdigest()[:24]
        self._batches[name] = {"keys": keys, "vectors": vectors}
        with self._store.writing(wait=wait):
            self._store.write_arrays(name, self._batches[name])

    def _all(self, part: str) -> np.ndarray:
        parts = [batch[part] for batch in self._batches.values()]
        return np.concatenate(parts) if parts else np.empty(0, np.uint64)


def _keys(texts: Sequence[str]) -> np.ndarray:
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, "<u8")
