"""What the engine works on: a graph, the labels it may learn from, and documents to classify.

Nodes, terms, paths and classes are in order of name, so that no sum or tie depends on the order
of loading or on the store.
"""

from __future__ import annotations

import threading
from bisect import bisect_left
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from evipath.engine.keys import keys_of, mixed
from evipath.engine.names import Names
from evipath.support.lists import Lists, pair_keys, run_starts
from evipath.text.analyser import is_title

Derived = TypeVar("Derived")
FEW_CLASSES, MOST_CLASSES_IN_FULL = 30, 200
KEEPER = "keeper"
"""Among what is derived, so that a changed copy of a graph never gets the original's arrays."""


class Vectors(NamedTuple):
    """From a sentence encoder. A row has two halves: for the whole text, and for its title."""

    model: str
    rows: np.ndarray


@dataclass(eq=False)
class Graph:
    """A whole collection (a snapshot), or what the live feed fetched for some documents.

    A feature is a term in a path. In a live graph only the documents asked about have all their
    features; the other rows are members of those features' dsets, and most have no id.
    """

    ids: list[str]
    is_document: np.ndarray
    terms: list[str]
    paths: list[str]
    feature_terms: np.ndarray
    feature_paths: np.ndarray
    features: Lists
    """Each row's features, with their counts."""
    elements: Lists
    """Each row's paths, with how often each occurs."""
    lengths: Lists
    """The same paths, with the words in each."""
    cites: Lists
    vocabulary_sizes: np.ndarray
    vocabulary: int
    """How many distinct terms each path has, and the whole collection."""
    node_numbers: np.ndarray
    term_numbers: np.ndarray
    path_numbers: np.ndarray
    """The store's numbers, which name the same things in every graph of one version."""
    vectors: Vectors | None = None
    _derived: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    _deriving: threading.RLock = field(default_factory=threading.RLock, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in self.__match_args__ if name[0] != "_"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Graph(**state)))

    @property
    def size(self) -> int:
        return len(self.node_numbers)

    @cached_property
    def cited_by(self) -> Lists:
        return self.cites.transposed(self.size)

    @property
    def by_feature(self) -> Lists:
        """Each feature's dset, with its counts."""
        return self.derived("by feature", lambda: self.features.transposed(len(self.feature_terms)))

    @property
    def by_term(self) -> Lists:
        """Each term's dset, with its counts over all paths."""
        if len(self.feature_terms) == len(self.terms) and len(self.paths) == 1:
            return self.by_feature
        return self.derived(
            "by term", lambda: self.term_counts(self.features).transposed(len(self.terms))
        )

    def term_counts(self, features: Lists) -> Lists:
        """Lists of features as lists of terms."""
        terms = features._replace(items=self.feature_terms[features.items])
        return terms.merged()

    @cached_property
    def feature_keys(self) -> np.ndarray:
        return pair_keys(self.feature_terms, self.feature_paths)

    @cached_property
    def holders(self) -> np.ndarray:
        """How many documents have each feature."""
        return np.bincount(self.features.items, minlength=len(self.feature_terms))

    @cached_property
    def usual_features(self) -> np.ndarray:
        """For each term, its feature with the most holders, or -1."""
        order = np.lexsort((-self.holders, self.feature_terms))
        first = run_starts(self.feature_terms)
        usual = np.full(len(self.terms), -1)
        usual[self.feature_terms[first]] = order[first]
        return usual

    @property
    def keys(self) -> np.ndarray:
        """Of a snapshot's ids."""
        return self.derived("keys", lambda: keys_of(self.ids))

    @cached_property
    def is_title(self) -> np.ndarray:
        """For each path."""
        return np.array([*map(is_title, self.paths)], bool)

    @cached_property
    def wiring(self) -> int:
        """A checksum of a snapshot's links, which users may edit in Cypher."""
        return int(mixed(mixed(self.keys)[self.cites.owners()] + self.keys[self.cites.items]).sum())

    @cached_property
    def everything(self) -> Queries:
        """Every row, without a copy."""
        lists = (self.features, self.elements, self.lengths, self.cites, self.cited_by)
        rows = np.arange(self.size, dtype=np.int32)
        nothing = Lists(np.zeros(self.size + 1, np.int32), rows[:0], np.empty(0, np.float32))
        return Queries(rows, *lists, np.empty((self.size, 0), np.float32), nothing)

    def row(self, id: str) -> int:
        """The row of an id, or -1."""
        return position(self.ids, id)

    def derived(self, key: Hashable, build: Callable[[], Derived]) -> Derived:
        """Arrays that depend on no label, built once and shared by all folds and models."""
        if key not in self._derived:
            with self._deriving:
                if key not in self._derived:
                    self._derived[key] = build()
        return self._derived[key]

    def latest(self, key: Hashable, source: object, build: Callable[[], Derived]) -> Derived:
        """Like `derived`, for what also depends on a fit. Only the latest source's is kept."""
        kept = self._derived.get(key)
        if kept is None or kept[0] is not source:
            self._derived[key] = kept = source, build()
        return kept[1]

    def kept(
        self, name: str, build: Callable[[], dict[str, np.ndarray]], source: int = 0
    ) -> dict[str, np.ndarray]:
        """Arrays that depend on no label and are slow to build, from the keeper if there is one.

        `source` is a checksum of what else they depend on.
        """
        keeper = self._derived.get(KEEPER)
        return keeper(name, build, source) if keeper else build()

    def queries(self, rows: np.ndarray) -> Queries:
        """Stored documents, ready to classify."""
        return self.everything.take(rows)


class Queries(NamedTuple):
    """Documents to classify, in the terms of one graph. The row of an unknown id is -1."""

    rows: np.ndarray
    features: Lists
    elements: Lists
    lengths: Lists
    cites: Lists
    cited_by: Lists
    vectors: np.ndarray
    """Without columns, but for unstored documents where the graph has vectors."""

    unknown: Lists
    """The `word_key` of each word that the graph lacks, with 2 if it is in the title and else 1."""
    are_stored: bool = True

    def take(self, positions: np.ndarray) -> Queries:
        features, elements, lengths, cites, cited_by = (of.take(positions) for of in self[1:6])
        rows, vectors = self.rows[positions], self.vectors[positions]
        unknown = self.unknown.take(positions)
        return Queries(
            rows, features, elements, lengths, cites, cited_by, vectors, unknown, self.are_stored
        )


class Identity:
    """Stands for one state of the labels and the graph; caches hang on it by weak reference."""


@dataclass(eq=False)
class Training:
    """The labels that a model may see. `sizes` and `total` cover the whole collection."""

    classes: list[str]
    labels: Lists
    sizes: np.ndarray
    total: int
    several: bool
    """Whether any document has more than one label."""
    identity: Identity = field(default_factory=Identity)
    names: Names | None = None
    background: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    """The rows that someone has marked as none of the classes."""
    stand_ins: np.ndarray | None = None
    """Where copies have given up their labels: for each row, and for -1, the one that has them."""

    @classmethod
    def of(cls, classes: list[str], labels: Lists) -> Training:
        sizes = np.bincount(labels.items, minlength=len(classes))
        counts = labels.sizes()
        return cls(
            classes, labels, sizes, int(np.count_nonzero(counts)), bool(counts.max(initial=0) > 1)
        )

    @cached_property
    def rows(self) -> np.ndarray:
        """The labelled rows."""
        return np.flatnonzero(self.labels.sizes())

    def truth(self, rows: np.ndarray) -> np.ndarray:
        """Which classes each row has. Row -1 has none."""
        truth = np.zeros((len(rows), len(self.classes)), bool)
        if len(rows) == 1:  # the common single document, in a tenth of the time
            truth[0, self.labels.row(rows[0])] = True
            return truth
        known = np.flatnonzero(rows >= 0)
        labels = self.labels.take(rows[known])
        truth[np.repeat(known, labels.sizes()), labels.items] = True
        return truth

    def stand_in(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.stand_ins is None else self.stand_ins[rows]

    def only(self, rows: np.ndarray) -> Training:
        """The labels of these rows alone."""
        keep = np.zeros(self.labels.length, bool)
        keep[rows] = True
        kept = Training.of(self.classes, self.labels.where(np.repeat(keep, self.labels.sizes())))
        return replace(kept, names=self.names, background=self.background)

    @property
    def is_wide(self) -> bool:
        """Whether the classes are so many that nothing may have a column for each."""
        outnumber = self.several and len(self.classes) > max(self.total, FEW_CLASSES)
        return outnumber or len(self.classes) > MOST_CLASSES_IN_FULL

    @cached_property
    def known(self) -> Training:
        """Without the classes that no document has."""
        if self.sizes.all():
            return self
        moved = (np.cumsum(self.sizes > 0) - 1).astype(np.int32)
        classes = [name for name, size in zip(self.classes, self.sizes, strict=True) if size]
        labels = self.labels._replace(items=moved[self.labels.items])
        sizes = self.sizes[self.sizes > 0]
        return Training(classes, labels, sizes, self.total, self.several, stand_ins=self.stand_ins)


def position(ordered: list[str], name: str) -> int:
    """Where a name is in a sorted list, or -1."""
    at = bisect_left(ordered, name)
    return at if at < len(ordered) and ordered[at] == name else -1
