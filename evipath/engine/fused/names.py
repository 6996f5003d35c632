"""What a class's name and description say of a document."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict

import numpy as np

from evipath.engine.algebra import unit
from evipath.engine.atlas.lenses import Lenses, flattened
from evipath.engine.atlas.places import Atlas
from evipath.engine.graph import Graph, Queries, position
from evipath.engine.names import Names
from evipath.support.lists import Lists
from evipath.text.analyser import word_key

# A term of this length also stands for those that begin with it, which a stemmer leaves apart.
LONG_TERM, LONGER_TERMS, LONGER_WEIGHT = 6, 8, 0.7
SHORT_TEXT = 30
MOST_MATCHED, NEAREST_IN_MEANING = 600, 60


class Matcher:
    """A document with a class's whole name matches by 1, or less if it is long."""

    def __init__(self, graph: Graph, names: Names):
        self._graph, self._names = graph, names
        holders, documents = graph.by_term.sizes(), graph.is_document.sum()
        sharing = Counter(term for terms in names.terms for term in terms)
        rows: list[dict[int, float]] = []
        self._unknown = defaultdict[int, list[tuple[int, float]]](list)
        for terms in names.terms:
            found: dict[int, float] = {}
            whole, lacking = 0.0, {}
            for term, weight in terms.items():
                like = _like(graph.terms, term)
                rarity = np.log((1 + documents) / (1 + holders[list(like)].sum())) + 0.1
                whole += rarity / sharing[term] * (weight == 1)
                if 1.0 not in like.values():
                    lacking[word_key(term)] = rarity * weight / sharing[term]
                for at, share in like.items():
                    found[at] = max(found.get(at, 0), rarity * weight * share / sharing[term])
            whole = whole or max([*found.values(), *lacking.values()], default=1)
            for key, value in lacking.items():
                self._unknown[key].append((len(rows), min(value / whole, 1)))
            rows.append({at: min(value / whole, 1) for at, value in found.items()})
        self._by_class = Lists.from_dicts(rows)  # type: ignore[arg-type]
        self._by_term = self._by_class.transposed(len(graph.terms))

    def matches(self, queries: Queries) -> np.ndarray:
        """By document and class."""
        owners, classes, values, _ = self._found(queries)
        count = len(self._names.terms)
        sums = np.bincount(owners * count + classes, values, len(queries.rows) * count)
        return sums.reshape(-1, count) + self.of_unknown_words(queries)

    def of_unknown_words(self, queries: Queries) -> np.ndarray:
        """The matches of words that a new document is the first to use."""
        found = np.zeros((len(queries.rows), len(self._names.terms)))
        for at, key in zip(queries.unknown.owners(), queries.unknown.items.tolist(), strict=True):
            for label, value in self._unknown.get(key, ()):
                found[at, label] += value
        return found

    def shares(self, query: Queries, gains: np.ndarray) -> np.ndarray:
        """What each feature of one document adds to a weighted sum of its matches."""
        _, classes, values, features = self._found(query)
        return np.bincount(features, gains[classes] * values, len(query.features.items))

    def places(self, atlas: Atlas, lenses: Lenses) -> np.ndarray:
        """For each class, the mean place of the documents that its name fits best, or zero."""
        graph, found = self._graph, []
        by_meaning = self._by_meaning(atlas, lenses)
        for label in range(len(self._names.terms)):
            rows = np.unique(graph.by_term.take(self._by_class.row(label).astype(int)).items)
            rows = rows[np.argsort(graph.keys[rows])[: 20 * MOST_MATCHED]]
            matches = self.matches(graph.queries(rows))
            weights = matches[:, label] ** 3 / np.maximum(matches.sum(axis=1), 1e-9)
            best = np.argsort(-weights, kind="stable")[:MOST_MATCHED]
            parts = [
                (
                    rows[best],
                    weights[best] / max(weights[best].sum(), 1e-30) * min(len(best) / 3, 1),
                )
            ]
            if by_meaning is not None and by_meaning[:, label].any():
                count = min(NEAREST_IN_MEANING, len(by_meaning) // (3 * len(self._names.terms)) + 1)
                nearest = np.argsort(-by_meaning[:, label], kind="stable")[:count]
                parts.append((lenses.rows[nearest], np.full(count, 1.5 / count)))
            rows, weights = map(np.concatenate, zip(*parts, strict=True))
            places = flattened(atlas.places(graph.queries(rows)).points)
            found.append(weights @ places / max(weights.sum(), 1e-30))
        return np.array(found, np.float32)

    def _by_meaning(self, atlas: Atlas, lenses: Lenses) -> np.ndarray | None:
        """How much nearer each document of the sample is to each name than to the others."""
        vectors, own = self._names.vectors, self._graph.vectors
        if vectors is None or own is None or not atlas.meaning:
            return None
        cosines = unit(atlas.meaning_of(own.rows[lenses.rows])) @ unit(atlas.meaning_of(vectors)).T
        others = (cosines.sum(axis=1, keepdims=True) - cosines) / max(len(vectors) - 1, 1)
        return np.where(vectors.any(axis=1), cosines - others, 0)

    def _found(self, queries: Queries) -> tuple[np.ndarray, ...]:
        """Of each match: the document, the class, its worth and the feature that makes it."""
        features, terms = queries.features, self._graph.feature_terms[queries.features.items]
        owners = features.owners()
        is_first = np.ones(len(terms), bool)  # a term counts once, in however many paths
        is_first[1:] = (terms[1:] != terms[:-1]) | (owners[1:] != owners[:-1])
        at = np.flatnonzero(
            is_first & (self._by_term.starts[terms + 1] > self._by_term.starts[terms])
        )
        named = self._by_term.take(terms[at])
        at = at[named.owners()]
        damping = np.maximum(features.sizes() / SHORT_TEXT, 1) ** -0.25
        return owners[at].astype(np.int64), named.items, named.values * damping[owners[at]], at


def _like(terms: list[str], term: str) -> dict[int, float]:
    found = {}
    if len(term) >= LONG_TERM:
        first = bisect_left(terms, term)
        longer = range(first, min(first + LONGER_TERMS, len(terms)))
        found = {at: LONGER_WEIGHT for at in longer if terms[at].startswith(term)}
    return found | ({own: 1.0} if (own := position(terms, term)) >= 0 else {})
