"""What each kind of evidence adds: the same folds again, without it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evipath.engine.evaluation import Split
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Method
from evipath.engine.trials import Trial

MOST_PATHS = 8
# Folds are taken until they test this many documents, so that a large collection stays quick.
ENOUGH_TESTED = 3_000


def gains(
    method: Method, graph: Graph, training: Training, parts: Sequence[Split]
) -> tuple[dict[str, float], int]:
    """The micro-F1 that is lost without each kind, and how many predictions that rests on."""
    tested = np.cumsum([len(split.test) for split in parts])
    parts = parts[: int(np.searchsorted(tested, ENOUGH_TESTED)) + 1]

    def score(method: Method, graph: Graph) -> float:
        return Trial.of(method, graph, training, parts).f1_scores(training.classes)[0]

    whole = score(method, graph)
    lost = {name: whole - score(method, less) for name, less in _lesser_graphs(graph)}
    lost |= {
        name: whole - score(less, graph) for name, less in method.lesser(graph, training).items()
    }
    return lost, int(tested[len(parts) - 1])


def _lesser_graphs(graph: Graph) -> Iterator[tuple[str, Graph]]:
    if len(graph.cites.items):
        nothing = np.zeros(len(graph.cites.items), bool)
        yield "links", replace(graph, cites=graph.cites.where(nothing), _derived={})
    sizes = np.bincount(graph.feature_paths, graph.holders, len(graph.paths))
    if len(graph.cites.items) and len(sizes):
        yield "all text", _without_paths(graph, np.arange(len(sizes)))
    for path in np.argsort(-sizes, kind="stable")[: MOST_PATHS * (len(sizes) > 1)].tolist():
        name = graph.paths[path].replace("@", "")
        yield f"text: {name}", _without_paths(graph, np.array([path]))


def _without_paths(graph: Graph, paths: np.ndarray) -> Graph:
    kept = ~np.isin(np.arange(len(graph.paths)), paths)
    return replace(
        graph,
        features=graph.features.where(kept[graph.feature_paths][graph.features.items]),
        elements=graph.elements.where(kept[graph.elements.items]),
        lengths=graph.lengths.where(kept[graph.lengths.items]),
        vectors=graph.vectors if kept.any() else None,
        _derived={},
    )
