"""The accuracy and calibration of `fused`, how it stands up to hard cases, and its ablation."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks import corpora as known
from benchmarks.measures import report, verdict, verdict_at_most
from evipath import Fused
from evipath.engine.evaluation import (
    HeldOut,
    Split,
    calibration_error,
    cross_validate,
    f1_scores,
    splits,
)
from evipath.engine.fused.settings import CHANNELS
from evipath.engine.graph import Graph, Training
from evipath.engine.method import decide
from evipath.engine.outlook import Outlook
from evipath.engine.thresholds import precise_thresholds
from evipath.support.lists import Lists

CORPORA = ("cora", "citeseer", "pubmed", "m10", "webkb", "debian", "reuters")
LEAST = dict(zip(CORPORA, (0.897, 0.79, 0.908, 0.897, 0.925, 0.89, 0.953), strict=True))
# The best of LinearSVC, Correct and Smooth, GCN and GraphSAGE on these folds, where it is known.
LEAST_WITH_FEW = {"cora": 0.806, "citeseer": 0.7, "pubmed": 0.878, "m10": 0.794, "debian": 0.804}
MOST_CALIBRATION_ERROR = 0.025
PRECISION = 0.95
# The variants run on the first fold alone where there are more labelled documents than this.
MOST_FOR_ALL_FOLDS = 50_000


def run(corpora: Sequence[str]) -> str:
    main, hard, ablation = [], [], []
    for name in corpora:
        print(f"Measuring {name}", file=sys.stderr)
        with known.loaded(name) as collection:
            graph, training = collection.workspace.snapshot(known.CORPORA[name].classes)
        main.append(_targets(name, graph, training))
        runs = 1 if training.total > MOST_FOR_ALL_FOLDS else 10
        parts, few = (splits(graph, training, few=few)[:runs] for few in (False, True))
        hard.append({"corpus": name} | _hard_cases(graph, training, parts))
        ablation.append({"corpus": name} | _ablation(graph, training, parts, few))
    tables = (
        (main, "Few labels: trained on one fold. The peers' figures there were measured apart."),
        (hard, "Micro-F1, but for precision. *Uncited*: no link leads to a test document."),
        (
            ablation,
            "Points of micro-F1 lost without each channel, with many labels / with few. In this "
            "table and the last, debian runs on its first fold alone.",
        ),
    )
    return "\n\n".join(report(rows, note, rows is ablation) for rows, note in tables)


def _f1(method: Fused, graph: Graph, training: Training, parts: Sequence[Split]) -> float:
    return f1_scores(cross_validate(method, graph, training, parts), training.classes)[0]


def _targets(name: str, graph: Graph, training: Training) -> dict[str, str]:
    held_out = cross_validate(Fused(), graph, training, splits(graph, training))
    many, error = f1_scores(held_out, training.classes)[0], calibration_error(held_out)
    few = _f1(Fused(), graph, training, splits(graph, training, few=True))
    calibrated = "none" if training.several else verdict_at_most(error, MOST_CALIBRATION_ERROR)
    return {
        "corpus": name,
        "micro-F1": f"{many:.4f}",
        "target": verdict(many, LEAST[name]),
        "few labels": f"{few:.4f}",
        "best peer": verdict(few, LEAST_WITH_FEW.get(name)),
        "calibration error": f"{error:.4f}",
        "its target": calibrated,
    }


def _hard_cases(graph: Graph, training: Training, parts: Sequence[Split]) -> dict[str, str]:
    random, sources, targets = np.random.default_rng(0), graph.cites.owners(), graph.cites.items

    def linked(sources: np.ndarray, targets: np.ndarray) -> Graph:
        cites = Lists.from_pairs(sources, targets, graph.size)
        return replace(graph, cites=cites.where(cites.owners() != cites.items), _derived={})

    given, uncited = [], []
    for split in parts:
        seen = training.only(split.train)
        model = Fused().fit(graph, seen)
        kept = ~np.isin(targets, split.test)
        new = linked(sources[kept], targets[kept])
        uncited.append(Fused().fit(new, seen).confidences(new.queries(split.test)))
        thresholds = precise_thresholds(Outlook.of(model, graph, seen, split.test), PRECISION)
        confidences, unlike = model.judge(graph.queries(split.test))
        given.append(decide(confidences) & (confidences >= thresholds) & ~unlike[:, None])
    rows = np.concatenate([split.test for split in parts])
    truth, chosen = training.truth(rows), np.concatenate(given)
    labels = training.labels
    order = np.arange(labels.length)
    order[training.rows] = random.permutation(training.rows)
    documents = np.flatnonzero(graph.is_document)
    rewired = linked(*random.choice(documents, (2, len(sources))))
    scores = {
        "uncited": f1_scores(HeldOut(rows, np.concatenate(uncited), truth), training.classes)[0],
        "text alone": _f1(Fused(), linked(sources[:0], targets[:0]), training, parts),
        "links rewired": _f1(Fused(), rewired, training, parts),
        "labels shuffled": _f1(
            Fused(), graph, Training.of(training.classes, labels.take(order)), parts
        ),
        "largest class": training.sizes.max() / training.total,
        f"precision, asked {PRECISION}": (chosen & truth).sum() / chosen.sum(),
        "share labelled at that": chosen.any(axis=1).mean(),
    }
    return {case: f"{score:.4f}" for case, score in scores.items()}


def _ablation(graph: Graph, training: Training, *protocols: Sequence[Split]) -> dict[str, str]:
    def scores(without: str) -> np.ndarray:
        method = Fused(tuple(name for name in CHANNELS if name != without))
        return np.array([100 * _f1(method, graph, training, parts) for parts in protocols])

    whole = scores("")
    return {
        name: "{:.2f} / {:.2f}".format(*whole - scores(name))
        for name in CHANNELS
        if name != "encoder"
    }
