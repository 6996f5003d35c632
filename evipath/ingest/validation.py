"""Check and tidy a corpus before anything is written."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from evipath.graph.store import MOST_PATHS
from evipath.ingest.evidence import records_of
from evipath.ingest.labels import ORIGINS
from evipath.support.errors import InputError
from evipath.support.limits import check_classes, check_name
from evipath.support.lists import distinct, key_pairs, pair_keys
from evipath.support.records import Corpus, Document, Links

LONGEST_TEXT = 100_000_000


def checked(corpus: Corpus) -> Corpus:
    """The corpus with each id once, and its references among the distinct links."""
    skipped = corpus.skipped.copy()
    documents: dict[str, Document] = {}
    paths: set[str] = set()
    classes: set[str] = set()
    several: list[str] = []
    for document in corpus.documents:
        _check_document(document, paths, classes)
        check_classes(len(classes), document.origin or "the documents")
        if earlier := documents.get(document.id):
            if earlier == document:
                skipped["repeated documents"] += 1
            elif _disagree(earlier, document):
                several.append(document.id)
            document = _merged(earlier, document)
        documents[document.id] = document
    if len(paths) > MOST_PATHS:
        raise InputError(f"the sources have {len(paths):,} paths; the limit is {MOST_PATHS:,}")
    citing = () if corpus.analyser else documents.values()
    cited = ((d.id, id) for d in citing for id in d.references or ())
    links = _distinct_links(Links.join([corpus.links, Links.from_pairs(cited)]), skipped)
    for id in links.ids:
        if id not in documents:
            check_name(id, "the id at the end of a link")
    notes = list(corpus.notes)
    if several:
        notes.append(
            f"{len(several):,} records repeat an id with another label, such as {several[0]!r}; "
            "those documents have every label given"
        )
    return replace(
        corpus, documents=list(documents.values()), links=links, skipped=+skipped, notes=notes
    )


def check_document(document: Document) -> None:
    _check_document(document, set(), set())


def _check_document(document: Document, paths: set[str], classes: set[str]) -> None:
    """`paths` and `classes` are the names found sound so far."""
    if not isinstance(document, Document):
        raise InputError(f"expected a Document; got {type(document).__name__}")
    check_name(document.id, "the id", document.origin)
    where = document.origin or f"document {document.id!r}"
    if isinstance(document.labels, str) or isinstance(document.references, str):
        raise InputError(f"{where}: labels and references must be sequences, not one string")
    for seen, names, what in (
        (classes, document.labels, "a label"),
        (paths, document.fields or (), "a path"),
        (paths, document.elements or (), "a path"),
    ):
        if not seen.issuperset(names):
            for name in names:
                check_name(name, what, where)
            seen.update(names)
    texts = [document.title, *(document.fields or {}).values()]
    for record in document.records:
        texts += filterfalse(str.isascii, record.values())
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"{where}: a field must be text; got {type(text).__name__}")
        if len(text) > LONGEST_TEXT:
            raise InputError(f"{where}: a field has over {LONGEST_TEXT:,} characters, the limit")
        if not text.isascii():
            try:
                text.encode()
            except UnicodeEncodeError:
                raise InputError(f"{where}: the text holds half of a surrogate pair") from None


def _disagree(one: Document, other: Document) -> bool:
    alike = one.labels and other.labels and one.labelled_by == other.labelled_by
    return bool(alike) and set(one.labels) != set(other.labels)


def _merged(earlier: Document, later: Document) -> Document:
    """Two records with one id add up, unless their texts contradict each other."""
    fields = earlier.fields
    for path, text in (later.fields or {}).items():
        before = (fields or {}).get(path)
        if before and text and before != text:
            places = " and ".join(filter(None, [earlier.origin, later.origin])) or "two documents"
            raise InputError(f"{places} share the id {later.id!r} but differ in {path!r}")
        fields = (fields or {}) | {path: before or text}
    references = earlier.references
    if later.references is not None:
        references = tuple(dict.fromkeys([*(references or ()), *later.references]))
    labelled = [each for each in (earlier, later) if each.labels] or [earlier]
    # A table of labels that comes with its sources takes the place of their labels.
    best = min((each.labelled_by or "source" for each in labelled), key=ORIGINS.index)
    labelled = [each for each in labelled if (each.labelled_by or "source") == best]
    both = earlier.fields is not None and later.fields is not None
    records = [records_of(each) if both else each.records for each in (earlier, later)]
    return replace(
        earlier,
        fields=fields,
        labels=tuple(label for each in labelled for label in each.labels),
        labelled_by=labelled[0].labelled_by,
        records=(*records[0], *(each for each in records[1] if each not in records[0]))
        if earlier.records or later.records
        else (),
        references=references,
        title=earlier.title or later.title,
        elements=earlier.elements or later.elements,
        aliases=tuple(dict.fromkeys([*earlier.aliases, *later.aliases])),
        work=earlier.work or later.work,
    )


def _distinct_links(links: Links, skipped: Counter[str]) -> Links:
    apart = links.sources != links.targets
    pairs = key_pairs(distinct(pair_keys(links.sources[apart], links.targets[apart])))
    skipped["links from a document to itself"] += len(links) - int(apart.sum())
    skipped["repeated links"] += int(apart.sum()) - len(pairs)
    used = np.zeros(len(links.ids), bool)
    used[pairs] = True
    moved = np.cumsum(used, dtype=np.int32) - 1
    ids = [id for id, kept in zip(links.ids, used.tolist(), strict=True) if kept]
    return Links(ids, moved[pairs[:, 0]], moved[pairs[:, 1]])
