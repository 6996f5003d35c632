"""Find the fields and values that give a class away, and take them out of a graph.

A leak passes two exact tests, each corrected for the number tried: it goes with one class, and the
unlabelled documents lack it. Honest evidence often passes one of them, so both must also be stark.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Training, position
from evipath.support.lists import Lists, is_among, pair_keys
from evipath.text.analyser import is_verbatim

CHANCE = 0.01
FEWEST_HOLDERS = 5
STRAYS = 0.05
"""The share of holders that may be of another class, or unlabelled: people make slips."""
# The share of a class that must be given away: by having a field, by values, or by one value.
BY_FIELD, BY_VALUES, BY_ONE = 0.2, 0.5, 0.9
# Among many classes, some small one always has an author or a word to itself.
FEW_CLASSES, SMALLEST_CLASS = 10, 0.01
PROSE_WORDS, CODE_WORDS = 25, 8


class Leaks(NamedTuple):
    """By name, so that they hold for any graph of a collection."""

    paths: tuple[str, ...] = ()
    values: tuple[tuple[str, str], ...] = ()
    """Each is a path and a term."""

    def __bool__(self) -> bool:
        return bool(self.paths or self.values)


class _Telling(NamedTuple):
    """Items that go with one class, and the share of that class that has each."""

    items: np.ndarray
    classes: np.ndarray
    shares: np.ndarray


def leaks_of(graph: Graph, training: Training, unlabelled: np.ndarray) -> Leaks:
    """`graph` is a snapshot, and `unlabelled` the rows that wait for a label."""
    has_text = graph.elements.sizes() > 0
    rows, unlabelled = training.rows[has_text[training.rows]], unlabelled[has_text[unlabelled]]
    if len(rows) <= FEWEST_HOLDERS or not len(unlabelled):
        return Leaks()
    labels, sizes = training.labels.take(rows), (len(rows), len(unlabelled))
    width, elements = len(graph.paths), graph.elements.take(rows)
    here = np.bincount(elements.items, minlength=width)
    there = np.bincount(graph.elements.take(unlabelled).items, minlength=width)
    lacked = _are_lacked(here, there, *sizes)
    for path in np.flatnonzero(lacked):
        lacked[path] = _tail(here[path], here[path] + there[path], *sizes) < CHANCE / lacked.sum()
    paths = {
        path for path in np.flatnonzero(lacked).tolist() if _presence_tells(elements, path, labels)
    }

    features = graph.features.take(rows)
    held = np.bincount(features.items, minlength=len(graph.feature_terms))
    strays = graph.holders - held
    if len(others := np.setdiff1d(np.flatnonzero(has_text), np.append(rows, unlabelled))):
        strays = strays - np.bincount(graph.features.take(others).items, minlength=len(held))
    telling = _telling(features, _are_lacked(held, strays, *sizes), labels, (held > 1).sum())
    tried = len(set(zip(graph.feature_paths[telling.items], telling.classes, strict=True)))
    values: set[int] = set()
    for path in np.unique(graph.feature_paths[telling.items]).tolist():
        own = _Telling(*(of[graph.feature_paths[telling.items] == path] for of in telling))
        if lacked[path]:
            # A database's own keywords tell much of some classes, but not all of any.
            is_code = _words(graph, path) <= CODE_WORDS
            told = _holding(features, own.items).sum() / here[path]
            if own.shares.max() >= BY_ONE or (is_code and told >= BY_ONE):
                paths.add(path)
            continue
        marks = []
        for label in np.unique(own.classes).tolist():
            found = [
                item
                for item in own.items[own.classes == label].tolist()
                if _tail(held[item], held[item] + strays[item], here[path], there[path])
                < CHANCE / tried
                and not _is_echoed(graph, features, item)
            ]
            members = labels.owners()[labels.items == label]
            if _holding(features, np.array(found, int))[members].mean() >= BY_VALUES:
                marks.append(found)
        # Screening finds every paper on a topic, and so leaves none with its words.
        if len(marks) > _is_prose(graph, path):
            values.update(*marks)
    named = (
        (graph.paths[graph.feature_paths[f]], graph.terms[graph.feature_terms[f]]) for f in values
    )
    return Leaks(tuple(graph.paths[path] for path in sorted(paths)), tuple(sorted(named)))


def giveaways(graph: Graph, training: Training) -> list[str]:
    """The paths that alone tell every labelled document's class."""
    rows = training.rows
    labels, features = training.labels.take(rows), graph.features.take(rows)
    elements, classes = graph.elements.take(rows), np.count_nonzero(training.sizes)
    if classes < 2 or training.is_wide:
        return []
    held = np.bincount(features.items, minlength=len(graph.feature_terms))
    words = _telling(features, held >= FEWEST_HOLDERS, labels, (held > 1).sum())
    fields = _telling(elements, np.ones(len(graph.paths), bool), labels, len(graph.paths))
    found, places, owners = [], graph.feature_paths[words.items], labels.owners()
    for path in np.union1d(places, fields.items).tolist():
        own = _Telling(*(of[places == path] for of in words))
        told = {*own.classes[own.shares >= 1 - STRAYS]}
        told |= {*fields.classes[(fields.items == path) & (fields.shares >= 1 - STRAYS)]}
        if _words(graph, path) <= CODE_WORDS:
            for label in np.unique(own.classes):
                holding = _holding(features, own.items[own.classes == label])
                if holding[owners[labels.items == label]].mean() >= 1 - STRAYS:
                    told.add(label)
        if len(told) >= classes - (not training.several):  # the last class is what is left
            found.append(graph.paths[path])
    return found


def without(graph: Graph, leaks: Leaks) -> Graph:
    """A live graph must have the dsets of the leaking terms."""
    is_gone = np.array([path in leaks.paths for path in graph.paths], bool)
    places = [(position(graph.terms, t), position(graph.paths, p)) for p, t in leaks.values]
    keys = np.array([term << 32 | path for term, path in places if min(term, path) >= 0], np.int64)
    is_value = is_among(graph.feature_keys, np.sort(keys))
    features, lengths = graph.features, graph.lengths
    lost = features.where(is_value[features.items])
    wanted = pair_keys(lost.owners(), graph.feature_paths[lost.items])
    known = pair_keys(lengths.owners(), lengths.items)
    there = is_among(wanted, known)
    less = np.bincount(known.searchsorted(wanted[there]), lost.values[there], len(known))
    lengths = lengths._replace(values=(lengths.values - less).astype(np.float32))
    # A field that held nothing else would tell the class by being there.
    kept = ~is_gone[lengths.items] & ((less == 0) | (lengths.values > 0))
    fewer = np.bincount(graph.feature_paths[is_value], minlength=len(graph.paths))
    return replace(
        graph,
        features=features.where(~(is_value | is_gone[graph.feature_paths])[features.items]),
        elements=graph.elements.where(kept),
        lengths=lengths.where(kept),
        vocabulary_sizes=np.maximum(graph.vocabulary_sizes - fewer, 0),
        vectors=None,
        _derived={},
    )


def _are_lacked(here: np.ndarray, there: np.ndarray, labelled: int, unlabelled: int) -> np.ndarray:
    return (here >= FEWEST_HOLDERS) & (there <= STRAYS * here * min(1, unlabelled / labelled))


def _telling(lists: Lists, wanted: np.ndarray, labels: Lists, tried: int) -> _Telling:
    """Of the wanted items. `lists` and `labels` have the same rows."""
    lists, total, sizes = lists.where(wanted[lists.items]), labels.length, np.bincount(labels.items)
    held = np.bincount(lists.items, minlength=len(wanted))
    both = (lists.matrix(len(wanted)).sign().T @ labels.matrix(len(sizes)).sign()).tocoo()
    hits, holders, size = both.data.astype(int), held[both.row], sizes[both.col]
    stark = (hits >= FEWEST_HOLDERS) & (hits >= (1 - STRAYS) * holders)
    # Where nearly all documents are of one class, so are the holders of anything.
    stark &= (holders - hits) * size <= 2 * STRAYS * hits * (total - size)
    classes = np.count_nonzero(sizes)
    if classes > FEW_CLASSES:
        stark &= size >= SMALLEST_CLASS * total
    for at in np.flatnonzero(stark).tolist():
        chance = _tail(hits[at], holders[at], size[at], total - size[at])
        stark[at] = chance * tried * classes < CHANCE
    return _Telling(both.row[stark], both.col[stark], (hits / size)[stark])


def _presence_tells(elements: Lists, path: int, labels: Lists) -> bool:
    """Having the field, or not having it: a reason may be given for all but the included."""
    has = _holding(elements, np.array([path]))
    sides = Lists.from_pairs(np.arange(len(has)), has.astype(np.int32), len(has))
    telling = _telling(sides, np.ones(2, bool), labels, 2)
    return bool((telling.shares >= np.where(telling.items, BY_FIELD, BY_ONE)).any())


def _holding(lists: Lists, items: np.ndarray) -> np.ndarray:
    return lists.where(np.isin(lists.items, items)).sizes() > 0


def _is_echoed(graph: Graph, features: Lists, feature: int) -> bool:
    """A topic's word is in its holders' other fields too, more than in other documents'."""
    first, last = graph.feature_terms.searchsorted(graph.feature_terms[feature] + np.arange(2))
    twins = np.setdiff1d(np.arange(first, last), [feature])
    twins = twins[graph.holders[twins] > STRAYS * graph.holders[feature]]
    prose = [twin for twin in twins.tolist() if _is_prose(graph, graph.feature_paths[twin])]
    if not prose:
        return False
    has, echoes = _holding(features, np.array([feature])), _holding(features, np.array(prose))
    return bool(echoes[has].mean() >= echoes[~has].mean() + 0.5)


def _words(graph: Graph, path: int) -> float:
    """How long the field is on average."""

    def means() -> np.ndarray:
        paths, width = graph.lengths.items, len(graph.paths)
        holders = np.bincount(paths, minlength=width).clip(1)
        return np.bincount(paths, graph.lengths.values, width) / holders

    return float(graph.derived("words a path", means)[path])


def _is_prose(graph: Graph, path: int) -> bool:
    name = graph.paths[path].casefold()
    if is_verbatim(name):
        return False
    is_named = name.endswith(("title", "abstract", "text", "body"))
    return is_named or len(graph.paths) == 1 or _words(graph, path) >= PROSE_WORDS


def _tail(hits: int, drawn: int, inside: int, outside: int) -> float:
    """Fisher's one-sided test: the chance that so many of those drawn, or more, are inside."""

    def ways(of: int, taken: int) -> float:
        return math.lgamma(of + 1) - math.lgamma(taken + 1) - math.lgamma(of - taken + 1)

    whole, counts = ways(inside + outside, drawn), range(hits, min(drawn, inside) + 1)
    return sum(math.exp(ways(inside, n) + ways(outside, drawn - n) - whole) for n in counts)
