"""Find the classes whose names stand in a text, in any order and inside compound words too."""

from __future__ import annotations

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from evipath.engine.bisection import find
from evipath.engine.graph import Graph, Queries, position
from evipath.engine.kernels import helper, kernel
from evipath.engine.method import Fitted
from evipath.engine.names import Names
from evipath.support.lists import Lists
from evipath.text.analyser import word_key

# A word of this length is also found at the start or the end of this many longer terms.
SHORTEST_PART, MOST_COMPOUNDS, IN_A_COMPOUND = 5, 40, 0.6
WHOLE, IN_TITLE = range(2)


class Phrases(NamedTuple):
    """Names as lists of *words*, which the collection may or may not have as terms."""

    words: Lists
    """Of each name, with each word's share of it."""
    classes: np.ndarray
    """Of each name. A class's names follow each other, from `firsts`."""
    firsts: np.ndarray
    by_rarest: Lists
    """For each word, the names in which it is the rarest."""
    in_terms: Lists
    """For each term, the words that it is or holds, with their worth."""
    keys: np.ndarray
    """Of the words, rising."""
    broader: Lists
    narrower: Lists

    @classmethod
    def of(cls, arrays: Fitted) -> Phrases:
        def part(name: str) -> Lists | np.ndarray:
            if name in arrays:
                return arrays[name]
            return Lists(*(arrays[f"{name} {each}"] for each in Lists._fields))

        return cls._make(map(part, cls._fields))


def phrase_arrays(graph: Graph, names: Names | None, classes: int) -> Fitted:
    by_class = names.phrases() if names else [[]] * classes
    listed = [phrase for phrases in by_class for phrase in phrases]
    spelt = sorted({word for phrase in listed for word in phrase}, key=word_key)
    number = {word: at for at, word in enumerate(spelt)}
    in_terms = _words_in_terms(graph.terms, spelt)
    holders = np.bincount(in_terms.items, graph.by_term.sizes()[in_terms.owners()], len(spelt))
    words = Lists.from_dicts([{number[word]: 1 for word in phrase} for phrase in listed])
    rarity, owners = (
        np.log((2 + graph.is_document.sum()) / (1 + holders)).clip(0.1)[words.items],
        words.owners(),
    )
    words.values[:] = rarity / np.bincount(owners, rarity, len(listed))[owners]
    rarest = words.items[np.lexsort((-rarity, owners))[words.starts[:-1]]]
    firsts = np.cumsum([0, *map(len, by_class)], dtype=np.int32)
    broader = names.broader() if names else Lists.from_dicts([{}] * classes)
    phrases = Phrases(
        words,
        np.repeat(np.arange(classes, dtype=np.int32), np.diff(firsts)),
        firsts,
        Lists.from_pairs(rarest, np.arange(len(listed)), len(spelt)),
        in_terms,
        np.array([*map(word_key, spelt)], np.int32),
        broader,
        broader.transposed(classes),
    )
    arrays: Fitted = {}
    for name, part in phrases._asdict().items():
        parts = part._asdict().items() if isinstance(part, Lists) else [("", part)]
        arrays |= {f"{name} {each}".strip(): array for each, array in parts}
    return arrays


def _words_in_terms(terms: list[str], words: list[str]) -> Lists:
    found = {(position(terms, word), at): 1.0 for at, word in enumerate(words)}
    backwards = sorted(range(len(terms) * bool(words)), key=lambda term: terms[term][::-1])
    ways = (terms, range(len(terms)), 1), ([terms[t][::-1] for t in backwards], backwards, -1)
    for ordered, numbers, way in ways:
        for at, word in enumerate(words):
            if len(word) >= SHORTEST_PART:
                part = word[::way]
                first = bisect_left(ordered, part)
                last = bisect_left(
                    ordered, part + "\U0010ffff", first, min(first + MOST_COMPOUNDS, len(ordered))
                )
                for term in numbers[first:last]:
                    found.setdefault((term, at), IN_A_COMPOUND)
    pairs, worth = np.array([*found], np.int32).reshape(-1, 2), np.array([*found.values()])
    real = pairs[:, 0] >= 0
    return Lists.from_pairs(pairs[real, 0], pairs[real, 1], len(terms), worth[real])


class Wording(NamedTuple):
    """How the features of a graph bear on names."""

    feature_terms: np.ndarray
    in_title: np.ndarray


@helper
def note_words(
    phrases: Phrases,
    wording: Wording,
    queries: Queries,
    at: int,
    present: np.ndarray,
    noted: np.ndarray,
) -> int:
    """Enter each word's worth in a document in `present`, by WHOLE and IN_TITLE; count them."""
    count = 0
    for entry in range(queries.features.starts[at], queries.features.starts[at + 1]):
        feature = queries.features.items[entry]
        term = wording.feature_terms[feature]
        for held in range(phrases.in_terms.starts[term], phrases.in_terms.starts[term + 1]):
            word, worth = phrases.in_terms.items[held], phrases.in_terms.values[held]
            count = _note(word, worth, wording.in_title[feature], present, noted, count)
    for entry in range(queries.unknown.starts[at], queries.unknown.starts[at + 1]):
        word = find(phrases.keys, 0, len(phrases.keys), queries.unknown.items[entry])
        if word >= 0:
            count = _note(word, 1.0, queries.unknown.values[entry] > 1, present, noted, count)
    return count


@helper
def _note(
    word: int, worth: float, in_title: bool, present: np.ndarray, noted: np.ndarray, count: int
) -> int:
    noted[count] = word
    count += present[word, WHOLE] == 0
    present[word, WHOLE] = max(present[word, WHOLE], worth)
    present[word, IN_TITLE] = max(present[word, IN_TITLE], worth * in_title)
    return count


@helper
def matched(phrases: Phrases, name: int, present: np.ndarray, where: int) -> tuple[float, float]:
    """The least worth of a name's words there, and the share of it that is there."""
    least, share = 1.0, 0.0
    for entry in range(phrases.words.starts[name], phrases.words.starts[name + 1]):
        worth = present[phrases.words.items[entry], where]
        least, share = min(least, worth), share + worth * phrases.words.values[entry]
    return least, share


@kernel
def count_mentions(
    phrases: Phrases, wording: Wording, queries: Queries, labels: Lists
) -> np.ndarray:
    """By class, WHOLE and IN_TITLE: the labelled documents with its name, and its own."""
    counts = np.zeros((len(phrases.firsts) - 1, 2, 2), np.float32)
    seen = np.full((len(counts), 2), -1, np.int32)
    present, noted = (
        np.zeros((len(phrases.keys), 2), np.float32),
        np.zeros(len(phrases.keys) + 1, np.int32),
    )
    for row in range(len(queries.rows)):
        first, last = labels.starts[row], labels.starts[row + 1]
        count = note_words(phrases, wording, queries, row, present, noted) if first < last else 0
        for word in noted[:count]:
            for entry in range(phrases.by_rarest.starts[word], phrases.by_rarest.starts[word + 1]):
                name = phrases.by_rarest.items[entry]
                label = phrases.classes[name]
                for where in range(2):
                    if seen[label, where] != row and matched(phrases, name, present, where)[0]:
                        seen[label, where] = row
                        counts[label, where, 0] += 1
                        counts[label, where, 1] += find(labels.items, first, last, label) >= 0
        for word in noted[:count]:
            present[word] = 0
    return counts
