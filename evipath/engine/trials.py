"""Cross-validation on ranks, in memory that does not grow with the classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evipath.engine.choices import Choice
from evipath.engine.evaluation import Split, calibration_bands, mean_gap, scores_of
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Method
from evipath.engine.ranks import USUAL_DEPTH
from evipath.engine.samples import wilson_interval
from evipath.support.lists import Lists
from evipath.support.parallel import map_threads
from evipath.support.progress import advance

TOP = 5
# Each kind of class, with the fewest labelled documents that it has.
FREQUENCIES = {"rare": 0, "middling": 10, "common": 100}


def enough_of(parts: Sequence[Split], documents: int) -> list[Split]:
    """The first folds that test so many documents. A larger fold is thinned to that."""
    tested = np.cumsum([len(split.test) for split in parts])
    return [
        Split(train, test[np.linspace(0, len(test) - 1, min(len(test), documents)).astype(int)])
        for train, test in parts[: int(np.searchsorted(tested, documents)) + 1]
    ]


class Trial(NamedTuple):
    """What documents got while their labels were hidden, beside those labels."""

    rows: np.ndarray
    choice: Choice
    labels: Lists
    hits: np.ndarray
    """By document and rank."""

    @classmethod
    def of(cls, method: Method, graph: Graph, training: Training, parts: Sequence[Split]) -> Trial:
        def run(split: Split) -> Choice:
            model = method.fit(graph, training.only(split.train))
            choice = Choice.of(model, graph.queries(split.test), depth=USUAL_DEPTH)
            return choice._replace(in_full=None)

        choices = []
        # A wide model is large, so one is held at a time.
        for choice in map(run, parts) if training.is_wide else map_threads(run, parts):
            choices.append(choice)
            advance("Cross-validating", len(choices), len(parts))
        rows, choice = np.concatenate([split.test for split in parts]), Choice.join(choices)
        labels = training.labels.take(rows)
        return cls(rows, choice, labels, choice.ranked.hits(labels))

    def _counts(self, classes: int) -> list[np.ndarray]:
        """How often each class is rightly given, given, and true."""
        ranked, given = self.choice.ranked.classes, self.choice.given
        labels = ranked[given & self.hits], ranked[given], self.labels.items
        return [np.bincount(each, minlength=classes) for each in labels]

    def f1_scores(self, classes: Sequence[str]) -> tuple[float, float, dict[str, dict]]:
        return scores_of(classes, *(each.tolist() for each in self._counts(len(classes))))

    def interval(self, originals: np.ndarray) -> tuple[float, float]:
        """Wilson's 95% interval of the micro-F1, at the sample size that its variance implies.

        A document and its copies are one observation.
        """
        given, groups = self.choice.given, np.unique(originals[self.rows], return_inverse=True)[1]
        right = np.bincount(groups, 2 * (given & self.hits).sum(axis=1))
        both = np.bincount(groups, given.sum(axis=1) + self.labels.sizes())
        score = right.sum() / both.sum()
        variance = ((right - score * both) ** 2).sum() / both.sum() ** 2
        size = score * (1 - score) / variance if variance > 1e-12 else len(both)
        return wilson_interval(float(score * size), float(size))

    def f1_by_document(self) -> np.ndarray:
        given = self.choice.given
        both = given.sum(axis=1) + self.labels.sizes()
        return 2 * (given & self.hits).sum(axis=1) / both.clip(min=1)

    def by_frequency(self, sizes: np.ndarray) -> dict[str, dict]:
        """Scores pooled over the rare classes, the middling and the common."""
        kinds = np.searchsorted(list(FREQUENCIES.values()), sizes, "right") - 1
        sums = (np.bincount(kinds, of, len(FREQUENCIES)) for of in self._counts(len(sizes)))
        scores = scores_of(list(FREQUENCIES), *(of.astype(int).tolist() for of in sums))[2]
        classes = np.bincount(kinds[sizes > 0], minlength=len(FREQUENCIES)).tolist()
        pairs = zip(FREQUENCIES, classes, strict=True)
        return {kind: {"classes": count} | scores[kind] for kind, count in pairs if kind in scores}

    def calibration(self, depth: int = 1) -> np.ndarray:
        classes, shares = self.choice.ranked.first(depth)
        return calibration_bands(shares[classes >= 0], self.hits[:, :depth][classes >= 0])

    def top_five(self) -> dict[str, float]:
        """Means over documents, as in Annif, where a class that scores 0 is not suggested."""
        classes, shares = self.choice.ranked.first(TOP)
        suggested = (classes >= 0) & (shares > 0)
        hits, sizes = self.hits[:, :TOP] & suggested, self.labels.sizes()
        worth = 1 / np.log2(np.arange(TOP) + 2)
        ideal = worth.cumsum()[sizes.clip(1, TOP) - 1]
        return {
            "f1_at_5": float(np.mean(2 * hits.sum(axis=1) / (suggested.sum(axis=1) + sizes))),
            "ndcg_at_5": float(np.mean(hits @ worth[: hits.shape[1]] / ideal)),
            "precision_at_1": float(hits[:, 0].mean()),
            "ece_at_5": mean_gap(self.calibration(TOP)),
        }
