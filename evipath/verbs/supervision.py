"""The `y` of scikit-learn as names of classes, and confidences back in the form of that `y`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from evipath.ingest.labels import folded
from evipath.loaders.cells import is_several
from evipath.results.predictions import Predictions
from evipath.support.errors import InputError

Form = Literal["single", "lists", "matrix"]
Row = tuple[Any, ...] | None
"""A row's classes, or None where they are not known."""


def rows_of(y: Any, unlabelled: Any) -> tuple[Form, list[Row]]:
    def is_gap(value: Any) -> bool:
        # pandas' NA is neither equal nor unequal to itself.
        if value is None or type(value).__name__ == "NAType" or value != value:
            return True
        return value == unlabelled or (isinstance(value, str) and not value.strip())

    y = y.toarray() if hasattr(y, "toarray") else y
    cells = np.asarray(y, object).tolist() if hasattr(y, "__array__") else list(y)
    if is_matrix(cells):
        return "matrix", [
            None if all(map(is_gap, row)) else tuple(at for at, of in enumerate(row) if of == 1)
            for row in cells
        ]
    if len(getattr(y, "shape", ())) == 2 and y.shape[1] == 1:
        cells = [row[0] for row in cells]
    rows = [
        tuple(of for of in (cell if is_several(cell) else [cell]) if not is_gap(of)) or None
        for cell in cells
    ]
    return "lists" if any(map(is_several, cells)) else "single", rows


def is_matrix(cells: list[Any]) -> bool:
    widths = {len(row) if isinstance(row, list | np.ndarray) else 0 for row in cells}
    if len(widths) != 1 or min(widths) < 2:
        return False
    return all(of in (0, 1, -1, None) or of != of for row in cells for of in row)


@dataclass
class Classes:
    form: Form
    values: np.ndarray
    names: dict[Any, str]
    """What the store calls each value, in the order of `values`."""

    @classmethod
    def of(cls, form: Form, rows: list[Row], y: Any) -> Classes:
        found = {value for row in rows for value in row or ()}
        if not found:
            raise InputError("y has no labelled row to learn from")
        if any(isinstance(of, float | np.floating) and not of.is_integer() for of in found):
            raise InputError("Unknown label type: continuous; y must hold classes")
        if len({isinstance(value, str) for value in found}) > 1:
            raise InputError("y mixes text and numbers; if -1 means no label, set unlabelled=-1")
        if form == "matrix":
            values = np.arange(np.shape(y)[1])
        else:
            kind = getattr(y, "dtype", None)
            plain = isinstance(kind, np.dtype) and kind.kind != "O"
            is_text = isinstance(next(iter(found)), str)
            values = np.array(sorted(found), kind if plain else object if is_text else None)
        names = [" ".join(str(value).split()) for value in values.tolist()]
        if len(set(map(folded, names))) < len(names):  # a store would merge "IT" with "it"
            names = [f"{name} ({at})" for at, name in enumerate(names)]
        return cls(form, values, dict(zip(values.tolist(), names, strict=True)))

    def confidences(self, predictions: Predictions) -> np.ndarray:
        shares, places = predictions.confidences, self._places()
        table = np.zeros((len(predictions), len(places)))
        columns = [places[name] for name in predictions.classes]
        table[:, columns] = shares.toarray() if hasattr(shares, "toarray") else shares
        if self.form != "single":
            return table
        # What is left for "none of these" is shared out evenly, so that doubt stays doubt.
        table += np.maximum(1 - table.sum(axis=1, keepdims=True), 0) / len(places)
        return table / table.sum(axis=1, keepdims=True)

    def predicted(self, predictions: Predictions) -> np.ndarray:
        if self.form == "single":
            return self.values[self.confidences(predictions).argmax(axis=1)]
        places, is_table = self._places(), self.form == "matrix"
        count = len(predictions)
        result = np.zeros((count, len(places)), int) if is_table else np.empty(count, object)
        for row, prediction in enumerate(predictions):
            given = [places[name] for name in prediction.labels]
            if is_table:
                result[row, given] = 1
            else:
                result[row] = tuple(self.values[given].tolist())
        return result

    def _places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.names.values())}
