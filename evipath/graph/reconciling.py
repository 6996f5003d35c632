"""Fit the records of exports to what a store holds, so that the order of loading does not matter.

A new paper can be what a stored reference meant, so all stored records are read and matched again.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import chain

import numpy as np

from evipath.errors import MissingStore
from evipath.graph import browsing
from evipath.graph.editing import WITHHELD
from evipath.graph.store import Relation, Store
from evipath.records import Corpus, Document, Links, MatchRate
from evipath.works.finding import Finder
from evipath.works.identifiers import identifier, preferred_first
from evipath.works.matching import match
from evipath.works.merging import identity, merged, named, same_papers

_IDENTIFIER = re.compile(r"10\.\d{4,9}[/%]|pmid|PMID|pubmed\.|openalex\.")


def needs_reconciling(store: Store, corpus: Corpus) -> bool:
    """Whether any record, id or reference could be another spelling of something known."""
    if corpus.withheld is not None or any(document.work for document in corpus.documents):
        return True
    with suppress(MissingStore):
        if WITHHELD in store.settings():
            return True
    lists = (
        corpus.links.ids,
        (document.id for document in corpus.documents),
        (id for document in corpus.documents for id in document.references or ()),
    )
    return any(_IDENTIFIER.search("\n".join(map(str, ids))) for ids in lists)


def reconciled(store: Store, stored: Mapping[str, Document], corpus: Corpus) -> Corpus:
    """`stored` is every document of the store."""
    withheld = store.settings().get(WITHHELD)
    if withheld is not None or any(document.work for document in corpus.documents):
        corpus = _with_works(store, stored, corpus, {*(withheld or ()), *(corpus.withheld or ())})
    return _respelt(store, stored, corpus)


def _with_works(
    store: Store, stored: Mapping[str, Document], corpus: Corpus, withheld: set[str]
) -> Corpus:
    records = [document for document in corpus.documents if document.work]
    plain = [document for document in corpus.documents if not document.work]
    everything = [*(stored[id] for id in sorted(stored)), *records]
    taken, skipped = set(stored), corpus.skipped.copy()
    papers, given = {}, []
    absorbed: dict[str, str] = {}
    for places in same_papers(everything, len(stored)):
        group = [everything[place] for place in places]
        old = [each.id for each, place in zip(group, places, strict=True) if place < len(stored)]
        paper = reduce(merged, group)
        if not old:
            names = preferred_first(each.id for each in group) + paper.aliases
            paper = named(paper, names, taken)
            taken.add(paper.id)
        absorbed |= dict.fromkeys(old[1:], paper.id)
        if len(group) > len(old):
            given.append(paper.id)
            skipped["second records of a paper, which were merged"] += len(group) - len(old) - 1
        papers[paper.id] = paper
    others = {each.id: each for each in plain if each.fields is not None and identity(each).ids}
    identities = {id: identity(paper) for id, paper in (others | papers).items()}
    works = {id: paper.work for id, paper in papers.items() if paper.work}
    matches = match({id: work.cited for id, work in works.items()}, identities)
    for id, work in works.items():
        cited = {matches.ids[reference] for reference in work.cited} - {id, ""}
        fields = {p: text for p, text in (papers[id].fields or {}).items() if p not in withheld}
        papers[id] = replace(papers[id], fields=fields, references=tuple(sorted(cited)))
    changed = [id for id in works if id in stored and papers[id] != stored[id]]
    references = [(id, reference) for id in given for reference in works[id].cited]
    distinct = {(id, matches.ids[reference]) for id, reference in references}
    distinct -= {(id, id) for id in given}
    rate = MatchRate(
        len(distinct),
        sum(cited in identities for _, cited in distinct),
        sum(reference in matches.ambiguous for _, reference in references),
    )
    documents = [papers[id] for id in dict.fromkeys(given + changed)]
    corpus = replace(
        corpus,
        documents=documents + plain,
        skipped=+skipped,
        withheld=sorted(withheld),
        absorbed=absorbed,
        match_rate=rate if records else None,
    )
    if absorbed:
        _inherit_labels(store, corpus)
    return corpus


def _inherit_labels(store: Store, corpus: Corpus) -> None:
    """Where a third record shows two stored documents to be one, neither's labels are lost."""
    labellings = store.labellings([*corpus.absorbed, *corpus.absorbed.values()])
    heirs = {document.id: document for document in corpus.documents if document.work}
    for id, heir in corpus.absorbed.items():
        labelling = labellings[id]
        if labelling.corrected and not labellings[heir].corrected:
            heirs[heir].labels = labelling.labels
            corpus.corrected = [*corpus.corrected, heir]
        elif not heirs[heir].labels and not labellings[heir].labels:
            heirs[heir].labels = labelling.labels


def _respelt(store: Store, stored: Mapping[str, Document], corpus: Corpus) -> Corpus:
    """Plain tables and links may call a paper by any of its identifiers."""
    kept = {id: document for id, document in stored.items() if id not in corpus.absorbed}
    works = [document for document in corpus.documents if document.work]
    finder, plain = Finder([*kept.values(), *works]), []
    for document in sorted(corpus.documents, key=lambda document: document.fields is None):
        if not document.work:
            find = finder.by_id if document.fields is None else finder.by_identifier
            if not (id := find(document.id)):
                finder.add(document)
            plain.append(replace(document, id=id or document.id))

    def spelt(id: str) -> str:
        return finder.by_id(id) or identifier(id) or id

    moved, citing_anew = [], {}
    for citing, cited in _links_to_move(store, kept, finder) if stored else ():
        if citing not in kept or cited not in (kept[citing].references or ()):
            moved.append((citing, cited))
        elif not kept[citing].work:
            citing_anew[citing] = kept[citing]
    given = {document.id for document in plain if document.references is not None}
    plain += [
        Document(id, references=of.references) for id, of in citing_anew.items() if id not in given
    ]
    for document in plain:
        document.references = document.references and tuple(map(spelt, document.references))
    links = Links.from_pairs((spelt(a), spelt(b)) for a, b in chain(corpus.links, moved))
    return replace(corpus, documents=works + plain, links=links, unlinks=Links.from_pairs(moved))


def _links_to_move(store: Store, kept: Mapping[str, Document], finder: Finder) -> Links:
    """The stored links of the stubs and absorbed documents whose ids a document answers to."""
    nodes = store.names("node").items()
    moving = [at for at, id in nodes if id not in kept and finder.by_id(id) not in (None, id)]
    if not moving:
        return Links()
    ends = np.array(moving, np.int32)
    edges = store.edges(Relation.CITES, ends, "out"), store.edges(Relation.CITES, ends, "in")
    return browsing.links(store, np.concatenate(edges))
