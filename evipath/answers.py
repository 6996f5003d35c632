"""Results as a `Collection` returns them: plain data that can also write itself to a file."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Self

from evipath.render.delimited import as_csv
from evipath.render.files import Outputs
from evipath.results import evaluation, explanation, predictions, reviews, tables

File = str | os.PathLike[str]


class _Writable:
    _outputs = Outputs()

    @classmethod
    def of(cls, result: object, outputs: Outputs) -> Self:
        answer = cls.__new__(cls)
        vars(answer).update(vars(result), _outputs=outputs)
        return answer

    def _written(self, text: str, path: File | None) -> str:
        if path is not None:
            self._outputs.write(path, text)
        return text


class Table(_Writable, tables.Table):
    def to_csv(self, path: File | None = None) -> str:
        """The table as CSV; it is also written to `path`, if one is given."""
        return self._written(as_csv(*self.table()), path)


class Predictions(predictions.Predictions, Table):
    pass


class Review(reviews.Review, Table):
    pass


class Explanation(explanation.Explanation, _Writable):
    def to_html(self, path: File | None = None) -> str:
        """One page that needs no network; it is also written to `path`, if one is given."""
        from evipath.render.pages.explanation import page

        return self._written(page(self), path)

    def _repr_html_(self) -> str:
        from evipath.render.pages import framed

        return framed(self.to_html())


class Evaluation(evaluation.Evaluation, _Writable):
    _gains: evaluation.Gains | Callable[[], evaluation.Gains]

    def with_gains(self, gains: Callable[[], evaluation.Gains]) -> Self:
        self._gains = gains
        return self

    def to_html(self, path: File | None = None) -> str:
        """One page that needs no network; it is also written to `path`, if one is given.

        The first call runs further folds, to find what each kind of evidence adds.
        """
        from evipath.render.pages.evaluation import page

        if callable(self._gains):
            self._gains = self._gains()
        return self._written(page(self, self._gains), path)

    def _repr_html_(self) -> str:
        from evipath.render.pages import framed
        from evipath.render.pages.evaluation import page

        return framed(page(self, None if callable(self._gains) else self._gains))
