"""Fit the records of exports to what a store holds, so that the order of loading does not matter.

A new paper can be what a stored reference meant, so all stored records are read and matched again.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, reduce
from itertools import chain, compress
from operator import not_
from typing import NamedTuple

import numpy as np

from evipath.graph.store import WITHHELD, Relation, Store
from evipath.ingest.duplicates import identity, merged, named, same_papers
from evipath.ingest.labels import is_held, outranks
from evipath.ingest.references import match
from evipath.queries import lookup
from evipath.support.errors import MissingStore
from evipath.support.records import Corpus, Document, Links, MatchRate
from evipath.text.finder import Finder
from evipath.text.identifiers import identifier, preferred_first

_SECOND_RECORDS = "second records of a paper, which were merged"
_IDENTIFIER = re.compile(r"10\.\d{4,9}[/%]|pmid|PMID|pubmed\.|openalex\.")


def needs_reconciling(store: Store, corpus: Corpus) -> bool:
    """Whether any record, id or reference could be another spelling of something known."""
    if corpus.withheld is not None or any(document.work for document in corpus.documents):
        return True
    with suppress(MissingStore):
        if store.settings().get(WITHHELD) is not None:
            return True
    lists = (
        corpus.links.ids,
        (document.id for document in corpus.documents),
        (id for document in corpus.documents for id in document.references or ()),
    )
    suspects = filter(_IDENTIFIER.search, set(map(str, chain(*lists))))
    return any(map(identifier, suspects))


def reconciled(store: Store, stored: Mapping[str, Document], corpus: Corpus) -> Corpus:
    """`stored` is every document of the store."""
    withheld = store.settings().get(WITHHELD)
    if withheld is not None or any(document.work for document in corpus.documents):
        corpus = _with_works(store, stored, corpus)
    return _respelt(store, stored, corpus)


class _Papers(NamedTuple):
    """One document for each paper, stored or new."""

    by_id: dict[str, Document]
    given: list[str]
    """Those that this load has a record of."""
    absorbed: dict[str, str]
    second_records: int
    plain: list[Document]
    """The load's documents that are no paper of any export."""


def _papers(stored: Mapping[str, Document], loaded: list[Document]) -> _Papers:
    # A table of ids and labels makes no record, but a row with a DOI and a text does.
    is_record = [bool(d.work or (d.fields is not None and identity(d).ids)) for d in loaded]
    everything = [*(stored[id] for id in sorted(stored)), *compress(loaded, is_record)]
    papers = _Papers({}, [], {}, 0, list(compress(loaded, map(not_, is_record))))
    taken, seconds = set(stored), 0
    for places in same_papers(everything, len(stored)):
        old = [everything[place] for place in places if place < len(stored)]
        new = [everything[place] for place in places if place >= len(stored)]
        if not any(each.work for each in old + new):
            papers.plain.extend(new)
            papers.by_id.update((each.id, each) for each in (old or new)[:1])
            continue
        paper = reduce(merged, old + new)
        if not old:
            paper = named(paper, preferred_first(each.id for each in new) + paper.aliases, taken)
            taken.add(paper.id)
        papers.absorbed.update((each.id, paper.id) for each in old[1:])
        papers.by_id[paper.id] = paper
        if new:
            papers.given.append(paper.id)
            seconds += len(new) - 1
    return papers._replace(second_records=seconds)


def _with_works(store: Store, stored: Mapping[str, Document], corpus: Corpus) -> Corpus:
    papers, given, absorbed, second_records, plain = _papers(stored, corpus.documents)
    works = {id: paper.work for id, paper in papers.items() if paper.work}
    identities = {id: identity(paper) for id, paper in papers.items()}
    matches = match({id: work.cited for id, work in works.items()}, identities)
    for id, work in works.items():
        cited = {matches.ids[reference] for reference in work.cited} - {id, ""}
        papers[id] = replace(papers[id], references=tuple(sorted(cited)))
    changed = [id for id in works if id in stored and papers[id] != stored[id]]
    ends = [end for id in given for end in papers[id].references or ()]
    ambiguous = sum(each in matches.ambiguous for id in given for each in works[id].cited)
    corpus = replace(
        corpus,
        documents=[papers[id] for id in dict.fromkeys(given + changed)] + plain,
        skipped=corpus.skipped + Counter({_SECOND_RECORDS: second_records}),
        withheld=corpus.withheld or [],
        absorbed=absorbed,
        rematched=set(changed).difference(given),
        match_rate=MatchRate(len(ends), sum(map(papers.__contains__, ends)), ambiguous),
    )
    if absorbed:
        _inherit_labels(store, corpus)
    return corpus


def _inherit_labels(store: Store, corpus: Corpus) -> None:
    """Where a third record shows two stored documents to be one, neither's labels are lost."""
    labellings = store.labellings([*corpus.absorbed, *corpus.absorbed.values()])
    for id, heir in corpus.absorbed.items():
        labelling, own = labellings[id], corpus.labellings.get(heir, labellings[heir])
        if is_held(labelling) and (not is_held(own) or outranks(labelling.origin, own.origin)):
            corpus.labellings[heir] = labelling


def _respelt(store: Store, stored: Mapping[str, Document], corpus: Corpus) -> Corpus:
    """Plain tables and links may call a paper by any of its identifiers."""
    kept = {id: document for id, document in stored.items() if id not in corpus.absorbed}
    works = [document for document in corpus.documents if document.work]
    finder, plain = Finder([*kept.values(), *works]), []
    own_ids = {document.id for document in corpus.documents if document.echo}
    for document in sorted(corpus.documents, key=lambda document: document.fields is None):
        if not document.work:
            find = finder.by_id if document.fields is None else finder.by_identifier
            id = find(document.id)
            if document.echo and id in own_ids:
                id = document.id
            if not id:
                finder.add(document)
            plain.append(replace(document, id=id or document.id))

    @cache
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
    return lookup.links(store, np.concatenate(edges))
