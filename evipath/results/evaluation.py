"""The result of `evaluate`."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

from evipath.results.reviews import Candidate
from evipath.results.tables import Row, as_frame, as_text, counted

if TYPE_CHECKING:
    import pandas as pd

_HEADER = ("class", "precision", "recall", "f1", "support")


class Diagnosis(NamedTuple):
    """The held-out predictions, summed up for the page."""

    several: bool
    learnt_from: int
    """How many labelled documents a fold was trained on."""
    classes: list[str]
    """The largest, in the order of `confusion`."""
    confusion: list[list[int]]
    calibration: list[tuple[float, float, float]]
    """For each band of confidence: its documents, their mean confidence and their accuracy."""
    coverage: list[tuple[float, float, float]]
    """The share of the labels given from a confidence up, their precision, and that confidence."""
    mistakes: list[Candidate]


class Gains(NamedTuple):
    """The micro-F1 that is lost without each kind of evidence, over so many predictions."""

    lost: dict[str, float]
    tested: int


@dataclass(repr=False)
class Evaluation:
    method: str
    documents: int
    micro_f1: float
    macro_f1: float
    ece: float
    """Expected calibration error: the mean gap between confidence and accuracy."""
    per_class: dict[str, dict[str, Any]]
    seconds: float
    """Without reading the store and compiling."""
    diagnosis: Diagnosis = field(compare=False)

    def __repr__(self) -> str:
        return (
            f"{self.method} on {counted(self.documents, 'labelled document')}: "
            f"micro-F1 {self.micro_f1:.4f}, macro-F1 {self.macro_f1:.4f}, "
            f"calibration error {self.ece:.4f}, {self.seconds:.2f} s\n\n"
            + as_text(_HEADER, self._rows())
        )

    def to_dict(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.compare}

    def to_frame(self) -> pd.DataFrame:
        return as_frame(_HEADER, self._rows())

    def _rows(self) -> list[Row]:
        return [(label, *scores.values()) for label, scores in self.per_class.items()]
