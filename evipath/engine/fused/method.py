"""`fused` as a method. Its kernels are imported when they are first needed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from evipath.engine.fused.settings import FusedSettings
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Fitted, Method, Model, packed_names, unpacked_names


@dataclass(frozen=True)
class Fused(FusedSettings, Method):
    """Nothing needs tuning. `channels` leaves kinds of evidence out, to see what each adds.

    >>> predictions = papers.classify(method=evipath.Fused())
    """

    name = "fused"

    @property
    def learns(self) -> bool:
        return True

    @property
    def reads_names(self) -> bool:
        return "names" in self.channels

    def reach(self) -> None:
        return None

    def learn(self, graph: Graph, training: Training) -> Fitted:
        from evipath.engine.copies import to_learn_from
        from evipath.engine.fused.blend import learn_all
        from evipath.engine.fused.wide.model import learn_wide

        seen = to_learn_from(graph, training)
        return (learn_wide if training.is_wide else learn_all)(self, graph, seen) | {
            "once each": np.array(seen is not training),
            "bulk": _bulk(graph),
            "wiring": np.array(graph.wiring, np.uint64),
            "encoder": packed_names([self.model_of(graph)]),
        }

    def still_fits(self, graph: Graph, fitted: Fitted, share: float) -> bool:
        if unpacked_names(fitted["encoder"]) != [self.model_of(graph)]:
            return False
        if "atlas" in fitted:  # its axes turn with any change
            from evipath.engine.atlas.places import atlas_of

            if fitted["atlas"] != atlas_of(graph, self.uses_vectors).checksum:
                return False
        before = fitted["bulk"]
        if not share and fitted["wiring"] != graph.wiring:
            return False
        return bool((abs(_bulk(graph) - before) <= share * before).all())

    def lesser(self, graph: Graph, training: Training) -> dict[str, Method]:
        from evipath.engine.fused.scarce import are_scarce

        idle = [] if len(graph.cites.items) else ["links", "neighbours"]
        idle += [] if graph.vectors else ["encoder"]
        idle += [] if training.names else ["names"]
        idle += [] if are_scarce(graph, training) else ["unlabelled"]
        if training.is_wide:
            idle += ["scanb", "rules", "neighbours", "mixing"]
        return {
            f"channel: {name}": Fused(tuple(set(self.channels) - {name}))
            for name in self.channels
            if name not in idle and len(self.channels) > 1
        }

    def model(self, graph: Graph, training: Training, fitted: Fitted) -> Model:
        from evipath.engine.copy_models import once_each
        from evipath.engine.fused.model import FusedModel
        from evipath.engine.fused.wide.model import WideModel

        kind = WideModel if training.is_wide else FusedModel
        if not fitted["once each"]:
            return kind(self, graph, training, fitted)
        return once_each(lambda seen: kind(self, graph, seen, fitted), graph, training)


def _bulk(graph: Graph) -> np.ndarray:
    return np.array([len(graph.features.items), len(graph.cites.items)])
