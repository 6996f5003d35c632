"""Fit `fused` whole: what the labels teach, the guesses, and how far to trust each."""

from __future__ import annotations

import numpy as np

from evipath.engine.atlas.places import atlas_of
from evipath.engine.fused import scarce, strangers
from evipath.engine.fused.fit import learn
from evipath.engine.fused.model import FusedModel, matcher_of
from evipath.engine.fused.settings import FusedSettings
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Fitted, sample_rows
from evipath.engine.weights import IMPOSSIBLE, Penalties, Weights, fit_weights

# Where the weights start, by labels a class: for what is taught, and for each of the guesses.
STARTS = {
    1: (0.3, 0.25, 0.12, 0.08, 0.15, 0.12),
    3: (0.2, 0.25, 0.1, 0.2, 0.1, 0.2),
    20: (0.3, 0.2, 0.03, 0.3, 0.2, 0.2),
    scarce.ENOUGH: (1.0, 0.0, 0.0, 0.0, 0.0, 0.0),
}
FROM_NAMES = np.array((0.0, 0.12, 0.45, 0.03, 0.0, 0.02))
PENALTIES = Penalties(bias=20.0, channels=35.0, mixing=0.0)
MOST_HELD_OUT = 4_000


def learn_all(fused: FusedSettings, graph: Graph, training: Training) -> Fitted:
    fitted = learn(fused, graph, training.known) if training.total else {}
    guessing = "unlabelled" in fused.channels and scarce.are_scarce(graph, training)
    if not (guessing or (len(training.background) and scarce.has_room(graph))):
        return fitted
    atlas, matcher = atlas_of(graph, fused.uses_vectors), matcher_of(fused, graph, training)
    fitted |= scarce.learn_guesses(atlas, training, matcher)
    return fitted | _blended(fused, graph, training, fitted) if guessing else fitted


def _blended(fused: FusedSettings, graph: Graph, training: Training, fitted: Fitted) -> Fitted:
    """From each labelled document's scores without its own label."""
    count, classes = scarce.labels_a_class(training), len(training.classes)
    worth, columns = np.log(max(count, 1)), zip(*STARTS.values(), strict=True)
    blend = np.array([np.interp(worth, np.log([*STARTS]), column) for column in columns])
    if training.names and "names" in fused.channels:
        blend += (
            (FROM_NAMES - blend) / (1 + count) * (1 - np.interp(count, (0, scarce.ENOUGH), (0, 1)))
        )
    bias = np.full(classes, -np.log(classes) * (1 - blend[0]) * training.several)
    start = Weights(bias, blend, np.zeros((0, classes, classes)))
    model = FusedModel(fused, graph, training, fitted | {"blend": blend})
    queries = graph.queries(sample_rows(training.rows, 1, MOST_HELD_OUT))
    located = model.locate(queries)
    assert located
    truth, taught = training.truth(queries.rows), fitted["taught"][located.views]
    fair = ~(truth & ~taught).any(axis=1)
    if model.taught:
        evidence = np.concatenate([model.taught.scores(queries)[:, None], located.guesses], axis=1)
        offsets = np.where(taught & (training.sizes > 0), model.fixed_scores(queries), IMPOSSIBLE)
        start = fit_weights(
            evidence[fair], offsets[fair], truth[fair], training.several, start, PENALTIES
        )
    fading = float(np.interp(count, (scarce.ENOUGH / 3, scarce.ENOUGH), (0, 1)))
    blended = {"blend": start.channels, "blend bias": start.bias}
    scores = FusedModel(fused, graph, training, fitted | blended).scores(queries, located)
    right = truth[np.arange(len(truth)), scores.argmax(axis=1)]
    fair &= located.directions.any(axis=1)
    closeness = strangers.Closeness.of(located.closeness[fair], scores[fair], right[fair], fading)
    if training.several or classes < 2:
        closeness = closeness._replace(trust=0.0)
    stretched = {name: weights * closeness.sharpness for name, weights in blended.items()}
    return stretched | {"closeness": np.array(closeness), "fading": np.array(fading)}
