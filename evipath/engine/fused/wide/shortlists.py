"""Each document's candidate classes, with the measures of each. Its own labels play no part."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.bisection import find
from evipath.engine.fused.walks import CITES, HUB, MOST_TURNS, Network, Paths, walk
from evipath.engine.fused.wide.phrases import IN_TITLE, WHOLE, Phrases, Wording, matched, note_words
from evipath.engine.fused.wide.texts import (
    NEAREST,
    Neighbours,
    find_neighbours,
    room_for_neighbours,
)
from evipath.engine.graph import Queries
from evipath.engine.kernels import helper, kernel
from evipath.support.lists import Lists

CANDIDATES = 100
MOST_MEMBERS = 60
MOST_RELATIVES = 200
# The measures. Those before VOTES are votes of other documents.
(
    BROAD,
    SHARP,
    REBUILT,
    LINKED,
    COUPLED,
    ALIKE,
    CLOSEST,
    CENTRE,
    NAMED,
    NAMED_IN_TITLE,
    PARTLY,
    PARTLY_IN_TITLE,
    NAME_RIGHT,
    TITLE_RIGHT,
    BROADER,
    NARROWER,
    SIZE,
    CROWDED,
    LINEAR,
    MEANT,
) = range(20)
VOTES, MEASURES = CLOSEST, 20
_PROMISE = (1.0, 0.5, 2.0, 0.5, 0.3, 1.0)


class Index(NamedTuple):
    """The labelled documents, ready to be searched."""

    texts: Lists
    postings: Lists
    network: Network
    sizes: np.ndarray
    members: Lists
    """Of each class: up to MOST_MEMBERS."""
    squared_sums: np.ndarray
    phrases: Phrases
    wording: Wording
    mentions: np.ndarray


class Voters(NamedTuple):
    """Documents, each with a weight in one measure."""

    rows: np.ndarray
    measures: np.ndarray
    weights: np.ndarray


class Room(NamedTuple):
    """What one thread works in. Afterwards it holds the workings of the last document."""

    neighbours: Neighbours
    votes: np.ndarray
    """By class: each measure of votes, and last CLOSEST."""
    is_listed: np.ndarray
    listed: np.ndarray
    present: np.ndarray
    noted: np.ndarray


class Shortlists(NamedTuple):
    classes: np.ndarray
    """By document and candidate; -1 where there are no more."""
    measures: np.ndarray
    voters: Voters
    """Of the last document."""
    paths: Paths


@kernel
def room_for(index: Index) -> Room:
    classes, words = len(index.sizes), len(index.phrases.keys)
    return Room(
        room_for_neighbours(len(index.texts.starts), len(index.postings.starts)),
        np.zeros((classes, VOTES + 1), np.float32),
        np.zeros(classes, np.bool_),
        np.zeros(classes + 1, np.int32),
        np.zeros((words, 2), np.float32),
        np.zeros(words + 1, np.int32),
    )


@kernel
def shortlist(
    index: Index, queries: Queries, texts: Lists, alike: Lists, asked: np.ndarray, room: Room
) -> Shortlists:
    """`alike` has each document's nearest by the encoder. The `asked` classes are added last."""
    count, width, most = len(queries.rows), CANDIDATES + len(asked), 0
    classes = np.full((count, width), -1, np.int32)
    measures = np.zeros((count, width, MEASURES), np.float32)
    out, into = queries.cites.starts, queries.cited_by.starts
    for at in range(count):
        most = max(most, out[at + 1] - out[at] + into[at + 1] - into[at])
    size = most + min(most, 2 * MOST_TURNS) * 2 * HUB
    paths = Paths(
        np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size)
    )
    size += 4 * NEAREST
    voters = Voters(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.float32))
    walked = voting = 0
    for at in range(count):
        own, first, last = queries.rows[at], texts.starts[at], texts.starts[at + 1]
        near, touched = find_neighbours(
            index.texts,
            index.postings,
            texts.items[first:last],
            texts.values[first:last],
            own,
            room.neighbours,
        )
        walked = walk(index.network, queries, at, paths)
        voting = _enrol(index.network.labels, room.neighbours, near, paths, walked, voters)
        for entry in range(alike.starts[at], alike.starts[at + 1]):
            voting = _put(voters, voting, alike.items[entry], ALIKE, alike.values[entry])
        words = note_words(index.phrases, index.wording, queries, at, room.present, room.noted)
        listed = _list_named(index.phrases, words, room, _count_votes(index, voters, voting, room))
        promise = np.empty(listed, np.float32)
        for place in range(listed):
            _measure_name(index, room.listed[place], own, room.present, measures[at, 0])
            promise[place] = -_promise(room.votes[room.listed[place]], measures[at, 0])
        measures[at, 0] = 0
        best = np.argsort(promise)[:CANDIDATES]
        for place in range(width):
            if place >= CANDIDATES:
                classes[at, place] = asked[place - CANDIDATES]
            elif place < len(best):
                classes[at, place] = room.listed[best[place]]
            if classes[at, place] >= 0:
                _measure(index, classes[at, place], own, near, room, measures[at, place])
        _clear(room, listed, words, touched)
    return Shortlists(
        classes,
        measures,
        Voters(voters.rows[:voting], voters.measures[:voting], voters.weights[:voting]),
        Paths(
            paths.ways[:walked], paths.turns[:walked], paths.ends[:walked], paths.weights[:walked]
        ),
    )


@helper
def _put(voters: Voters, at: int, row: int, measure: int, weight: float) -> int:
    voters.rows[at], voters.measures[at], voters.weights[at] = row, measure, weight
    return at + 1


@helper
def _enrol(
    labels: Lists, near: Neighbours, count: int, paths: Paths, walked: int, voters: Voters
) -> int:
    """The labelled ends of the paths come first, in their order."""
    end, direct, further, squares, sixths = 0, 1.0, 0.5, 1e-3, 1e-9
    for at in range(walked):
        if labels.starts[paths.ends[at]] < labels.starts[paths.ends[at] + 1]:
            is_direct = paths.ways[at] >= CITES
            end = _put(
                voters, end, paths.ends[at], LINKED if is_direct else COUPLED, paths.weights[at]
            )
            direct += is_direct * paths.weights[at]
            further += (not is_direct) * paths.weights[at]
    for at in range(end):
        voters.weights[at] /= direct if voters.measures[at] == LINKED else further
    for at in range(count):
        squares, sixths = squares + near.cosines[at] ** 2, sixths + near.cosines[at] ** 6
    for at in range(count):
        end = _put(voters, end, near.rows[at], BROAD, near.cosines[at] ** 2 / squares)
        end = _put(voters, end, near.rows[at], SHARP, near.cosines[at] ** 6 / sixths)
        end = _put(voters, end, near.rows[at], REBUILT, near.rebuilding[at])
    return end


@helper
def _list(room: Room, label: int, listed: int) -> int:
    room.listed[listed] = label
    listed += not room.is_listed[label]
    room.is_listed[label] = True
    return listed


@helper
def _count_votes(index: Index, voters: Voters, count: int, room: Room) -> int:
    labels, listed = index.network.labels, 0
    for at in range(count):
        row = voters.rows[at]
        cosine = room.neighbours.every_cosine[row] * (voters.measures[at] == BROAD)
        for entry in range(labels.starts[row], labels.starts[row + 1]):
            label = labels.items[entry]
            listed = _list(room, label, listed)
            room.votes[label, voters.measures[at]] += voters.weights[at]
            room.votes[label, CLOSEST] = max(room.votes[label, CLOSEST], cosine)
    return listed


@helper
def _list_named(phrases: Phrases, words: int, room: Room, listed: int) -> int:
    for at in range(words):
        word = room.noted[at]
        for entry in range(phrases.by_rarest.starts[word], phrases.by_rarest.starts[word + 1]):
            name = phrases.by_rarest.items[entry]
            if matched(phrases, name, room.present, WHOLE)[0]:
                listed = _list(room, phrases.classes[name], listed)
    return listed


@helper
def _promise(votes: np.ndarray, measures: np.ndarray) -> float:
    total = 0.01 * measures[NAMED] + 0.3 * measures[NAME_RIGHT] + 0.3 * measures[TITLE_RIGHT]
    for measure in range(VOTES):
        total += _PROMISE[measure] * votes[measure]
    return total + 0.03 * measures[PARTLY] + 0.05 * measures[PARTLY_IN_TITLE]


@helper
def _measure_name(index: Index, label: int, own: int, present: np.ndarray, out: np.ndarray) -> None:
    labels = index.network.labels
    first, last = (labels.starts[own], labels.starts[own + 1]) if own >= 0 else (0, 0)
    for where in WHOLE, IN_TITLE:
        whole = partly = 0.0
        for name in range(index.phrases.firsts[label], index.phrases.firsts[label + 1]):
            least, share = matched(index.phrases, name, present, where)
            whole, partly = max(whole, least), max(partly, share)
        out[NAMED + where], out[PARTLY + where], out[NAME_RIGHT + where] = whole, partly, 0
        if whole:
            seen = index.mentions[label, where, 0] - (first < last)
            right = index.mentions[label, where, 1] - (find(labels.items, first, last, label) >= 0)
            out[NAME_RIGHT + where] = (max(right, 0) + 0.2) / (max(seen, 0) + 1.5)


@helper
def _measure(index: Index, label: int, own: int, near: int, room: Room, out: np.ndarray) -> None:
    for measure in range(VOTES + 1):
        out[measure] = room.votes[label, measure]
    _measure_name(index, label, own, room.present, out)
    first, last, total = index.members.starts[label], index.members.starts[label + 1], 0.0
    for entry in range(first, last):
        total += room.neighbours.every_cosine[index.members.items[entry]]
    squares, labels = index.squared_sums[label], index.network.labels
    is_own = own >= 0 and find(labels.items, labels.starts[own], labels.starts[own + 1], label) >= 0
    if is_own and find(index.members.items, first, last, own) >= 0:
        squares -= 2 * total + (index.texts.starts[own] < index.texts.starts[own + 1])
    out[CENTRE], out[SIZE] = total / np.sqrt(max(squares, 1)), index.sizes[label] - is_own
    for way in range(2):
        relatives = index.phrases.narrower if way else index.phrases.broader
        first = relatives.starts[label]
        for entry in range(first, min(relatives.starts[label + 1], first + MOST_RELATIVES)):
            out[BROADER + way] = max(out[BROADER + way], room.votes[relatives.items[entry], SHARP])
    out[CROWDED] = room.neighbours.cosines[min(4, near - 1)] if near else 0


@helper
def _clear(room: Room, listed: int, words: int, touched: int) -> None:
    for at in range(listed):
        room.votes[room.listed[at], :] = 0
        room.is_listed[room.listed[at]] = False
    for at in range(words):
        room.present[room.noted[at], :] = 0
    for at in range(touched):
        room.neighbours.every_cosine[room.neighbours.touched[at]] = 0
