"""List the documents that were merged from several records, and split one again."""

from __future__ import annotations

from dataclasses import replace

from evipath.graph.store import Store
from evipath.ingest import roles
from evipath.ingest.duplicates import identity, named, work_of
from evipath.ingest.evidence import combined, derived, is_export
from evipath.ingest.loads import Order, load
from evipath.ingest.papers import Papers, with_papers
from evipath.ingest.parts import file_of, is_row, labels_of, rival_labels, updated_parts
from evipath.queries.lookup import require_documents
from evipath.results.merges import MergedRecord, Merges
from evipath.support.errors import InputError
from evipath.support.marks import mark_of
from evipath.support.records import Corpus, Document


def merges(store: Store) -> Merges:
    with store.reading():
        documents = store.documents()
    rows = []
    for id in sorted(id for id, document in documents.items() if document.parts):
        parts, _ = updated_parts([documents[id]], [])
        conflict = "yes" if len(rival_labels(parts)) > 1 else ""
        for part in parts:
            labels, year = "; ".join(labels_of(part)), str(identity(part).year or "")
            rows.append(
                MergedRecord(id, file_of(part), part.id, labels, conflict, year, part.title)
            )
    return Merges(rows)


def split(store: Store, id: str) -> list[str]:
    """Make a document of each record. Returns their ids; the first is still `id`."""
    with store.writing():
        require_documents(store, [id])
        stored = store.documents()
        if not stored[id].parts:
            raise InputError(f"{id!r} was not merged from several records; `merges` lists those")
        corpus = Corpus(_pieces(stored[id], set(stored)), unlabelled={id})
        pieces = {each.id: each for each in roles.apply(corpus, store.settings(), {}).documents}
        corpus = with_papers(store, stored, corpus, Papers(stored | pieces, list(pieces)))
        load(store, corpus, Order(names=[id], kind="split", content=mark_of(f"split {id}")))
    return list(pieces)


def _pieces(whole: Document, taken: set[str]) -> list[Document]:
    parts, _ = updated_parts([whole], [])
    parts.sort(key=lambda part: whole.id not in (part.id, *part.aliases))
    # Columns that tables have added since stay with the id that they were given for.
    theirs = [record for part in parts if is_row(part) for record in part.records]
    added = [each for each in whole.records if not is_export(each) and each not in theirs]
    pieces: list[Document] = []
    for part in parts:
        if pieces:
            piece = named(derived(part, part.records), (part.id, *part.aliases), taken)
        else:
            piece = named(derived(part, combined(part.records, added)), [whole.id], ())
        taken.add(piece.id)
        apart = (*whole.apart, whole.id)
        pieces.append(replace(piece, labels=labels_of(part), work=work_of(part), apart=apart))
    return pieces
