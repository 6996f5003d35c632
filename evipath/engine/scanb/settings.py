"""The settings of `scanb`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

from evipath.engine.method import check_choices, check_number
from evipath.support.errors import InputError

WEIGHTINGS = ("learned", "flat", "split", "vocabulary", "root")


@dataclass(frozen=True)
class ScanbSettings:
    weighting: str = "learned"
    weights: tuple[tuple[str, float], ...] | Mapping[str, float] = ()
    smoothing: float = 1.0
    structure: bool = True
    attributes: bool = True

    def __post_init__(self) -> None:
        check_choices("weighting", self.weighting, WEIGHTINGS)
        check_number("smoothing", self.smoothing, 1e-9, 1e9)
        weights = tuple(sorted(dict(self.weights).items()))
        for path, weight in weights:
            if not isinstance(weight, Real) or not 0 <= float(weight) <= 1e9:
                raise InputError(f"the weight of {path} must be from 0 to 1e9; got {weight!r}")
        if weights and self.weighting == "flat":
            raise InputError("the weighting flat has no paths to give weights to")
        object.__setattr__(self, "weights", weights)
        if weights and self.weighting == "learned":
            object.__setattr__(self, "weighting", "split")
