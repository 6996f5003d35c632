"""Find the labels most likely to be wrong."""

from __future__ import annotations

import numpy as np

from evipath.engine import selection
from evipath.engine.graph import Graph, Training
from evipath.engine.method import check_number
from evipath.engine.selection import chosen_labels
from evipath.graph.codec import caption
from evipath.graph.store import Store
from evipath.results.predictions import SEPARATOR
from evipath.results.reviews import Candidate, Review, Suggestion
from evipath.support.records import Document
from evipath.text.analyser import is_verbatim
from evipath.verbs.descriptions import described
from evipath.verbs.workspace import Request, Workspace

ABSTRACT_CHARACTERS = 5_000


def doubtful(workspace: Workspace, request: Request, count: int) -> Review:
    check_number("count", count, 1, 10**9)
    job = workspace.job(request, [])
    rows = job.training.rows
    confidences = job.model.confidences(job.graph.queries(rows))
    doubts = selection.doubts(confidences, job.training.truth(rows), job.training.several)
    places = np.argsort(-doubts, kind="stable")[:count]
    places = places[doubts[places] > 0]
    return Review(
        candidates(workspace.store, job.graph, job.training, rows[places], confidences[places])
    )


def candidates(
    store: Store,
    graph: Graph,
    training: Training,
    rows: np.ndarray,
    confidences: np.ndarray,
    to_label: bool = False,
) -> list[Candidate]:
    """`confidences` has no columns where there is no class yet. `to_label` adds the abstracts."""
    ids, classes = [graph.ids[row] for row in rows.tolist()], training.classes
    titles = store.titles(ids)
    stored = [SEPARATOR.join(classes[c] for c in training.labels.row(row)) for row in rows]
    chosen = chosen_labels(classes, confidences) if confidences.size else [()] * len(ids)
    best = confidences.max(axis=1, initial=0).tolist()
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
