"""The page of an evaluation."""

from __future__ import annotations

import math

from evipath.render.pages import rendered
from evipath.results.evaluation import Evaluation, Gains
from evipath.results.names import SEPARATOR, names_in, names_of

CLASSES_LISTED = 200


def page(result: Evaluation, gains: Gains | None) -> str:
    found = result.diagnosis
    tested = sum(size for size, _, _ in found.calibration)
    return rendered(
        "evaluation.html",
        result=result,
        listed=result.commonest(CLASSES_LISTED),
        several=found.several,
        classes=[names_of([label], result.vocabulary) for label in found.classes],
        confusion=found.confusion,
        only_missed=found.only_missed,
        only_added=found.only_added,
        gap=sum(size * abs(sure - right) for size, sure, right in found.calibration)
        / (tested or 1),
        calibration=[
            (sure, right, 2 + 10 * (size / tested) ** 0.5, f"{right:.1%} of {size:,.0f} are right")
            for size, sure, right in found.calibration
        ],
        coverage=[
            (share, precision, 2, f"{precision:.1%} right from confidence {threshold:.3f}")
            for share, precision, threshold in found.coverage
        ],
        low=min(0.95, math.floor(min((of[1] for of in found.coverage), default=0) * 20) / 20),
        gains=gains.lost if gains else {},
        tested=gains.tested if gains else 0,
        mistakes=found.mistakes,
        wrong=lambda of: _without(of.predicted, of.stored),
        missed=lambda of: _without(of.stored, of.predicted),
        names=lambda cell: names_in(cell, result.vocabulary).replace(SEPARATOR, "; "),
    )


def _without(cell: str, other: str) -> str:
    others = other.split(SEPARATOR)
    return SEPARATOR.join(label for label in cell.split(SEPARATOR) if label not in others)
