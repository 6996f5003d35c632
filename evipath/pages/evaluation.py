"""The page of an evaluation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from evipath.engine import ablation, evaluation, selection
from evipath.engine.method import decide
from evipath.pages import rendered
from evipath.reviewing import candidates

if TYPE_CHECKING:
    from evipath.results.evaluation import Evaluation

CLASSES_SHOWN = 40
MISTAKES_SHOWN = 20
CURVE_POINTS = 50


def page(result: Evaluation) -> str:
    store, method, graph, training, parts, held_out = result.trial
    rows, confidences, truth = held_out
    chosen = decide(confidences)
    shown = np.argsort(-training.sizes, kind="stable")[:CLASSES_SHOWN]
    missed, wrong = (truth & ~chosen)[:, shown], (chosen & ~truth)[:, shown]
    confusion = missed.T.astype(float) @ wrong + np.diag((truth & chosen)[:, shown].sum(axis=0))
    doubts = selection.doubts(confidences, truth, training.several)
    worst = np.argsort(-doubts, kind="stable")
    worst = worst[(chosen != truth).any(axis=1)[worst]]
    worst = worst[np.sort(np.unique(rows[worst], return_index=True)[1])][:MISTAKES_SHOWN]
    coverage = _coverage(confidences[chosen], truth[chosen])
    gains, tested = ablation.gains(method, graph, training, parts)
    return rendered(
        "evaluation.html",
        result=result,
        several=training.several,
        classes=[training.classes[label] for label in shown],
        confusion=confusion.astype(int).tolist(),
        calibration=[
            (
                confidence,
                accuracy,
                2 + 10 * (size / len(rows)) ** 0.5,
                f"{accuracy:.1%} of {size:,.0f} are right",
            )
            for size, confidence, accuracy in evaluation.calibration(held_out).tolist()
        ],
        coverage=coverage,
        low=min(0.95, np.floor(min(precision for _, precision, *_ in coverage) * 20) / 20),
        gains=gains,
        tested=tested,
        mistakes=candidates(store, graph, training, rows[worst], confidences[worst]),
    )


def _coverage(confidences: np.ndarray, right: np.ndarray) -> list[tuple[float, float, float, str]]:
    thresholds, precisions, counts = selection.precision_curve(confidences, right)
    wanted = np.linspace(0, len(right), CURVE_POINTS + 1)[1:]
    return [
        (
            float(counts[at] / len(right)),
            float(precisions[at]),
            2,
            f"{precisions[at]:.1%} right from confidence {thresholds[at]:.3f}",
        )
        for at in np.unique(counts.searchsorted(wanted))
    ]
