"""Draw a random sample to label, and measure the predictions against it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine import samples
from evipath.engine.copies import originals_of
from evipath.engine.evaluation import Split
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Method, check_number
from evipath.engine.trials import Trial
from evipath.results.evaluation import Check
from evipath.results.reviews import Review
from evipath.verbs.editions import Edition, Subset
from evipath.verbs.review import candidates
from evipath.verbs.workspace import Request, Workspace

FOLDS = 10


class Progress(NamedTuple):
    """How far labelling has come, in rows of the snapshot."""

    waiting: np.ndarray
    """Documents with no label, that are not marked "none" either."""
    unseen: np.ndarray
    """Those of them that were not skipped, in the sample's order."""
    sample: np.ndarray
    """Documents that were labelled, or marked "none", because the sample listed them."""
    none: np.ndarray

    @classmethod
    def of(cls, edition: Edition) -> Progress:
        """Inside the reading that found the edition current."""
        return edition.parts.get("progress", lambda: _progress(edition))


def _progress(edition: Edition) -> Progress:
    store = edition.contents.store
    graph, labels = edition.snapshot(None)  # a document of a class left out is labelled too
    marked = store.marked()
    none, skipped = (np.isin(graph.node_numbers, marked.get(m, [])) for m in ("none", "skipped"))
    settled, order = (labels.labels.sizes() > 0) | none, samples.drawn(graph)
    seen = (settled | skipped)[order]
    first = [graph.ids[row] for row in order[: samples.worked_through(seen)].tolist()]
    sample = np.empty(0, int)
    if any(of.turn > 0 for of in store.labellings(first).values()):
        given = store.labellings([graph.ids[row] for row in order[seen].tolist()])
        ids = sorted((id for id in given if given[id].turn > 0), key=lambda id: given[id].turn)
        inside = samples.in_long_runs(np.isin(ids, first), len(first) / len(order))
        sample = np.array([graph.row(ids[at]) for at in np.flatnonzero(inside)], int)
    waiting = np.flatnonzero(graph.is_document & ~settled)
    return Progress(waiting, order[~seen], np.sort(sample[settled[sample]]), np.flatnonzero(none))


def surveyed(
    workspace: Workspace, method: Method, classes: Subset
) -> tuple[Graph, Training, Progress]:
    """A snapshot with the progress of the same version."""
    workspace.snapshot(classes, method)
    edition, graph, training, progress = workspace.read(
        lambda of: (of, *of.snapshot(classes), Progress.of(of))
    )
    if method.uses_vectors:
        edition.contents.add_vectors(graph)
    return graph, training, progress


def sample(workspace: Workspace, request: Request, count: int) -> Review:
    """The next documents of the random sample, with the figure that those before them give."""
    check_number("count", count, 1, 10**9)
    graph, training, progress = surveyed(workspace, request.method, request.classes)
    rows = progress.unseen[:count]
    check = checked(request.method, graph, training, progress)
    advice = "Label all of these, the hard ones too; `evaluate` then gives the accuracy."
    notes = [*([str(check)] if check else []), *([advice] if len(rows) else [])]
    unsaid = np.empty((len(rows), 0))  # a prediction would sway the labeller
    listed = candidates(workspace.store, graph, training, rows, unsaid, to_label=True)
    return Review(listed, notes=notes, estimate=check, to_label=True)


def checked(method: Method, graph: Graph, training: Training, progress: Progress) -> Check | None:
    """Each document is judged by a model that was fitted without its label."""
    rows = progress.sample
    rows = rows[(training.labels.sizes()[rows] > 0) | np.isin(rows, progress.none)]
    if len(rows) < 2 or training.total < 2:
        return None

    # Wide models are slow to fit, and a small sample is hardly missed.
    folds = 1 if training.is_wide and len(rows) * FOLDS <= training.total else FOLDS
    tests = [rows[fold::folds] for fold in range(min(folds, len(rows)))]
    parts = [Split.apart(training.rows, test, originals_of(graph)) for test in tests]
    if not all(len(split.train) for split in parts):
        return None
    trial = Trial.of(method, graph, training, parts)
    in_part = training.is_wide and training.several
    scores = trial.f1_by_document() if in_part else trial.f1_by_document() == 1
    right = float(np.where(trial.labels.sizes() > 0, scores, trial.choice.unlike).sum())
    interval = samples.wilson_interval(right, len(rows))
    return Check(len(rows), right / len(rows), *interval, "f1" if in_part else "exact")
