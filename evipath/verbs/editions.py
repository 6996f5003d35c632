"""What a process knows of one version of a store. A later version gets objects of its own.

Parts are read when first asked for, inside the `store.reading` that found the version current.
"""

from __future__ import annotations

import threading
import weakref
import zlib
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from evipath.engine.graph import KEEPER, Graph, Training, Vectors
from evipath.engine.leaks import FEWEST_HOLDERS, Leaks, without
from evipath.engine.names import Names
from evipath.graph.store import EDITS, ENCODER, Store, Version
from evipath.ingest.labels import class_spellings
from evipath.queries import feeds
from evipath.support.errors import InputError, StoreError
from evipath.text.analyser import Analyser
from evipath.verbs import notices
from evipath.verbs.fits import digests
from evipath.verbs.keeper import Keeper
from evipath.verbs.leaks import Verdict, cleaned
from evipath.verbs.vocabulary import Level, StandIns, dsets_as_seen, stand_ins

if TYPE_CHECKING:
    from evipath.support.records import Concept

Value = TypeVar("Value")
Subset = tuple[str, ...] | Level | None
"""Some classes to work on, a coarser level, or None for all."""
_FEW = 50
LARGEST_AUTOMATIC_SNAPSHOT = 3_000_000


class Once:
    """Values that are each made once. Making one keeps no thread from any other."""

    def __init__(self, most: int | None = None):
        self.values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.RLock] = {}
        self._most = most

    def get(self, key: Hashable, make: Callable[[], Value], anew: bool = False) -> Value:
        if not anew and (value := self.values.get(key)) is not None:
            return value
        with self._locks.setdefault(key, threading.RLock()):
            if anew or (value := self.values.get(key)) is None:
                value = self.values[key] = make()
                for old in list(self.values)[: -self._most] if self._most else ():
                    self.values.pop(old, None)
            return value


class Contents:
    """The documents and links of one version. They outlast changes of labels."""

    def __init__(self, store: Store, settings: dict[str, Any]):
        self.store = store
        self.analyser = Analyser(**settings["analyser"])
        self.live = feeds.LiveFeed(store)
        self._has_vectors = bool(settings.get(ENCODER))
        self._edits = settings.get(EDITS, 0)
        self._parts, self._names = Once(), Once(4)
        self._digests = np.empty(0, np.int64)
        self._guarded = Once(2)
        self._leaks_of: weakref.WeakKeyDictionary[Graph, Leaks] = weakref.WeakKeyDictionary()
        self.said = Leaks()
        """The leaks that the user was last told of."""

    @property
    def held(self) -> Graph | None:
        """The snapshot, if it has been taken."""
        return self._parts.values.get("graph")

    def kept(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Anything that depends on no label, made once."""
        return self._parts.get(key, make)

    def graph(self) -> Graph:
        def snapshot() -> Graph:
            graph = feeds.snapshot(self.store)
            graph.derived(KEEPER, lambda: Keeper(self.store, self._edits, graph))
            return graph

        return self._parts.get("graph", snapshot)

    def guarded(self, leaks: Leaks) -> Graph:
        """The snapshot without these; the same object for as long as they stay the same."""

        def lesser() -> Graph:
            graph = without(self.graph(), leaks)
            graph.derived(KEEPER, lambda: Keeper(self.store, self._edits, graph))
            self._leaks_of[graph] = leaks
            return graph

        return self._guarded.get(leaks, lesser) if leaks else self.graph()

    def is_snapshot(self, graph: Graph) -> bool:
        return graph is self.held or graph in self._leaks_of

    def names(self, digest: str, vocabulary: Mapping[str, Concept], classes: list[str]) -> Names:
        """The same object for as long as the classes are, so that what is made from it lasts."""
        key = f"{digest} {zlib.crc32(repr(classes).encode())}"
        return self._names.get(key, lambda: Names(classes, vocabulary, self.analyser, key))

    def add_vectors(self, graph: Graph) -> None:
        """Outside any reading, since new texts are encoded and their vectors written."""

        def add() -> bool:
            from evipath.verbs.vectors import vectors_of

            ids = graph.ids + [""] * (graph.size - len(graph.ids))
            leaks = self._leaks_of.get(graph)
            graph.vectors = self._vectors(ids, leaks) if leaks else vectors_of(self.store, ids)
            return True

        if self._has_vectors and self.is_snapshot(graph):
            if graph.vectors is None:
                self._parts.get("vectors", add, anew=True)
            for names in list(self._names.values.values()):
                if names.vectors is None:
                    from evipath.verbs.vectors import vectors_of_texts

                    names.vectors = vectors_of_texts(self.store, names.texts)

    def _vectors(self, ids: list[str], leaks: Leaks) -> Vectors | None:
        from evipath.encoder.model import text_of
        from evipath.verbs.vectors import model_of, vectors_of_texts

        with self.store.reading():
            model, stored = model_of(self.store), self.store.documents()
        texts = [
            text_of(cleaned(stored[id], leaks, self.analyser)) if id in stored else "" for id in ids
        ]
        rows = vectors_of_texts(self.store, texts)
        return Vectors(model.digest, rows) if model and rows is not None else None

    def digests(self, labels: Training) -> np.ndarray:
        """Of each labelled node's id, by its number."""
        size = labels.labels.length
        known = np.append(self._digests, np.full(max(size - len(self._digests), 0), -1))
        if len(unknown := labels.rows[known[labels.rows] < 0]):
            if self.held and len(unknown) > _FEW:
                named = zip(self.held.node_numbers.tolist(), self.held.ids, strict=False)
                ids = {number: id for number, id in named if number < len(known)}
            else:
                ids = self.store.names("node", unknown)
            known[list(ids)] = digests(ids.values())
        self._digests = known
        return known[:size].astype(np.uint32)


class Edition:
    """One version's contents with its labels and settings, and the models made from them."""

    MODELS_KEPT = 4

    def __init__(
        self,
        version: Version,
        contents: Contents,
        settings: dict[str, Any],
        dsets: dict[str, np.ndarray] | None = None,
        marked: dict[str, np.ndarray] | None = None,
    ):
        self.version = version
        self.contents = contents
        self.settings = settings
        self.models = Once(self.MODELS_KEPT)
        self.fits = Once()
        self.parts = Once()
        given = {"dsets": dsets, "marked": marked}
        self.parts.values.update((name, part) for name, part in given.items() if part is not None)

    def dsets(self) -> dict[str, np.ndarray]:
        return self.parts.get("dsets", self.contents.store.class_dsets)

    def vocabulary(self) -> dict[str, Concept]:
        if not self.settings.get("vocabulary"):
            return {}
        from evipath.ingest.vocabularies import stored_vocabulary

        return self.contents.kept(
            ("vocabulary", self.settings["vocabulary"]),
            lambda: stored_vocabulary(self.contents.store),
        )

    def stand_ins(self, classes: Subset) -> StandIns:
        depth = classes.depth if isinstance(classes, Level) else None
        key = "stand-ins", self.settings.get("vocabulary"), depth
        return self.contents.kept(key, lambda: stand_ins(self.vocabulary(), depth))

    def labels(self, classes: Subset) -> Training:
        """In rows that are the store's numbers."""

        def chosen() -> Training:
            vocabulary, others = self.vocabulary(), self.stand_ins(classes)
            asked = classes.classes if isinstance(classes, Level) else classes
            dsets = dict.fromkeys(vocabulary, np.empty(0, np.int32)) | self.dsets()
            dsets = dsets_as_seen(dsets, others) if others else dsets
            if not asked:
                return feeds.labels_by_number(dsets)
            spelt = class_spellings(asked, dsets, None, vocabulary).values()
            for label in spelt:
                if label in others:
                    fault = "deprecated" if vocabulary[label].deprecated else "below that level"
                    raise InputError(f"the class {label!r} is {fault}")
                if label not in dsets:
                    raise InputError(f"no document has the class {label!r}; `info` lists them")
            kept = {label: dsets[label] for label in spelt}
            if len(kept) == 1:  # alone, a class would be certain of every document
                ((label, members),) = kept.items()
                if len(lacking := np.setdiff1d(np.concatenate([*dsets.values()]), members)):
                    kept[f"not {label}"] = lacking
            return feeds.labels_by_number(kept)

        return self.parts.get(("labels", classes), chosen)

    def marked(self) -> dict[str, np.ndarray]:
        return self.parts.get("marked", self.contents.store.marked)

    def leaks(self, live: bool = False) -> Leaks:
        """What is left out of the evidence. For the live feed, a snapshot is the last resort."""
        contents, store = self.contents, self.contents.store

        def verdict() -> Verdict | None:
            labels = self.labels(None)
            if live and not contents.held:
                if kept := Verdict.stored(store, labels, self.settings.get(EDITS, 0)):
                    return kept
                documents = contents.kept("documents", lambda: len(store.document_numbers()))
                decided = labels.total + len(self.marked().get("none", ()))
                if not FEWEST_HOLDERS < decided < documents <= LARGEST_AUTOMATIC_SNAPSHOT:
                    return None
                return self.parts.get("verdict to keep", afresh)
            return afresh()

        def afresh() -> Verdict:
            return Verdict.of(contents.graph(), self.labels(None), self.marked())

        def found() -> Leaks:
            leaks = of.unnamed(store, self.settings) if (of := verdict()) else Leaks()
            said, contents.said = contents.said, leaks
            if leaks and leaks != said:
                notices.of_leaks(leaks)
            return leaks

        return self.parts.get("leaks", found)

    def keep_verdict(self) -> None:
        """Outside any reading, since it writes."""
        if verdict := self.parts.values.pop("verdict to keep", None):
            store, labels = self.contents.store, self.labels(None)
            with suppress(StoreError), store.writing(wait=False):
                is_current = store.version() == self.version
                verdict.keep(store, labels, self.settings.get(EDITS, 0))
                if is_current:  # our own write outdates no model
                    self.version = store.version()

    def snapshot(self, classes: Subset) -> tuple[Graph, Training]:
        self.contents.graph()
        graph = self.contents.guarded(self.leaks())

        def training() -> Training:
            made = feeds.training_for(graph, self.labels(classes))
            if "none" in self.marked():
                made.background = np.flatnonzero(np.isin(graph.node_numbers, self.marked()["none"]))
            if vocabulary := self.vocabulary():
                made.names = self.contents.names(
                    self.settings["vocabulary"], vocabulary, made.classes
                )
            return made

        return graph, self.parts.get(("training", classes), training)
