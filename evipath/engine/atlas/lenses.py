"""Views of the atlas on its main axes, and the sample that stands for the collection."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from evipath.engine.algebra import eigen, unit
from evipath.engine.atlas.places import LINKED, NEAR, Atlas

SAMPLE = 4_000
AXES = 128


class Lens(NamedTuple):
    """A linear map of flattened places."""

    centre: np.ndarray
    matrix: np.ndarray
    sample: np.ndarray
    """The sample, as it is seen through the lens."""

    def __call__(self, flat: np.ndarray) -> np.ndarray:
        return (flat - self.centre) @ self.matrix


class Lenses(NamedTuple):
    rows: np.ndarray
    """Of the sample, in an order that is as good as random."""
    topic: Lens
    """Mostly what is near, with the large axes stressed: where classes show as clusters."""
    near: Lens
    form: Lens
    """Mostly the document's own fields and link ends: for classes that are no topics."""
    middle: Lens
    """The linked and the near topic, added: where closeness is measured."""
    directions: np.ndarray
    """The sample through `middle`, at length one."""


def flattened(points: np.ndarray) -> np.ndarray:
    """From stage, document and axis, to a row for each document."""
    return np.hstack(list(points))


def lenses_of(atlas: Atlas) -> Lenses:
    return atlas.graph.derived(("lenses", atlas), lambda: _ground(atlas))


def _ground(atlas: Atlas) -> Lenses:
    graph = atlas.graph
    rows = atlas.documents[np.argsort(graph.keys[atlas.documents])[:SAMPLE]]
    points = atlas.places(graph.queries(rows)).points
    flat, is_topic = flattened(points), np.arange(points.shape[2]) < atlas.topic
    centre = flat.mean(axis=0)
    flat -= centre

    def lens(stages: tuple[float, ...], part: np.ndarray, stress: float) -> Lens:
        scale = np.outer(stages, part).ravel().astype(np.float32)
        used = np.flatnonzero(scale)
        seen = flat[:, used] * scale[used]
        values, vectors = eigen(seen.T @ seen / len(seen), AXES)
        vectors *= values ** (stress / 2) / np.sqrt(max((values ** (1 + stress)).sum(), 1e-12))
        matrix = np.zeros((len(scale), len(values)), np.float32)
        matrix[used] = vectors * scale[used, None]
        return Lens(centre, matrix, seen @ vectors)

    added = np.zeros((3, len(is_topic), atlas.topic), np.float32)
    added[[LINKED, NEAR], : atlas.topic] = np.eye(atlas.topic) / 2
    matrix = added.reshape(-1, atlas.topic)
    middle = Lens(centre, matrix, flat @ matrix)
    topic, near = lens((0.3, 0.6, 1), is_topic, 0.5), lens((0, 0, 1), is_topic, 0)
    return Lenses(rows, topic, near, lens((1, 1, 0.3), ~is_topic, 0), middle, unit(middle.sample))
