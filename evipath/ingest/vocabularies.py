"""The classes that a user has named, whether or not any document has them."""

from __future__ import annotations

from evipath.graph.concepts import VOCABULARY, decode_vocabulary
from evipath.graph.store import Store
from evipath.support.records import Concept


def stored_vocabulary(store: Store) -> dict[str, Concept]:
    """By id, in order of id."""
    return decode_vocabulary(store.read_arrays(VOCABULARY))
