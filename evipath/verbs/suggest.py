"""Find the documents most worth labelling next."""

from __future__ import annotations

import numpy as np

from evipath.engine import lessons
from evipath.engine.atlas.places import atlas_of
from evipath.engine.choices import Choice
from evipath.engine.fused import scarce
from evipath.engine.method import check_number
from evipath.engine.trials import TOP
from evipath.results.reviews import Review
from evipath.verbs.editions import Edition
from evipath.verbs.review import candidates
from evipath.verbs.workspace import Request, Workspace

# From this many labels a class, the borders between classes teach more than their middles.
MIDDLES_KNOWN = 25


def informative(workspace: Workspace, request: Request, count: int) -> Review:
    check_number("count", count, 1, 10**9)

    def read(edition: Edition) -> tuple[Edition, dict[str, np.ndarray]]:
        edition.snapshot(request.classes), edition.snapshot(None)
        return edition, edition.marked()

    edition, marked = workspace.read(read)
    graph, training = edition.snapshot(request.classes)
    model = None
    if training.total or (training.classes and request.method.reads_names):
        job = workspace.job(request, [])
        edition, graph, training, model = job.edition, job.graph, job.training, job.model
    # A document of a class left out is labelled too.
    everything = edition.snapshot(None)[1]
    is_open = graph.is_document & (everything.labels.sizes() == 0)
    is_open &= ~np.isin(graph.node_numbers, np.concatenate([[], *marked.values()]))

    def judged(rows: np.ndarray) -> Choice:
        if model is None:
            return Choice.among(np.empty((len(rows), 0)))
        return Choice.of(model, graph.queries(rows), depth=TOP)

    def margins_of(rows: np.ndarray) -> np.ndarray:
        ranked, _, _, in_full = judged(rows)
        if in_full is None and training.several:
            return lessons.ranked_margins(ranked.first(TOP).confidences)
        shares = ranked.confidences if in_full is None else in_full
        return lessons.margins_of(shares, training.several)

    chosen: list[int] = []
    if scarce.are_scarce(graph, training) and scarce.labels_a_class(training) < MIDDLES_KNOWN:
        uses_vectors = request.method.uses_vectors
        if uses_vectors:
            edition.contents.add_vectors(graph)
        atlas = atlas_of(graph, uses_vectors)
        sample, seen = lessons.sample_of(atlas), np.append(everything.rows, everything.background)
        margins = margins_of(sample)
        chosen = lessons.representatives(atlas, seen, is_open[sample], margins, count)
        is_open[chosen] = False
    if len(chosen) < count and len(rest := np.flatnonzero(is_open)):
        margins = margins_of(rest)
        chosen += lessons.closest_calls(graph, rest, margins, count - len(chosen))
    rows = np.array(chosen, int)
    listed = candidates(workspace.store, graph, training, rows, judged(rows), to_label=True)
    return Review(listed, to_label=True)
