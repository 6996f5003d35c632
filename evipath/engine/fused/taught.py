"""What the labelled documents alone teach: a bias, plus each channel's weighted evidence."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from evipath.engine.fused.channels import Channels
from evipath.engine.fused.entries import Entries
from evipath.engine.fused.ledger import Ledger
from evipath.engine.fused.settings import FusedSettings
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Fitted
from evipath.engine.weights import Weights

UNTAUGHT = -4.0
"""With several labels a document, the log-odds of a class that no document has."""


class Taught:
    """A class that no document has gets the mean score, or with several labels a low one."""

    def __init__(self, fused: FusedSettings, graph: Graph, training: Training, fitted: Fitted):
        self._channels = Channels(fused, graph, training.known, fitted)
        self._weights = Weights(fitted["bias"], fitted["channels"], fitted["mixing"])
        self._is_known, self._several = training.sizes > 0, training.several

    def scores(self, queries: Queries) -> np.ndarray:
        return self._scores(self._channels.work(queries).evidence)

    def reason(self, query: Queries) -> tuple[np.ndarray, Callable[[Ledger, np.ndarray], None]]:
        """One document's scores, and a way to enter a weighted sum of them in its ledger."""
        channels = self._channels
        rules = channels.rules.reason(query) if "rules" in channels.used else None
        workings = channels.work(query, rules.confidences if rules else None)

        def enter(ledger: Ledger, signs: np.ndarray) -> None:
            known, others = signs[self._is_known], signs[~self._is_known].sum()
            if self._several:
                ledger.constant += UNTAUGHT * others
            else:
                known = known + others / len(known)
            ledger.constant += float(known @ self._weights.bias)
            Entries(ledger, channels).enter(workings, self._weights.towards(known), rules)

        return self._scores(workings.evidence), enter

    def _scores(self, evidence: np.ndarray) -> np.ndarray:
        known = self._weights.bias + self._weights.apply(evidence)
        if known.shape[1] == len(self._is_known):
            return known
        scores = np.empty((len(known), len(self._is_known)))
        scores[:] = UNTAUGHT if self._several else known.mean(axis=1, keepdims=True)
        scores[:, self._is_known] = known
        return scores
