"""The documents that a caller means: by ids, as text or numbers, or as `Document`s or a frame."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

from evipath.graph.store import Store
from evipath.support.errors import InputError
from evipath.support.limits import check_name
from evipath.support.records import Document

Id = str | int
Target = Id | Document


def as_name(name: Any) -> str:
    """A whole number is spelt as a load spells it. Whatever is no name is refused later."""
    is_whole = isinstance(name, Integral) or (isinstance(name, float) and name.is_integer())
    return str(int(name)) if is_whole and not isinstance(name, bool) else name


def as_target(target: Any) -> str | Document:
    if not isinstance(target, Document):
        check_name(target := as_name(target), "an id")
    return target


def listed(store: Store, documents: Any) -> list[str | Document]:
    if hasattr(documents, "columns"):
        return _rows(store, documents)
    single = isinstance(documents, str | bytes) or not isinstance(documents, Iterable)
    return list(map(as_target, [documents] if single else documents))


def _rows(store: Store, frame: Any) -> list[str | Document]:
    """Only columns that the collection has as evidence are read, so never one of labels."""
    from evipath.loaders import columns, frames
    from evipath.loaders.layouts import Layout

    table = frames.to_table(frame)
    with store.reading():
        paths = set(store.names("path").values())
        last = list(store.names("node", store.document_numbers()[-1:]).values())
        layout = Layout.to_classify(table, paths, next(iter(store.documents(last).values()), None))
        known = set(store.names("node").values()) if layout.references else set()
    documents = layout.documents(table, known)
    if layout.text or layout.references:
        return [replace(of, id=of.id or f"row {at}") for at, of in enumerate(documents, 1)]
    if layout.id is None:
        raise InputError(
            f"{table.name}: no column of ids or of the collection's text "
            f"among {columns.listing(table)}"
        )
    return [as_target(each.id) for each in documents]
