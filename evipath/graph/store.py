"""The one interface to a collection's graph. tests/graph/test_contract.py holds every store to it.

Nodes (documents and stubs), terms and paths each have a name and a small number that the store
gives them. Numbers mean nothing outside one version of one store.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from evipath.support.lists import distinct, is_among, key_pairs, pair_keys
from evipath.support.records import Concept, Document, Links, Origin, Step
from evipath.text.counts import Counts

Kind = Literal["node", "term", "path"]
Mark = Literal["", "skipped", "none"]
Direction = Literal["out", "in"]

FORMAT_VERSION = 2
EDITED = -1
MOST_LABELS_AT_ONCE = 10_000
MOST_PATHS = 20_000
ENCODER = "encoder"
"""The setting that names the model behind the vectors. A change of it changes the graph."""
WITHHELD = "withheld"
"""The setting that lists the paths that gave labels away. A store with any export has it."""
EDITS = "edits"
"""The setting that counts how often a document's text or links have changed."""


class Relation(Enum):
    """A kind of edge. Each is read as an int32 table with these columns."""

    CITES = ("source", "target")
    CONTAINS = ("document", "term", "path", "count")
    HAS_PATH = ("document", "path", "elements", "words")

    def empty(self) -> np.ndarray:
        return np.empty((0, len(self.value)), np.int32)


class Version(NamedTuple):
    """Each part differs after any write that changes it, by anyone; and may after others."""

    graph: Hashable
    labels: Hashable
    """And the settings."""
    arrays: Hashable = None


class Labelling(NamedTuple):
    """A document's labels, and how it came by them."""

    labels: tuple[str, ...] = ()
    origin: Origin = "source"
    turn: int = 0
    """Its place in the order of labelling; 0 for a source's field, EDITED for an edit in Cypher."""
    mark: Mark = ""
    """Why a document that someone has looked at has no label."""


@dataclass
class Change:
    """One validated write."""

    documents: list[Document] = field(default_factory=list)
    """New documents, and stored ones to replace. Their labels are in `labellings`."""
    counts: Counts = field(default_factory=Counts)
    labellings: dict[str, Labelling] = field(default_factory=dict)
    links: Links = field(default_factory=Links)
    """Distinct, none to self; some may be stored already. An unknown end becomes a stub."""
    unlinks: Links = field(default_factory=Links)
    deleted: list[str] = field(default_factory=list)
    """Documents or stubs. Their own links go; one that is still cited stays as a stub."""
    settings: dict[str, Any] = field(default_factory=dict)
    vocabulary: dict[str, Concept] | None = None
    """The whole new vocabulary, by id. It is kept among the arrays."""
    step: tuple[Step, bytes] | None = None
    """An entry for the history, with what it takes to undo it."""
    forgotten: list[int] = field(default_factory=list)
    """Steps to take out of the history."""
    unfinished: list[str] | None = None
    """The new list of work that is begun. A store whose writes are all atomic keeps none."""
    resumes: bool = False
    """Whether an earlier write was cut off, and so may have left anything behind."""

    @property
    def reshapes(self) -> bool:
        return bool(self.documents or self.links or self.unlinks or self.deleted)

    @property
    def is_atomic(self) -> bool:
        """Whether every store makes it all or nothing."""
        is_large = len(self.labellings) > MOST_LABELS_AT_ONCE or self.vocabulary is not None
        return not (self.reshapes or self.resumes or is_large)


@dataclass(frozen=True)
class Totals:
    documents: int
    links: int
    """Distinct links between documents."""
    outside_links: int
    stubs: int
    terms: int
    paths: int
    unfinished: bool = False

    @classmethod
    def of(
        cls,
        documents: np.ndarray,
        links: np.ndarray,
        nodes: int,
        terms: int,
        paths: int,
        unfinished: bool = False,
    ) -> Totals:
        inside = int(np.isin(links, documents).all(axis=1).sum())
        stubs = nodes - len(documents)
        return cls(len(documents), inside, len(links) - inside, stubs, terms, paths, unfinished)


class Store(ABC):
    """A collection's graph. It is safe to share between threads.

    No term, path or stub outlives the last edge that refers to it.
    """

    name: str
    """How messages refer to the store. It never holds a password."""

    def files(self) -> list[Path]:
        """The local files that hold the collection."""
        return []

    @abstractmethod
    def reading(self) -> AbstractContextManager[None]:
        """Group reads. Raises StoreError where there is no collection."""

    @abstractmethod
    def writing(self, create: bool = False, wait: bool = True) -> AbstractContextManager[None]:
        """Group the reads that decide a write with that write.

        Without `wait`, another writer at work is a StoreError within seconds.
        """

    @abstractmethod
    def version(self) -> Version: ...

    @abstractmethod
    def settings(self) -> dict[str, Any]: ...

    def unfinished(self) -> list[str]:
        """Work that was begun and has not ended: it was cut off, or is going on now."""
        return []

    @abstractmethod
    def steps(self, latest: int | None = None) -> list[Step]:
        """The history, or its latest steps; the oldest first."""

    @abstractmethod
    def step_inverse(self, number: int) -> bytes: ...

    @abstractmethod
    def totals(self) -> Totals: ...

    @abstractmethod
    def count(self, kind: Kind) -> int: ...

    @abstractmethod
    def numbers(self, kind: Kind, names: Sequence[str]) -> dict[str, int]:
        """The numbers of those names that exist."""

    @abstractmethod
    def names(self, kind: Kind, numbers: np.ndarray | None = None) -> dict[int, str]:
        """The names of these numbers, or of all."""

    @abstractmethod
    def document_numbers(self, among: np.ndarray | None = None) -> np.ndarray:
        """The nodes that are documents and not stubs."""

    @abstractmethod
    def documents(self, ids: Sequence[str] | None = None) -> dict[str, Document]:
        """Those of the ids that are documents, or all, as they were written, without labels."""

    @abstractmethod
    def titles(self, ids: Sequence[str]) -> dict[str, str]:
        """A caption for each of the ids that is a document."""

    @abstractmethod
    def labellings(self, ids: Sequence[str] | None = None) -> dict[str, Labelling]:
        """The labelling of each of the ids that is a document, or of all."""

    @abstractmethod
    def marked(self) -> dict[str, np.ndarray]:
        """The documents of each mark that any has."""

    @abstractmethod
    def class_dsets(self) -> dict[str, np.ndarray]:
        """The documents of each class that has any."""

    @abstractmethod
    def edges(
        self, relation: Relation, ends: np.ndarray | None = None, direction: Direction = "out"
    ) -> np.ndarray:
        """The edges that leave the distinct `ends`, or enter them (their dsets), or all edges."""

    @abstractmethod
    def neighbourhood(
        self, nodes: np.ndarray, direction: Direction, hops: int, hub: int | None = None
    ) -> np.ndarray:
        """The distinct nodes 1 to `hops` links away from any of `nodes`, sorted.

        A walk does not go on through a node with more than `hub` links in that direction.
        """

    @abstractmethod
    def vocabulary_sizes(self) -> dict[int, int]:
        """How many distinct terms occur at each path that has any."""

    @abstractmethod
    def write(self, change: Change) -> None:
        """Apply a change. If it is cut off, each document is whole or absent."""

    @abstractmethod
    def save_predictions(self, explanations: Mapping[str, str], replace_all: bool = False) -> None:
        """Keep documents' explanations, as JSON, in place of their earlier ones or of all."""

    @abstractmethod
    def saved_predictions(self, ids: Sequence[str] | None = None) -> dict[str, str]: ...

    @abstractmethod
    def array_names(self, prefix: str = "") -> list[str]: ...

    @abstractmethod
    def read_arrays(self, name: str) -> dict[str, np.ndarray] | None:
        """A named group of arrays, such as fitted weights."""

    @abstractmethod
    def write_arrays(self, name: str, arrays: Mapping[str, np.ndarray] | None) -> None:
        """Replace a named group of arrays whole; None deletes it."""

    @abstractmethod
    def drop(self) -> None:
        """Delete the collection, and nothing else."""

    @abstractmethod
    def close(self) -> None: ...


def link_changes(
    store: Store, change: Change, numbers: Mapping[str, int], deleted: np.ndarray, first_new: int
) -> tuple[np.ndarray, np.ndarray]:
    """The stored links that a change removes, and the ones that it really adds.

    Nodes numbered from `first_new` on were made by this change, and have no links yet.
    """

    def keys(links: Links) -> np.ndarray:
        ends = np.array([numbers.get(id, -1) for id in links.ids], np.int32)
        pairs = pair_keys(ends[links.sources], ends[links.targets])
        return np.sort(pairs[pairs >= 0])

    added, unlinked = keys(change.links), keys(change.unlinks)
    sources = distinct(np.concatenate([added >> 32, unlinked >> 32, deleted]))
    stored = np.sort(pair_keys(*store.edges(Relation.CITES, sources[sources < first_new]).T))
    goes = is_among(stored, unlinked) | is_among(stored >> 32, np.sort(deleted))
    return key_pairs(stored[goes & ~is_among(stored, added)]), key_pairs(
        added[~is_among(added, stored)]
    )
