"""List the documents most likely to be of one class, and say when to stop reading."""

from __future__ import annotations

import zlib
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Training
from evipath.engine.method import check_number
from evipath.engine.screening import ranker
from evipath.engine.screening.space import Space, space_of
from evipath.engine.screening.stopping import p_value, trusted_starts
from evipath.graph.store import EDITS, Labelling
from evipath.ingest.labels import RENAMED, class_spellings, folded, one_letter_apart
from evipath.results.reviews import Candidate, Review
from evipath.results.screening import Stopping
from evipath.results.tables import counted
from evipath.support.errors import InputError, StoreError
from evipath.support.limits import check_name
from evipath.support.lists import Lists
from evipath.support.records import Document
from evipath.text.pairs import title_terms, word_pairs
from evipath.verbs.editions import Edition
from evipath.verbs.leaks import cleaned
from evipath.verbs.review import candidates
from evipath.verbs.workspace import Workspace

SPACE = "fit/screening"
# Part of the kept space's stamp. Raise it when the space changes meaning.
SPACE_VERSION = 1


class State(NamedTuple):
    """One version of a store, as screening needs it."""

    edition: Edition
    graph: Graph
    space: Space
    decided: dict[str, Labelling]
    """The documents with a label or a mark."""


def likeliest(
    workspace: Workspace, find: str, count: int, recall: float = 0.95, confidence: float = 0.95
) -> Review:
    check_number("count", count, 1, 10**9)
    check_number("recall", recall, 0.01, 1.0)
    check_number("confidence", confidence, 0.5, 0.9999)
    if not isinstance(find, str) or not find.strip():
        raise InputError(f"find must be the name of one class; got {find!r}")
    check_name(find, "a class")
    edition, graph, space, decided = state_of(workspace)
    find, rows = _class_meant(edition, find), np.flatnonzero(graph.is_document)
    places = np.searchsorted(rows, [graph.row(id) for id in decided])
    hits = np.array([find in of.labels for of in decided.values()], bool)
    skipped = np.array([of.mark == "skipped" for of in decided.values()], bool)
    found, others = places[hits], places[~hits & ~skipped]
    unread = np.setdiff1d(np.arange(len(rows)), places)

    matches, notes = (None, []) if len(found) else _by_name(edition, graph, find)
    scores = ranker.scores(space, found, others, matches)
    listed = unread[np.argsort(-scores[unread], kind="stable")[:count]]
    # Only the order matters; this puts a score 1.5 standard deviations up at one half.
    shown = (1 + np.tanh(scores[listed] - 1.5))[:, None] / 2
    sought = Training.of([find], Lists.from_pairs(rows[:0], rows[:0], graph.size))
    chosen = candidates(workspace.store, graph, sought, rows[listed], shown, to_label=True)
    chosen = [each if each.confidence >= 0.5 else _unpredicted(each) for each in chosen]

    stopping, cautions = _stopping(decided, find, len(rows), recall, confidence)
    if stopping.stop and (blank := int(space.is_blank[unread].sum())):
        cautions.append(
            f"The test knows nothing of {counted(blank, 'document')} with no text or links to "
            "rank by. Look at the end of the list."
        )
    notes += [str(stopping), *cautions]
    return Review(chosen, notes, stopping, to_label=True, vocabulary=edition.vocabulary())


def _unpredicted(candidate: Candidate) -> Candidate:
    plain = candidate._replace(predicted="")
    vars(plain).update(vars(candidate))  # its abstract
    return plain


def state_of(workspace: Workspace) -> State:
    store, made = workspace.store, {}

    def space(edition: Edition, graph: Graph) -> Space:
        stamp, arrays = _stamp(edition, graph), store.read_arrays(SPACE)
        if not arrays or not np.array_equal(arrays["stamp"], stamp):
            stored = store.documents()
            ids = [graph.ids[row] for row in np.flatnonzero(graph.is_document).tolist()]
            # Beside a writer one may be gone; `read` then starts again.
            leaks, analyser = edition.leaks(), edition.contents.analyser
            documents = [cleaned(stored.get(id) or Document(id), leaks, analyser) for id in ids]
            titles = title_terms(documents, analyser)
            arrays = space_of(graph, word_pairs(documents), titles).packed() | {"stamp": stamp}
            made[edition.contents] = arrays
        return Space.unpacked(arrays)

    def gather(edition: Edition) -> State:
        graph, training = edition.snapshot(None)
        if not graph.is_document.any():
            raise InputError(f"{store.name} has no documents; load some first")

        def decided() -> dict[str, Labelling]:
            marked = np.concatenate([np.empty(0, np.int32), *store.marked().values()])
            rows = np.union1d(training.rows, np.flatnonzero(np.isin(graph.node_numbers, marked)))
            return dict(sorted(store.labellings([graph.ids[row] for row in rows.tolist()]).items()))

        edition.vocabulary()  # read now, while the version holds
        kept = edition.contents.kept((SPACE, edition.leaks()), lambda: space(edition, graph))
        return State(edition, graph, kept, edition.parts.get("decided", decided))

    state = workspace.read(gather)
    if arrays := made.get(state.edition.contents):
        # A read-only or busy store only means making it again next time.
        with suppress(StoreError), store.writing(wait=False):
            store.write_arrays(SPACE, arrays)
    return state


def _stamp(edition: Edition, graph: Graph) -> np.ndarray:
    """The count of edits alone would miss an edit in Cypher, and a copy from another store."""
    parts = graph.keys, graph.is_document, *graph.features, *graph.cites
    sums = [zlib.crc32(np.ascontiguousarray(part).data) for part in parts]
    return np.array([SPACE_VERSION, edition.settings.get(EDITS, 0), *sums], np.int64)


def _class_meant(edition: Edition, find: str) -> str:
    """In any case of letters, by its id or by its name in the vocabulary."""
    vocabulary = edition.vocabulary()
    known = {*edition.dsets(), *vocabulary}
    spelt = class_spellings([find], known, edition.settings.get(RENAMED))[find]
    named = (id for id, concept in vocabulary.items() if folded(concept.name) == folded(find))
    return spelt if spelt in known else next(named, spelt)


def _by_name(edition: Edition, graph: Graph, find: str) -> tuple[np.ndarray, list[str]]:
    vocabulary = edition.vocabulary()
    concept = vocabulary.get(find)
    words = " ".join([concept.name, concept.description, *concept.other_names]) if concept else find
    terms = edition.contents.analyser.terms("", words)
    matches = ranker.name_matches(graph, (term for term, _ in terms))
    order = "match the words of its name" if matches.any() else "are typical of the collection"
    notes = [f"No document has the class {find!r} yet, so these are documents that {order}."]
    known = [*edition.dsets(), *vocabulary, *(each.name for each in vocabulary.values())]
    if not concept and (meant := next((c for c in known if _is_slip(find, c)), None)):
        notes.append(f"Did you mean {meant!r}?")
    return matches, notes


def _is_slip(given: str, known: str) -> bool:
    short, long = sorted((folded(given), folded(known)), key=len)
    return one_letter_apart(given, known) or (len(short) > 3 and long.startswith(short))


def _stopping(
    decided: dict[str, Labelling], find: str, documents: int, recall: float, confidence: float
) -> tuple[Stopping, list[str]]:
    # Nobody has read a document whose label is an accepted prediction.
    read = [of for of in decided.values() if of.mark != "skipped" and of.origin != "prediction"]
    ordered = sorted((of for of in read if of.turn > 0), key=lambda of: of.turn)
    hits = np.array([find in of.labels for of in ordered], bool)
    found, unordered = sum(find in of.labels for of in read), len(read) - len(ordered)
    before, left = found - int(hits.sum()), documents - len(read)
    # The high half of a turn is its step in the history.
    tables = np.array([of.turn >> 32 if of.origin == "table" else -of.turn for of in ordered])
    starts = trusted_starts(hits, [of.labels for of in ordered], tables)
    p = p_value(hits, left, recall, before, starts)
    finds = enumerate((unordered + 1 + np.flatnonzero(hits)).tolist(), before + 1)
    curve = [(unordered, before), *((at, so_far) for so_far, at in finds), (len(read), found)]
    stop = not left or bool(found and p < 1 - confidence)
    counts = found, len(read), left, unordered
    stopping = Stopping(find, recall, confidence, p, stop, *counts, list(dict.fromkeys(curve)))
    notes = []
    if not stop and not starts.all() and p_value(hits, left, recall, before) < 1 - confidence:
        notes.append(
            "A table of labels looks sorted by decision, so the order of its rows was not used."
        )
    if not stop and found and unordered > len(ordered) and unordered > found:
        notes.append(
            f"{counted(unordered, 'label')} came with no order of reading, and cannot show that "
            "finds have become rare."
        )
    return stopping, notes
