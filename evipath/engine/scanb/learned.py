"""SCANB with weights learned from each labelled document's scores without its own label."""

from __future__ import annotations

import numpy as np

from evipath.engine.graph import Graph, Queries, Training, position
from evipath.engine.method import Fitted, in_batches, packed_names, sample_rows, unpacked_names
from evipath.engine.scanb.factors import Words, sums_beside
from evipath.engine.scanb.model import Part, ScanbModel
from evipath.engine.scanb.settings import ScanbSettings
from evipath.engine.sums import log_priors
from evipath.engine.weights import IMPOSSIBLE, Penalties, Weights, fit_weights

# The paths with the most holders get a weight each. The rest share one; attributes another.
OWN_WEIGHTS = 6
STRUCTURE, ATTRIBUTES, OTHER_PATHS, FIRST_OWN = range(4)
# Class-to-class terms grow with the square of the classes.
MOST_MIXED = 30_000
# Where classes are thousands, the sample has this many (document, class) pairs.
WIDE_CELLS, FEWEST_SAMPLED = 1_500_000, 10
PENALTIES = Penalties(bias=1.0, channels=10.0, mixing=30.0)


class LearnedScanb(ScanbModel):
    """A text's words count sublinearly, over the root of its length. The last channel is flat."""

    def __init__(self, scanb: ScanbSettings, graph: Graph, training: Training, fitted: Fitted):
        super().__init__(scanb, graph, training)
        self.weights = Weights(fitted["bias"], fitted["channels"], fitted["mixing"])
        is_attribute = self.factors.tree.is_attribute
        self._channels = np.where(is_attribute, ATTRIBUTES, OTHER_PATHS).astype(np.int32)
        for channel, name in enumerate(unpacked_names(fitted["paths"]), FIRST_OWN):
            if (path := position(graph.paths, name)) >= 0:
                self._channels[path] = channel
        self.centred = not training.several
        self._used = scanb.attributes | ~is_attribute

    def parts(self, queries: Queries) -> list[Part]:
        factors, features = self.factors, queries.features
        words = Words.of(self.graph, queries)
        damped = (1 + np.log(features.values)) * self._used[words.paths]
        width = len(self.weights.channels)

        def per_root_length(groups: np.ndarray) -> np.ndarray:
            lengths = sums_beside(features.starts, groups, damped, width)
            return damped / np.sqrt(np.maximum(lengths, 1), dtype=np.float64)

        in_paths = factors.path_entries(words, per_root_length(self._channels[words.paths]))
        is_attribute = factors.tree.is_attribute[words.paths].astype(np.int32)
        flat = factors.flat_entries(words, per_root_length(is_attribute))
        parts = [
            Part(factors.in_paths, in_paths, self._channels),
            Part(factors.flat, flat, np.full(1, width - 1, np.int32)),
        ]
        if self.scanb.structure:
            counts = queries.elements.values.astype(np.float64)
            entries = factors.structure_entries(queries, 1 + np.log(np.maximum(counts, 1)))
            channels = np.full(len(self._channels) + 1, STRUCTURE, np.int32)
            parts.append(Part(factors.structure, entries, channels, is_structure=True))
        return parts


def learn_weights(scanb: ScanbSettings, graph: Graph, training: Training) -> Fitted:
    classes = len(training.classes)
    rows = sample_rows(training.rows, classes)
    if training.is_wide:
        rows = rows[:: len(rows) // max(WIDE_CELLS // classes, FEWEST_SAMPLED) + 1]
    queries = graph.queries(rows)
    holders = np.bincount(queries.lengths.items[queries.lengths.values > 0])
    commonest = np.argsort(-holders, kind="stable")[:OWN_WEIGHTS]
    paths = [graph.paths[path] for path in commonest.tolist() if holders[path]]
    width = FIRST_OWN + len(paths) + 1
    mixed = min(width - FIRST_OWN, MOST_MIXED // classes**2)
    channels = np.full(width, 0.5 / max(len(paths), 1))
    channels[[STRUCTURE, -1]] = 0.1, 0.5
    start = Weights(np.zeros(classes), channels, np.zeros((mixed, classes, classes)))
    fitted = {"paths": packed_names(paths)}
    model = LearnedScanb(scanb, graph, training, fitted | start._asdict())
    evidence = in_batches(model.evidence, queries, classes)
    offsets, truth = log_priors(training, queries.rows), training.truth(queries.rows)
    if training.is_wide and training.several:
        truth &= offsets > IMPOSSIBLE  # most documents are alone in some class, and still teach
    return (
        fitted | fit_weights(evidence, offsets, truth, training.several, start, PENALTIES)._asdict()
    )
