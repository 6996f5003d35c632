"""Load, relabel and delete: decide what must change, the same way for every store."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from evipath.graph.store import WITHHELD, Change, Labelling, Store
from evipath.ingest.validation import checked, class_spellings
from evipath.queries.lookup import require_documents
from evipath.results.summaries import Loaded
from evipath.support.collector import collector_paused
from evipath.support.errors import InputError
from evipath.support.limits import check_name
from evipath.support.records import Corpus, Document, Links
from evipath.text.analyser import Analyser
from evipath.text.counts import count_terms
from evipath.text.identifiers import preferred_first


@collector_paused()
def load(
    store: Store,
    corpus: Corpus,
    language: str | None = None,
    overwrite_labels: bool = False,
    sources: Sequence[str] = (),
) -> Loaded:
    """Validate everything, then write what differs from the store.

    `sources` are marks of the files read, kept so that no output overwrites one of them.
    """
    corpus = checked(corpus)
    if corpus.analyser and not language:
        analyser, language = Analyser(**corpus.analyser), corpus.analyser["language"]
    else:
        analyser = Analyser(language or "english")
    loaded = Loaded(skipped=dict(corpus.skipped), notes=corpus.notes)
    loaded.references = corpus.match_rate._asdict() if corpus.match_rate else None
    change = Change(
        links=corpus.links, deleted=list(corpus.absorbed), sources=list(sources) or ["memory"]
    )
    with store.writing(create=True):
        stored = store.settings()
        if settings := stored.get("analyser"):
            if language and analyser.language != settings["language"]:
                raise InputError(
                    f"{store.name} holds {settings['language']} text; "
                    f"load {analyser.language} into a store of its own"
                )
            analyser = Analyser(**settings)
        else:
            change.settings["analyser"] = analyser.settings()
        if corpus.withheld is not None:
            withheld = sorted({*stored.get(WITHHELD, ()), *corpus.withheld})
            if withheld != stored.get(WITHHELD):
                change.settings[WITHHELD] = withheld
        known = stored.get("sources", [])
        if not set(sources).issubset(known):
            change.settings["sources"] = sorted({*known, *sources})
        ids = [document.id for document in corpus.documents] if settings else []  # else it is new
        _plan_documents(store, ids, corpus.documents, change, loaded)
        change.unlinks = Links.join([change.unlinks, corpus.unlinks])
        _plan_labels(store, ids, corpus.documents, change, loaded, overwrite_labels)
        for id in corpus.corrected:
            if id in change.labellings:
                change.labellings[id] = change.labellings[id]._replace(loaded=None)
        change.counts = count_terms(change.documents, analyser)
        store.write(change)
    return loaded


def relabel(
    store: Store, labels: Mapping[str, Sequence[str]], classes: Sequence[str]
) -> dict[str, tuple[str, ...]]:
    """Correct documents' labels, spelt as in `classes` where they match; returns them."""
    given = [label for listed in labels.values() for label in listed]
    for label in given:
        check_name(label, "a class")
    spelling = class_spellings(given, classes)
    corrections = {
        id: Labelling(tuple(sorted({spelling[label] for label in listed})), None)
        for id, listed in labels.items()
    }
    with store.writing():
        require_documents(store, list(labels))
        store.write(Change(labellings=corrections))
    return {id: correction.labels for id, correction in corrections.items()}


def delete(store: Store, ids: Sequence[str]) -> None:
    with store.writing():
        require_documents(store, ids)
        store.write(Change(deleted=list(dict.fromkeys(ids))))


def _plan_documents(
    store: Store, known: list[str], documents: list[Document], change: Change, loaded: Loaded
) -> None:
    stored = store.documents(known)
    dropped = []
    for document in documents:
        old = stored.get(document.id)
        if old is None:
            change.documents.append(document)
            loaded.added += 1
            continue
        text_from = old if document.fields is None else document
        new = replace(
            document,
            labels=(),
            fields=text_from.fields,
            title=document.title or text_from.title,
            elements=text_from.elements or None,
            references=old.references if document.references is None else (*document.references,),
            aliases=preferred_first([*old.aliases, *document.aliases]),
            work=document.work or old.work,
        )
        if replace(new, aliases=old.aliases) == old and len(new.aliases) <= len(old.aliases):
            loaded.unchanged += 1
            continue
        change.documents.append(new)
        loaded.replaced += 1
        still_cited = set(new.references or ())
        dropped += [(old.id, id) for id in old.references or () if id not in still_cited]
    change.unlinks = Links.from_pairs(dropped)


def _plan_labels(
    store: Store,
    known: list[str],
    documents: list[Document],
    change: Change,
    loaded: Loaded,
    overwrite: bool,
) -> None:
    stored = store.labellings(known)
    spelling = class_spellings((c for d in documents for c in d.labels), store.class_dsets())
    loaded.notes += [f"read the class {a!r} as {b!r}" for a, b in spelling.items() if a != b]

    @cache
    def from_source(labels: tuple[str, ...]) -> Labelling:
        labels = tuple(sorted({spelling[label] for label in labels}))
        return Labelling(labels, labels)

    for document in documents:
        old, new = stored.get(document.id), from_source(tuple(document.labels))
        if old is None:
            change.labellings[document.id] = new
        elif not new.labels or new.labels == old.labels:
            continue
        elif old.corrected and not overwrite:
            loaded.kept_corrections.append(document.id)
        else:
            change.labellings[document.id] = new
            loaded.relabelled += 1
