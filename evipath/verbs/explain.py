"""Explain documents, and keep their strongest evidence in the store."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from evipath.engine.graph import Queries
from evipath.engine.method import Reasoning
from evipath.graph.codec import to_json
from evipath.graph.store import Store
from evipath.queries.unstored import Unstored
from evipath.results.explanation import Evidence, Explanation, Subject
from evipath.support.progress import advance
from evipath.support.records import Document
from evipath.verbs.phrases import worded
from evipath.verbs.workspace import Job, Workspace

BATCH = 2_000
EVIDENCE_SAVED = 10


def explained(workspace: Workspace, job: Job, query: Queries, unstored: Unstored) -> Explanation:
    reasoning = job.model.reason(query)
    return _worded(workspace, job, reasoning, unstored, _titles([reasoning], workspace.store))


def stored_explanations(
    workspace: Workspace, job: Job, ids: Sequence[str]
) -> Iterator[Explanation]:
    """Explain a job's stored documents, reading their texts and titles in batches."""
    for start in range(0, len(ids), BATCH):
        assert job.stored is not None
        batch = ids[start : start + BATCH]
        places = np.arange(start, start + len(batch))[:, None]
        reasonings = [job.model.reason(job.stored.take(place)) for place in places]
        documents, titles = workspace.store.documents(batch), _titles(reasonings, workspace.store)
        for id, reasoning in zip(batch, reasonings, strict=True):
            analysed = Unstored.of(documents.get(id) or Document(id), job.edition.contents.analyser)
            yield _worded(workspace, job, reasoning, analysed, titles)
        advance("Explaining", start + len(batch), len(ids))


def for_saving(explanations: Iterable[Explanation]) -> dict[str, str]:
    return {
        each.id: to_json(replace(each, evidence=_worth_saving(each.evidence), summary={}).to_dict())
        for each in explanations
    }


def _worth_saving(evidence: list[Evidence]) -> list[Evidence]:
    """The strongest; the best of what the encoder adds take the last places."""
    wanted = [
        at
        for kind in ("meaning", "similar")
        for at in [at for at, each in enumerate(evidence) if each.kind == kind][:2]
    ]
    places = list(dict.fromkeys([*wanted, *range(len(evidence))]))[:EVIDENCE_SAVED]
    return [evidence[at] for at in sorted(places)]


def _worded(
    workspace: Workspace, job: Job, reasoning: Reasoning, of: Unstored, titles: Mapping[str, str]
) -> Explanation:
    if reasoning.pull:
        from evipath.encoder.model import text_of
        from evipath.verbs.meanings import add_words

        shares = workspace.encoder().shares(text_of(of.document))
        add_words(reasoning, shares, job.edition.contents.analyser)
    subject = Subject(of.document, job.edition.contents.analyser)
    return worded(reasoning, job.method.name, job.training.classes, subject, of.words, titles)


def _titles(reasonings: Sequence[Reasoning], store: Store) -> dict[str, str]:
    items = (item for reasoning in reasonings for clue in reasoning.clues for item in clue.items)
    linked = list({step.id for item in items for step in item.route})
    return store.titles(linked) if linked else {}
