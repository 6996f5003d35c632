"""Find the labels most likely to be wrong."""

from __future__ import annotations

import numpy as np

from evipath.engine import selection
from evipath.engine.graph import Graph, Training
from evipath.engine.method import check_number
from evipath.engine.selection import chosen_labels
from evipath.graph.store import Store
from evipath.results.predictions import SEPARATOR
from evipath.results.reviews import Candidate, Review
from evipath.verbs.workspace import Request, Workspace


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
    store: Store, graph: Graph, training: Training, rows: np.ndarray, confidences: np.ndarray
) -> list[Candidate]:
    ids, classes = [graph.ids[row] for row in rows.tolist()], training.classes
    titles = store.titles(ids)
    stored = [SEPARATOR.join(classes[c] for c in training.labels.row(row)) for row in rows]
    predicted = map(SEPARATOR.join, chosen_labels(classes, confidences))
    best = confidences.max(axis=1, initial=0).tolist()
    return list(map(Candidate, ids, stored, predicted, best, (titles.get(id, "") for id in ids)))
