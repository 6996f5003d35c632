"""Copy a collection whole from one store to another."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evipath.graph.concepts import VOCABULARY
from evipath.graph.store import EDITS, WITHHELD, Store
from evipath.ingest.history import refuse_unfinished
from evipath.ingest.inverses import LAST_LOAD, Inverse
from evipath.ingest.labels import is_held
from evipath.ingest.loads import Order, load
from evipath.ingest.vocabularies import stored_vocabulary
from evipath.queries import lookup
from evipath.results.summaries import Loaded
from evipath.support.errors import MissingStore
from evipath.support.records import Corpus

USER_NODES = "user_nodes"
"""The setting that gives the id property of each node label loaded from the user's graph."""


def settings_of(store: Store) -> dict[str, Any]:
    """Empty for a store that is yet to be made."""
    with suppress(MissingStore):
        return store.settings()
    return {}


def copy(source: Store, target: Store, order: Order) -> Loaded:
    """Documents, links, labels, settings, saved predictions and arrays, as one step."""
    with source.reading():
        refuse_unfinished(source, source.unfinished())
        corpus = Corpus(lookup.labelled_documents(source), lookup.links(source))
        labellings, settings = source.labellings(), source.settings()
        predictions = source.saved_predictions()
        arrays = {name: source.read_arrays(name) for name in source.array_names()}
        order = replace(order, vocabulary=list(stored_vocabulary(source).values()))
    arrays.pop(VOCABULARY, None)
    corpus.analyser, corpus.withheld = settings["analyser"], settings.get(WITHHELD)
    corpus.labellings = {
        id: of._replace(turn=max(of.turn, 0))
        for id, of in labellings.items()
        if of.origin != "source" and (is_held(of) or of.mark)
    }

    def write_the_rest(inverse: Inverse) -> None:
        for name, group in arrays.items():
            # A fit holds for the whole collection that it was made on.
            if name != LAST_LOAD and (
                inverse.of_first_load or not name.startswith(("fit/", "derived/"))
            ):
                target.write_arrays(name, group)
        if predictions:
            target.save_predictions(predictions)

    with target.writing(create=True):
        own = target.settings()
        if own.get("roles"):
            from evipath.ingest import roles

            corpus = roles.apply(corpus, own, {})
        order = replace(order, kind="copy", settings=_joined(own, settings), also=write_the_rest)
        order.after = max((of.turn >> 32 for of in corpus.labellings.values()), default=0)
        return load(target, corpus, order)


def _joined(own: Mapping[str, Any], brought: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that a copy brings. The target's own come first."""
    skipped = {"analyser", "sources", WITHHELD, VOCABULARY, *((EDITS, "roles") if own else ())}
    joined = {name: own.get(name) or of for name, of in brought.items() if name not in skipped}
    for name in USER_NODES, "renamed":
        if name in brought:
            joined[name] = {**(brought[name] or {}), **(own.get(name) or {})}
    return joined
