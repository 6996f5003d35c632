"""What the unlabelled documents add while labels are few: guesses from a document's place."""

from __future__ import annotations

import numpy as np

from evipath.engine.algebra import unit
from evipath.engine.atlas.lenses import flattened, lenses_of
from evipath.engine.atlas.places import Atlas
from evipath.engine.fused.guesses import GUESSES, Examples, guessed
from evipath.engine.fused.linear import FOLDS, MEAN
from evipath.engine.fused.names import Matcher
from evipath.engine.fused.strangers import class_directions
from evipath.engine.graph import Graph, Training
from evipath.engine.keys import places_of
from evipath.engine.method import Fitted
from evipath.support.lists import run_starts

# From this many labels a class, or this many documents, the guesses are left out.
ENOUGH = 100
MOST_DOCUMENTS = 300_000
MOST_EXAMPLES_A_CLASS = 200
NAME_WORTH = 3
"""In labelled documents."""


def labels_a_class(training: Training) -> float:
    """A geometric mean, so that a few large classes do not hide the many small ones."""
    sizes = training.sizes[training.sizes > 0]
    return float(np.exp(np.log(sizes).mean())) if len(sizes) else 0.0


def has_room(graph: Graph) -> bool:
    return (
        bool(len(graph.features.items) or len(graph.cites.items))
        and graph.is_document.sum() <= MOST_DOCUMENTS
    )


def are_scarce(graph: Graph, training: Training) -> bool:
    few = labels_a_class(training) < ENOUGH and not training.is_wide
    return few and has_room(graph)


def learn_guesses(atlas: Atlas, training: Training, matcher: Matcher | None) -> Fitted:
    """For each view: the guesses, and each class's direction. A view lacks one fold's labels."""
    graph, lenses, classes = atlas.graph, lenses_of(atlas), len(training.classes)
    rows, folds = _examples_in_folds(graph, training)
    places = flattened(atlas.places(graph.queries(rows)).points)
    targets, weights = training.truth(rows).astype(np.float32), np.ones(len(rows), np.float32)
    targets /= np.maximum(targets.sum(axis=1, keepdims=True), 1)
    taught, views = [], folds
    if matcher:
        named = matcher.places(atlas, lenses)
        fits = np.flatnonzero(named.any(axis=1))
        places = np.vstack([places, named[fits]])
        targets = np.vstack([targets, np.eye(classes, dtype=np.float32)[fits]])
        weights = np.append(weights, np.full(len(fits), NAME_WORTH, np.float32))
        views = np.append(folds, np.full(len(fits), -1))
    guesses = np.zeros((FOLDS + 1, len(GUESSES), places.shape[1] + 1, classes), np.float32)
    centres = np.zeros((FOLDS + 1, classes, atlas.topic), np.float32)
    for view in range(FOLDS + 1):
        seen = views != view
        present = np.flatnonzero(targets[seen].any(axis=0))
        taught.append(targets[seen].any(axis=0))
        if len(present) and (view == MEAN or not seen.all()):
            examples = Examples(places[seen], targets[seen][:, present], weights[seen])
            guesses[view][..., present] = guessed(lenses, examples) if len(present) > 1 else 0
            directions = unit(lenses.middle(examples.places))
            members = examples.targets * examples.weights[:, None]
            centres[view, present] = class_directions(directions, members, lenses.directions)
    return {
        "guesses": guesses,
        "class centres": centres,
        "taught": np.array(taught),
        "example keys": graph.keys[rows],
        "example folds": folds,
        "atlas": atlas.checksum,
    }


def views_of(graph: Graph, fitted: Fitted) -> np.ndarray:
    """For each row, and last for an unstored document: the view that never saw its label."""
    views, rows = np.full(graph.size + 1, MEAN), places_of(fitted["example keys"], graph.keys)
    views[rows[rows >= 0]] = fitted["example folds"][rows >= 0]
    return views


def _examples_in_folds(graph: Graph, training: Training) -> tuple[np.ndarray, np.ndarray]:
    """Each class is dealt out over the folds, so that no view loses a class of two."""
    rows, labels = training.rows, training.labels
    rarest = np.lexsort((training.sizes[labels.items], labels.owners()))[labels.starts[rows]]
    classes = labels.items[rarest]
    order = np.lexsort((graph.keys[rows], classes))
    first = run_starts(classes[order])
    ranks = np.arange(len(rows)) - np.repeat(first, np.diff(first, append=len(rows)))
    kept = ranks < MOST_EXAMPLES_A_CLASS
    return rows[order][kept], (np.arange(len(rows))[kept] % FOLDS).astype(np.int32)
