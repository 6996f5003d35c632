"""The result of `evaluate`."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

from evipath.engine.evaluation import HeldOut, Split
from evipath.engine.graph import Graph, Training
from evipath.engine.method import Method
from evipath.graph.store import Store
from evipath.outputs import Outputs
from evipath.results.paged import Paged
from evipath.results.tables import Row, as_frame, as_text, counted

if TYPE_CHECKING:
    import pandas as pd

_HEADER = ("class", "precision", "recall", "f1", "support")


class Trial(NamedTuple):
    """What was run, for the page to look into."""

    store: Store
    method: Method
    graph: Graph
    training: Training
    parts: list[Split]
    held_out: HeldOut


@dataclass(repr=False)
class Evaluation(Paged):
    method: str
    documents: int
    micro_f1: float
    macro_f1: float
    ece: float
    """Expected calibration error: the mean gap between confidence and accuracy."""
    per_class: dict[str, dict[str, Any]]
    seconds: float
    """Without reading the store and compiling."""
    trial: Trial = field(compare=False)

    def __repr__(self) -> str:
        return (
            f"{self.method} on {counted(self.documents, 'labelled document')}: "
            f"micro-F1 {self.micro_f1:.4f}, macro-F1 {self.macro_f1:.4f}, "
            f"calibration error {self.ece:.4f}, {self.seconds:.2f} s\n\n"
            + as_text(_HEADER, self._rows())
        )

    def to_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.compare}

    def _page(self) -> tuple[str, Outputs]:
        from evipath.pages.evaluation import page

        return page(self), Outputs(self.trial.store)

    def to_frame(self) -> pd.DataFrame:
        return as_frame(_HEADER, self._rows())

    def _rows(self) -> list[Row]:
        return [(label, *scores.values()) for label, scores in self.per_class.items()]
