"""`scanb` beside its paper's figures, and beside MultinomialNB on the same counts."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from sklearn.naive_bayes import MultinomialNB

from benchmarks import corpora as known
from benchmarks.folds import micro_f1
from benchmarks.measures import RUNS, report, side_by_side, verdict
from evipath import Collection, Rules, Scanb
from evipath.engine.evaluation import HeldOut, Split, f1_scores, splits
from evipath.engine.graph import Graph, Training
from evipath.support.parallel import map_threads

CORPORA = ("reuters", "webkb")
LEAST_SPEED_RATIO = 2.0
METHODS = {
    "scanb, flat": Scanb("flat"),
    "scanb, split, no structure factor": Scanb("split", structure=False),
    "scanb, vocabulary, no structure factor": Scanb("vocabulary", structure=False),
    "scanb, root, no structure factor": Scanb("root", structure=False),
    "scanb, learned (the default)": Scanb(),
    "rules": Rules(),
}
PUBLISHED = {
    ("reuters", Scanb("flat")): "0.8851",
    ("reuters", Scanb("split", structure=False)): "0.8902",
    ("reuters", Scanb("vocabulary", structure=False)): "0.9415",
    ("webkb", Rules()): "0.8352",
}
LEAST_MICRO_F1 = {("reuters", Scanb()): 0.93}


def run(corpora: Sequence[str]) -> str:
    accuracy, speed = [], []
    for name in corpora:
        print(f"Measuring {name}", file=sys.stderr)
        with known.loaded(name) as collection:
            accuracy += _accuracy(name, collection)
            speed += [_speed(name, collection, weighting) for weighting in ("flat", "split")]
    accuracy_note = (
        "Ten folds. The SCANB paper's runs have no structure factor. The WebKB figure is the "
        "rules paper's, whose copy had a different class mix."
    )
    speed_note = (
        f"Wall time to split, train, predict and score ten folds: the median of {RUNS} warm runs, "
        "with matrices built. MultinomialNB has a column for each term (flat) or each term in a "
        "path (split) and the same smoothing. With several labels it is fitted for each "
        "class against the rest. It runs its folds in turn or in threads, whichever "
        "is faster."
    )
    return f"{report(accuracy, accuracy_note, with_hardware=False)}\n\n{report(speed, speed_note)}"


def _accuracy(name: str, collection: Collection) -> list[dict[str, str]]:
    rows = []
    for caption, method in METHODS.items():
        score = micro_f1(collection, method, known.CORPORA[name].classes)
        rows.append(
            {
                "corpus": name,
                "method": caption,
                "micro-F1": f"{score:.4f}",
                "paper": PUBLISHED.get((name, method), ""),
                "target": verdict(score, LEAST_MICRO_F1.get((name, method))),
            }
        )
    return rows


def _speed(name: str, collection: Collection, weighting: str) -> dict[str, str]:
    classes, scanb = known.CORPORA[name].classes, Scanb(weighting, structure=False)
    graph, training = collection.workspace.snapshot(classes)
    if weighting == "flat":
        counts = graph.term_counts(graph.features).matrix(len(graph.terms))
    else:
        counts = graph.features.matrix(len(graph.feature_terms))
    rival = partial(_multinomial_nb, counts.astype(np.float64), graph, training, scanb.smoothing)
    ours, serial, threads = side_by_side(
        lambda: micro_f1(collection, scanb, classes),
        partial(rival, map),
        partial(rival, map_threads),
    )
    theirs = min(serial, threads, key=lambda timing: timing.seconds)
    ratio = theirs.seconds / ours.seconds
    return {
        "corpus": name,
        "weighting": weighting,
        "scanb micro-F1": f"{ours.score:.4f}",
        "MultinomialNB micro-F1": f"{theirs.score:.4f}",
        "scanb, s": f"{ours.seconds:.3f}",
        "MultinomialNB, s": f"{theirs.seconds:.3f}",
        "its folds": "serial" if theirs is serial else "threads",
        "ratio": f"{ratio:.2f}x",
        "speed target": verdict(ratio, LEAST_SPEED_RATIO, "x"),
    }


def _multinomial_nb(
    counts: csr_array, graph: Graph, training: Training, smoothing: float, mapper: Callable
) -> float:
    """Cross-validated micro-F1."""
    truth = training.truth(np.arange(graph.size))

    def confidences(split: Split) -> np.ndarray:
        train, test, labels = counts[split.train], counts[split.test], truth[split.train]
        if not training.several:
            model = MultinomialNB(alpha=smoothing).fit(train, labels.argmax(axis=1))
            found = np.zeros((len(split.test), truth.shape[1]))
            found[:, model.classes_] = model.predict_proba(test)
            return found
        models = (MultinomialNB(alpha=smoothing).fit(train, column) for column in labels.T)
        return np.column_stack([model.predict_proba(test)[:, -1] for model in models])

    parts = splits(graph, training)
    rows = np.concatenate([split.test for split in parts])
    held_out = HeldOut(rows, np.concatenate(list(mapper(confidences, parts))), truth[rows])
    return f1_scores(held_out, training.classes)[0]
