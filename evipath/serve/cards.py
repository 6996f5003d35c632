"""Papers as the web app shows them, with their predictions and evidence in plain words."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from evipath.collection import Collection
from evipath.engine.choices import Choice
from evipath.graph.codec import caption
from evipath.graph.store import Relation, Store
from evipath.queries.lookup import labelled_documents
from evipath.results.explanation import Account, Evidence, Explanation
from evipath.results.names import Vocabulary, names_of
from evipath.support.records import Document
from evipath.verbs.descriptions import described
from evipath.verbs.editions import Edition
from evipath.verbs.explain import stored_explanations
from evipath.verbs.workspace import Request

Card = dict[str, Any]

CLASSES_OFFERED = 3
EVIDENCE_SHOWN = 10
LINKED_EACH_WAY = 15
ABSTRACT_CHARACTERS = 20_000


def can_predict(edition: Edition) -> bool:
    """A class with no rival would be certain of every paper."""
    return len(edition.labels(None).classes) + ("none" in edition.marked()) > 1 and bool(
        edition.labels(None).classes
    )


def brief(document: Document) -> Card:
    work = described(document)
    return {
        "id": document.id,
        "title": work.title or caption(document) or document.id,
        "year": int(work.year) if work.year else None,
        "labels": document.labels,
    }


def cards(papers: Collection, ids: Sequence[str]) -> list[Card]:
    store = papers.store
    with store.reading():
        documents = labelled_documents(store, ids)
        made = [_card(each) | {"linked": _linked(store, each.id)} for each in documents]
    if not ids or not papers.workspace.read(can_predict):
        return made
    job = papers.workspace.job(Request.of(None, None, "auto", False), ids)
    assert job.stored is not None
    vocabulary, classes = job.edition.vocabulary(), job.training.classes
    ranked = Choice.of(job.model, job.stored, job.cut, CLASSES_OFFERED).ranked
    explanations = stored_explanations(papers.workspace, job, ids)
    for row, (card, why) in enumerate(zip(made, explanations, strict=True)):
        offered = dict(why.confidences)
        if not job.training.several:
            best = zip(ranked.classes[row, :CLASSES_OFFERED], ranked.confidences[row], strict=False)
            offered |= {classes[label]: share for label, share in best if label >= 0}
        card["predicted"] = [
            {"id": label, "name": names_of([label], vocabulary), "confidence": float(share)}
            for label, share in offered.items()
        ]
        for account in why.accounts[:1]:
            card["highlights"] = _highlights(why, account, f"{card['title']} {card['abstract']}")
            card["evidence"] = [
                _evidence(each, account, vocabulary) for each in account.evidence[:EVIDENCE_SHOWN]
            ]
    return made


def _card(document: Document) -> Card:
    work = described(document)
    text = work.abstract or max((document.fields or {}).values(), key=len, default="")
    return brief(document) | {
        "authors": work.authors,
        "venue": work.venue,
        "abstract": "" if text == work.title else text[:ABSTRACT_CHARACTERS],
        "predicted": [],
        "highlights": [],
        "evidence": [],
    }


def _linked(store: Store, id: str) -> list[Card]:
    own = np.array(list(store.numbers("node", [id]).values()), np.int32)
    ends = {
        "cites": store.edges(Relation.CITES, own, "out")[:, 1],
        "cited by": store.edges(Relation.CITES, own, "in")[:, 0],
    }
    linked = []
    for relation, numbers in ends.items():
        if len(numbers):
            ids = sorted(store.names("node", store.document_numbers(numbers)).values())
            documents = labelled_documents(store, ids[:LINKED_EACH_WAY])
            linked += [brief(each) | {"relation": relation} for each in documents]
    return linked


def _highlights(why: Explanation, account: Account, text: str) -> list[Card]:
    weights: dict[str, float] = {}
    for each in account.evidence:
        for node in each.nodes:
            if node.kind == "term":
                weights[node.name] = weights.get(node.name, 0) + account.signed(each)
    terms = why.subject.analyser.terms
    return [
        {"word": word, "weight": float(weight)}
        for word in dict.fromkeys(re.findall(r"[^\W_]+", text))
        if (weight := sum(weights.get(term, 0) for term, _ in terms("", word)))
    ]


def _evidence(evidence: Evidence, account: Account, vocabulary: Vocabulary) -> Card:
    hops = {hop.id: hop.title for node in evidence.nodes for hop in node.route}
    text = re.sub(r"^near ", "is closely linked to ", account.described(evidence, vocabulary))
    text = re.sub(r"^has <(.*)>$", r"has the field \1", text)
    for id, title in hops.items():
        text = text if title == id else text.replace(f" [{id}]", "")
    return {
        "text": text,
        "weight": float(account.signed(evidence)),
        "paths": [{"id": id, "title": title} for id, title in hops.items()],
    }
