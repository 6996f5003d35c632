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
    1: (0.15, 0.2, 0.08, 0.15, 0.1, 0.12),
    3: (0.2, 0.2, 0.05, 0.2, 0.15, 0.2),
    20: (0.35, 0.2, 0.0, 0.25, 0.2, 0.3),
    scarce.ENOUGH: (1.0, 0.0, 0.0, 0.0, 0.0, 0.0),
}
PENALTIES = Penalties(bias=20.0, channels=60.0, mixing=0.0)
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
    worth = np.log(max(count + scarce.NAME_WORTH * bool(training.names), 1))
    blend = np.array(
        [np.interp(worth, np.log([*STARTS]), of) for of in zip(*STARTS.values(), strict=True)]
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
    fading = np.interp(count, (scarce.ENOUGH / 2, scarce.ENOUGH), (0, 1))
    scale = strangers.closeness_scale(located.closeness[fair & located.directions.any(axis=1)])
    return {
        "blend": start.channels,
        "blend bias": start.bias,
        "closeness": scale,
        "fading": np.array(fading),
    }
