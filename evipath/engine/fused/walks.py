"""The classes at the ends of a document's link paths, one and two links long."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.fused.linear import FOLDS
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.kernels import helper, kernel
from evipath.engine.weights import probabilities
from evipath.support.lists import Lists

# Unlabelled ends vote with their beliefs, by length of path. Labelled ends vote by kind of path.
BELIEF_NEAR, BELIEF_FAR, FORWARD, COUPLING, COCITATION, BACK, CITES, CITED_BY = range(8)
KINDS = 8
# No path goes on through a node with more links than HUB, or through more nodes than MOST_TURNS.
HUB = 100
MOST_TURNS = 1_000
BELIEFS = 3
SHARPNESS = 6.0
LABEL_SMOOTHING = 0.5


class Beliefs(NamedTuple):
    """The likeliest classes of unlabelled documents, by row and view; zero for other rows.

    There is one for each view because a labelled document must not hear its own label echoed
    by neighbours that share its words.
    """

    labels: np.ndarray
    shares: np.ndarray

    @classmethod
    def empty(cls, rows: int, classes: int) -> Beliefs:
        shape = rows, FOLDS + 1, min(BELIEFS, classes)
        return cls(np.zeros(shape, np.int32), np.zeros(shape, np.float32))

    def note(self, rows: np.ndarray, scores: np.ndarray, several: bool) -> None:
        """From the linear model's scores, by row, class and fold."""
        by_view = np.concatenate([scores, scores.mean(axis=2, keepdims=True)], axis=2)
        shares = probabilities(np.ascontiguousarray(by_view.swapaxes(1, 2)) * SHARPNESS, several)
        for place in range(self.labels.shape[2]):
            best = shares.argmax(axis=2)[..., None]
            self.labels[rows, :, place] = best[..., 0]
            self.shares[rows, :, place] = np.take_along_axis(shares, best, 2)[..., 0]
            np.put_along_axis(shares, best, -1, 2)


class Network(NamedTuple):
    cites: Lists
    cited_by: Lists
    is_document: np.ndarray
    labels: Lists
    beliefs: Beliefs

    @classmethod
    def of(cls, graph: Graph, training: Training, beliefs: Beliefs) -> Network:
        return cls(graph.cites, graph.cited_by, graph.is_document, training.labels, beliefs)


class Paths(NamedTuple):
    """Link paths that end at another document."""

    ways: np.ndarray
    """FORWARD to CITED_BY."""
    turns: np.ndarray
    """The node in the middle, or -1."""
    ends: np.ndarray
    weights: np.ndarray


class Votes(NamedTuple):
    """By document, kind and class; the weight of all who voted; and the last document's paths."""

    sums: np.ndarray
    mass: np.ndarray
    paths: Paths

    def evidence(self, training: Training) -> tuple[np.ndarray, np.ndarray]:
        """What the votes add to each class, and what their mass takes from every class."""
        prior = (training.sizes + 0.5) / (training.total + 1)
        gain = self.sums * (2 / (self.mass + LABEL_SMOOTHING))[..., None]
        gain[:, :FORWARD] = np.log1p(self.sums[:, :FORWARD] / prior)
        drag = np.zeros_like(self.mass)
        if training.several:  # else it cancels out between the classes
            drag[:, :FORWARD] = np.log1p(self.mass[:, :FORWARD])
        return gain, drag


@kernel
def vote(network: Network, queries: Queries, views: np.ndarray, classes: int) -> Votes:
    out, into, most = queries.cites.starts, queries.cited_by.starts, 0
    for at in range(len(views)):
        most = max(most, out[at + 1] - out[at] + into[at + 1] - into[at])
    room = most + min(most, 2 * MOST_TURNS) * 2 * HUB
    paths = Paths(
        np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    )
    sums, mass = np.zeros((len(views), KINDS, classes)), np.zeros((len(views), KINDS))
    count = 0
    for at in range(len(views)):
        count = walk(network, queries, at, paths)
        _add_votes(network, paths, count, views[at], sums[at], mass[at])
    ways, turns, ends, weights = paths
    return Votes(sums, mass, Paths(ways[:count], turns[:count], ends[:count], weights[:count]))


@helper
def walk(network: Network, queries: Queries, at: int, paths: Paths) -> int:
    count, start = 0, queries.rows[at]
    for backward in range(2):
        links = queries.cited_by if backward else queries.cites
        for entry in range(links.starts[at], links.starts[at + 1]):
            turn = links.items[entry]
            count = _note(network, start, CITES + backward, -1, turn, 1.0, paths, count)
            for then_backward in range(2 if entry - links.starts[at] < MOST_TURNS else 0):
                onward = network.cited_by if then_backward else network.cites
                first, last = onward.starts[turn], onward.starts[turn + 1]
                way = FORWARD + 2 * backward + then_backward
                for step in range(first, last if last - first <= HUB else first):
                    end, weight = onward.items[step], 1 / (last - first)
                    count = _note(network, start, way, turn, end, weight, paths, count)
    return count


@helper
def _note(
    network: Network, start: int, way: int, turn: int, end: int, weight: float, out: Paths, at: int
) -> int:
    """A path back to its start would hand a document its own label."""
    out.ways[at], out.turns[at], out.ends[at], out.weights[at] = way, turn, end, weight
    return at + (end != start and network.is_document[end])


@helper
def _add_votes(
    network: Network, paths: Paths, count: int, view: int, sums: np.ndarray, mass: np.ndarray
) -> None:
    labels, beliefs = network.labels, network.beliefs
    for at in range(count):
        kind, end, weight = paths.ways[at], paths.ends[at], paths.weights[at]
        for entry in range(labels.starts[end], labels.starts[end + 1]):
            sums[kind, labels.items[entry]] += weight
        if labels.starts[end] == labels.starts[end + 1]:
            kind = BELIEF_NEAR if kind >= CITES else BELIEF_FAR
            for place in range(beliefs.labels.shape[2]):
                share = beliefs.shares[end, view, place]
                sums[kind, beliefs.labels[end, view, place]] += weight * share
        mass[kind] += weight
