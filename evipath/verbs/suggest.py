"""Find the documents most worth labelling next."""

from __future__ import annotations

import numpy as np

from evipath.engine import selection
from evipath.engine.method import check_number
from evipath.results.reviews import Review
from evipath.verbs.review import candidates
from evipath.verbs.workspace import Request, Workspace


def informative(workspace: Workspace, request: Request, count: int) -> Review:
    check_number("count", count, 1, 10**9)
    job = workspace.job(request, [])
    graph, labels = job.edition.snapshot(None)  # a document of a class left out is labelled too
    rows = np.flatnonzero(graph.is_document & (labels.labels.sizes() == 0))
    if not len(rows):
        return Review([])
    confidences = job.model.confidences(graph.queries(rows))
    places = selection.worth_labelling(graph, rows, confidences, job.training.several, count)
    return Review(
        candidates(workspace.store, job.graph, job.training, rows[places], confidences[places])
    )
