"""The settings of `rules`."""

from __future__ import annotations

from dataclasses import dataclass

from evipath.engine.method import check_choices, check_number

CRITERIA = ("confidence", "weighted_confidence", "two_way_confidence", "jaccard")
EVIDENCE = ("text", "structure", "in", "out", "near")


@dataclass(frozen=True)
class RulesSettings:
    k: int = 10
    evidence: tuple[str, ...] = ("text", "structure", "in", "out", "near")
    criteria: tuple[str, ...] = ("confidence", "weighted_confidence")
    min_confidence: float = 0.3
    min_weighted_confidence: float = 0.7
    min_two_way_confidence: float = 0.0
    min_jaccard: float = 0.0
    min_support: float = 0.0
    min_documents: int = 1
    smoothing: float = 1.0
    drop_redundant: bool = True
    degree: int = 1
    forward_when_needed: bool = False
    eager: bool = False
    cache_size: int = 100_000
    max_size: int = 3
    max_items: int = 1_000
    hub: int = 200
    budget: int = 1_000

    def __post_init__(self) -> None:
        object.__setattr__(self, "evidence", check_choices("evidence", self.evidence, EVIDENCE))
        object.__setattr__(self, "criteria", check_choices("criteria", self.criteria, CRITERIA))
        for name in ("min_support", *(f"min_{criterion}" for criterion in CRITERIA)):
            check_number(name, getattr(self, name), 0.0, 1.0)
        check_number("k", self.k, 1, 10_000)
        check_number("min_documents", self.min_documents, 1, 10**9)
        check_number("smoothing", self.smoothing, 0.0, 1e9)
        check_number("degree", self.degree, 0, 100)
        check_number("cache_size", self.cache_size, 0, 10**8)
        check_number("max_size", self.max_size, 1, 32)
        check_number("max_items", self.max_items, 1, 10**6)
        check_number("hub", self.hub, 1, 10**9)
        check_number("budget", self.budget, 0, 10**12)
