"""Cross-validate a method on a collection's labels."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from evipath.engine import ablation, evaluation, selection
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Method, decide
from evipath.engine.timer import timed
from evipath.graph.store import Store
from evipath.results.evaluation import Diagnosis, Estimate, Evaluation, Gains
from evipath.verbs.checks import checked, surveyed
from evipath.verbs.editions import Subset
from evipath.verbs.outlooks import outlook_of
from evipath.verbs.review import candidates
from evipath.verbs.workspace import Workspace

CLASSES_SHOWN = 40
MISTAKES_SHOWN = 20
CURVE_POINTS = 50


def evaluated(
    workspace: Workspace, method: Method, classes: Subset, folds: int, few_labels: bool
) -> tuple[Evaluation, Callable[[], Gains]]:
    """The result, and a way to run the further folds that tell what each kind of evidence adds."""
    graph, training, progress = surveyed(workspace, method, classes)
    parts = evaluation.splits(graph, training, folds, few_labels)
    held_out, seconds = timed(lambda: evaluation.cross_validate(method, graph, training, parts))
    micro, macro, per_class = evaluation.f1_scores(held_out, training.classes)
    ece = evaluation.calibration_error(held_out)
    found = _diagnosis(workspace.store, graph, training, held_out, len(parts[0].train))
    result = Evaluation(method.name, training.total, micro, macro, ece, per_class, seconds, found)
    if len(progress.waiting):
        model = method.fit(graph, training)
        outlook = outlook_of(workspace.store, progress, model, graph, training)
        if outlook.chosen:
            result.estimate = _estimate(outlook.expected(), training, len(progress.waiting))
        result.check = checked(method, graph, training, progress)
    return result, partial(_gains, method, graph, training, parts)


def _estimate(expected: evaluation.HeldOut, training: Training, documents: int) -> Estimate:
    micro, macro, per_class = evaluation.f1_scores(expected, training.classes)
    for scores in per_class.values():
        scores["support"] = round(scores["support"] * documents / len(expected.rows))
    return Estimate(documents, micro, macro, per_class)


def _gains(
    method: Method, graph: Graph, training: Training, parts: list[evaluation.Split]
) -> Gains:
    return Gains(*ablation.gains(method, graph, training, parts))


def _diagnosis(
    store: Store, graph: Graph, training: Training, held_out: evaluation.HeldOut, learnt_from: int
) -> Diagnosis:
    rows, confidences, truth = held_out
    chosen = decide(confidences)
    shown = np.argsort(-training.sizes, kind="stable")[:CLASSES_SHOWN]
    missed, wrong = (truth & ~chosen)[:, shown], (chosen & ~truth)[:, shown]
    confusion = missed.T.astype(float) @ wrong + np.diag((truth & chosen)[:, shown].sum(axis=0))
    worst = np.argsort(-selection.doubts(confidences, truth, training.several), kind="stable")
    worst = worst[(chosen != truth).any(axis=1)[worst]]
    worst = worst[np.sort(np.unique(rows[worst], return_index=True)[1])][:MISTAKES_SHOWN]
    return Diagnosis(
        training.several,
        learnt_from,
        [training.classes[label] for label in shown],
        confusion.astype(int).tolist(),
        list(map(tuple, evaluation.calibration(held_out).tolist())),
        _coverage(confidences[chosen], truth[chosen]),
        candidates(store, graph, training, rows[worst], confidences[worst]),
    )


def _coverage(confidences: np.ndarray, right: np.ndarray) -> list[tuple[float, float, float]]:
    thresholds, precisions, counts = selection.precision_curve(confidences, right)
    wanted = np.linspace(0, len(right), CURVE_POINTS + 1)[1:]
    return [
        (float(counts[at] / len(right)), float(precisions[at]), float(thresholds[at]))
        for at in np.unique(counts.searchsorted(wanted))
    ]
