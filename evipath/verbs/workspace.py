"""What a process remembers of a store between calls, for as long as the store is unchanged."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar, get_args

import numpy as np

from evipath.engine import registry
from evipath.engine.choices import cut_of
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.leaks import Leaks, without
from evipath.engine.method import Fitted, Method, Model, Reach, check_choices
from evipath.engine.ranks import Cut
from evipath.graph.store import EDITS, Mark, Store
from evipath.ingest import edits
from evipath.ingest.history import SAVE, refuse_unfinished
from evipath.queries import feeds
from evipath.queries.lookup import require_documents
from evipath.queries.unstored import Unstored, unstored_queries
from evipath.support.errors import InputError, StoreError
from evipath.support.records import Document
from evipath.text.analyser import Analyser
from evipath.verbs import notices
from evipath.verbs.editions import LARGEST_AUTOMATIC_SNAPSHOT, Contents, Edition, Subset
from evipath.verbs.fits import Fits, State
from evipath.verbs.leaks import cleaned, probe
from evipath.verbs.vocabulary import Level

if TYPE_CHECKING:
    from evipath.encoder.model import Encoder

Feed = Literal["auto", "live", "snapshot"]
Value = TypeVar("Value")

# "auto" goes live for a few documents, and takes a snapshot once that would have been cheaper.
LIVE_DOCUMENTS = 50
LIVE_CALLS = 3
TRIES = 20
# Below this share, the unlabelled documents may be too few to show a leak.
FEW_UNLABELLED = 0.5


class Request(NamedTuple):
    """How documents are to be classified."""

    method: Method
    classes: Subset
    feed: Feed
    refit: bool
    fitted: Fitted | None = None
    """A fit to use as it is, in place of the store's."""
    saves: bool = False
    """Whether all predictions are about to be saved, which finishes a save that was cut off."""
    cut: Cut | None = None
    """In place of the model's own."""
    leaks: Leaks | None = None
    """In place of those that the store's labels show."""

    @classmethod
    def of(
        cls,
        method: str | Method | None,
        classes: Iterable[str] | None,
        feed: Feed,
        refit: bool,
        level: int | None = None,
    ) -> Request:
        check_choices("feed", feed, get_args(Feed))
        return cls(registry.resolve(method), scope_of(classes, level), feed, refit)


def scope_of(classes: Iterable[str] | None, level: int | None) -> Subset:
    return subset_of(classes) if level is None else Level(level, subset_of(classes))


def subset_of(classes: Iterable[str] | None) -> tuple[str, ...] | None:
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
    analysed: list[Unstored]
    fitted: Fitted
    edition: Edition
    cut: Cut
    """What decides each document's labels."""


class _Overtaken(Exception):
    """Someone wrote between two reads of one job."""


class Workspace:
    """Every call compares the store's version first, so nothing here is ever stale."""

    def __init__(self, store: Store):
        self.store = store
        self.fits = Fits(store)
        self._edition: Edition | None = None

    @property
    def edition(self) -> Edition:
        """The one that the latest call worked on."""
        if self._edition:
            return self._edition
        with self.store.reading():
            return self._current()

    def read(self, work: Callable[[Edition], Value], saves: bool = False) -> Value:
        """Do work on the present edition, and never on a write that is half done."""
        for _ in range(TRIES):
            with self.store.reading():
                edition = self._current()
                unfinished = edition.parts.get("unfinished", self.store.unfinished)
                if not (waiting := [e for e in unfinished if not (saves and e.startswith(SAVE))]):
                    known = len(edition.parts.values), edition.contents.live.calls
                    value = work(edition)
                    has_read = known != (len(edition.parts.values), edition.contents.live.calls)
                    if not has_read or self._is_whole(edition):
                        return value
                    self._edition = None
                    continue
            # A writer that is still at work holds the turn; the server frees a dead one's.
            with suppress(StoreError), self.store.writing():
                waiting = [entry for entry in self.store.unfinished() if entry in waiting]
            refuse_unfinished(self.store, waiting)
        raise StoreError(f"{self.store.name} kept changing while it was read; try again")

    def _is_whole(self, edition: Edition) -> bool:
        """Neo4j has no snapshots, so a load may have begun while we read."""
        if self.store.version() == edition.version:
            return True
        same = self.store.settings().get(EDITS) == edition.settings.get(EDITS)
        return same and self.store.unfinished() == edition.parts.values["unfinished"]

    def _current(self) -> Edition:
        version, edition = self.store.version(), self._edition
        if edition is None or edition.version != version:
            settings = self.store.settings()
            same_graph = edition and edition.version.graph == version.graph
            if edition and same_graph and edition.settings["analyser"] == settings["analyser"]:
                same_labels = edition.version.labels == version.labels
                dsets = edition.parts.values.get("dsets") if same_labels else None
                edition = Edition(version, edition.contents, settings, dsets)
            else:
                edition = Edition(version, Contents(self.store, settings), settings)
            self._edition = edition
        return edition

    def analyser(self) -> Analyser:
        with self.store.reading():
            return self._current().contents.analyser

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
        edition, graph, training = self.read(lambda of: (self._noted(of), *of.snapshot(classes)))
        if method and method.uses_vectors:
            edition.contents.add_vectors(graph)
        if method and training.total > (1 - FEW_UNLABELLED) * graph.is_document.sum():
            notices.of_giveaways(graph, training)
        return graph, training

    def relabel(self, id: str, classes: Sequence[str], mark: Mark = "") -> tuple[str, ...]:
        """Write a correction, and make it in the labels held here rather than read them again."""
        with self.store.writing():
            before = self._current()
            dsets, old = before.dsets(), self.store.labellings([id]).get(id)
            labels = edits.relabel(self.store, {id: classes}, dsets, mark)[id]
            number, after = self.store.numbers("node", [id])[id], self.store.version()
        notices.of_label(id, labels, dsets, before.vocabulary())
        if after.graph == before.version.graph:
            dsets = dict(dsets)
            for label in dsets.keys() & (old.labels if old else ()):
                dsets[label] = dsets[label][dsets[label] != number]
                if not len(dsets[label]):
                    del dsets[label]
            for label in labels:
                dsets[label] = np.append(dsets.get(label, []), number).astype(np.int32)
            if (marked := before.parts.values.get("marked")) is not None:
                marked = {name: members[members != number] for name, members in marked.items()}
            self._edition = Edition(
                after, before.contents, before.settings, dsets, None if mark else marked
            )
        return labels

    def job(
        self,
        request: Request,
        ids: Sequence[str],
        documents: Sequence[Document] = (),
    ) -> Job:
        """`documents` are not stored."""
        for _ in range(TRIES):
            try:
                return self._job(request, ids, documents)
            except _Overtaken:
                request = request._replace(feed="snapshot")  # which is read all at once
        raise StoreError(f"{self.store.name} kept changing while it was read; try again")

    def _job(self, request: Request, ids: Sequence[str], documents: Sequence[Document]) -> Job:
        method, classes = request.method, request.classes

        def gather(edition: Edition) -> tuple[Edition, list[Unstored], Graph, Training]:
            labels = self._noted(edition).labels(classes)
            if not labels.total and not (labels.classes and method.reads_names):
                raise InputError(
                    f"{self.store.name} has no labelled documents to learn from; "
                    "name the classes with --vocabulary, load a label column, "
                    "or use `suggest` and `label`"
                )
            if method.learns:
                edition.marked()
                edition.parts.get(("digests", classes), lambda: self._digests(edition, request))
            reach = _live_reach(edition, request, len(ids) + len(documents))
            if request.leaks is not None:
                edition.parts.values["leaks"] = request.leaks
            leaks, analyser = edition.leaks(live=bool(reach)), edition.contents.analyser
            analysed = [Unstored.of(cleaned(each, leaks, analyser), analyser) for each in documents]
            # The search for leaks may have taken a snapshot meanwhile.
            if reach and _live_reach(edition, request, len(ids) + len(documents)):
                require_documents(self.store, ids)
                wanted = [*analysed, probe(leaks)] if leaks.values else analysed
                graph = edition.contents.live.fetch(ids, wanted, reach)
                graph = without(graph, leaks) if leaks else graph
                return edition, analysed, graph, feeds.training_for(graph, labels)
            return edition, analysed, *edition.snapshot(classes)

        edition, analysed, graph, training = self.read(gather, request.saves)
        edition.keep_verdict()
        is_snapshot = edition.contents.is_snapshot(graph)
        rows = np.array([graph.row(id) for id in ids], np.int32)
        if len(rows) and (rows.min() < 0 or not graph.is_document[rows].all()):
            require_documents(self.store, ids)
            raise _Overtaken
        if method.uses_vectors:
            edition.contents.add_vectors(graph)
        fitted = self._fitted(edition, request)
        if is_snapshot:
            make = partial(method.model, graph, training, fitted)
            model = edition.models.get((method, classes), make, request.refit)
        else:
            model = method.model(graph, training, fitted)
        vectors = None
        if analysed and graph.vectors and method.uses_vectors:
            from evipath.encoder.model import text_of

            vectors = self.encoder().encode([text_of(each.document) for each in analysed])
        stored = graph.queries(rows) if ids else None
        new = unstored_queries(graph, analysed, vectors) if analysed else None
        cut = request.cut
        if not cut and training.is_wide and training.several and not is_snapshot:
            # It is measured on labelled documents, whose words a live graph lacks.
            cut = self.job(request._replace(feed="snapshot", fitted=fitted), []).cut
        cut = cut or cut_of(model)
        return Job(method, graph, training, model, stored, new, analysed, fitted, edition, cut)

    def _noted(self, edition: Edition) -> Edition:
        if "noted" not in edition.parts.values:
            notices.of_edits(self.store, edition.labels(None))
            edition.parts.values["noted"] = True
        return edition

    def _digests(self, edition: Edition, request: Request) -> np.ndarray:
        if request.method.reach() is None:
            edition.contents.graph()  # it is about to be taken, and has the ids
        return edition.contents.digests(edition.labels(request.classes))

    def _fitted(self, edition: Edition, request: Request) -> Fitted:
        method, classes = request.method, request.classes
        if request.fitted is not None or not method.learns:
            return request.fitted or {}

        def snapshot() -> tuple[Graph, Training]:
            if not edition.contents.held:
                self.read(lambda present: present.contents.graph(), request.saves)
            if not edition.contents.held:
                raise _Overtaken
            return edition.snapshot(classes)

        def fit() -> Fitted:
            keys, edits = edition.parts.values["digests", classes], edition.settings.get(EDITS, 0)
            state = State(edition.labels(classes), keys, edits, _context(edition), snapshot)
            name = (repr(classes),) if isinstance(classes, Level) else classes
            return self.fits.fitted(method, name, state, request.refit)

        return edition.fits.get((method, classes), fit, request.refit)


def _context(edition: Edition) -> str:
    """What else a fit rests on: the classes' names, what is none of them, and the leaks."""
    none = np.sort(edition.marked().get("none", np.empty(0, np.int32)))
    leaks = repr(edition.leaks()).encode() if edition.leaks() else b""
    return f"{edition.settings.get('vocabulary')} {zlib.crc32(none.tobytes() + leaks)}"


def _live_reach(edition: Edition, request: Request, documents: int) -> Reach | None:
    """What to fetch live, or None for the snapshot."""
    reach, contents = request.method.reach(), edition.contents
    if request.feed == "live" and reach is None:
        raise InputError(f"{request.method.name} needs the snapshot with these settings")
    if request.feed != "auto":
        return reach if request.feed == "live" else None
    few = not contents.held and documents <= LIVE_DOCUMENTS and contents.live.calls < LIVE_CALLS
    few = few and not edition.labels(request.classes).is_wide
    huge = edition.labels(request.classes).labels.length > LARGEST_AUTOMATIC_SNAPSHOT
    return reach if few or huge else None
