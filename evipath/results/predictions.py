"""The result of `classify`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evipath.engine.method import decide
from evipath.outputs import Outputs
from evipath.results.tables import Row, as_csv, as_frame, as_text

if TYPE_CHECKING:
    import pandas as pd

SEPARATOR = ";"
ROWS_SHOWN = 20


class Prediction(NamedTuple):
    id: str
    labels: tuple[str, ...]
    """The best first."""
    confidence: float
    """That of the best label."""

    @property
    def label(self) -> str:
        return SEPARATOR.join(self.labels)


def chosen_labels(classes: Sequence[str], confidences: np.ndarray) -> list[tuple[str, ...]]:
    if not len(confidences):
        return []
    chosen = decide(confidences)
    labels: list[tuple[str, ...]] = [(classes[c],) for c in confidences.argmax(axis=1).tolist()]
    for row in np.flatnonzero(chosen.sum(axis=1) > 1).tolist():
        order = np.argsort(-confidences[row], kind="stable")
        labels[row] = tuple(classes[label] for label in order if chosen[row, label])
    return labels


class Predictions:
    """Predictions in the order asked. Index by position or by id.

    `confidences` has a row for each of `ids` and a column for each of `classes`.
    """

    def __init__(
        self, ids: list[str], classes: list[str], confidences: np.ndarray, outputs: Outputs
    ):
        self.ids = ids
        self.classes = classes
        self.confidences = confidences
        self._outputs = outputs
        best = confidences.max(axis=1, initial=0).tolist()
        self._listed = list(map(Prediction, ids, chosen_labels(classes, confidences), best))

    def __len__(self) -> int:
        return len(self._listed)

    def __iter__(self) -> Iterator[Prediction]:
        return iter(self._listed)

    def __getitem__(self, key: int | str) -> Prediction:
        return self._by_id[key] if isinstance(key, str) else self._listed[key]

    def __repr__(self) -> str:
        return self.to_text(ROWS_SHOWN)

    def to_text(self, most: int | None = None) -> str:
        header, rows = self._table(most)
        hidden = len(self) - len(rows)
        return as_text(header, rows) + (f"\n... and {hidden:,} more" if hidden else "")

    def to_frame(self) -> pd.DataFrame:
        return as_frame(*self._table())

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        """The table as CSV; it is also written to `path`, if one is given."""
        text = as_csv(*self._table())
        if path is not None:
            self._outputs.write(path, text)
        return text

    @cached_property
    def _by_id(self) -> dict[str, Prediction]:
        return dict(zip(self.ids, self._listed, strict=True))

    def _table(self, most: int | None = None) -> tuple[list[str], list[Row]]:
        rows: list[Row] = [(each.id, each.label, each.confidence) for each in self._listed[:most]]
        return ["id", "label", "confidence"], rows
