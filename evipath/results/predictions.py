"""The result of `classify`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evipath.results.names import SEPARATOR, Vocabulary, names_of
from evipath.results.tables import Row, Table

UNLIKE = "none of these"


class Prediction(NamedTuple):
    id: str
    labels: tuple[str, ...]
    """The best first; none where the asked precision leaves the document unsure."""
    confidence: float
    """That of the best class."""
    runners_up: tuple[tuple[str, float], ...] = ()
    """The next classes with their confidences, if `top` asked for them."""
    unlike: bool = False
    """Whether the document resembles no class."""

    @property
    def label(self) -> str:
        return SEPARATOR.join(self.labels)


class Predictions(Table):
    """Predictions in the order asked. Index by position or by id.

    `confidences` has a row for each of `ids` and a column for each of `classes`. No label is given
    with a confidence under `threshold`.
    """

    def __init__(
        self,
        ids: list[str],
        classes: list[str],
        confidences: np.ndarray,
        labels: list[tuple[str, ...]],
        threshold: float = 0,
        top: int = 1,
        titles: Mapping[str, str] | None = None,
        stored: Mapping[str, tuple[str, ...]] | None = None,
        unlike: Sequence[bool] | None = None,
    ):
        self.vocabulary: Vocabulary = {}
        self.ids = ids
        self.classes = classes
        self.confidences = confidences
        self.threshold = threshold
        self._titles = titles
        self._stored = stored
        self._top = min(top, len(classes))
        best = confidences.max(axis=1, initial=0).tolist()
        flags = [False] * len(ids) if unlike is None else list(map(bool, unlike))
        self._has_unlike = any(flags)
        self._listed = list(map(Prediction, ids, labels, best, self._runners_up(), flags))

    def _runners_up(self) -> list[tuple[tuple[str, float], ...]]:
        if self._top < 2:
            return [()] * len(self.ids)
        order = np.argsort(-self.confidences, axis=1, kind="stable")[:, 1 : self._top]
        shares = np.take_along_axis(self.confidences, order, 1).tolist()
        names = np.array(self.classes, object)[order].tolist()
        return [tuple(zip(*pair, strict=True)) for pair in zip(names, shares, strict=True)]

    def __len__(self) -> int:
        return len(self._listed)

    def __iter__(self) -> Iterator[Prediction]:
        return iter(self._listed)

    def __getitem__(self, key: int | str) -> Prediction:
        return self._by_id[key] if isinstance(key, str) else self._listed[key]

    @cached_property
    def _by_id(self) -> dict[str, Prediction]:
        return dict(zip(self.ids, self._listed, strict=True))

    def table(self, most: int | None = None) -> tuple[list[str], list[Row]]:
        header = ["id", "label", "confidence"]
        header += [f"{name}_{rank}" for rank in range(2, self._top + 1) for name in header[1:]]
        rows: list[Row] = [
            (each.id, each.label, each.confidence, *sum(each.runners_up, ()))
            for each in self._listed[:most]
        ]
        if (stored := self._stored) is not None:
            header.append("stored")
            rows = [(*row, SEPARATOR.join(stored.get(str(row[0]), ()))) for row in rows]
        if (titles := self._titles) is not None:
            header.append("title")
            rows = [(*row, titles.get(str(row[0]), "")) for row in rows]
        if self.vocabulary:
            header += ["name", *(f"name_{rank}" for rank in range(2, self._top + 1))]
            rows = [(*row, *self._names(of)) for row, of in zip(rows, self, strict=False)]
        if self._has_unlike:
            header.append("note")
            rows = [(*row, UNLIKE * of.unlike) for row, of in zip(rows, self, strict=False)]
        return header, rows

    def _names(self, prediction: Prediction) -> list[str]:
        cells = [prediction.labels, *([label] for label, _ in prediction.runners_up)]
        return [names_of(labels, self.vocabulary) for labels in cells]
