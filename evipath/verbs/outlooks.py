"""Set a collection's labelled documents against those that are still to be labelled."""

from __future__ import annotations

import numpy as np

from evipath.engine.copies import to_learn_from
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Model
from evipath.engine.outlook import Outlook
from evipath.graph.store import Store
from evipath.verbs.checks import Progress
from evipath.verbs.workspace import Job

ORIGINS_READ = 1_000
# Labels count as chosen when more than this share were given one by one, or are predictions.
MOST_PICKED = 0.2


def outlook_of(store: Store, progress: Progress, model: Model) -> Outlook:
    graph, training = model.graph, model.training
    picked = are_picked(store, progress, graph, training)
    return Outlook.of(model, graph, training, progress.waiting, picked)


def fairly_judging(job: Job) -> Model:
    """Its model, or where copies would give labels away, one that has a single copy of each."""
    seen = to_learn_from(job.graph, job.training)
    return job.model if seen is job.training else job.method.model(job.graph, seen, job.fitted)


def are_picked(store: Store, progress: Progress, graph: Graph, training: Training) -> bool:
    rows = training.rows[:: training.total // ORIGINS_READ + 1]
    ids = [graph.ids[row] for row in np.setdiff1d(rows, progress.sample).tolist()]
    picked = sum(of.origin in ("person", "prediction") for of in store.labellings(ids).values())
    return picked > MOST_PICKED * len(rows)
