"""`fused` as a method. Its kernels are imported when they are first needed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from evipath.engine.fused.settings import FusedSettings
from evipath.engine.graph import Graph, Training
from evipath.engine.keys import mixed
from evipath.engine.method import Fitted, Method, Model, packed_names, unpacked_names


@dataclass(frozen=True)
class Fused(FusedSettings, Method):
    """Nothing needs tuning. `channels` leaves kinds of evidence out, to see what each adds."""

    name = "fused"

    @property
    def learns(self) -> bool:
        return True

    @property
    def uses_vectors(self) -> bool:
        return "encoder" in self.channels

    def reach(self) -> None:
        return None

    def learn(self, graph: Graph, training: Training) -> Fitted:
        from evipath.engine.fused.fit import learn

        return learn(self, graph, training) | {
            "bulk": _bulk(graph),
            "wiring": _wiring(graph),
            "encoder": packed_names([self.model_of(graph)]),
        }

    def still_fits(self, graph: Graph, fitted: Fitted, share: float) -> bool:
        if unpacked_names(fitted["encoder"]) != [self.model_of(graph)]:
            return False
        before = fitted["bulk"]
        if not share and fitted["wiring"] != _wiring(graph):
            return False
        return bool((abs(_bulk(graph) - before) <= share * before).all())

    def lesser(self, graph: Graph) -> dict[str, Method]:
        idle = [] if len(graph.cites.items) else ["links", "neighbours"]
        idle += [] if graph.vectors else ["encoder"]
        return {
            f"channel: {name}": Fused(tuple(set(self.channels) - {name}))
            for name in self.channels
            if name not in idle and len(self.channels) > 1
        }

    def model(self, graph: Graph, training: Training, fitted: Fitted) -> Model:
        from evipath.engine.fused.model import FusedModel

        return FusedModel(self, graph, training, fitted)


def _bulk(graph: Graph) -> np.ndarray:
    return np.array([len(graph.features.items), len(graph.cites.items)])


def _wiring(graph: Graph) -> np.ndarray:
    """A checksum of the links, which users may edit in Cypher."""

    def checksum() -> np.ndarray:
        keys = graph.keys
        return np.array(mixed(mixed(keys)[graph.cites.owners()] + keys[graph.cites.items]).sum())

    return graph.derived("wiring", checksum)
