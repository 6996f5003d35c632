"""Fit the records of exports to what a store holds, so that the order of loading does not matter.

A new paper can be what a stored reference meant, so all stored records are read and matched again.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from itertools import chain, compress
from operator import not_

import numpy as np

from evipath.graph.store import WITHHELD, Relation, Store
from evipath.ingest.duplicates import identity, merged, named, same_papers
from evipath.ingest.labels import is_held, outranks
from evipath.ingest.parts import (
    agreed_labels,
    as_kept,
    file_of,
    own_ids,
    rival_labels,
    updated_parts,
)
from evipath.ingest.reference_notes import NO_MATCH, shredded
from evipath.ingest.references import match
from evipath.queries import lookup
from evipath.results.tables import counted, some_of
from evipath.support.errors import MissingStore
from evipath.support.records import Corpus, Document, Links, MatchRate
from evipath.text.finder import Finder
from evipath.text.identifiers import identifier, preferred_first

_SECOND_RECORDS = "second records of a paper, which were merged"
_UNLABELLED = "neither is taken, so choose with `label`"
_ADDED_UP = "all are taken"
_REPLACED = "the later file's are taken"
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
        (id for document in corpus.documents for id in (document.id, *document.aliases)),
        (id for document in corpus.documents for id in document.references or ()),
    )
    suspects = filter(_IDENTIFIER.search, set(map(str, chain(*lists))))
    return any(map(identifier, suspects))


def reconciled(store: Store, stored: Mapping[str, Document], corpus: Corpus) -> Corpus:
    """`stored` is every document of the store."""
    withheld = store.settings().get(WITHHELD)
    if withheld is not None or any(document.work for document in corpus.documents):
        notes = [*corpus.notes, *shredded(corpus.documents)]
        papers = _papers(stored, corpus.documents)
        corpus = with_papers(store, stored, replace(corpus, notes=notes), papers)
        if corpus.match_rate and corpus.match_rate.total and not corpus.match_rate.matched:
            corpus.notes.append(NO_MATCH)
    return _respelt(store, stored, corpus)


@dataclass
class Papers:
    """One document for each paper, stored or new."""

    by_id: dict[str, Document] = field(default_factory=dict)
    given: list[str] = field(default_factory=list)
    """Those that this load has a record of."""
    absorbed: dict[str, str] = field(default_factory=dict)
    second_records: int = 0
    plain: list[Document] = field(default_factory=list)
    """The load's documents that are no paper of any export."""
    conflicts: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """By what became of them: the papers whose records differ in their labels, and how."""


def _papers(stored: Mapping[str, Document], loaded: list[Document]) -> Papers:
    # A table of ids and labels makes no record, but a row with a DOI and a text does.
    is_record = [bool(d.work or (d.fields is not None and identity(d).ids)) for d in loaded]
    everything = [*(stored[id] for id in sorted(stored)), *compress(loaded, is_record)]
    papers = Papers(plain=list(compress(loaded, map(not_, is_record))))
    taken = set(stored)
    for places in same_papers(everything, len(stored)):
        old = [everything[place] for place in places if place < len(stored)]
        new = [everything[place] for place in places if place >= len(stored)]
        if not any(each.work for each in old + new):
            papers.plain.extend(new)
            papers.by_id.update((each.id, each) for each in (old or new)[:1])
            continue
        paper = reduce(merged, old + new)
        if not old:
            ids = preferred_first(each.id for each in new)
            own = tuple(each.id for each in new if own_ids(each)) if len(new) > 1 else ()
            paper = named(paper, own + ids + paper.aliases, taken)
            taken.add(paper.id)
        if len(places) > 1:
            paper = _with_parts(paper, old, new, papers)
        papers.absorbed.update((each.id, paper.id) for each in old[1:])
        papers.by_id[paper.id] = paper
        if new:
            papers.given.append(paper.id)
            papers.second_records += len(new) - 1
    return papers


def _with_parts(
    paper: Document, old: list[Document], new: list[Document], papers: Papers
) -> Document:
    parts, former = updated_parts(old, new)
    paper = replace(paper, parts=as_kept(parts))
    if not paper.labels:
        return paper
    if len(rivals := rival_labels(parts)) > 1:
        paper.labels = agreed_labels(rivals)
        outcome = _ADDED_UP if paper.labels else _UNLABELLED
    else:
        files = set(map(file_of, new))
        rivals = rival_labels([*new, *(each for each in former if file_of(each) not in files)])
        outcome = _REPLACED
    if len(rivals) > 1:
        papers.conflicts[outcome][paper.id] = " or ".join("; ".join(each) for each in rivals)
    return paper


def _notes(papers: Papers) -> list[str]:
    notes = [
        f"the records of {counted(len(found), 'paper')} have conflicting labels; {outcome}: "
        + some_of([f"{id} ({labels})" for id, labels in found.items()])
        for outcome, found in papers.conflicts.items()
    ]
    if merges := sum(bool(papers.by_id[id].parts) for id in papers.given):
        notes.append(
            f"{counted(merges, 'document')} came in several records; "
            "`merges` lists them, and `split` parts a wrong one"
        )
    return notes


def with_papers(
    store: Store, stored: Mapping[str, Document], corpus: Corpus, found: Papers
) -> Corpus:
    """The corpus with these papers, and with every reference matched anew."""
    papers, given, absorbed = found.by_id, found.given, found.absorbed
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
        documents=[papers[id] for id in dict.fromkeys(given + changed)] + found.plain,
        skipped=corpus.skipped + Counter({_SECOND_RECORDS: found.second_records}),
        notes=corpus.notes + _notes(found),
        unlabelled=corpus.unlabelled.union(found.conflicts.get(_UNLABELLED, ())),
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
        if is_held(labelling) and is_held(own) and labelling.labels != own.labels:
            both = " or ".join("; ".join(each.labels) or "none" for each in (own, labelling))
            corpus.notes.append(
                f"{id} was merged into {heir}, and their labels conflict ({both}); "
                "choose with `label`"
            )
        if is_held(labelling) and (not is_held(own) or outranks(labelling.origin, own.origin)):
            corpus.labellings[heir] = labelling


def _respelt(store: Store, stored: Mapping[str, Document], corpus: Corpus) -> Corpus:
    """Plain tables and links may call a paper by any of its identifiers."""
    kept = {id: document for id, document in stored.items() if id not in corpus.absorbed}
    works = [document for document in corpus.documents if document.work]
    finder, plain = Finder([*kept.values(), *works]), []
    echoed = {document.id for document in corpus.documents if document.echo}
    for document in sorted(corpus.documents, key=lambda document: document.fields is None):
        if not document.work:
            find = finder.by_id if document.fields is None else finder.by_identifier
            id = find(document.id)
            if document.echo and id in echoed:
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
