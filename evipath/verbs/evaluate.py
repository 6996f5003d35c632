"""Cross-validate a method on a collection's labels."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from evipath.engine import ablation, evaluation, selection
from evipath.engine.copies import originals_of, to_learn_from
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Method
from evipath.engine.timer import timed
from evipath.engine.trials import TOP, Trial, enough_of
from evipath.graph.store import Store
from evipath.results.evaluation import Diagnosis, Estimate, Evaluation, Gains, Tested
from evipath.support.errors import InputError
from evipath.support.lists import Lists
from evipath.verbs.checks import checked, surveyed
from evipath.verbs.editions import Subset
from evipath.verbs.held_out import TestSet, from_year, with_test_set
from evipath.verbs.outlooks import outlook_of
from evipath.verbs.review import candidates
from evipath.verbs.workspace import Workspace

CLASSES_SHOWN = 40
MISTAKES_SHOWN = 20
CURVE_POINTS = 50
ENOUGH_WHEN_WIDE = 5_000


def evaluated(
    workspace: Workspace,
    method: Method,
    classes: Subset,
    folds: int,
    few_labels: bool,
    test: TestSet | None,
    since: int | None,
) -> tuple[Evaluation, Callable[[], Gains]]:
    """The result, and a way to run the further folds that tell what each kind of evidence adds."""
    if (test is not None) + (since is not None) + few_labels > 1:
        raise InputError("give only one of a test set, a year and few labels")
    if test is None:
        return _evaluated(workspace, method, classes, folds, few_labels, None, since)
    with with_test_set(workspace, test) as (place, ids):
        return _evaluated(place, method, classes, folds, False, ids, None)


def _evaluated(
    workspace: Workspace,
    method: Method,
    classes: Subset,
    folds: int,
    few_labels: bool,
    ids: list[str] | None,
    since: int | None,
) -> tuple[Evaluation, Callable[[], Gains]]:
    graph, training, progress = surveyed(workspace, method, classes)
    originals = originals_of(graph)
    if ids is not None:
        parts = [_apart(training, originals, training.rows, [*map(graph.row, ids)])]
    elif since is not None:
        parts = [_apart(training, originals, *from_year(workspace.store, graph, training, since))]
    else:
        parts = evaluation.splits(graph, training, folds, few_labels, originals)
    is_own = ids is not None or since is not None
    folds = len(parts)
    if training.is_wide and not is_own:
        parts = enough_of(parts, ENOUGH_WHEN_WIDE)
    trial, seconds = timed(lambda: Trial.of(method, graph, training, parts))
    micro, macro, per_class = trial.f1_scores(training.classes)
    ece = evaluation.mean_gap(trial.calibration())
    found = _diagnosis(workspace.store, graph, training, trial, len(parts[0].train))
    result = Evaluation(method.name, training.total, micro, macro, ece, per_class, seconds, found)
    result.vocabulary = workspace.edition.vocabulary()
    result.interval = trial.interval(originals)
    result.copies = training.total - len(np.unique(originals[training.rows]))
    if training.several:
        vars(result).update(trial.top_five())
    if training.several or training.is_wide:
        result.by_frequency = trial.by_frequency(training.sizes)
    if is_own:
        result.documents, result.learnt_from = len(trial.rows), len(parts[0].train)
    elif training.is_wide:
        result.tested = Tested(len(trial.rows), len(parts), folds)
    if len(progress.waiting) and not is_own:
        if not training.is_wide:
            model = method.fit(graph, to_learn_from(graph, training))
            outlook = outlook_of(workspace.store, progress, model)
            if outlook.chosen:
                result.estimate = _estimate(outlook.expected(), training, len(progress.waiting))
        result.check = checked(method, graph, training, progress)
    return result, partial(_gains, method, graph, training, parts)


def _apart(
    training: Training, originals: np.ndarray, train: ArrayLike, test: ArrayLike
) -> evaluation.Split:
    tested = np.intersect1d(test, training.rows).astype(int)
    if not len(tested):
        raise InputError("no document of the test set has a label")
    split = evaluation.Split.apart(np.asarray(train), tested, originals)
    if not len(split.train):
        raise InputError("the test set leaves no labelled document to learn from")
    return split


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
    store: Store, graph: Graph, training: Training, trial: Trial, learnt_from: int
) -> Diagnosis:
    rows, choice, labels, hits = trial
    ranked, given = choice.ranked, choice.given
    shown = np.argsort(-training.sizes, kind="stable")[:CLASSES_SHOWN]
    truth = labels.matrix(len(training.classes))[:, shown].toarray() > 0
    gets = Lists.from_pairs(given.nonzero()[0], ranked.classes[given], len(rows))
    chosen = gets.matrix(len(training.classes))[:, shown].toarray() > 0
    missed, wrong = truth & ~chosen, chosen & ~truth
    confusion = missed.T.astype(float) @ wrong + np.diag((truth & chosen).sum(axis=0))
    errors = given & ~hits
    if training.several:
        # By the surest wrong label: a missed one is often only rare, and would crowd those out.
        doubts = (ranked.confidences * errors).max(axis=1, initial=0)
    else:
        doubts = selection.ranked_doubts(ranked, labels, False)
    worst = np.argsort(-doubts, kind="stable")
    worst = worst[trial.f1_by_document()[worst] < 1]
    worst = worst[np.sort(np.unique(rows[worst], return_index=True)[1])][:MISTAKES_SHOWN]
    mistakes = candidates(store, graph, training, rows[worst], choice.take(worst))
    if training.several:
        sure = doubts[worst].tolist()
        mistakes = [of._replace(confidence=p) for of, p in zip(mistakes, sure, strict=True)]
    likeliest = np.arange(given.shape[1]) < (TOP if training.several else 1)
    judged = (likeliest | given & training.several) & (ranked.classes >= 0)
    bands = evaluation.calibration_bands(ranked.confidences[judged], hits[judged])
    return Diagnosis(
        training.several,
        learnt_from,
        [training.classes[label] for label in shown],
        confusion.astype(int).tolist(),
        list(map(tuple, bands.tolist())),
        _coverage(ranked.confidences[given], hits[given]) if given.any() else [],
        mistakes,
        missed[~wrong.any(axis=1)].sum(axis=0).tolist(),
        wrong[~missed.any(axis=1)].sum(axis=0).tolist(),
    )


def _coverage(confidences: np.ndarray, right: np.ndarray) -> list[tuple[float, float, float]]:
    thresholds, precisions, counts = selection.precision_curve(confidences, right)
    wanted = np.linspace(0, len(right), CURVE_POINTS + 1)[1:]
    return [
        (float(counts[at] / len(right)), float(precisions[at]), float(thresholds[at]))
        for at in np.unique(counts.searchsorted(wanted))
    ]
