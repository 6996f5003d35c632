"""Multinomial naive Bayes with additive smoothing, one distribution for each group of units.

A unit is whatever is counted (a term, a term in a path, an element), and its group is what it is
conditioned on (its path, its parent). Counts are the whole model, so leaving one document out is a
subtraction. Only the units that are asked about are counted.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.compiling import helper, kernel
from evipath.engine.graph import Training
from evipath.lists import Lists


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
        rows = np.repeat(self.rows, np.diff(self.starts))
        return self._replace(rows=rows, starts=np.arange(len(rows) + 1, dtype=np.int32))


class Counts(NamedTuple):
    """For some units or groups: the total in training, and the count in each class that has any."""

    places: np.ndarray
    """Each one's place in the arrays below, plus one; 0 if it was not counted."""
    totals: np.ndarray
    starts: np.ndarray
    labels: np.ndarray
    counts: np.ndarray


class Multinomial:
    """With several labels a document, a class's score is its log-odds against all the rest."""

    def __init__(self, tally: Tally, training: Training, smoothing: float):
        self.tally = tally
        self.training = training
        self.smoothing = float(smoothing)
        everything = np.arange(len(tally.sizes), dtype=np.int32)
        self.groups = _count(tally.by_group, training.labels, len(training.classes), everything)
        self._all_units: Counts | None = None
        self._asked = 0

    def scores(self, entries: Entries, channels: np.ndarray, width: int) -> np.ndarray:
        """Weighted log-likelihoods by document, by the channel of their group, and by class."""
        training = self.training
        out = np.zeros((len(entries.rows), width, len(training.classes)))
        counts = self._unit_counts(entries.units), self.groups
        _score(self.tally, training.labels, *counts, entries, channels, self._settings, out)
        return out

    @property
    def _settings(self) -> tuple[float, bool]:
        return self.smoothing, bool(self.training.several)

    def _unit_counts(self, units: np.ndarray) -> Counts:
        """A model that is asked again and again counts everything once."""
        self._asked += 1
        if self._all_units is None:
            by_unit, training = self.tally.by_unit, self.training
            if self._asked < 3:
                return _count(by_unit, training.labels, len(training.classes), units)
            everything = np.arange(by_unit.length, dtype=np.int32)
            self._all_units = _count(by_unit, training.labels, len(training.classes), everything)
        return self._all_units


@kernel
def _count(holders: Lists, labels: Lists, classes: int, asked: np.ndarray) -> Counts:
    places = np.zeros(len(holders.starts), np.int32)
    wanted = np.empty(min(len(asked), len(places)), np.int32)
    most = 1
    for row in range(len(labels.starts) - 1):
        most = max(most, labels.starts[row + 1] - labels.starts[row])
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
    )
    _add_up(holders, labels, wanted[:size], np.zeros(classes), counted)
    return counted


@helper
def _add_up(
    holders: Lists, labels: Lists, wanted: np.ndarray, dense: np.ndarray, out: Counts
) -> None:
    end = 0
    for place in range(len(wanted)):
        total = 0.0
        for at in range(holders.starts[wanted[place]], holders.starts[wanted[place] + 1]):
            row, value = holders.items[at], holders.values[at]
            if labels.starts[row] < labels.starts[row + 1] and value:
                total += value
                for member in range(labels.starts[row], labels.starts[row + 1]):
                    label = labels.items[member]
                    if not dense[label]:
                        out.labels[end] = label
                        end += 1
                    dense[label] += value
        for at in range(out.starts[place], end):
            out.counts[at] = dense[out.labels[at]]
            dense[out.labels[at]] = 0
        out.totals[place], out.starts[place + 1] = total, end


@kernel
def _score(
    tally: Tally,
    labels: Lists,
    units: Counts,
    groups: Counts,
    entries: Entries,
    channels: np.ndarray,
    settings: tuple[float, bool],
    out: np.ndarray,
) -> None:
    smoothing, several = settings
    is_own = np.zeros(out.shape[2])
    mass = np.zeros(len(tally.sizes))
    for at in range(len(entries.rows)):
        row = entries.rows[at]
        first, last = (labels.starts[row], labels.starts[row + 1]) if row >= 0 else (0, 0)
        for member in range(first, last):
            is_own[labels.items[member]] = 1
        for entry in range(entries.starts[at], entries.starts[at + 1]):
            unit, group, weight = (
                entries.units[entry],
                entries.groups[entry],
                entries.weights[entry],
            )
            mass[group] += weight
            if unit >= 0 and weight:
                own = _value(tally.by_unit, unit, row) if first < last else 0.0
                scores = out[at, channels[group]]
                _add_logs(units, unit, own, is_own, smoothing, several, weight, scores)
        for entry in range(entries.starts[at], entries.starts[at + 1]):
            group = entries.groups[entry]
            if mass[group]:
                own = _value(tally.by_group, group, row) if first < last else 0.0
                scores, size = out[at, channels[group]], max(tally.sizes[group], 1)
                _add_logs(
                    groups, group, own, is_own, smoothing * size, several, -mass[group], scores
                )
                if not several:
                    for label in range(len(scores)):
                        scores[label] -= mass[group] * np.log(size)
                mass[group] = 0
        for member in range(first, last):
            is_own[labels.items[member]] = 0


@helper
def _add_logs(
    counted: Counts,
    unit: int,
    own: float,
    is_own: np.ndarray,
    smoothing: float,
    several: bool,
    weight: float,
    scores: np.ndarray,
) -> None:
    """Add weight * log(1 + count / smoothing), less the same for the rest if there are several.

    Most classes have no count, and all of those get the same.
    """
    place = counted.places[unit] - 1
    total = counted.totals[place] - own + smoothing
    if several:
        shared = weight * np.log(smoothing / total)
        for label in range(len(scores)):
            scores[label] += shared
    for at in range(counted.starts[place], counted.starts[place + 1]):
        label = counted.labels[at]
        count = counted.counts[at] - own * is_own[label]
        ratio = 1 + count / smoothing
        if several:
            ratio *= total / (total - count)
        scores[label] += weight * np.log(ratio)


@helper
def _value(holders: Lists, unit: int, row: int) -> float:
    low, high = holders.starts[unit], holders.starts[unit + 1]
    while low < high:
        middle = (low + high) >> 1
        if holders.items[middle] < row:
            low = middle + 1
        else:
            high = middle
    found = low < holders.starts[unit + 1] and holders.items[low] == row
    return holders.values[low] if found else 0.0
