"""`rules` as a method. Its kernels are imported when they are first needed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from evipath.engine.graph import Graph, Training
from evipath.engine.method import Fitted, Method, Model, Reach
from evipath.engine.rules.settings import RulesSettings


@dataclass(frozen=True)
class Rules(RulesSettings, Method):
    """Induce the best `k` rules for each document, and let them vote by rank.

    docs/methods.md describes each setting. `Rules.paper()` has those of the paper's experiments.

    >>> predictions = papers.classify(method=evipath.Rules(degree=2, k=20))
    """

    name = "rules"

    @classmethod
    def paper(cls, **changes: Any) -> Rules:
        """The paper's method and experimental thresholds, with nothing added."""
        settings: dict[str, Any] = {
            "k": 20,
            "evidence": ("text", "in", "out"),
            "criteria": ("confidence", "two_way_confidence", "jaccard"),
            "min_support": 0.001,
            "min_confidence": 0.975,
            "min_weighted_confidence": 0.8,
            "min_two_way_confidence": 0.75,
            "min_jaccard": 0.7,
            "min_documents": 2,
            "smoothing": 0.0,
            "degree": 1,
            "max_size": 16,
            "budget": 1_000_000,
        }
        return cls(**settings | changes)

    def reach(self) -> Reach | None:
        return None if self.eager else Reach(self.degree, self.hub, "structure" in self.evidence)

    def model(self, graph: Graph, training: Training, fitted: Fitted) -> Model:
        from evipath.engine.rules.eager import EagerRules
        from evipath.engine.rules.lazy import LazyRules

        return (EagerRules if self.eager else LazyRules)(self, graph, training)
