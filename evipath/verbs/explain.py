"""Explain documents, and keep their strongest evidence in the store."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evipath.engine.graph import Queries
from evipath.graph.codec import caption, to_json
from evipath.graph.store import Store
from evipath.queries.unstored import Unstored
from evipath.results.explanation import Account, Evidence, Explanation, Subject
from evipath.support.progress import advance
from evipath.support.records import Document
from evipath.verbs.phrases import worded
from evipath.verbs.questions import UNASKED, Answers, Asked, answers_to, confidence_of
from evipath.verbs.workspace import Job, Workspace

BATCH = 500
EVIDENCE_SAVED = 10
# Of each label, where a document has several.
EVIDENCE_SAVED_EACH = 5


def explained(
    workspace: Workspace, job: Job, query: Queries, unstored: Unstored, asked: Asked = UNASKED
) -> Explanation:
    answers = answers_to(asked, job, query)
    return _worded(workspace, job, asked, answers, unstored, _titles([answers], workspace.store))


def stored_explanations(
    workspace: Workspace, job: Job, ids: Sequence[str], asked: Asked = UNASKED
) -> Iterator[Explanation]:
    """Explain a job's stored documents, reading their texts and titles in batches."""
    for start in range(0, len(ids), BATCH):
        assert job.stored is not None
        batch = ids[start : start + BATCH]
        places = np.arange(start, start + len(batch))[:, None]
        answers = [answers_to(asked, job, job.stored.take(place)) for place in places]
        documents, titles = workspace.store.documents(batch), _titles(answers, workspace.store)
        for id, each in zip(batch, answers, strict=True):
            analysed = Unstored.of(documents.get(id) or Document(id), job.edition.contents.analyser)
            yield _worded(workspace, job, asked, each, analysed, titles)
        advance("Explaining", start + len(batch), len(ids))


def for_saving(explanations: Iterable[Explanation]) -> dict[str, str]:
    return {each.id: to_json(_saved(each)) for each in explanations}


def _saved(why: Explanation) -> dict[str, Any]:
    """The prediction is the labels given, whatever class the evidence was asked for."""
    strongest = _worth_saving(why.evidence, EVIDENCE_SAVED)
    confidences = why.given or why.confidences
    bare = replace(why, confidences=confidences, evidence=[], summary={}, by_label={}, given=None)
    saved = bare.to_dict() | {"evidence": [each.to_dict() for each in strongest]}
    del saved["accounts"]
    if why.given or len(why.by_label) > 1:
        count = EVIDENCE_SAVED_EACH if len(why.confidences) > 1 else EVIDENCE_SAVED
        saved["accounts"] = [
            Account(label, confidence, _worth_saving(evidence, count), {}).to_dict(why.vocabulary)
            for label, confidence, evidence, _ in why.accounts
        ]
    return saved


def _worth_saving(evidence: list[Evidence], count: int) -> list[Evidence]:
    """The strongest; the best of what the encoder adds take the last places."""
    wanted = [
        at
        for kind in ("meaning", "similar")
        for at in [at for at, each in enumerate(evidence) if each.kind == kind][: count // 5]
    ]
    places = list(dict.fromkeys([*wanted, *range(len(evidence))]))[:count]
    return [evidence[at] for at in sorted(places)]


def _worded(
    workspace: Workspace,
    job: Job,
    asked: Asked,
    answers: Answers,
    of: Unstored,
    titles: Mapping[str, str],
) -> Explanation:
    classes, analyser = job.training.classes, job.edition.contents.analyser
    if pulled := [each for each in answers.by_label.values() if each.pull]:
        from evipath.encoder.model import text_of
        from evipath.verbs.meanings import add_words

        shares = workspace.encoder().shares(text_of(of.document))
        for reasoning in pulled:
            add_words(reasoning, shares, analyser)
    accounts = [
        Account(
            classes[label],
            confidence_of(label, reasoning),
            worded(reasoning.clues, classes, of.words, titles),
            reasoning.summary,
        )
        for label, reasoning in answers.by_label.items()
    ]
    overall, evidence = answers.overall, accounts[0].evidence
    if overall is not next(iter(answers.by_label.values())):
        evidence = worded(overall.clues, classes, of.words, titles)
    return Explanation(
        of.document.id,
        caption(of.document),
        {each.label: each.confidence for each in accounts},
        job.method.name,
        evidence,
        overall.summary,
        Subject(of.document, analyser),
        by_label={each.label: each for each in accounts},
        given=None if asked == UNASKED else {classes[c]: p for c, p in answers.given.items()},
    )


def _titles(answers: Sequence[Answers], store: Store) -> dict[str, str]:
    reasonings = (each for of in answers for each in (of.overall, *of.by_label.values()))
    items = (item for reasoning in reasonings for clue in reasoning.clues for item in clue.items)
    linked = list({step.id for item in items for step in item.route})
    return store.titles(linked) if linked else {}
