"""How the labelling stands: its accuracy, what more labels may bring, and the doubtful ones."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from evipath.collection import Collection
from evipath.engine import evaluation, registry
from evipath.engine.copies import originals_of
from evipath.engine.trials import Trial, enough_of
from evipath.queries.lookup import labelled_documents
from evipath.results.evaluation import Evaluation
from evipath.results.names import names_in, names_of
from evipath.serve.cards import can_predict
from evipath.support.errors import InputError
from evipath.verbs.descriptions import described
from evipath.verbs.evaluate import ENOUGH_WHEN_WIDE

FEWEST_LABELS = 10
FOLDS = 10
CLASSES_LISTED, SERIES, DOUBTFUL = 50, 8, 20
# A doubling of the labels is taken to bring at most this share of what the last one brought.
MOST_REPEATED = 0.75

NO_FIGURES: dict[str, Any] = {
    **dict.fromkeys(["reason", "accuracy", "low", "high"]),
    **{name: [] for name in ("headlines", "per_class", "outlook", "doubtful")},
    "by_year": {"years": [], "series": []},
}


def standing(papers: Collection) -> dict[str, Any]:
    labelled, predicts = papers.workspace.read(lambda of: (of.labels(None).total, can_predict(of)))
    if labelled < FEWEST_LABELS or not predicts:
        reason = f"Label at least {FEWEST_LABELS} papers, in two classes or more, to see figures."
        return NO_FIGURES | {"reason": reason}
    try:
        result = papers.evaluate(folds=FOLDS)
    except InputError as error:
        return NO_FIGURES | {"reason": str(error)}
    check, scores = result.check, result.commonest(CLASSES_LISTED)
    figures = (check.accuracy, check.low, check.high) if check else None
    accuracy, low, high = map(float, figures or (result.micro_f1, *result.interval))
    return {
        "reason": None,
        "accuracy": accuracy,
        "low": low,
        "high": high,
        "headlines": _headlines(result),
        "per_class": [
            {"id": id, "name": names_of([id], result.vocabulary), "support": int(of["support"])}
            | {name: float(of[name]) for name in ("precision", "recall")}
            for id, of in scores
        ],
        "outlook": _outlook(papers, result),
        "by_year": _by_year(papers, result),
        "doubtful": [
            each._asdict()
            | {of: names_in(getattr(each, of), result.vocabulary) for of in ("stored", "predicted")}
            for each in papers.audit(DOUBTFUL).candidates
        ],
    }


def _headlines(result: Evaluation) -> list[str]:
    lines = [str(result.check)] if result.check else []
    if lost := [names_of([id], result.vocabulary) for id in result.lost][:SERIES]:
        lines.append(f"Most papers of these classes are missed: {', '.join(lost)}.")
    if result.estimate:
        lines.append(
            "Your labelled papers are not a random sample, so their score may not hold for the "
            f"rest. There, expect about {result.estimate.micro_f1:.0%}."
        )
    if result.diagnosis.several and not result.check:
        lines.append("Papers have several labels, so the score is F1: it counts each label.")
    return lines


def _outlook(papers: Collection, result: Evaluation) -> list[dict[str, Any]]:
    """The folds of the evaluation again, learning from a quarter and from half of the labels."""
    method = registry.resolve(None)
    graph, training = papers.workspace.snapshot(None, method)
    parts = evaluation.splits(graph, training, FOLDS, False, originals_of(graph))
    if training.is_wide:
        parts = enough_of(parts, ENOUGH_WHEN_WIDE)
    random = np.random.default_rng(0)
    orders = [random.permutation(part.train) for part in parts]

    def score(divisor: int) -> float:
        fewer = [
            evaluation.Split(np.sort(order[: max(len(order) // divisor, 1)]), part.test)
            for order, part in zip(orders, parts, strict=True)
        ]
        return float(Trial.of(method, graph, training, fewer).f1_scores(training.classes)[0])

    quarter, half, whole, count = score(4), score(2), float(result.micro_f1), result.documents
    return [
        {"labels": count // 4, "accuracy": quarter},
        {"labels": count // 2, "accuracy": half},
        {"labels": count, "accuracy": whole},
        {"labels": 2 * count, "accuracy": projected(quarter, half, whole), "projected": True},
    ]


def projected(quarter: float, half: float, whole: float) -> float:
    """Errors that fall as a power of the labels make each doubling's gain a share of the last."""
    earlier, last = half - quarter, max(whole - half, 0)
    share = min(last / earlier, MOST_REPEATED) if earlier > 0 else MOST_REPEATED / 2
    return whole + min(last * share, (1 - whole) / 2)


def _by_year(papers: Collection, result: Evaluation) -> dict[str, Any]:
    """Each paper counts under its stored labels, or else under the predicted ones."""
    documents = labelled_documents(papers.store)
    dated = [(each, int(year)) for each in documents if (year := described(each).year)]
    guesses = {each.id: each.labels for each in papers.classify()} if dated else {}
    pairs = [(c, year) for each, year in dated for c in each.labels or guesses.get(each.id, ())]
    counts, years = Counter(pairs), sorted({year for _, year in pairs})
    series = [
        {
            "id": id,
            "name": names_of([id], result.vocabulary),
            "counts": [counts[id, year] for year in years],
        }
        for id, _ in Counter(id for id, _ in pairs).most_common(SERIES)
    ]
    return {"years": years, "series": series}
