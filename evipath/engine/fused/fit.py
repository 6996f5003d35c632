"""Fit the linear model, and then the weights of the channels."""

from __future__ import annotations

import numpy as np

from evipath.engine.design import design_of
from evipath.engine.fused import linear
from evipath.engine.fused.channels import ONE_CHANNEL, SMOOTHING, Channels, word_entries
from evipath.engine.fused.meanings import Examples, Space, dense_rows, space_of
from evipath.engine.fused.settings import FusedSettings
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Fitted, in_batches, sample_rows
from evipath.engine.scanb.factors import Factors
from evipath.engine.sums import ruled_out
from evipath.engine.vectors import basis_of
from evipath.engine.weights import Penalties, Weights, fit_weights

# Where each weight starts, and stays if there are few labels. The order is that of the channels.
START = np.array([2.5, 0.6, 1.2, 0.3, 0.4, 0.1, 0.5, 0.2, 0.0, 0.5, 0.3, -0.3])
MOST_CELLS = 2_000_000
MOST_MIXED_CLASSES = 100
# In this many of the last channels, evidence for one class may count for or against another.
# Paths of two links join in only where there are labels enough to repay the time.
MIXED, MIXED_WITH_PLENTY, PLENTY = 3, 7, 20_000
TOLERANCE = 2e-4
# Class-to-class terms are held by this, divided by the number of labelled documents.
MIXING_PENALTY = 250_000
# With well under this many labels a class, leaving one out so changes the class that the evidence
# misleads, and the weights are held where they start.
SCARCE = 30
# How the vectors' gain over chance, as a share of the words', sets the length of their columns.
TRUST = (0.65, 0.95), (0.15, 1.0)
MOST_FOR_TRUST = 2_000
LEAST_PENALTIES = Penalties(bias=1.0, channels=8.0, mixing=5.0)


def learn(fused: FusedSettings, graph: Graph, training: Training) -> Fitted:
    fitted, trust = _learn_machines(fused, graph, training)
    channels, classes = Channels(fused, graph, training, fitted), len(training.classes)
    rows = sample_rows(training.rows, classes, MOST_CELLS)
    evidence = in_batches(
        lambda batch: channels.work(batch).evidence.astype(np.float32), graph.queries(rows), classes
    )
    mixed = MIXED_WITH_PLENTY if training.total >= PLENTY else MIXED
    if "mixing" not in fused.channels or classes > MOST_MIXED_CLASSES:
        mixed = 0
    start = Weights(
        np.zeros(classes),
        np.append(trust, START)[-evidence.shape[1] :],
        np.zeros((mixed, classes, classes)),
    )
    firmness = max(MIXING_PENALTY / training.total, LEAST_PENALTIES.mixing)
    scarcity = (SCARCE * classes / training.total) ** 2
    bias, weight, _ = LEAST_PENALTIES
    penalties = Penalties(bias + scarcity, weight + scarcity, firmness)
    offsets, truth = ruled_out(training, rows), training.truth(rows)
    weights = fit_weights(
        evidence, offsets, truth, training.several, start, penalties, tolerance=TOLERANCE
    )
    return fitted | weights._asdict()


def _learn_machines(fused: FusedSettings, graph: Graph, training: Training) -> tuple[Fitted, float]:
    design, keys = design_of(graph), graph.keys[training.rows]
    rows, truth = design.rows(graph.everything, training.rows), training.truth(training.rows)
    basis = {}
    if fused.model_of(graph):
        basis = basis_of(graph)._asdict()
    space = space_of(graph, basis)
    trust = _trust(space, graph, training) if space else 1.0
    dense = dense_rows(space, graph.everything, training.rows)
    dense *= trust
    machines = linear.train(rows, dense, len(design.keys), truth, linear.folds_of(keys))
    machines.dense[:] *= trust
    return machines._asdict() | basis | {"keys": design.keys, "trained": np.sort(keys)}, trust


def _trust(space: Space, graph: Graph, training: Training) -> float:
    """Near 1 where similar vectors predict labels about as well as naive Bayes on the words does.

    Vectors that know less than the words only give the linear model noise to fit.
    """
    rows = sample_rows(training.rows, 1, MOST_FOR_TRUST)
    queries, truth = graph.queries(rows), training.truth(rows)
    factors = Factors(graph, training, SMOOTHING)
    by_words = factors.flat.scores(word_entries(factors, queries), ONE_CHANNEL, 1)[:, 0]
    by_vectors = Examples(space, training).likeness(queries).sums
    chance = truth.mean(axis=0).max()
    words, vectors = (
        np.take_along_axis(truth, scores.argmax(axis=1)[:, None], 1).mean() - chance
        for scores in (by_words, by_vectors)
    )
    return float(np.interp(vectors / words, *TRUST)) if words > 0 else 1.0
