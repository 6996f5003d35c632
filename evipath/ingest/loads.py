"""One load: decide what must change, the same way for every store."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evipath.graph.store import WITHHELD, Change, Labelling, Store
from evipath.ingest import evidence
from evipath.ingest.history import Work, commit
from evipath.ingest.inverses import Inverse
from evipath.ingest.label_plans import offered_labels, plan_classes, plan_labels
from evipath.ingest.parts import same_parts
from evipath.ingest.reference_notes import NO_MATCH
from evipath.ingest.validation import checked
from evipath.results.summaries import Loaded
from evipath.results.tables import counted, some_of
from evipath.support.collector import collector_paused
from evipath.support.errors import InputError
from evipath.support.marks import mark_of
from evipath.support.records import TABLE, Concept, Corpus, Document, Links
from evipath.text.analyser import Analyser
from evipath.text.counts import count_terms
from evipath.text.identifiers import preferred_first


@dataclass
class Order:
    """What is asked of a load, beside its corpus."""

    language: str | None = None
    overwrite_labels: bool = False
    names: Sequence[str] = ()
    """Of the sources, for the history."""
    sources: Sequence[str] = ()
    """Marks of the files read, kept so that no output overwrites one of them."""
    content: str = ""
    """A mark of what was read, which is the same under any file name."""
    kind: str = "load"
    after: int = 0
    vocabulary: Sequence[Concept] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    also: Callable[[Inverse], None] | None = None


def content_mark(corpus: Corpus) -> str:
    ids = (str(document.id) for document in corpus.documents)
    ends = map(str, corpus.links.ids)
    return mark_of(
        "\n".join([*ids, str(len(corpus.links)), *ends]).encode(errors="replace").decode()
    )


@collector_paused()
def load(store: Store, corpus: Corpus, order: Order | None = None) -> Loaded:
    """Validate everything, then write what differs from the store."""
    order = order or Order()
    tabled = _take_tables_of_labels(corpus.documents)
    corpus = checked(corpus)
    Analyser(order.language or "none")  # a wrong name is refused before a store is made
    loaded = Loaded(skipped=dict(corpus.skipped), notes=corpus.notes)
    loaded.references = corpus.match_rate._asdict() if corpus.match_rate else None
    change = Change(links=corpus.links, deleted=list(corpus.absorbed))
    with store.writing(create=True):
        stored = store.settings()
        analyser = _analyser(store, stored, corpus, order.language)
        withheld = {*(stored.get(WITHHELD) or ()), *(corpus.withheld or ())}
        wanted = order.settings | {"analyser": analyser.settings()}
        wanted["sources"] = sorted({*stored.get("sources", ()), *order.sources})
        if corpus.withheld is not None:
            wanted[WITHHELD] = sorted(withheld)
        change.settings = {name: of for name, of in wanted.items() if of != stored.get(name)}
        ids = [document.id for document in corpus.documents] if stored else []
        documents = _plan_documents(store.documents(ids), corpus, withheld, change, loaded)
        if stored and withheld != set(stored.get(WITHHELD) or ()):
            _withhold_from_others(store, {*ids, *corpus.absorbed}, withheld, change, loaded)
        change.unlinks = Links.join([change.unlinks, corpus.unlinks])
        classes = plan_classes(store, stored, order.vocabulary, change, loaded)
        offered = offered_labels(
            store, classes, replace(corpus, documents=documents), tabled, loaded
        )
        present = store.labellings(ids) | change.labellings
        plan_labels(present, offered, change, loaded, order.overwrite_labels)
        _take_back_labels(corpus.unlabelled, present, offered, change, loaded)
        if not stored and _cites_none_of_its_own(corpus):
            loaded.notes.append(NO_MATCH)
        change.counts = count_terms(change.documents, analyser)
        read = [d.id for d in documents if d.fields is not None and d.id not in corpus.rematched]
        commit(store, change, _work(store, order, corpus, loaded), read or None, order.also)
    return loaded


def _take_back_labels(
    ids: Collection[str],
    present: Mapping[str, Labelling],
    offered: Mapping[str, Labelling],
    change: Change,
    loaded: Loaded,
) -> None:
    for id in ids:
        old = present.get(id)
        if old and old.labels and old.origin == "source" and not offered[id].labels:
            change.labellings[id] = Labelling()
            loaded.relabelled += 1


def _cites_none_of_its_own(corpus: Corpus) -> bool:
    """Of plain tables and links; exports are told as they are matched."""
    if corpus.withheld is not None or not len(corpus.links) or len(corpus.documents) < 2:
        return False
    ids = {document.id for document in corpus.documents}
    inside = np.array([id in ids for id in corpus.links.ids])
    return not (inside[corpus.links.sources] & inside[corpus.links.targets]).any()


def _work(store: Store, order: Order, corpus: Corpus, loaded: Loaded) -> Work:
    summary = (
        f"{some_of(order.names) or 'from Python'}: {loaded.added:,} added, "
        f"{loaded.replaced:,} replaced, {loaded.relabelled:,} relabelled"
    )
    if order.kind == "split":
        summary = f"{some_of(order.names)} into {loaded.added + 1:,} documents"
    if order.vocabulary:
        summary += f", {counted(len(order.vocabulary), 'class', 'classes')} named"
    marks = [mark_of(" ".join(order.sources))] if order.sources else []
    if not store.files():  # a file is never left unfinished
        marks.append(order.content or content_mark(corpus))
    return Work(order.kind, summary, marks, order.sources or ["memory"], order.after)


def _analyser(
    store: Store, stored: Mapping[str, Any], corpus: Corpus, language: str | None
) -> Analyser:
    """The first load fixes it, for as long as the store holds any term."""
    asked = Analyser(**corpus.analyser) if corpus.analyser else Analyser(language or "english")
    if not (settings := stored.get("analyser")):
        return asked
    if not (language or corpus.analyser) or asked.language == settings["language"]:
        return Analyser(**settings)
    if store.count("term"):
        raise InputError(
            f"{store.name} holds {settings['language']} text; "
            f"load {asked.language} into a store of its own"
        )
    return asked


def _take_tables_of_labels(documents: Sequence[Document]) -> set[str]:
    """The ids that a table without text labels. A row that says no more than that is no record."""
    tabled = set()
    for document in documents:
        if getattr(document, "fields", True) is None and len(document.records) == 1:
            (record,) = document.records
            if record.source.format == TABLE and document.labels:
                tabled.add(document.id)
            if record.keys() <= {record.source.label, *record.source.reserved}:
                document.records = ()
    return tabled


def _plan_documents(
    stored: Mapping[str, Document],
    corpus: Corpus,
    withheld: Collection[str],
    change: Change,
    loaded: Loaded,
) -> list[Document]:
    """Returns the documents that the load takes."""
    taken, dropped = [], []
    for document in corpus.documents:
        old = stored.get(document.id)
        if old is None and document.fields is None and document.labelled_by == "prediction":
            reason = "predictions for documents that are not in the collection"
            loaded.skipped[reason] = loaded.skipped.get(reason, 0) + 1
            continue
        taken.append(document)
        if old is None:
            change.documents.append(evidence.withholding(document, withheld))
            loaded.added += 1
            continue
        new = evidence.withholding(_updated(old, document), withheld)
        same = replace(new, aliases=old.aliases) == old and len(new.aliases) <= len(old.aliases)
        if same and evidence.are_same(old.records, new.records) and same_parts(old, new):
            loaded.unchanged += 1
            continue
        change.documents.append(new)
        loaded.replaced += not same
        loaded.unchanged += same
        still_cited = set(new.references or ())
        dropped += [(old.id, id) for id in old.references or () if id not in still_cited]
    change.unlinks = Links.from_pairs(dropped)
    return taken


def _updated(old: Document, given: Document) -> Document:
    text_from = old if given.fields is None else given
    if given.records and not given.work:  # an export's records are combined as it is matched
        text_from = evidence.derived(
            given, evidence.combined(evidence.records_of(old), given.records)
        )
    keeps_title = given.fields is None or (
        old.title and old.title in (text_from.fields or {}).values()
    )
    return replace(
        given,
        labels=(),
        fields=text_from.fields,
        title=given.title or (old.title if keeps_title else ""),
        elements=text_from.elements or None,
        references=old.references if given.references is None else (*given.references,),
        aliases=preferred_first([*(() if given.apart else old.aliases), *given.aliases]),
        parts=given.parts if given.work else old.parts,
        apart=given.apart or old.apart,
        work=given.work or old.work,
        records=text_from.records,
    )


def _withhold_from_others(
    store: Store, done: Collection[str], withheld: Collection[str], change: Change, loaded: Loaded
) -> None:
    before = len(change.documents)
    for id, document in store.documents().items():
        if id not in done and (less := evidence.withholding(document, withheld)) is not document:
            less.records = evidence.records_of(document)
            change.documents.append(less)
    if count := len(change.documents) - before:
        loaded.notes.append(
            f"the same fields stop being evidence in {count:,} stored documents; their records "
            "keep them, and `undo` or `load STORE --label FIELD` brings them back"
        )
