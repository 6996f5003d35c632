"""Which documents' labels would teach the most."""

from __future__ import annotations

import heapq

import numpy as np

from evipath.engine.algebra import unit
from evipath.engine.atlas.lenses import flattened, lenses_of
from evipath.engine.atlas.places import Atlas
from evipath.engine.graph import Graph
from evipath.engine.method import sample_rows

SAMPLE = 3_000
MOST_COMPARED = 4_000
MOST_CHOSEN = 500
SURE_WORTH = 0.25


def margins_of(confidences: np.ndarray, several: bool) -> np.ndarray:
    """From 0 for a toss-up, to 1 for a sure call."""
    if not confidences.shape[1]:
        return np.zeros(len(confidences))
    if several or confidences.shape[1] < 2:
        return np.minimum(abs(2 * confidences - 1).min(axis=1), confidences.max(axis=1))
    second, first = np.partition(confidences, -2, axis=1)[:, -2:].T
    return first - second


def ranked_margins(confidences: np.ndarray) -> np.ndarray:
    """The expected precision of a document's best classes, the surest weighing most.

    Among thousands of classes every document has some toss-up, so the closest call says nothing.
    """
    return (confidences**2).sum(axis=1) / confidences.sum(axis=1).clip(min=1e-9)


def sample_of(atlas: Atlas) -> np.ndarray:
    return lenses_of(atlas).rows[:SAMPLE]


def representatives(
    atlas: Atlas, seen: np.ndarray, is_open: np.ndarray, margins: np.ndarray, count: int
) -> list[int]:
    """Rows of the sample that stand for the most documents that no `seen` one stands for yet.

    This is greedy facility location. A document counts for more the closer its call is, so a
    class that has no label draws the choice twice over. `is_open` and `margins` are by sample.
    """
    lenses = lenses_of(atlas)
    points = lenses.directions[:SAMPLE]
    alike = atlas.graph.derived(("alike", atlas), lambda: _likeness(points @ points.T))
    places = atlas.places(atlas.graph.queries(sample_rows(seen, 1, MOST_COMPARED)))
    known = unit(lenses.middle(flattened(places.points)))
    covered = _likeness(points @ known.T).max(axis=1, initial=0)
    worth = (SURE_WORTH + 1 - margins).astype(np.float32)

    def gains(rows: slice) -> np.ndarray:
        return np.maximum(alike[rows] - covered, 0) @ worth

    first = np.concatenate([gains(slice(at, at + 64)) for at in range(0, len(points), 64)])
    waiting = [(-gain, at) for at, gain in enumerate(first.tolist()) if is_open[at]]
    heapq.heapify(waiting)
    chosen: list[int] = []
    while waiting and len(chosen) < min(count, MOST_CHOSEN):
        _, at = heapq.heappop(waiting)
        now = -float(gains(slice(at, at + 1))[0]), at
        if waiting and now > waiting[0]:  # gains only fall, so the others' old ones are bounds
            heapq.heappush(waiting, now)
        else:
            chosen.append(at)
            covered = np.maximum(covered, alike[at])
    return lenses.rows[chosen].tolist()


def _likeness(cosines: np.ndarray) -> np.ndarray:
    return np.maximum(cosines, 0)


def closest_calls(graph: Graph, rows: np.ndarray, margins: np.ndarray, count: int) -> list[int]:
    """The closest calls, favouring those whose label would reach others.

    A document linked to one already chosen comes last, since that one's label may settle it.
    """
    links = (graph.cites.sizes() + graph.cited_by.sizes())[rows]
    worth = (1 - margins) * (1 + np.log1p(np.minimum(links, 100)) / 4)
    chosen: list[int] = []
    waiting: list[int] = []
    settled: set[int] = set()
    for row in rows[np.argsort(-worth, kind="stable")].tolist():
        if row in settled:
            waiting.append(row)
            continue
        chosen.append(row)
        if len(chosen) == count:
            break
        settled.update(graph.cites.row(row).tolist(), graph.cited_by.row(row).tolist())
    return (chosen + waiting)[:count]
