"""The collection's label field and evidence fields, which can be switched at any time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from evipath.graph.store import WITHHELD, Change, Labelling, Store
from evipath.ingest import evidence
from evipath.ingest.history import Work, commit
from evipath.ingest.labels import RENAMED, class_spellings, settled
from evipath.ingest.vocabularies import stored_vocabulary
from evipath.loaders.roles import Reread, is_label_field, reread
from evipath.queries import lookup
from evipath.results.summaries import Loaded
from evipath.results.tables import some_of
from evipath.support.errors import InputError
from evipath.support.limits import check_name
from evipath.support.marks import mark_of
from evipath.support.records import Corpus, Document, Reading, Record, Source
from evipath.text.analyser import Analyser
from evipath.text.counts import count_terms

ROLES = "roles"
"""The setting with the `label` and the `text` that were switched to. None means as loaded."""
AS_LOADED = "auto"


def switch(store: Store, label: str | None, text: Sequence[str] | None, overwrite: bool) -> Loaded:
    """Derive every document's labels and evidence from its records again."""
    said = [f"--label {label}"] * (label is not None) + [f"--text {','.join(text or ())}"] * (
        text is not None
    )
    with store.writing():
        settings, stored = store.settings(), lookup.labelled_documents(store)
        before = settings.get(ROLES) or {"label": None, "text": None}
        documents = [_with_records(each, before["label"] is None) for each in stored]
        roles = _wanted(before, label, text, documents)
        documents, found = _reread(documents, roles)
        _require(found, roles if label is not None else {}, text is not None)
        withheld = sorted({p for d in documents for r in d.records for p in r.reading.withheld})
        change, loaded = Change(), Loaded()
        for old, new in zip(stored, documents, strict=True):
            new = evidence.withholding(new, withheld)
            same = (new.fields, new.elements) == (old.fields, old.elements)
            loaded.unchanged, loaded.replaced = (
                loaded.unchanged + same,
                loaded.replaced + (not same),
            )
            if not same or not evidence.are_same(old.records, new.records):
                change.documents.append(new)
        if label is not None:
            _plan_labels(store, settings, documents, change, loaded, overwrite)
        wanted = {ROLES: roles} | (
            {WITHHELD: withheld} if settings.get(WITHHELD) is not None else {}
        )
        change.settings = {name: of for name, of in wanted.items() if of != settings.get(name)}
        change.counts = count_terms(change.documents, Analyser(**settings["analyser"]))
        commit(store, change, Work("change of roles", " ".join(said), [mark_of(repr(said))]))
    return loaded


def apply(corpus: Corpus, settings: Mapping[str, Any], options: Mapping[str, Any]) -> Corpus:
    """A load follows the collection's roles, where it names none of its own."""
    roles = {
        role: None if options.get(role) is not None else value
        for role, value in (settings.get(ROLES) or {}).items()
    }
    if all(value is None for value in roles.values()):
        return corpus
    texts = [
        replace(d, records=evidence.records_of(d)) for d in corpus.documents if d.fields is not None
    ]
    documents, _ = _reread(texts, roles)
    if roles["label"] is not None:
        documents = [replace(d, labels=evidence.source_labels(d.records)) for d in documents]
        corpus.notes.append(f"labels are from {roles['label']!r}, the collection's label field")
    withheld = corpus.withheld
    if withheld is not None:
        withheld = sorted({p for d in documents for r in d.records for p in r.reading.withheld})
    others = [document for document in corpus.documents if document.fields is None]
    return replace(corpus, documents=documents + others, withheld=withheld)


def _with_records(document: Document, as_loaded: bool) -> Document:
    """Labels that no record has get one, or switching back would lose them."""
    labels = document.labels if document.labelled_by == "source" and as_loaded else ()
    records = evidence.records_of(replace(document, labels=labels))
    if labels and not evidence.source_labels(records):
        reading = Reading(labels=labels)
        records = (*records, Record({"label": "\n".join(labels)}, Source(label="label"), reading))
    return replace(document, records=records)


def _wanted(
    before: Mapping[str, Any],
    label: str | None,
    text: Sequence[str] | None,
    documents: Sequence[Document],
) -> dict[str, Any]:
    """To name a field that sources were loaded with is to go back to how each was loaded."""
    roles = dict(before)
    if label is not None:
        sources = {record.source for document in documents for record in document.records}
        back = before["label"] not in (None, label) and any(
            is_label_field(s, label) for s in sources
        )
        roles["label"] = None if back or label == AS_LOADED else label
    if text is not None:
        roles["text"] = None if list(text) == [AS_LOADED] else list(text)
    return roles


def _reread(
    documents: Sequence[Document], roles: Mapping[str, Any]
) -> tuple[list[Document], Reread]:
    records = [record for document in documents for record in document.records]
    found = reread(records, roles["label"], roles["text"])
    read = map(Record.read_as, records, found.readings)
    return [evidence.derived(d, [*islice(read, len(d.records))]) for d in documents], found


def _require(found: Reread, roles: Mapping[str, Any], names_text: bool) -> None:
    missing = [roles["label"]] if roles.get("label") and not found.label_found else []
    if missing := missing + (found.missing_text if names_text else []):
        raise InputError(
            f"no record has the field {missing[0]!r}; the fields are {some_of(found.fields, 40)}"
        )


def _plan_labels(
    store: Store,
    settings: Mapping[str, Any],
    documents: Sequence[Document],
    change: Change,
    loaded: Loaded,
    overwrite: bool,
) -> None:
    """The old field's labels go, even where the new field has none."""
    stored = store.labellings()
    offered = {document.id: evidence.source_labels(document.records) for document in documents}
    staying = {label for of in stored.values() if of.origin != "source" for label in of.labels}
    given = [label for labels in offered.values() for label in labels]
    spelling = class_spellings(given, staying, settings.get(RENAMED), stored_vocabulary(store))
    for label in spelling:
        check_name(label, "a label")
    for id, labels in offered.items():
        old, new = stored[id], Labelling(tuple(sorted({spelling[label] for label in labels})))
        final = new if old.origin == "source" and not old.mark else settled(old, new, overwrite)
        if final is None:
            loaded.kept_corrections.append(id)
        elif final != old:
            change.labellings[id] = final
            loaded.relabelled += 1
