"""What it takes to undo a change: worked out before it is written, as plain data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evipath.engine.method import packed_names, unpacked_names
from evipath.graph.codec import document_as_plain, document_from_plain
from evipath.graph.concepts import concept_from_plain
from evipath.graph.store import EDITS, Change, Labelling, Relation, Store, link_changes
from evipath.ingest.vocabularies import stored_vocabulary
from evipath.support.lists import distinct, is_among
from evipath.support.records import Links
from evipath.text.analyser import Analyser
from evipath.text.counts import count_terms

LAST_LOAD = "last load"
"""The arrays with the ids of the last load's documents. Without them, that is all documents."""
# Stand-in numbers for the ends of links that the store does not have yet.
_FIRST_NEW = 1 << 30
# Undoing leaves these as they are: no output may replace a file that was once loaded.
_LASTING = ("analyser", "sources", EDITS)


class Inverse(NamedTuple):
    plain: dict[str, Any]
    edits: int
    """How many documents' text or links the change touches."""
    is_empty: bool

    @property
    def of_first_load(self) -> bool:
        return "everything" in self.plain


def inverse_of(store: Store, change: Change, loaded: Sequence[str] | None) -> Inverse:
    settings = store.settings() if change.settings else {}
    plain: dict[str, Any] = {
        "settings": {name: settings.get(name) for name in change.settings if name not in _LASTING}
    }
    if (concepts := change.vocabulary) is not None:
        old = stored_vocabulary(store)
        differing = (id for id in {*old, *concepts} if old.get(id) != concepts.get(id))
        plain["concepts"] = {id: tuple(old.get(id, ())) for id in differing}
    if change.settings and not settings:
        return Inverse(plain | {"everything": True}, len(change.documents) + 1, False)
    plain["labellings"] = {
        id: tuple(of) for id, of in store.labellings([*change.labellings, *change.deleted]).items()
    }
    edits = 0
    if change.reshapes:
        written = [document.id for document in change.documents]
        before = store.documents([*written, *change.deleted])
        added = [id for id in written if id not in before]
        removed, new = _links(store, change, added)
        plain |= {
            "documents": {id: document_as_plain(of) for id, of in before.items()},
            "deleted": added,
            "predictions": store.saved_predictions(change.deleted),
            "links": (removed.ids, removed.sources, removed.targets),
            "unlinks": (new.ids, new.sources, new.targets),
        }
        citing = (links.ids[at] for links in (removed, new) for at in distinct(links.sources))
        edits = len({*written, *change.deleted, *citing})
    if loaded is not None:
        noted = store.read_arrays(LAST_LOAD)
        plain["last load"] = noted and unpacked_names(noted["ids"])
    return Inverse(plain, edits, not (edits or change.labellings or plain["settings"]))


def _links(store: Store, change: Change, added: list[str]) -> tuple[Links, Links]:
    """The links to put back, and to take out. Deleting an added document takes out its own."""
    ids = list({*change.links.ids, *change.unlinks.ids, *change.deleted, *added})
    numbers = store.numbers("node", ids)
    unknown = [id for id in ids if id not in numbers]
    numbers.update(zip(unknown, range(_FIRST_NEW, _FIRST_NEW + len(unknown)), strict=True))
    deleted, arriving = (
        np.sort(np.array([numbers[id] for id in some], np.int32))
        for some in (change.deleted, added)
    )
    removed, new = link_changes(store, change, numbers, deleted, _FIRST_NEW)
    of_stubs = store.edges(Relation.CITES, arriving[arriving < _FIRST_NEW])
    removed = np.concatenate([removed[~is_among(removed[:, 0], arriving)], of_stubs])
    names = store.names("node", distinct(removed.ravel())) | {n: id for id, n in numbers.items()}
    return Links.between(removed, names), Links.between(new[~is_among(new[:, 0], arriving)], names)


def take_back(store: Store, plain: dict[str, Any], resumes: bool) -> None:
    """It may be run again after it was cut off."""
    deleted = list(store.names("node").values()) if "everything" in plain else plain.get("deleted")
    documents = [document_from_plain(*each) for each in plain.get("documents", {}).items()]
    links, unlinks = (
        Links(ids, np.array(sources, np.int32), np.array(targets, np.int32))
        for ids, sources, targets in (
            plain.get(name, ([], [], [])) for name in ("links", "unlinks")
        )
    )
    settings, stored = plain["settings"], store.settings()
    if edits := len(deleted or ()) + len(documents) + len(links) + len(unlinks):
        settings[EDITS] = stored.get(EDITS, 0) + edits
    store.write(Change(settings=settings))
    if deleted:
        store.write(Change(deleted=deleted, resumes=resumes))
    labellings = {
        id: Labelling(tuple(labels), *rest)
        for id, (labels, *rest) in plain.get("labellings", {}).items()
    }
    counts = count_terms(documents, Analyser(**stored["analyser"]))
    store.write(Change(documents, counts, labellings, links, unlinks, resumes=resumes))
    if "concepts" in plain:
        concepts = stored_vocabulary(store) | plain["concepts"]
        store.write(
            Change(vocabulary={id: concept_from_plain(c) for id, c in concepts.items() if c})
        )
    if plain.get("predictions"):
        store.save_predictions(plain["predictions"])
    if "last load" in plain:
        ids = plain["last load"]
        store.write_arrays(LAST_LOAD, None if ids is None else {"ids": packed_names(ids)})
