"""What methods have in common whose score is a sum, and whose explanation is its terms."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Clue, Item, Model, Question, Reasoning, in_batches
from evipath.engine.weights import IMPOSSIBLE, probabilities

EVIDENCE_LISTED = 20

Work = TypeVar("Work")


class LastWork(Generic[Work]):
    """The work on the latest document, which the questions about its several labels share."""

    _last: tuple[Queries, Work] | None = None

    def of(self, query: Queries, work: Callable[[Queries], Work]) -> Work:
        last = self._last
        if last is None or last[0] is not query:
            self._last = last = query, work(query)
        return last[1]


class SummingModel(Model):
    def __init__(self, graph: Graph, training: Training):
        self.graph = graph
        self.training = training

    @abstractmethod
    def scores(self, queries: Queries) -> np.ndarray:
        """Log-odds by document and class: between classes, or with several labels, each alone."""

    def confidences(self, queries: Queries) -> np.ndarray:
        def classify(batch: Queries) -> np.ndarray:
            return probabilities(self.scores(batch), self.training.several)

        return in_batches(classify, queries, len(self.training.classes))


def log_priors(training: Training, rows: np.ndarray) -> np.ndarray:
    """Each class's share of the labels, without each document's own."""
    own = training.truth(rows)
    sizes, total = training.sizes - own, training.total - own.any(axis=1, keepdims=True)
    others = total - sizes if training.several else total
    return np.where(sizes > 0, np.log(np.maximum(sizes, 0.5) / np.maximum(others, 0.5)), IMPOSSIBLE)


def ruled_out(training: Training, rows: np.ndarray) -> np.ndarray:
    """IMPOSSIBLE for each class that no other document has, and else nothing."""
    return np.where(training.sizes > training.truth(rows), 0.0, IMPOSSIBLE)


class Contrast(NamedTuple):
    """A class against its rival: the question that an explanation answers."""

    scores: np.ndarray
    training: Training
    label: int
    rival: int
    """Or -1, for not having the class."""

    @classmethod
    def of(
        cls, scores: np.ndarray, training: Training, question: Question | None = None
    ) -> Contrast:
        """Unless asked otherwise: the best class, against the best other one that it excludes."""
        label, rival = question or (int(scores.argmax()), None)
        if rival is None and training.several:
            rival = -1
        elif rival is None:
            others = np.where(np.arange(len(scores)) == label, -np.inf, scores)
            rival = int(others.argmax()) if others.max() > IMPOSSIBLE / 2 else -1
        return cls(scores, training, label, rival)

    @property
    def signs(self) -> np.ndarray:
        """1 for the class, and -1 for the rival."""
        signs = np.zeros(len(self.scores))
        signs[self.rival] = -(self.rival >= 0)
        signs[self.label] = 1
        return signs

    def lead(self, values: np.ndarray) -> np.ndarray:
        """The class's value less the rival's, along the last axis."""
        return values[..., self.label] - (values[..., self.rival] if self.rival >= 0 else 0)

    def strongest(self, leads: np.ndarray) -> list[int]:
        sizes = abs(leads)
        order = (-np.rint(sizes * 1e9)).argsort(kind="stable")[:EVIDENCE_LISTED]
        return order[sizes[order] > 1e-9].tolist()

    def clue(
        self, items: list[Item], lead: float, details: dict[str, Any], kind: Any = None
    ) -> Clue:
        label = self.label if lead > 0 or self.rival < 0 else self.rival
        return Clue(kind or items[0].kind, items, label, float(lead), details)

    def reasoning(
        self, clues: list[Clue], baseline: Any, all_evidence: Any, summary: dict[str, Any]
    ) -> Reasoning:
        """`all_evidence` is the sum of every contribution, listed or not."""
        account = {
            "runner_up": self.training.classes[self.rival] if self.rival >= 0 else None,
            "margin": float(self.lead(self.scores)),
            "baseline": float(baseline),
            "remainder": float(all_evidence) - sum(clue.contribution for clue in clues),
        }
        if (self.scores[[self.label, self.rival][: 1 + (self.rival >= 0)]] < IMPOSSIBLE / 2).any():
            account["ruled_out"] = True
        return Reasoning(
            probabilities(self.scores, self.training.several), clues, account | summary
        )
