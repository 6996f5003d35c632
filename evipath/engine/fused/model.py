"""`fused`: a class's score is its bias plus each channel's weighted evidence."""

from __future__ import annotations

import numpy as np

from evipath.engine.fused.channels import Channels
from evipath.engine.fused.clues import Ledger
from evipath.engine.fused.settings import FusedSettings
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Fitted, Pull, Reasoning
from evipath.engine.sums import Contrast, SummingModel, ruled_out
from evipath.engine.weights import Weights


class FusedModel(SummingModel):
    def __init__(self, fused: FusedSettings, graph: Graph, training: Training, fitted: Fitted):
        super().__init__(graph, training)
        self.channels = Channels(fused, graph, training, fitted)
        self.weights = Weights(fitted["bias"], fitted["channels"], fitted["mixing"])

    def scores(self, queries: Queries) -> np.ndarray:
        return self._baselines(queries) + self.weights.apply(self.channels.work(queries).evidence)

    def reason(self, query: Queries) -> Reasoning:
        rules = self.channels.rules.reason(query) if "rules" in self.channels.used else None
        workings = self.channels.work(query, rules.confidences if rules else None)
        baseline = self._baselines(query)[0]
        contrast = Contrast.of(baseline + self.weights.apply(workings.evidence)[0], self.training)
        ledger = Ledger(self.channels, query, workings, self.weights.towards(contrast.signs), rules)
        reasoning = contrast.reasoning(
            ledger.strongest(contrast),
            contrast.lead(baseline) + ledger.constant,
            sum(ledger.totals.values()),
            {"channels": ledger.totals},
        )
        if ledger.direction is not None and self.channels.space:
            centre = self.channels.space.basis.centres.ravel()
            reasoning.pull = Pull(ledger.direction, centre, contrast.label, contrast.rival)
        return reasoning

    def _baselines(self, queries: Queries) -> np.ndarray:
        return self.weights.bias + ruled_out(self.training, queries.rows)
