"""Read a store by ids and words, where its own interface speaks in numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from evipath.graph.store import WITHHELD, Direction, Relation, Store
from evipath.support.errors import InputError, UnknownDocument
from evipath.support.limits import check_name
from evipath.support.records import Document, Links
from evipath.text.finder import Finder
from evipath.text.identifiers import identifier

Result = TypeVar("Result")


def labelled_documents(store: Store, ids: Sequence[str] | None = None) -> list[Document]:
    """These documents, or all in order of id, each with its present labels."""
    with store.reading():
        require_documents(store, ids or ())
        documents, labellings = store.documents(ids), store.labellings(ids)
    for id, document in documents.items():
        labels, origin, *_ = labellings[id]
        document.labels, document.labelled_by = labels, origin if labels else None
    return [documents[id] for id in (sorted(documents) if ids is None else ids)]


def by_any_name(
    store: Store, names: list[str], work: Callable[[list[str]], Result]
) -> tuple[list[str], Result]:
    """Do work on documents' ids. Other names for them are looked up only if that fails."""
    try:
        return names, work(names)
    except UnknownDocument:
        ids = _ids_meant(store, names)
    return ids, work(ids)


def _ids_meant(store: Store, names: Sequence[str]) -> list[str]:
    """Each name as it is, unless it is one document's DOI, PMID, other identifier or title."""
    with store.reading():
        telling = WITHHELD in store.settings() or any(" " in n or identifier(n) for n in names)
        finder = Finder(store.documents().values() if telling else ())
    return [finder.by_any(name) or name for name in names]


def document_ids(store: Store) -> list[str]:
    with store.reading():
        return _ids(store, store.document_numbers())


def unlabelled_ids(store: Store) -> list[str]:
    with store.reading():
        documents = store.document_numbers()
        background = store.marked().get("none", documents[:0])
        labelled = np.concatenate([background, *store.class_dsets().values()])
        return _ids(store, documents[~np.isin(documents, labelled)])


def background_ids(store: Store) -> set[str]:
    """The documents that are marked as belonging to no class."""
    return set(_ids(store, store.marked().get("none", np.empty(0, np.int32))))


def links(store: Store, edges: np.ndarray | None = None) -> Links:
    """These links, or all, between ids."""
    with store.reading():
        names = store.names("node")
        edges = store.edges(Relation.CITES) if edges is None else edges
    return Links.between(edges, names)


def neighbourhood(store: Store, id: str, hops: int, direction: Direction) -> list[str]:
    if direction not in ("out", "in"):
        raise InputError(f"direction must be out or in; got {direction!r}")
    with store.reading():
        found = store.numbers("node", [id])
        if not found:
            require_documents(store, [id])
        reached = store.neighbourhood(np.array([found[id]], np.int32), direction, hops)
        return _ids(store, reached[reached != found[id]])


def dset(store: Store, terms: Sequence[str]) -> list[str]:
    """The documents that hold all the terms."""
    with store.reading():
        numbers = store.numbers("term", terms)
        if not terms or len(numbers) < len(set(terms)):
            return []
        edges = store.edges(Relation.CONTAINS, np.array(list(numbers.values()), np.int32), "in")
        holders, held = np.unique(np.unique(edges[:, :2], axis=0)[:, 0], return_counts=True)
        return _ids(store, holders[held == len(numbers)])


def _ids(store: Store, numbers: np.ndarray) -> list[str]:
    return sorted(store.names("node", numbers).values())


def require_documents(store: Store, ids: Sequence[str]) -> None:
    """Raise for the first id that is not a document's."""
    for id in ids:
        check_name(id, "an id")
    found = store.labellings(ids)
    for id in ids:
        if id not in found:
            if store.numbers("node", [id]):
                raise UnknownDocument(
                    f"{id!r} is only the end of a link; its document is not loaded"
                )
            raise UnknownDocument(f"there is no document {id!r} in {store.name}")
