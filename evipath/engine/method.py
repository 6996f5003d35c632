"""What every classification method provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.ranks import USUAL_DEPTH, Cut, Ranked, best_cut
from evipath.support.errors import InputError
from evipath.support.parallel import map_threads
from evipath.support.progress import advance

BATCH = 2_000
BATCH_CELLS = 200_000
# Fitting looks at no more (document, class) pairs than this.
MOST_CELLS = 400_000

MOST_FOR_A_CUT = 1_000

Fitted = dict[str, np.ndarray]


class Step(NamedTuple):
    """One link on the way from the classified document."""

    link: Literal["cites", "cited by", "resembles"]
    id: str


class Item(NamedTuple):
    """A node of the graph that is evidence: a term (perhaps in a path), a path or a document."""

    kind: Literal["term", "path", "document"]
    name: str
    path: str = ""
    role: Literal["", "cites", "cited by", "near", "neighbour", "resembles"] = ""
    """For a document: what the classified one shares with others, such as citing it."""
    route: tuple[Step, ...] = ()


@dataclass
class Clue:
    """One weighted piece of evidence for a class."""

    kind: Literal["rule", "term", "path", "document", "links", "similar", "meaning", "class"]
    items: list[Item]
    """Where there are none, `details` has a "text"."""
    label: int
    contribution: float
    details: dict[str, Any] = field(default_factory=dict)


class Pull(NamedTuple):
    """A document's own vector adds (vector - centre) @ direction to its margin."""

    direction: np.ndarray
    centre: np.ndarray
    label: int
    rival: int


@dataclass
class Reasoning:
    """Why one document got its confidences."""

    confidences: np.ndarray
    clues: list[Clue]
    summary: dict[str, Any] = field(default_factory=dict)
    pull: Pull | None = None
    classes: np.ndarray | None = None
    """Where classes are thousands: those that `confidences` are of, the best first."""


class Question(NamedTuple):
    """Why this class, and not the rival? A rival of -1 stands for not having the class."""

    label: int
    rival: int | None = None
    """None leaves it to the model: the runner-up, or with several labels a document, -1."""


class Reach(NamedTuple):
    """What the live feed must fetch around a document."""

    hops: int = 0
    hub: int | None = None
    path_dsets: bool = False
    vocabulary: bool = False


class Model(ABC):
    """A method, ready for one graph and one set of labels. It is safe to share between threads."""

    graph: Graph
    training: Training

    @abstractmethod
    def confidences(self, queries: Queries) -> np.ndarray:
        """From 0 to 1, for each document and class. A document's own label plays no part."""

    def judge(self, queries: Queries) -> tuple[np.ndarray, np.ndarray]:
        """The confidences, and which documents resemble no class."""
        return self.confidences(queries), np.zeros(len(queries.rows), bool)

    def ranked(self, queries: Queries, depth: int) -> Ranked:
        """In memory that does not grow with the classes. A document's own label plays no part."""
        count, size = len(queries.rows), batch_size(len(self.training.classes))
        batches = [np.arange(at, min(at + size, count)) for at in range(0, max(count, 1), size)]
        return Ranked.join(
            [*map_threads(lambda at: Ranked.of(self.confidences(queries.take(at)), depth), batches)]
        )

    @cached_property
    def cut(self) -> Cut:
        """How many of its ranked classes a document gets."""
        rows = self.training.rows[:: len(self.training.rows) // MOST_FOR_A_CUT + 1]
        ranked = self.ranked(self.graph.queries(rows), USUAL_DEPTH)
        return best_cut(ranked, self.training.labels.take(rows))

    @abstractmethod
    def reason(self, query: Queries, question: Question | None = None) -> Reasoning:
        """The evidence behind the confidences of a single document."""


class Method(ABC):
    """A method's settings."""

    name: ClassVar[str]

    @abstractmethod
    def reach(self) -> Reach | None:
        """None where the method needs the snapshot."""

    @property
    def learns(self) -> bool:
        """Whether a part is fitted, and so is kept from one classification to the next."""
        return False

    @property
    def uses_vectors(self) -> bool:
        return False

    @property
    def reads_names(self) -> bool:
        """Whether it can classify by the names of classes, with no label."""
        return False

    def learn(self, graph: Graph, training: Training) -> Fitted:
        """The fitted part, from a snapshot. It refers to things by name, so it outlives changes."""
        return {}

    def still_fits(self, graph: Graph, fitted: Fitted, share: float) -> bool:
        """Whether a snapshot differs by at most this share from the one that was learned from."""
        return True

    def lesser(self, graph: Graph, training: Training) -> dict[str, Method]:
        """This method without each of its parts that has work to do in the graph."""
        return {}

    @abstractmethod
    def model(self, graph: Graph, training: Training, fitted: Fitted) -> Model: ...

    def fit(self, graph: Graph, training: Training) -> Model:
        return self.model(graph, training, self.learn(graph, training) if self.learns else {})


def batch_size(classes: int) -> int:
    return min(BATCH, max(1, BATCH_CELLS // classes))


def in_batches(work: Callable[[Queries], np.ndarray], queries: Queries, classes: int) -> np.ndarray:
    """A row for each document, in bounded memory and on every core."""
    count = len(queries.rows)
    size = batch_size(classes)
    if count <= size:
        return work(queries)
    result = np.empty(0)
    starts = range(0, count, size)
    parts = map_threads(lambda at: work(queries.take(np.arange(at, min(at + size, count)))), starts)
    for start, part in zip(starts, parts, strict=True):
        if not start:
            result = np.empty((count, *part.shape[1:]), part.dtype)
        result[start : start + size] = part
        advance("Classifying", start + len(part), count)
    return result


def packed_names(names: Iterable[str]) -> np.ndarray:
    """Names as an array of bytes, for a fitted part."""
    return np.frombuffer("".join(f"{name}\0" for name in names).encode(), np.uint8)


def unpacked_names(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split("\0")[:-1]


def check_number(name: str, value: object, low: float, high: float) -> None:
    """Refuse a value outside its range. Integer bounds ask for an integer."""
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


def sample_rows(rows: np.ndarray, classes: int, cells: int = MOST_CELLS) -> np.ndarray:
    """The rows to fit on: all, or an even spread of them."""
    most = max(cells // classes, 2_000)
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]
