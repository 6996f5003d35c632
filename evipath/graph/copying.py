"""Copy a collection whole from one store to another."""

from __future__ import annotations

from collections.abc import Sequence

from evipath.errors import StoreError
from evipath.graph import browsing, editing
from evipath.graph.store import Store
from evipath.records import Corpus


def copy(
    source: Store, target: Store, overwrite_labels: bool, marks: Sequence[str]
) -> editing.Loaded:
    """Documents, links, labels, corrections, saved predictions and arrays, as one load."""
    with source.reading():
        if source.totals().unfinished:
            raise StoreError(f"{source.name} has an unfinished load; run that again first")
        corpus = Corpus(browsing.labelled_documents(source), browsing.links(source))
        corpus.corrected = [id for id, each in source.labellings().items() if each.corrected]
        corpus.analyser = source.settings()["analyser"]
        predictions = source.saved_predictions()
        arrays = {name: source.read_arrays(name) for name in source.array_names()}
    with target.writing(create=True):
        loaded = editing.load(target, corpus, None, overwrite_labels, marks)
        for name, group in arrays.items():
            target.write_arrays(name, group)
        if predictions:
            target.save_predictions(predictions)
    return loaded
