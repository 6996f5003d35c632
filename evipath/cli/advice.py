"""Tell a user about the encoder, where it is likely to help."""

from __future__ import annotations

import sys
from contextlib import suppress

import numpy as np

from evipath.encoder.files import has_extra
from evipath.graph.store import ENCODER, Store
from evipath.support.errors import StoreError

FEW_LABELS_A_CLASS = 200
LEAST_STOP_WORDS = 0.08
DOCUMENTS_READ = 50


def mention_once(store: Store, verb: str, labels_a_class: float) -> None:
    """On a terminal, and once for each store and verb."""
    if not (sys.stderr and sys.stderr.isatty() and 0 < labels_a_class < FEW_LABELS_A_CLASS):
        return
    mark = f"mentioned/{verb}"
    with store.reading():
        if store.settings().get(ENCODER) or store.array_names(mark) or not _is_english(store):
            return
    install = "" if has_extra() else "pip install 'evipath[encoder]', then "
    print(
        f"With few labels, a sentence encoder often helps: {install}run `evipath embed STORE`.",
        file=sys.stderr,
    )
    with suppress(StoreError), store.writing(wait=False):
        store.write_arrays(mark, {"said": np.ones(1)})


def _is_english(store: Store) -> bool:
    """Real English has stop words, which codes, word counts and other languages lack."""
    analyser, numbers = store.settings()["analyser"], store.document_numbers()
    ids = store.names("node", numbers[:: len(numbers) // DOCUMENTS_READ + 1])
    texts = (
        t for of in store.documents([*ids.values()]).values() for t in (of.fields or {}).values()
    )
    words = [word for text in texts for word in text[:1000].lower().split()]
    stop_words = set(analyser["stop_words"]) if analyser["language"] == "english" else set()
    return sum(word in stop_words for word in words) > LEAST_STOP_WORDS * len(words)
