"""The result of `classify`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, islice
from typing import Any, NamedTuple

import numpy as np

from evipath.results.names import SEPARATOR, Vocabulary, names_of
from evipath.results.tables import Row, Table
from evipath.support.marks import CONFIDENCES

UNLIKE = "none of these"
ROWS_AT_ONCE = 1_000


def confidences_cell(shares: Iterable[float]) -> str:
    return SEPARATOR.join(f"{share:.4f}" for share in shares)


class Scores(NamedTuple):
    """By document and rank: the class (-1 for none), its confidence, and whether it is given."""

    classes: np.ndarray
    confidences: np.ndarray
    given: np.ndarray
    in_full: np.ndarray | None = None
    """By document and class, where the classes are few."""
    several: bool = False
    """Whether the collection has several labels a document."""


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
    label_confidences: tuple[float, ...] = ()

    @property
    def confidences(self) -> dict[str, float]:
        """Of each label, the best first."""
        return dict(zip(self.labels, self.label_confidences, strict=True))

    @property
    def label(self) -> str:
        return SEPARATOR.join(self.labels)


class Predictions(Table):
    """Predictions in the order asked. Index by position or by id.

    No label is given with a confidence under `threshold`.
    """

    def __init__(
        self,
        ids: list[str],
        classes: list[str],
        scores: Scores,
        threshold: float = 0,
        top: int = 1,
        titles: Mapping[str, str] | None = None,
        stored: Mapping[str, tuple[str, ...]] | None = None,
        unlike: Sequence[bool] | np.ndarray | None = None,
    ):
        self.vocabulary: Vocabulary = {}
        self.ids = ids
        self.classes = classes
        self.several = scores.several or bool((scores.given.sum(axis=1) > 1).any())
        self._scores = scores
        self.threshold = threshold
        self._titles = titles
        self._stored = stored
        self._top = min(top, len(classes), scores.classes.shape[1] if ids else top)
        self._unlike = np.zeros(len(ids), bool) if unlike is None else np.asarray(unlike, bool)

    @cached_property
    def confidences(self) -> Any:
        """A row for each of `ids` and a column for each of `classes`.

        Where the classes are very many it is a SciPy sparse array, of each document's best few.
        """
        classes, shares, _, in_full, _ = self._scores
        if in_full is not None:
            return in_full
        from scipy.sparse import csr_array

        real = classes >= 0
        cells = real.nonzero()[0], classes[real]
        return csr_array((shares[real], cells), shape=(len(self.ids), len(self.classes)))

    def _built(self, rows: slice) -> list[Prediction]:
        columns = [each[rows].tolist() for each in (*self._scores[:3], self._unlike)]
        names, top = self.classes, self._top
        return [
            Prediction(
                id,
                tuple([names[label] for label in compress(classes, given)]),
                shares[0],
                tuple(
                    [(names[classes[at]], shares[at]) for at in range(1, top) if classes[at] >= 0]
                ),
                unlike,
                tuple(compress(shares, given)),
            )
            for id, classes, shares, given, unlike in zip(self.ids[rows], *columns, strict=True)
        ]

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Prediction]:
        for start in range(0, len(self), ROWS_AT_ONCE):
            yield from self._built(slice(start, start + ROWS_AT_ONCE))

    def __getitem__(self, key: int | str) -> Prediction:
        if isinstance(key, slice):
            return self._built(key)
        at = self._places[key] if isinstance(key, str) else range(len(self))[key]
        return self._built(slice(at, at + 1))[0]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {id: at for at, id in enumerate(self.ids)}

    def table(self, most: int | None = None) -> tuple[list[str], list[Row]]:
        header = ["id", "label", "confidence"]
        header += [f"{name}_{rank}" for rank in range(2, self._top + 1) for name in header[1:]]
        listed = list(islice(self, most))
        rows: list[Row] = [
            (each.id, each.label, each.confidence, *sum(self._runners_up(each), ()))
            for each in listed
        ]
        if (stored := self._stored) is not None:
            header.append("stored")
            rows = [(*row, SEPARATOR.join(stored.get(str(row[0]), ()))) for row in rows]
        if (titles := self._titles) is not None:
            header.append("title")
            rows = [(*row, titles.get(str(row[0]), "")) for row in rows]
        if self.vocabulary:
            header += ["name", *(f"name_{rank}" for rank in range(2, self._top + 1))]
            rows = [(*row, *self._names(of)) for row, of in zip(rows, listed, strict=True)]
        if self.several:
            header.append(CONFIDENCES)
            cells = (confidences_cell(each.label_confidences) for each in listed)
            rows = [(*row, cell) for row, cell in zip(rows, cells, strict=True)]
        if self._unlike.any():
            header.append("note")
            rows = [(*row, UNLIKE * of.unlike) for row, of in zip(rows, listed, strict=True)]
        return header, rows

    def _runners_up(self, prediction: Prediction) -> tuple[tuple[str, Any], ...]:
        """With empty cells where a document has no more classes."""
        return prediction.runners_up + (("", ""),) * (self._top - 1 - len(prediction.runners_up))

    def _names(self, prediction: Prediction) -> list[str]:
        cells = [prediction.labels, *([label] for label, _ in self._runners_up(prediction))]
        return [names_of(labels, self.vocabulary) for labels in cells]
