"""Check and tidy a corpus before anything is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evipath.graph.store import MOST_PATHS
from evipath.support.errors import InputError
from evipath.support.limits import check_name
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
        if earlier := documents.get(document.id):
            if earlier == document:
                skipped["repeated documents"] += 1
            elif earlier.labels and document.labels and set(earlier.labels) != set(document.labels):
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


def class_spellings(given: Iterable[str], stored: Iterable[str]) -> dict[str, str]:
    """One spelling for each class: the stored one, or else the commonest."""
    uses = Counter(given)
    stored = sorted(stored)
    chosen: dict[str, str] = {}
    for label in [*stored, *sorted(uses, key=lambda label: (-uses[label], label))]:
        chosen.setdefault(_folded(label), label.strip())
    return {label: label if label in stored else chosen[_folded(label)] for label in uses}


def _folded(label: str) -> str:
    return " ".join(label.split()).casefold()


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
    for text in (document.title, *(document.fields or {}).values()):
        if not isinstance(text, str):
            raise InputError(f"{where}: a field must be text; got {type(text).__name__}")
        if len(text) > LONGEST_TEXT:
            raise InputError(f"{where}: a field has over {LONGEST_TEXT:,} characters, the limit")
        if not text.isascii():
            try:
                text.encode()
            except UnicodeEncodeError:
                raise InputError(f"{where}: the text holds half of a surrogate pair") from None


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
    return replace(
        earlier,
        fields=fields,
        labels=(*earlier.labels, *later.labels),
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
