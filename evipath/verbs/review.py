"""Find the labels most likely to be wrong."""

from __future__ import annotations

from itertools import chain, zip_longest

import numpy as np

from evipath.engine import selection
from evipath.engine.choices import Choice
from evipath.engine.graph import Graph, Training
from evipath.engine.method import check_number
from evipath.engine.ranks import USUAL_DEPTH
from evipath.graph.codec import caption
from evipath.graph.store import Store
from evipath.results.predictions import SEPARATOR
from evipath.results.reviews import Candidate, Faults, Review, Suggestion
from evipath.support.records import Document
from evipath.text.analyser import is_verbatim
from evipath.verbs.descriptions import described
from evipath.verbs.workspace import Job, Request, Workspace

ABSTRACT_CHARACTERS = 5_000
SHORTFALL_OF_WRONG = 0.4
CONFIDENCE_OF_MISSING = 0.7


def doubtful(workspace: Workspace, request: Request, count: int) -> Review:
    check_number("count", count, 1, 10**9)
    job = workspace.job(request, [])
    rows = job.training.rows
    choice = Choice.of(job.model, job.graph.queries(rows), job.cut, USUAL_DEPTH)
    training = job.training
    if choice.in_full is not None:
        doubts = selection.doubts(choice.in_full, training.truth(rows), training.several)
    elif training.several and len(rows):
        return _with_faults(workspace.store, job, choice, count)
    else:
        doubts = selection.ranked_doubts(choice.ranked, training.labels.take(rows), False)
    places = _worst(doubts, count)
    return Review(
        candidates(workspace.store, job.graph, training, rows[places], choice.take(places))
    )


def _worst(doubts: np.ndarray, count: int) -> np.ndarray:
    places = np.argsort(-doubts, kind="stable")[:count]
    return places[doubts[places] > 0]


def _with_faults(store: Store, job: Job, choice: Choice, count: int) -> Review:
    """In turn, a document with a label that looks wrong and one that seems to lack a label."""
    training, ranked = job.training, choice.ranked
    labels = training.labels.take(training.rows)
    wrong = selection.shortfalls(ranked, labels) - SHORTFALL_OF_WRONG
    absent = choice.given & ~ranked.hits(labels)
    missing = np.where(absent, ranked.confidences - CONFIDENCE_OF_MISSING, 0)
    doubts = np.maximum.reduceat(wrong, labels.starts[:-1]), missing.max(axis=1)
    turns = chain.from_iterable(zip_longest(*(_worst(of, count).tolist() for of in doubts)))
    places = np.array([at for at in dict.fromkeys(turns) if at is not None][:count], int)

    def cell(classes: np.ndarray, doubts: np.ndarray) -> str:
        return SEPARATOR.join(training.classes[c] for c in classes[_worst(doubts, len(doubts))])

    faults = [
        Faults(
            cell(labels.row(at), wrong[labels.starts[at] : labels.starts[at + 1]]),
            cell(ranked.classes[at], missing[at]),
        )
        for at in places.tolist()
    ]
    listed = candidates(store, job.graph, training, training.rows[places], choice.take(places))
    return Review(listed, faults=faults)


def candidates(
    store: Store,
    graph: Graph,
    training: Training,
    rows: np.ndarray,
    scores: Choice | np.ndarray,
    to_label: bool = False,
) -> list[Candidate]:
    """Confidences have no columns where there is no class yet. `to_label` adds the abstracts."""
    ids, classes = [graph.ids[row] for row in rows.tolist()], training.classes
    titles = store.titles(ids)
    stored = [SEPARATOR.join(classes[c] for c in training.labels.row(row)) for row in rows]
    choice = scores if isinstance(scores, Choice) else Choice.among(scores)
    chosen, best = choice.labels(classes), choice.ranked.confidences.max(axis=1, initial=0).tolist()
    cells = ids, stored, map(SEPARATOR.join, chosen), best, (titles.get(id, "") for id in ids)
    if not to_label:
        return list(map(Candidate, *cells))
    suggestions, documents = list(map(Suggestion, *cells)), store.documents(ids)
    for each in suggestions:
        each.abstract = _abstract(documents[each.id]) if each.id in documents else ""
    return list(suggestions)


def _abstract(document: Document) -> str:
    """Or else how its longest text begins, unless that is the title."""
    texts = (t for path, t in (document.fields or {}).items() if not is_verbatim(path))
    text = described(document).abstract or max(texts, key=len, default="")
    text = " ".join(text[: 2 * ABSTRACT_CHARACTERS].split())
    if text == caption(document):
        return ""
    return text[:ABSTRACT_CHARACTERS] + " ..." * (len(text) > ABSTRACT_CHARACTERS)
