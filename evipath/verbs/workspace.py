"""What a process remembers of a store between calls, for as long as the store is unchanged."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np

from evipath.engine import registry
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Fitted, Method, Model, Reach, check_choices
from evipath.graph.store import ENCODER, Store, Version
from evipath.ingest import edits
from evipath.ingest.validation import class_spellings
from evipath.queries import feeds
from evipath.queries.lookup import require_documents
from evipath.queries.unstored import Unstored, unstored_queries
from evipath.support.errors import InputError, StoreError
from evipath.text.analyser import Analyser
from evipath.verbs.fits import Fits, digests

if TYPE_CHECKING:
    from evipath.encoder.model import Encoder

Feed = Literal["auto", "live", "snapshot"]
Subset = tuple[str, ...] | None
"""Some classes to work on, or None for all."""

# "auto" goes live for a few documents, and takes a snapshot once that would have been cheaper.
LIVE_DOCUMENTS = 50
LIVE_CALLS = 3
LARGEST_AUTOMATIC_SNAPSHOT = 3_000_000
MODELS_KEPT = 4


class Request(NamedTuple):
    """How documents are to be classified."""

    method: Method
    classes: Subset
    feed: Feed
    refit: bool
    fitted: Fitted | None = None
    """A fit to use as it is, in place of the store's."""

    @classmethod
    def of(
        cls, method: str | Method | None, classes: Iterable[str] | None, feed: Feed, refit: bool
    ) -> Request:
        check_choices("feed", feed, get_args(Feed))
        return cls(registry.resolve(method), subset_of(classes), feed, refit)


def subset_of(classes: Iterable[str] | None) -> Subset:
    if classes is None:
        return None
    return tuple(sorted({classes} if isinstance(classes, str) else set(classes))) or None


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

    _analyser: Analyser | None
    _graph: Graph | None
    _live: feeds.LiveFeed
    _digests: np.ndarray
    _class_dsets: dict[str, np.ndarray] | None
    _models: dict[tuple[Method, Subset], Model]

    def __init__(self, store: Store):
        self.store = store
        self._lock = threading.RLock()
        self._version: Version | None = None
        self._fits = Fits(store)
        self._forget_graph()

    def analyser(self) -> Analyser:
        if self._analyser is None:
            self._analyser = Analyser(**self.store.settings()["analyser"])
        return self._analyser

    def sources(self) -> list[str]:
        return list(self.store.settings().get("sources", ()))

    def encoder(self) -> Encoder:
        from evipath.encoder.model import encoder_of
        from evipath.verbs.vectors import model_of

        if not (identity := model_of(self.store)):
            raise StoreError(f"the vectors of {self.store.name} were removed meanwhile; try again")
        return encoder_of(identity)

    def snapshot(
        self, classes: Subset = None, method: Method | None = None
    ) -> tuple[Graph, Training]:
        """With the documents' vectors, if the store has them and the method uses them."""
        with self._lock:
            with self.store.reading():
                self._refresh()
                if self._graph is None:
                    self._graph = feeds.snapshot(self.store)
                    self._lacks_vectors = bool(self.store.settings().get(ENCODER))
                if classes not in self._trainings:
                    labels = self._labels(classes)
                    self._trainings[classes] = feeds.training_for(self._graph, labels)
            self._add_vectors(self._graph, method)
            return self._graph, self._trainings[classes]

    def _add_vectors(self, graph: Graph, method: Method | None) -> None:
        if method and method.uses_vectors and graph is self._graph and self._lacks_vectors:
            from evipath.verbs.vectors import vectors_of

            graph.vectors = vectors_of(self.store, graph.ids + [""] * (graph.size - len(graph.ids)))
            self._lacks_vectors = False

    def relabel(self, id: str, classes: Sequence[str]) -> tuple[str, ...]:
        """Write a correction, and make it in the labels held here rather than read them again."""
        with self._lock:
            with self.store.writing():
                self._refresh()
                before, dsets = self._version, self._dsets()
                labels = edits.relabel(self.store, {id: classes}, list(dsets))[id]
                number, after = self.store.numbers("node", [id])[id], self.store.version()
            if before and after.graph == before.graph:
                dsets = {label: members[members != number] for label, members in dsets.items()}
                for label in labels:
                    dsets[label] = np.append(dsets.get(label, []), number).astype(np.int32)
                self._forget_labels()
                self._class_dsets = {label: of for label, of in dsets.items() if len(of)}
                self._version = after
            return labels

    def job(self, request: Request, ids: Sequence[str], unstored: Sequence[Unstored]) -> Job:
        method, classes = request.method, request.classes
        with self._lock:
            with self.store.reading():
                self._refresh()
                labels = self._labels(classes)
                if not labels.total:
                    raise InputError(
                        f"{self.store.name} has no labelled documents to learn from; "
                        "load a label column, or use `label`"
                    )
                if reach := self._live_reach(request, len(ids) + len(unstored)):
                    require_documents(self.store, ids)
                    graph = self._live.fetch(ids, unstored, reach)
                    training = feeds.training_for(graph, labels)
                else:
                    graph, training = self._held_snapshot(classes)
            rows = np.array([graph.row(id) for id in ids], np.int32)
            if len(rows) and (rows.min() < 0 or not graph.is_document[rows].all()):
                require_documents(self.store, ids)
            self._add_vectors(graph, method)
            key = method, classes
            model = None if reach or request.refit else self._models.get(key)
            if model is None:
                model = method.model(graph, training, self._fitted(request, labels))
                if graph is self._graph:
                    self._models = dict([*self._models.items(), (key, model)][-MODELS_KEPT:])
        stored = graph.queries(rows) if ids else None
        vectors = None
        if unstored and graph.vectors and method.uses_vectors:
            from evipath.encoder.model import text_of

            vectors = self.encoder().encode([text_of(each.document) for each in unstored])
        new = unstored_queries(graph, unstored, vectors) if unstored else None
        return Job(method, graph, training, model, stored, new)

    def with_fit(self, request: Request) -> Request:
        """For other processes, so that none of them takes a snapshot to fit on."""
        with self._lock:
            with self.store.reading():
                self._refresh()
                labels = self._labels(request.classes)
            request = request._replace(refit=False)  # the job before this has seen to that
            return request._replace(fitted=self._fitted(request, labels))

    def _held_snapshot(self, classes: Subset) -> tuple[Graph, Training]:
        if self._graph and classes in self._trainings:
            return self._graph, self._trainings[classes]
        return self.snapshot(classes)

    def _live_reach(self, request: Request, documents: int) -> Reach | None:
        """What to fetch live, or None for the snapshot."""
        reach = request.method.reach()
        if request.feed == "live" and reach is None:
            raise InputError(f"{request.method.name} needs the snapshot with these settings")
        if request.feed != "auto":
            return reach if request.feed == "live" else None
        few = not self._graph and documents <= LIVE_DOCUMENTS and self._live.calls < LIVE_CALLS
        huge = self._labels(request.classes).labels.length > LARGEST_AUTOMATIC_SNAPSHOT
        return reach if few or huge else None

    def _fitted(self, request: Request, labels: Training) -> Fitted:
        if request.fitted is not None or not request.method.learns:
            return request.fitted or {}
        if len(self._digests) < labels.labels.length:
            self._digests = np.append(
                self._digests, np.full(labels.labels.length - len(self._digests), -1)
            )
        if len(unknown := labels.rows[self._digests[labels.rows] < 0]):
            ids = self._ids(unknown)
            self._digests[list(ids)] = digests(ids.values())
        if (request.method, request.classes) not in self._current_fits or request.refit:
            self._current_fits[request.method, request.classes] = self._fits.fitted(
                request.method,
                request.classes,
                labels,
                self._digests[: labels.labels.length].astype(np.uint32),
                lambda: self._held_snapshot(request.classes),
                request.refit,
            )
        return self._current_fits[request.method, request.classes]

    def _ids(self, numbers: np.ndarray) -> dict[int, str]:
        if self._graph and len(numbers) > LIVE_DOCUMENTS:
            named = zip(self._graph.node_numbers.tolist(), self._graph.ids, strict=False)
            return {number: id for number, id in named if number < len(self._digests)}
        return self.store.names("node", numbers)

    def _dsets(self) -> dict[str, np.ndarray]:
        if self._class_dsets is None:
            self._class_dsets = self.store.class_dsets()
        return self._class_dsets

    def _labels(self, classes: Subset) -> Training:
        if classes not in self._by_number:
            dsets = self._dsets()
            spelt = class_spellings(classes or (), dsets).values()
            if missing := [label for label in spelt if label not in dsets]:
                raise InputError(f"no document has the class {missing[0]!r}; `info` lists them")
            chosen = {label: dsets[label] for label in spelt} if classes else dsets
            self._by_number[classes] = feeds.labels_by_number(chosen)
        return self._by_number[classes]

    def _refresh(self) -> None:
        version = self.store.version()
        if self._version is None or version.graph != self._version.graph:
            self._forget_graph()
        elif version != self._version:
            self._forget_labels()
        self._version = version

    def _forget_graph(self) -> None:
        self._analyser = None
        self._graph = None
        self._lacks_vectors = False
        self._live = feeds.LiveFeed(self.store)
        self._digests = np.empty(0, np.int64)  # of each node's id, by its number; -1 if unknown
        self._forget_labels()

    def _forget_labels(self) -> None:
        self._class_dsets = None
        self._by_number: dict[Subset, Training] = {}
        self._trainings: dict[Subset, Training] = {}
        self._current_fits: dict[tuple[Method, Subset], Fitted] = {}
        self._models = {}
