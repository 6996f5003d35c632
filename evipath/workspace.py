"""What a process remembers of a store between calls, for as long as the store is unchanged."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Method, Model
from evipath.errors import InputError
from evipath.graph.editing import require_documents
from evipath.graph.store import Store, Version
from evipath.queries import feeds
from evipath.queries.unstored import Unstored, unstored_queries
from evipath.text.analyser import Analyser

Feed = Literal["auto", "live", "snapshot"]

# "auto" goes live for a few documents, and takes a snapshot once that would have been cheaper.
LIVE_DOCUMENTS = 50
LIVE_CALLS = 3
LARGEST_AUTOMATIC_SNAPSHOT = 3_000_000
MODELS_KEPT = 4


class Job(NamedTuple):
    """A model with the documents to give it: the stored ones, and the unstored."""

    method: Method
    graph: Graph
    training: Training
    model: Model
    stored: Queries | None
    unstored: Queries | None


class Workspace:
    """Every call compares the store's version first, so nothing here is ever stale."""

    def __init__(self, store: Store):
        self.store = store
        self._lock = threading.RLock()
        self._version: Version | None = None
        self._analyser: Analyser | None = None
        self._graph: Graph | None = None
        self._labels: Training | None = None
        self._training: Training | None = None
        self._models: dict[Method, Model] = {}
        self._live = feeds.LiveFeed(store)

    def analyser(self) -> Analyser:
        if self._analyser is None:
            self._analyser = Analyser(**self.store.settings()["analyser"])
        return self._analyser

    def classes(self) -> list[str]:
        with self._lock, self.store.reading():
            self._refresh()
            return self._read_labels().classes

    def snapshot(self) -> tuple[Graph, Training]:
        with self._lock, self.store.reading():
            self._refresh()
            return self._read_snapshot()

    def job(
        self, method: Method, ids: Sequence[str], unstored: Sequence[Unstored], feed: Feed
    ) -> Job:
        with self._lock:
            with self.store.reading():
                self._refresh()
                if not self._read_labels().total:
                    raise InputError(
                        f"{self.store.name} has no labelled documents to learn from; "
                        "load a label column, or use `label`"
                    )
                reach = method.reach()
                if feed not in ("auto", "live", "snapshot"):
                    raise InputError(f"feed must be auto, live or snapshot; got {feed!r}")
                if feed == "live" and reach is None:
                    raise InputError(f"{method.name} needs the snapshot with these settings")
                live = feed == "live" or feed == "auto" and self._is_small(len(ids) + len(unstored))
                if reach and live:
                    require_documents(self.store, ids)
                    graph = self._live.fetch(ids, unstored, reach)
                    training = feeds.training_for(graph, self._read_labels())
                else:
                    graph, training = self._read_snapshot()
            rows = np.array([graph.row(id) for id in ids], np.int32)
            if len(rows) and (rows.min() < 0 or not graph.is_document[rows].all()):
                require_documents(self.store, ids)
            model = self._model(method) if graph is self._graph else method.fit(graph, training)
        return Job(
            method,
            graph,
            training,
            model,
            graph.queries(rows) if ids else None,
            unstored_queries(graph, unstored) if unstored else None,
        )

    def _is_small(self, documents: int) -> bool:
        if self._read_labels().labels.length > LARGEST_AUTOMATIC_SNAPSHOT:
            return True
        return not self._graph and documents <= LIVE_DOCUMENTS and self._live.calls < LIVE_CALLS

    def _refresh(self) -> None:
        version = self.store.version()
        if version == self._version:
            return
        if self._version is None or version.graph != self._version.graph:
            self._graph, self._analyser, self._live = None, None, feeds.LiveFeed(self.store)
        self._labels = self._training = None
        self._models.clear()
        self._version = version

    def _read_labels(self) -> Training:
        if self._labels is None:
            self._labels = feeds.labels_by_number(self.store.class_dsets())
        return self._labels

    def _read_snapshot(self) -> tuple[Graph, Training]:
        if self._graph is None:
            self._graph = feeds.snapshot(self.store)
        if self._training is None:
            self._training = feeds.training_for(self._graph, self._read_labels())
        return self._graph, self._training

    def _model(self, method: Method) -> Model:
        if method not in self._models:
            if len(self._models) == MODELS_KEPT:
                del self._models[next(iter(self._models))]
            self._models[method] = method.fit(*self._read_snapshot())
        return self._models[method]
