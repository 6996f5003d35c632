"""The engine's two feeds: a snapshot of everything, and live queries around some documents."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from evipath.engine.graph import Graph, Training
from evipath.engine.method import Reach
from evipath.graph.store import Direction, Relation, Store
from evipath.queries.assembly import Tables, assemble
from evipath.queries.unstored import Unstored
from evipath.support.lists import Lists, distinct, key_pairs, pair_keys


def snapshot(store: Store) -> Graph:
    """One bulk read of the whole collection."""
    # Names come last: beside a writer, they then cover all that the edges refer to.
    documents = store.document_numbers()
    contains, has_path, cites = map(
        store.edges, (Relation.CONTAINS, Relation.HAS_PATH, Relation.CITES)
    )
    nodes, terms, paths = store.names("node"), store.names("term"), store.names("path")
    return assemble(Tables(nodes, documents, terms, paths, None, contains, has_path, cites))


class LiveFeed:
    """Neighbourhood queries. What all documents share is fetched once for a store version."""

    def __init__(self, store: Store):
        self.store = store
        self.calls = 0

    @cached_property
    def _paths(self) -> dict[int, str]:
        return self.store.names("path")

    @cached_property
    def _path_dsets(self) -> np.ndarray:
        return self.store.edges(Relation.HAS_PATH, np.array(list(self._paths), np.int32), "in")

    @cached_property
    def _vocabulary_sizes(self) -> dict[int, int]:
        return self.store.vocabulary_sizes()

    @cached_property
    def _vocabulary(self) -> int:
        return self.store.count("term")

    def fetch(self, ids: Sequence[str], unstored: Sequence[Unstored], reach: Reach) -> Graph:
        """These documents' evidence, the ends of their k-hop links, and the dsets of all that."""
        store = self.store
        self.calls += 1
        stored = _numbers(store.numbers("node", [*{*ids, *(each.id for each in unstored)}]))
        new_terms = list(
            {term for each in unstored for counts in each.counts.values() for term in counts}
        )
        own_terms = store.edges(Relation.CONTAINS, stored)[:, 1]
        terms = _union(own_terms, _numbers(store.numbers("term", new_terms)))
        cited = [id for document in unstored for id in document.references]
        named, cites = _links_around(store, stored, _numbers(store.numbers("node", cited)), reach)
        return assemble(
            Tables(
                store.names("node", named),
                stored,
                store.names("term", terms),
                self._paths,
                self._vocabulary_sizes if reach.vocabulary else {},
                store.edges(Relation.CONTAINS, terms, "in"),
                self._path_dsets if reach.path_dsets else store.edges(Relation.HAS_PATH, stored),
                cites,
                self._vocabulary if reach.vocabulary else None,
            )
        )


def _links_around(
    store: Store, stored: np.ndarray, cited: np.ndarray, reach: Reach
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes within reach, and the links that their dsets are made of."""
    if not reach.hops:
        return stored, Relation.CITES.empty()
    forward = _union(
        store.neighbourhood(stored, "out", reach.hops, reach.hub),
        store.neighbourhood(cited, "out", reach.hops - 1, reach.hub),
        cited,
    )
    named = _union(stored, forward, store.neighbourhood(stored, "in", reach.hops, reach.hub))
    directions: tuple[Direction, ...] = ("out", "in")
    links = np.concatenate([store.edges(Relation.CITES, named, way) for way in directions])
    return named, key_pairs(distinct(pair_keys(links[:, 0], links[:, 1])))


def labels_by_number(class_dsets: Mapping[str, np.ndarray]) -> Training:
    """A store's labels, in rows that are its node numbers. The last row is empty."""
    classes = sorted(class_dsets)
    members = np.concatenate([np.empty(0, np.int32), *(class_dsets[name] for name in classes)])
    labels = np.repeat(np.arange(len(classes)), [len(class_dsets[name]) for name in classes])
    return Training.of(classes, Lists.from_pairs(members, labels, int(members.max(initial=0)) + 2))


def training_for(graph: Graph, labels: Training) -> Training:
    """The labels of `labels_by_number`, in the rows of a graph."""
    rows = np.minimum(graph.node_numbers, labels.labels.length - 1)
    taken = labels.labels.take(rows)
    return Training(
        labels.classes, taken, labels.sizes, labels.total, labels.several, labels.identity
    )


def _numbers(found: Mapping[str, int]) -> np.ndarray:
    return np.fromiter(found.values(), np.int32, len(found))


def _union(*parts: np.ndarray) -> np.ndarray:
    return distinct(np.concatenate(parts))
