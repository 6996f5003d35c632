"""Documents that are classified without being stored."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Queries, position
from evipath.support.lists import Lists
from evipath.support.records import Document
from evipath.text.analyser import Analyser, is_title, word_key
from evipath.text.counts import elements_of
from evipath.text.identifiers import identifier


class Unstored(NamedTuple):
    """A document cut into terms as its store would do it."""

    document: Document
    counts: dict[str, Counter[str]]
    """By path and term."""
    elements: dict[str, int]
    lengths: dict[str, int]
    references: tuple[str, ...]
    words: dict[str, str]
    """How the document spells each term."""

    @property
    def id(self) -> str:
        return self.document.id

    @classmethod
    def of(cls, document: Document, analyser: Analyser) -> Unstored:
        counts, lengths = {}, {}
        words: dict[str, str] = {}
        for path, text in (document.fields or {}).items():
            pairs = analyser.terms(path, text)
            counts[path] = Counter(map(itemgetter(0), pairs))
            lengths[path] = len(pairs)
            words.update(reversed(pairs))
        references = tuple(id for id in document.references or () if id != document.id)
        return cls(document, counts, elements_of(document), lengths, references, words)


def unstored_queries(
    graph: Graph, documents: Sequence[Unstored], vectors: np.ndarray | None = None
) -> Queries:
    """References that the graph lacks are left out, and such terms can match only a class's name.

    A document whose id the graph knows takes that node's links, and is kept from its label.
    """
    rows = [graph.row(document.id) for document in documents]
    features, elements, lengths, cites, cited_by = [], [], [], [], []
    unknown: list[dict[int, int]] = []
    for document, own in zip(documents, rows, strict=True):
        paths = {path: _known_path(graph, path) for path in document.elements}
        unknown.append({})
        features.append(_features(graph, document, paths, unknown[-1]))
        occurs: defaultdict[int, int] = defaultdict(int)
        length: defaultdict[int, int] = defaultdict(int)
        for path, number in paths.items():
            if number >= 0:
                occurs[number] += document.elements[path]
                length[number] += document.lengths.get(path, 0)
        elements.append(occurs)
        lengths.append(length)
        cited = [row for id in document.references if (row := _cited_row(graph, id)) >= 0]
        cites.append(dict.fromkeys(cited + (graph.cites.row(own).tolist() if own >= 0 else []), 1))
        cited_by.append(dict.fromkeys(graph.cited_by.row(own).tolist() if own >= 0 else [], 1))
    parts: list[Sequence[dict[int, int]]] = [features, elements, lengths, cites, cited_by]
    lists = list(map(Lists.from_dicts, parts))
    vectors = np.empty((len(rows), 0)) if vectors is None else vectors
    return Queries._make(
        [
            np.array(rows, np.int32),
            *lists,
            vectors.astype(np.float32),
            Lists.from_dicts(unknown),
            False,
        ]
    )


def _cited_row(graph: Graph, id: str) -> int:
    row = graph.row(id)
    return row if row >= 0 else graph.row(identifier(id) or id)


def _known_path(graph: Graph, path: str) -> int:
    """The path, or its nearest ancestor that the graph has, or -1."""
    while path and (number := position(graph.paths, path)) < 0:
        path = path.rpartition("/")[0]
    return number if path else -1


def _features(
    graph: Graph, document: Unstored, paths: dict[str, int], unknown: dict[int, int]
) -> dict[int, int]:
    """A word at a path where the collection never has it is read as at the path that has most."""
    places = graph.derived("usual", lambda: _usual_places(graph))
    found: dict[int, int] = {}
    elsewhere = []
    for name, counts in document.counts.items():
        path = paths.get(name, -1)
        for word, count in counts.items():
            if not (place := places.get(word)):
                key = word_key(word)
                unknown[key] = max(unknown.get(key, 0), 1 + is_title(name))
            else:
                term, feature, usual_path = place
                if path == usual_path or path < 0:
                    found[feature] = found.get(feature, 0) + count
                else:
                    elsewhere.append((term << 32 | path, feature, count))
    if elsewhere:
        wanted = np.array([key for key, _, _ in elsewhere])
        nearest = graph.feature_keys.searchsorted(wanted)
        keys = graph.feature_keys.take(nearest, mode="clip").tolist()
        for (key, feature, count), at, there in zip(elsewhere, nearest.tolist(), keys, strict=True):
            feature = at if key == there else feature
            found[feature] = found.get(feature, 0) + count
    return found


def _usual_places(graph: Graph) -> dict[str, tuple[int, int, int]]:
    """Each term that has a feature: its number, its commonest feature, and that one's path."""
    terms = np.flatnonzero(graph.usual_features >= 0)
    features = graph.usual_features[terms]
    places = zip(
        terms.tolist(), features.tolist(), graph.feature_paths[features].tolist(), strict=True
    )
    return {graph.terms[place[0]]: place for place in places}
