"""The settings of `fused`."""

from __future__ import annotations

from dataclasses import dataclass

from evipath.engine.graph import Graph
from evipath.engine.method import (
    check_choices,
)

CHANNELS = (
    "linear",
    "scanb",
    "rules",
    "links",
    "neighbours",
    "mixing",
    "encoder",
    "unlabelled",
    "names",
)


@dataclass(frozen=True)
class FusedSettings:
    channels: tuple[str, ...] = CHANNELS

    def __post_init__(self) -> None:
        object.__setattr__(self, "channels", check_choices("channels", self.channels, CHANNELS))

    @property
    def uses_vectors(self) -> bool:
        return "encoder" in self.channels

    def model_of(self, graph: Graph) -> str:
        """The encoder whose vectors this method uses on the graph, if any."""
        return graph.vectors.model if graph.vectors and self.uses_vectors else ""
