"""What every classification method provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Queries, Training
from evipath.errors import InputError


class Step(NamedTuple):
    """One link on the way from the classified document."""

    link: Literal["cites", "cited by"]
    id: str


class Item(NamedTuple):
    """A node of the graph that is evidence: a term (perhaps in a path), a path or a document."""

    kind: Literal["term", "path", "document"]
    name: str
    path: str = ""
    role: Literal["", "cites", "cited by", "near", "neighbour"] = ""
    """For a document: what the classified one shares with others, such as citing it."""
    route: tuple[Step, ...] = ()


@dataclass
class Clue:
    """One weighted piece of evidence for a class."""

    kind: Literal["rule", "term", "path", "document"]
    items: list[Item]
    label: int
    contribution: float
    details: dict[str, Any] = field(default_factory=dict)


@dataclass
class Reasoning:
    """Why one document got its confidences."""

    confidences: np.ndarray
    clues: list[Clue]
    summary: dict[str, Any] = field(default_factory=dict)


class Reach(NamedTuple):
    """What the live feed must fetch around a document."""

    hops: int = 0
    hub: int | None = None
    path_dsets: bool = False
    vocabulary: bool = False


class Model(ABC):
    """A method, ready for one graph and one set of labels. It is safe to share between threads."""

    @abstractmethod
    def confidences(self, queries: Queries) -> np.ndarray:
        """From 0 to 1, for each document and class. A document's own label plays no part."""

    @abstractmethod
    def reason(self, query: Queries) -> Reasoning:
        """The evidence behind the confidences of a single document."""


class Method(ABC):
    """A method's settings."""

    name: ClassVar[str]

    @abstractmethod
    def reach(self) -> Reach | None:
        """None where the method needs the snapshot."""

    @abstractmethod
    def fit(self, graph: Graph, training: Training) -> Model: ...


def check_range(method: Method, name: str, low: float, high: float) -> None:
    """Refuse a setting outside its range. Integer bounds ask for an integer."""
    value = getattr(method, name)
    kind, what = (Integral, "a whole number") if isinstance(low, int) else (Real, "a number")
    if not isinstance(value, kind) or not low <= float(value) <= high:
        raise InputError(f"{name} must be {what} from {low:g} to {high:g}; got {value!r}")


def check_choices(name: str, given: Iterable[str], allowed: tuple[str, ...]) -> tuple[str, ...]:
    """The chosen values, in the order of `allowed`."""
    chosen = {given} if isinstance(given, str) else set(given)
    if not chosen or not chosen.issubset(allowed):
        raise InputError(f"{name} must be among {', '.join(allowed)}; got {given!r}")
    return tuple(value for value in allowed if value in chosen)


def decide(confidences: np.ndarray) -> np.ndarray:
    """Which classes each document gets: the best, and any other that is more likely than not."""
    chosen = confidences > 0.5
    chosen[np.arange(len(chosen)), confidences.argmax(axis=1)] = True
    return chosen
