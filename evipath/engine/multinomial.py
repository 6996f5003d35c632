"""Multinomial naive Bayes with additive smoothing, one distribution for each group of units.

A unit is whatever is counted (a term, a term in a path, an element), and its group is what it is
conditioned on (its path, its parent). Counts are the whole model, so leaving one document out is a
subtraction. Only the units that are asked about are counted.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.bisection import find
from evipath.engine.graph import Training
from evipath.engine.kernels import helper, kernel
from evipath.support.lists import Lists

# Long runs are added up in this many separate sums, so that no addition waits for the last.
LANES = 4


class Tally(NamedTuple):
    """What the documents hold. No label is involved."""

    by_unit: Lists
    """Each unit's rows, with their counts."""
    by_group: Lists
    """Each group's rows, with their counts of all its units."""
    sizes: np.ndarray
    """How many distinct units each group has."""


class Entries(NamedTuple):
    """What to score: each document's units (-1 for one never seen), their groups and weights."""

    rows: np.ndarray
    starts: np.ndarray
    units: np.ndarray
    groups: np.ndarray
    weights: np.ndarray

    def singly(self) -> Entries:
        """Each entry as a document of its own, so that its score is its share."""
        rows = self.rows.repeat(self.starts[1:] - self.starts[:-1])
        return Entries(rows, np.arange(len(rows) + 1, dtype=np.int32), *self[2:])


class Counts(NamedTuple):
    """For some units or groups: the total in training, and the count in each class that has any."""

    places: np.ndarray
    """Each one's place in the arrays below, plus one; 0 if it was not counted."""
    totals: np.ndarray
    starts: np.ndarray
    labels: np.ndarray
    counts: np.ndarray
    logs: np.ndarray
    """Each count's log-ratio, for the documents that have no part in it."""


class _Side(NamedTuple):
    """One side of the fraction P(unit | group, class): the units above, or the groups below."""

    holders: Lists
    counted: Counts
    has_logs: bool
    """Whether `counted.logs` have this side's smoothing, and so hold where nothing is left out."""


class _Model(NamedTuple):
    """A `Multinomial` in the form that kernels take."""

    units: _Side
    groups: _Side
    sizes: np.ndarray
    labels: Lists
    smoothing: float
    several: bool


class _Document(NamedTuple):
    """The one being scored, whose own counts are left out."""

    row: int
    """-1 unless it is labelled."""
    is_own: np.ndarray
    """1 for each of its classes."""
    several: bool


class Multinomial:
    """With several labels a document, a class's score is its log-odds against all the rest."""

    def __init__(self, tally: Tally, training: Training, smoothing: float):
        self.tally = tally
        self.training = training
        self.smoothing = float(smoothing)
        everything = np.arange(len(tally.sizes), dtype=np.int32)
        self.groups = self._counts(tally.by_group, everything)
        self._all_units: Counts | None = None
        self._asked = 0

    def scores(self, entries: Entries, channels: np.ndarray, width: int) -> np.ndarray:
        """Weighted log-likelihoods by document, by the channel of their group, and by class."""
        training = self.training
        out = np.zeros((len(entries.rows), width, len(training.classes)))
        units = _Side(self.tally.by_unit, self._unit_counts(entries.units), True)
        groups = _Side(self.tally.by_group, self.groups, False)
        model = _Model(units, groups, self.tally.sizes, training.labels, *self._settings)
        _score(model, entries, channels, out)
        return out

    def singly(self, entries: Entries) -> np.ndarray:
        """By entry and class."""
        return self.scores(entries.singly(), np.zeros(len(self.tally.sizes), np.int32), 1)[:, 0]

    @property
    def _settings(self) -> tuple[float, bool]:
        return self.smoothing, bool(self.training.several)

    def _unit_counts(self, units: np.ndarray) -> Counts:
        """A model that is asked again and again counts everything once."""
        self._asked += 1
        if self._all_units is None:
            by_unit = self.tally.by_unit
            if self._asked < 3:
                return self._counts(by_unit, units)
            everything = np.arange(by_unit.length, dtype=np.int32)
            self._all_units = self._counts(by_unit, everything)
        return self._all_units

    def _counts(self, holders: Lists, asked: np.ndarray) -> Counts:
        training = self.training
        return _count(holders, training.labels, len(training.classes), asked, self._settings)


@kernel
def _count(
    holders: Lists, labels: Lists, classes: int, asked: np.ndarray, settings: tuple[float, bool]
) -> Counts:
    places = np.zeros(len(holders.starts), np.int32)
    wanted = np.empty(min(len(asked), len(places)), np.int32)
    most = 1
    firsts = np.full(len(labels.starts) - 1, classes, np.uint32)  # one past the last, for none
    for row in range(len(firsts)):
        most = max(most, labels.starts[row + 1] - labels.starts[row])
        if labels.starts[row] < labels.starts[row + 1]:
            firsts[row] = labels.items[labels.starts[row]]
    size = room = 0
    for unit in asked:
        if unit >= 0 and not places[unit]:
            wanted[size] = unit
            size += 1
            places[unit] = size
            room += min(classes, most * (holders.starts[unit + 1] - holders.starts[unit]))
    counted = Counts(
        places,
        np.zeros(size),
        np.zeros(size + 1, np.int64),
        np.empty(room, np.int32),
        np.empty(room),
        np.empty(room),
    )
    _add_up(
        holders, labels, firsts, wanted[:size], np.zeros((LANES, classes + 1)), settings, counted
    )
    return counted


@helper
def _add_up(
    holders: Lists,
    labels: Lists,
    firsts: np.ndarray,
    wanted: np.ndarray,
    lanes: np.ndarray,
    settings: tuple[float, bool],
    out: Counts,
) -> None:
    smoothing, several = settings
    dense = lanes[0]
    classes, end = len(dense) - 1, 0
    for place in range(len(wanted)):
        first, last = holders.starts[wanted[place]], holders.starts[wanted[place] + 1]
        total = 0.0
        if not several and 8 * (last - first) >= classes:
            # No branch for each holder, which is worth a look at every class afterwards.
            _add_by_first_label(holders, first, last, firsts, lanes)
            for label in range(classes):
                if dense[label]:
                    total += dense[label]
                    out.labels[end] = label
                    end += 1
        else:
            for at in range(first, last):
                row, value = holders.items[at], holders.values[at]
                if firsts[row] < classes and value:
                    total += value
                    for member in range(labels.starts[row], labels.starts[row + 1]):
                        label = labels.items[member]
                        if not dense[label]:
                            out.labels[end] = label
                            end += 1
                        dense[label] += value
        for at in range(out.starts[place], end):
            out.counts[at] = dense[out.labels[at]]
            out.logs[at] = _log_ratio(out.counts[at], total + smoothing, smoothing, several)
            dense[out.labels[at]] = 0
        out.totals[place], out.starts[place + 1] = total, end


@helper
def _add_by_first_label(
    holders: Lists, first: int, last: int, firsts: np.ndarray, lanes: np.ndarray
) -> None:
    """The sums end up in the first lane."""
    spread = np.uint32(LANES - 1 if last - first > 2 * lanes.size else 0)
    for at in range(np.uint32(first), np.uint32(last)):
        lanes[at & spread, firsts[np.uint32(holders.items[at])]] += holders.values[at]
    for lane in range(1, spread + 1):
        for label in range(lanes.shape[1]):
            lanes[0, label] += lanes[lane, label]
            lanes[lane, label] = 0


@kernel
def _score(model: _Model, entries: Entries, channels: np.ndarray, out: np.ndarray) -> None:
    _score_each(model, entries, channels, (np.zeros(out.shape[2]), np.zeros(len(model.sizes))), out)


@helper
def _score_each(
    model: _Model,
    entries: Entries,
    channels: np.ndarray,
    room: tuple[np.ndarray, np.ndarray],
    out: np.ndarray,
) -> None:
    """Add each unit's numerator, and then take off each group's denominator once."""
    labels, smoothing, (is_own, mass) = model.labels, model.smoothing, room
    for at in range(len(entries.rows)):
        row = entries.rows[at]
        first, last = (labels.starts[row], labels.starts[row + 1]) if row >= 0 else (0, 0)
        for member in range(first, last):
            is_own[labels.items[member]] = 1
        document = _Document(row if first < last else -1, is_own, model.several)
        for entry in range(entries.starts[at], entries.starts[at + 1]):
            unit, group = entries.units[entry], entries.groups[entry]
            weight = entries.weights[entry]
            mass[group] += weight
            if unit >= 0 and weight:
                _add_logs(model.units, unit, document, smoothing, weight, out[at, channels[group]])
        for entry in range(entries.starts[at], entries.starts[at + 1]):
            group = entries.groups[entry]
            if mass[group]:
                scores, size = out[at, channels[group]], max(model.sizes[group], 1)
                _add_logs(model.groups, group, document, smoothing * size, -mass[group], scores)
                if not model.several:
                    for label in range(len(scores)):
                        scores[label] -= mass[group] * np.log(size)
                mass[group] = 0
        for member in range(first, last):
            is_own[labels.items[member]] = 0


@helper
def _add_logs(
    side: _Side, unit: int, document: _Document, smoothing: float, weight: float, scores: np.ndarray
) -> None:
    """Add weight * log(1 + count / smoothing), less the same for the rest if there are several.

    Most classes have no count, and all of those get the same.
    """
    counted, (row, is_own, several) = side.counted, document
    own = _value(side.holders, unit, row) if row >= 0 else 0.0
    place = counted.places[unit] - 1
    total = counted.totals[place] - own + smoothing
    if several:
        shared = weight * np.log(smoothing / total)
        for label in range(len(scores)):
            scores[label] += shared
    first, last = np.uint64(counted.starts[place]), np.uint64(counted.starts[place + 1])
    if side.has_logs and not own:
        for at in range(first, last):
            scores[np.uint32(counted.labels[at])] += weight * counted.logs[at]
        return
    for at in range(first, last):
        label = counted.labels[at]
        if side.has_logs and not several and not is_own[label]:
            scores[label] += weight * counted.logs[at]
        else:
            count = counted.counts[at] - own * is_own[label]
            scores[label] += weight * _log_ratio(count, total, smoothing, several)


@helper
def _log_ratio(count: float, total: float, smoothing: float, several: bool) -> float:
    ratio = 1 + count / smoothing
    return np.log(ratio * (total / (total - count)) if several else ratio)


@helper
def _value(holders: Lists, unit: int, row: int) -> float:
    at = find(holders.items, holders.starts[unit], holders.starts[unit + 1], row)
    return holders.values[at] if at >= 0 else 0.0
