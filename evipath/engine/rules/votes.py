"""From a document's rules to the scores of the classes."""

from __future__ import annotations

import numpy as np

from evipath.engine.kernels import helper
from evipath.engine.rules.counts import Projection, dset
from evipath.engine.rules.induction import COUNT, LABEL, MERIT, ORDER, Found, Limits

# The fallback passes over items with more holders than this, so that a hub costs no more.
PROJECTION_ROWS = 20_000
# With several labels, a rule for one class does not rule out another, so it counts less against it.
SILENCE = 0.5


@helper
def vote(found: Found, kept: int, limits: Limits, scores: np.ndarray) -> None:
    """Each criterion ranks the rules, and a rule's ranks are its vote (equations 2, 3 and 8).

    Ties go by support, and then share their mean rank. The vote replaces the rule's merit.
    """
    for rule in range(kept):
        ranks = 0.0
        for criterion in range(MERIT):
            if limits.used[criterion]:
                own, count = found.measures[rule, criterion], found.rules[rule, COUNT]
                halves = 1
                for other in range(kept):
                    if found.measures[other, criterion] == own:
                        rival = found.rules[other, COUNT]
                        halves += (rival < count) + (rival <= count)
                    else:
                        halves += 2 * (found.measures[other, criterion] < own)
                ranks += halves / 2
        found.measures[rule, MERIT] = ranks
        scores[found.rules[rule, LABEL]] += ranks


@helper
def count_projection(
    view: Projection, items: np.ndarray, seen: np.ndarray, stamp: int, scores: np.ndarray
) -> int:
    """Count the classes of the training documents that share an item; returns how many do."""

    starts, members = view.labels.starts, 0
    for item in items:
        rows = dset(view, item)
        if len(rows) > PROJECTION_ROWS:
            continue
        for row in rows:
            if seen[row] != stamp and row != view.own_row and starts[row] < starts[row + 1]:
                seen[row] = stamp
                members += 1
                for label in view.labels.items[starts[row] : starts[row + 1]]:
                    scores[label] += 1
    return members


@helper
def count_against(
    found: Found, kept: int, scores: np.ndarray, projected: int, several: bool, out: np.ndarray
) -> None:
    """The votes against each class: those for the others.

    With several labels a document, an eset that speaks for a class is never against it, and one
    that does not counts once, with a share of its highest vote.
    """
    votes = 0.0
    for score in scores:
        votes += score
    for label in range(len(scores)):
        out[label] = (projected if several else votes) - scores[label]
    if not several or not kept:
        return
    votes = 0.0
    out[:] = 0
    for rule in range(kept):
        highest, siblings = 0.0, 0
        for other in range(kept):
            if found.rules[other, ORDER] == found.rules[rule, ORDER]:
                highest, siblings = max(highest, found.measures[other, MERIT]), siblings + 1
        votes += highest / siblings
        out[found.rules[rule, LABEL]] -= highest
    for label in range(len(scores)):
        out[label] = SILENCE * max(0.0, out[label] + votes)


@helper
def to_confidences(scores: np.ndarray, sizes: np.ndarray, total: int, against: np.ndarray) -> None:
    """Turn `against` into shares. Half a vote is spread as the classes are, which settles ties."""
    for label in range(len(scores)):
        prior = 0.5 * sizes[label] / (total + 1)
        against[label] = (scores[label] + prior) / (scores[label] + against[label] + 0.5)
