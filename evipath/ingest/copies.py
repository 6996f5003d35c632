"""Copy a collection whole from one store to another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from evipath.graph.store import ENCODER, WITHHELD, Change, Store
from evipath.ingest import edits
from evipath.queries import lookup
from evipath.results.summaries import Loaded
from evipath.support.errors import StoreError
from evipath.support.records import Corpus

USER_NODES = "user_nodes"
"""The setting that gives the id property of each node label loaded from the user's graph."""


def copy(source: Store, target: Store, overwrite_labels: bool, marks: Sequence[str]) -> Loaded:
    """Documents, links, labels, corrections, saved predictions and arrays, as one load."""
    with source.reading():
        if source.totals().unfinished:
            raise StoreError(f"{source.name} has an unfinished load; run that again first")
        corpus = Corpus(lookup.labelled_documents(source), lookup.links(source))
        corrections = {id: of.labels for id, of in source.labellings().items() if of.corrected}
        corpus.corrected = list(corrections)
        settings = source.settings()
        corpus.analyser = settings["analyser"]
        corpus.withheld = settings.get(WITHHELD)
        predictions = source.saved_predictions()
        arrays = {name: source.read_arrays(name) for name in source.array_names()}
    with target.writing(create=True):
        loaded = edits.load(target, corpus, None, overwrite_labels, marks)
        _correct(target, corrections, overwrite_labels)
        for name, group in arrays.items():
            target.write_arrays(name, group)
        if settings.get(ENCODER) and not target.settings().get(ENCODER):
            target.write(Change(settings={ENCODER: settings[ENCODER]}))
        if predictions:
            target.save_predictions(predictions)
        remember_user_nodes(target, settings.get(USER_NODES, {}), marks)
    return loaded


def _correct(target: Store, corrections: Mapping[str, Sequence[str]], overwrite: bool) -> None:
    """A load never clears a stored label, nor marks one that is already right as a correction."""
    stored = target.labellings(list(corrections))
    if due := {id: corrections[id] for id, of in stored.items() if overwrite or not of.corrected}:
        edits.relabel(target, due, list(target.class_dsets()))


def remember_user_nodes(
    store: Store, id_properties: Mapping[str, str], marks: Sequence[str]
) -> None:
    with store.writing():
        known = store.settings().get(USER_NODES, {})
        if (merged := {**known, **id_properties}) != known:
            store.write(Change(settings={USER_NODES: merged}, sources=list(marks) or ["memory"]))
