"""`scanb` as a method. Its kernels are imported when they are first needed."""

from __future__ import annotations

from dataclasses import dataclass

from evipath.engine.graph import Graph, Training
from evipath.engine.method import Fitted, Method, Model, Reach
from evipath.engine.scanb.settings import ScanbSettings


@dataclass(frozen=True)
class Scanb(ScanbSettings, Method):
    """A multinomial for each path and class, with a weight on each path.

    `weights` maps paths to weights, which multiply down the tree; it implies the weighting
    "split". docs/methods.md describes each setting.

    >>> predictions = papers.classify(method=evipath.Scanb(weights={"title": 2}))
    """

    name = "scanb"

    @property
    def learns(self) -> bool:
        return self.weighting == "learned"

    def reach(self) -> Reach:
        return Reach(path_dsets=True, vocabulary=True)

    def learn(self, graph: Graph, training: Training) -> Fitted:
        from evipath.engine.copies import to_learn_from
        from evipath.engine.scanb.learned import learn_weights

        return learn_weights(self, graph, to_learn_from(graph, training))

    def model(self, graph: Graph, training: Training, fitted: Fitted) -> Model:
        from evipath.engine.scanb.learned import LearnedScanb
        from evipath.engine.scanb.model import FixedScanb

        if self.learns:
            return LearnedScanb(self, graph, training, fitted)
        return FixedScanb(self, graph, training)
