"""The factors of a document's likelihood: words in their paths, flat words, and elements."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Queries, Training, position
from evipath.engine.kernels import kernel
from evipath.engine.multinomial import Entries, Multinomial, Tally
from evipath.support.lists import Lists, pair_keys
from evipath.text.analyser import is_verbatim

NOBODY = -2  # an unknown document's row is -1


class Tree(NamedTuple):
    """The paths of a graph. A parent comes before its children; the root is one past the last."""

    parents: np.ndarray
    is_attribute: np.ndarray


def tree_of(graph: Graph) -> Tree:
    def build() -> Tree:
        parents = []
        for path in graph.paths:
            while (path := path.rpartition("/")[0]) and position(graph.paths, path) < 0:
                pass
            parents.append(position(graph.paths, path) if path else len(graph.paths))
        return Tree(np.array(parents, np.int32), np.array([*map(is_verbatim, graph.paths)], bool))

    return graph.derived("tree", build)


class Words(NamedTuple):
    """The words of some documents, each with its path."""

    queries: Queries
    paths: np.ndarray

    @classmethod
    def of(cls, graph: Graph, queries: Queries) -> Words:
        return cls(queries, graph.feature_paths.take(queries.features.items))

    @property
    def lengths(self) -> np.ndarray:
        """The length of the text that each word is in."""
        features, paths = self.queries.features, self.paths
        return sums_beside(features.starts, paths, features.values, int(paths.max(initial=0)) + 1)


class Factors:
    """Each multinomial is built when it is first used."""

    def __init__(self, graph: Graph, training: Training, smoothing: float):
        self.graph = graph
        self.training = training
        self.smoothing = smoothing
        self.tree = tree_of(graph)

    @cached_property
    def in_paths(self) -> Multinomial:
        graph = self.graph

        def build() -> Tally:
            by_path = graph.lengths.transposed(len(graph.paths))
            return Tally(graph.by_feature, by_path, graph.vocabulary_sizes)

        return Multinomial(graph.derived("in paths", build), self.training, self.smoothing)

    @cached_property
    def flat(self) -> Multinomial:
        """All running text as one bag of words. Attributes are no part of it."""
        graph = self.graph

        def build() -> Tally:
            lengths = graph.lengths.where(~self.tree.is_attribute[graph.lengths.items])
            everything = Lists.from_pairs(lengths.items * 0, lengths.owners(), 1, lengths.values)
            return Tally(graph.by_term, everything, np.array([graph.vocabulary], np.int64))

        return Multinomial(graph.derived("flat", build), self.training, self.smoothing)

    @cached_property
    def structure(self) -> Multinomial:
        """Which children an element has. An attribute's values already say that it is there."""
        graph, tree = self.graph, self.tree

        def build() -> Tally:
            elements = graph.elements.where(~tree.is_attribute[graph.elements.items])
            parents, groups = tree.parents[elements.items], len(graph.paths) + 1
            return Tally(
                elements.transposed(len(graph.paths)),
                Lists.from_pairs(parents, elements.owners(), groups, elements.values),
                np.bincount(tree.parents[~tree.is_attribute], minlength=groups),
            )

        return Multinomial(graph.derived("structure", build), self.training, self.smoothing)

    @cached_property
    def known_paths(self) -> np.ndarray:
        """Each path if training has words there, else its nearest such ancestor, or else -1."""
        has_words = (self.in_paths.groups.totals > 0).tolist()
        known = [-1] * (len(has_words) + 1)
        for path, parent in enumerate(self.tree.parents.tolist()):
            known[path] = path if has_words[path] else known[parent]
        return np.array(known[:-1], np.int32)

    @cached_property
    def sole_holders(self) -> np.ndarray:
        """For each path, the one labelled row with words there; NOBODY if not exactly one."""
        by_path = self.in_paths.tally.by_group
        holders = by_path.where(
            (self.training.labels.sizes()[by_path.items] > 0) & (by_path.values > 0)
        )
        sole = np.full(by_path.length + 1, NOBODY)  # the last stands for path -1
        alone = np.flatnonzero(holders.sizes() == 1)
        sole[alone] = holders.items[holders.starts[alone]]
        return sole

    def backed_off(self, words: Words) -> np.ndarray:
        """Each word's known path. One that only the document itself made known does not count."""
        groups, queries = self.known_paths.take(words.paths), words.queries
        if self.sole_holders.max() != NOBODY:
            rows = np.repeat(queries.rows, queries.features.sizes())
            known = np.append(self.known_paths, -1)
            while len(own := np.flatnonzero(self.sole_holders[groups] == rows)):
                groups[own] = known[self.tree.parents[groups[own]]]
        return groups

    def path_entries(self, words: Words, weights: np.ndarray) -> Entries:
        graph, features = self.graph, words.queries.features
        units, groups = features.items, self.backed_off(words)
        if len(moved := np.flatnonzero(groups != words.paths)):
            weights = np.where(groups < 0, 0.0, weights)
            groups, units = np.maximum(groups, 0), units.copy()
            keys = pair_keys(graph.feature_terms[units[moved]], groups[moved])
            found = np.searchsorted(graph.feature_keys, keys)
            units[moved] = np.where(graph.feature_keys.take(found, mode="clip") == keys, found, -1)
        return Entries(words.queries.rows, features.starts, units, groups, weights)

    def flat_entries(self, words: Words, weights: np.ndarray) -> Entries:
        features = words.queries.features
        terms = self.graph.feature_terms.take(features.items)
        weights = np.where(self.tree.is_attribute.take(words.paths), 0.0, weights)
        return Entries(words.queries.rows, features.starts, terms, np.zeros_like(terms), weights)

    def structure_entries(self, queries: Queries, weights: np.ndarray) -> Entries:
        paths = queries.elements.items
        weights = np.where(self.tree.is_attribute[paths], 0.0, weights)
        groups = self.tree.parents[paths]
        return Entries(queries.rows, queries.elements.starts, paths, groups, weights)


@kernel
def sums_beside(
    starts: np.ndarray, groups: np.ndarray, values: np.ndarray, count: int
) -> np.ndarray:
    """For each value, the sum of the values in the same list and the same group."""
    sums, out = np.zeros(count), np.empty(len(values))
    for owner in range(len(starts) - 1):
        for at in range(starts[owner], starts[owner + 1]):
            sums[groups[at]] += values[at]
        for at in range(starts[owner], starts[owner + 1]):
            out[at] = sums[groups[at]]
        for at in range(starts[owner], starts[owner + 1]):
            sums[groups[at]] = 0
    return out
