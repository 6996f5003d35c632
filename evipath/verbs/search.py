"""Find documents by their words, from the store's own index and without a snapshot."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set

import numpy as np

from evipath.engine.method import check_number
from evipath.graph.codec import caption
from evipath.graph.store import Relation, Store
from evipath.results.matches import Match, Matches
from evipath.results.names import SEPARATOR
from evipath.support.errors import InputError
from evipath.support.lists import is_among, key_pairs, pair_keys
from evipath.support.records import Document
from evipath.text.analyser import Analyser, is_verbatim
from evipath.verbs.workspace import Workspace

SATURATION, LENGTH_WEIGHT = 1.2, 0.75  # k1 and b of BM25 (Robertson and Zaragoza, 2009)
SNIPPET_WORDS, WORDS_BEFORE, SNIPPET_CHARACTERS = 14, 4, 200
CHARACTERS_SEARCHED = 200_000


def found(workspace: Workspace, words: str | Iterable[str], count: int) -> Matches:
    check_number("count", count, 1, 10**9)
    query = words if isinstance(words, str) else " ".join(map(str, words))
    store, analyser = workspace.store, workspace.analyser()
    terms = {term for term, _ in analyser.terms("", query.encode(errors="replace").decode())}
    if not terms:
        raise InputError(f"{query!r} has no word to search for; the commonest are not indexed")
    with store.reading():
        ids = best_matches(store, sorted(terms), count)
        documents, labellings = store.documents(ids), store.labellings(ids)
    return Matches(
        [
            Match(id, SEPARATOR.join(of.labels), caption(each), snippet_of(each, terms, analyser))
            for id in ids
            if (each := documents.get(id)) and (of := labellings.get(id))
        ]
    )


def best_matches(store: Store, terms: list[str], count: int) -> list[str]:
    """Those with more of the terms first, and then by BM25."""
    numbers = np.array(list(store.numbers("term", terms).values()), np.int32)
    if not len(numbers) or not len(edges := store.edges(Relation.CONTAINS, numbers, "in")):
        return []
    pairs, pair = np.unique(pair_keys(edges[:, 0], edges[:, 1]), return_inverse=True)
    uses, (holder, term) = np.bincount(pair, edges[:, 3]), key_pairs(pairs).T
    _, term, holders = np.unique(term, return_inverse=True, return_counts=True)
    rarity = np.log1p((len(store.document_numbers()) - holders + 0.5) / (holders + 0.5))

    # Lengths are read, and averaged, only for documents with enough terms to be listed.
    documents, held = np.unique(holder, return_counts=True)
    enough = held >= np.sort(held)[-count:][0]
    documents, held = documents[enough], held[enough]
    paths = store.edges(Relation.HAS_PATH, documents)
    lengths = np.bincount(np.searchsorted(documents, paths[:, 0]), paths[:, 3], len(documents))
    damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / (lengths.mean() or 1))

    kept = is_among(holder, documents)
    row, uses = np.searchsorted(documents, holder[kept]), uses[kept]
    scores = np.bincount(row, rarity[term[kept]] * uses / (uses + damping[row]))
    merit = (held + scores / (scores.max() + 1)).round(9)
    best = merit >= np.sort(merit)[-count:][0]
    names = store.names("node", documents[best])
    order = sorted(zip(-merit[best], map(names.__getitem__, documents[best].tolist()), strict=True))
    return [id for _, id in order[:count]]


def snippet_of(document: Document, terms: Set[str], analyser: Analyser) -> str:
    """The passage with most of the terms. The title has a column of its own."""
    best, most = "", -1
    for path, text in (document.fields or {}).items():
        if is_verbatim(path) or text == document.title:
            continue
        words = re.findall(r"\S+", text[:CHARACTERS_SEARCHED])
        hits = [terms & {term for term, _ in analyser.terms("", word)} for word in words]
        starts = [max(at - WORDS_BEFORE, 0) for at, hit in enumerate(hits) if hit]
        for start in starts or [0] * bool(words):
            end = start + SNIPPET_WORDS
            if (number := len(set().union(*hits[start:end]))) > most:
                passage = " ".join(words[start:end])[:SNIPPET_CHARACTERS]
                best, most = "... " * (start > 0) + passage + " ..." * (end < len(words)), number
    return best
