"""Documents as vectors to screen by. No label has a part in them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evipath.engine.graph import Graph
from evipath.support.lists import Lists

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Each view's share of the likeness of two documents.
WORDS, PAIRS, TITLES, LINKS, TOPICS = 0.25, 0.9, 0.04, 0.6, 0.3
# Coarse and fine topics are used together, since no one number of axes suits every collection.
AXES = (16, 32, 64)
LINKED_SHARE = 0.5
LANDMARKS = 384
SHARPNESS = 2.5


class Space(NamedTuple):
    """A row for each document of a graph, in the graph's order."""

    columns: Lists
    """Words, pairs, title terms and links."""
    topics: np.ndarray

    def packed(self) -> dict[str, np.ndarray]:
        starts, items, values = self.columns
        halves = {"values": values.astype(np.float16), "topics": self.topics.astype(np.float16)}
        return {"starts": starts, "items": items} | halves

    @classmethod
    def unpacked(cls, arrays: dict[str, np.ndarray]) -> Space:
        values, topics = (arrays[name].astype(np.float32) for name in ("values", "topics"))
        return cls(Lists(np.array(arrays["starts"]), np.array(arrays["items"]), values), topics)

    @property
    def is_blank(self) -> np.ndarray:
        """The documents that share nothing with any other."""
        return self.columns.sizes() == 0


def space_of(graph: Graph, pairs: Lists, titles: Lists) -> Space:
    """`pairs` and `titles` are counts, with a list for each document."""
    from scipy.sparse import eye_array, hstack

    rows = np.flatnonzero(graph.is_document)
    terms = graph.term_counts(graph.features).take(rows)
    cites = graph.cites.matrix(graph.size)
    either_way = (cites + cites.T).tocsr()[rows].sign()
    # With its own column, a document is like those that link to it, as well as its co-citers.
    ends = _shared((either_way + eye_array(graph.size, format="csr")[rows]).tocsr())
    links, title = _weighted(Lists.of(ends)), _weighted(titles)
    views = (WORDS, _weighted(terms, 0.5)), (PAIRS, _weighted(pairs)), (TITLES, title)
    columns = hstack([share**0.5 * view for share, view in (*views, (LINKS, links))], "csr")
    axes = _axes(hstack([_weighted(terms), 0.5 * title, 0.8 * links], "csr"))
    return Space(Lists.of(columns), TOPICS**0.5 * _topics(axes, either_way[:, rows]))


def _weighted(counts: Lists, idf_power: float = 1.0) -> csr_array:
    """Sublinear tf-idf of length one, less the columns of a single document."""
    holders = np.bincount(counts.items, minlength=1)
    idf = (1 + np.log((1 + counts.length) / (1 + holders))) ** idf_power
    values, owners = (1 + np.log(counts.values)) * idf[counts.items], counts.owners()
    values /= np.sqrt(np.bincount(owners, values**2))[owners]
    return _shared(counts._replace(values=values.astype(np.float32)).matrix(len(holders)))


def _shared(matrix: csr_array) -> csr_array:
    return matrix[:, np.flatnonzero(np.bincount(matrix.indices) > 1)]


def _axes(matrix: csr_array) -> np.ndarray:
    """The rows on their main axes, by subspace iteration (Halko, Martinsson and Tropp 2011)."""
    size = matrix.shape[0]
    basis = np.random.default_rng(0).standard_normal((size, min(size, AXES[-1] + 32)), np.float32)
    for _ in range(5):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
    image = matrix.T @ basis
    squares, turn = np.linalg.eigh(image.T @ image)
    return (basis @ (turn * np.sqrt(squares.clip(0))))[:, ::-1]


def _topics(axes: np.ndarray, links: csr_array) -> np.ndarray:
    """Vectors whose products are a Gaussian kernel of the axes (Williams and Seeger 2001).

    So a linear model can favour several separate patches of the collection.
    """
    scales, degrees = [], np.maximum(links.sum(axis=1), 1)[:, None]
    for width in AXES:
        points = _unit(axes[:, :width])
        points = _unit(points - points.mean(axis=0))
        scales.append(_unit(points + LINKED_SHARE * (links @ points) / degrees))
    points = _unit(np.hstack(scales))
    marks = np.random.default_rng(0).permutation(len(points))[:LANDMARKS]
    near = np.exp(SHARPNESS * (points @ points[marks].T - 1))
    squares, turn = np.linalg.eigh(near[marks])
    return (near @ (turn / np.sqrt(squares.clip(1e-3)))).astype(np.float32)


def _unit(points: np.ndarray) -> np.ndarray:
    return points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-4)
