"""Keep with the store what is slow to work out from its documents, until they change."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from evipath.engine.graph import Graph
from evipath.engine.method import Fitted
from evipath.graph.store import Store
from evipath.support.errors import StoreError

PREFIX = "derived/"


class Keeper:
    def __init__(self, store: Store, edits: int, graph: Graph):
        self._store, self._edits, self._graph = store, edits, weakref.ref(graph)

    def __call__(self, name: str, build: Callable[[], Fitted], source: int) -> Fitted:
        graph = self._graph()
        assert graph
        # Edits in Cypher are not counted, but they show in the graph.
        stamp = np.array([self._edits, len(graph.features.items), graph.wiring, source], np.uint64)
        with suppress(StoreError):  # a snapshot may outlive a temporary store
            noted = self._store.read_arrays(f"{PREFIX}{name}/stamp")
            if noted and np.array_equal(noted["stamp"], stamp):
                arrays = self._store.read_arrays(PREFIX + name)
                if arrays and np.array_equal(arrays["stamp"], stamp):
                    return arrays
        arrays = build() | {"stamp": stamp}
        with suppress(StoreError), self._store.writing(wait=False):
            self._store.write_arrays(PREFIX + name, arrays)
            self._store.write_arrays(f"{PREFIX}{name}/stamp", {"stamp": stamp})
        return arrays
