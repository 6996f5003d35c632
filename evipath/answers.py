"""Results as a `Collection` returns them: plain data that can also write itself to a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import ClassVar, Self

from evipath.render import formats
from evipath.render.delimited import as_csv
from evipath.render.files import Outputs
from evipath.results import evaluation, explanation, export, matches, predictions, reviews, tables

File = str | os.PathLike[str]


class _Writable:
    _outputs = Outputs()

    @classmethod
    def of(cls, result: object, outputs: Outputs) -> Self:
        answer = cls.__new__(cls)
        vars(answer).update(vars(result), _outputs=outputs)
        return answer

    def _page(self, page: Callable[[], str], path: File | None) -> str:
        if path is None:
            return page()
        check_output(self._outputs, path, formats.PAGES)
        self._outputs.write(path, text := page())
        return text


def check_output(outputs: Outputs, path: File, endings: Sequence[str]) -> str:
    """The ending that decides the format, once the file is known to be one that may be written."""
    outputs.check(path)
    return formats.ending_of(path, endings)


class Table(_Writable, tables.Table):
    _endings: ClassVar[Sequence[str]] = formats.TABLES
    _byte_order_mark = ""

    def to_csv(self, path: File | None = None) -> str:
        """The table as CSV; it is also written to `path`, if one is given.

        >>> text = papers.classify().to_csv("labels.csv")
        """
        text = as_csv(*self.table())
        if path is not None:
            check_output(self._outputs, path, formats.CSV)
            self._outputs.write(path, self._byte_order_mark + text)
        return text

    def to_file(self, path: File) -> None:
        """Write the format that the ending names, such as .csv, .tsv, .xlsx or .parquet.

        >>> papers.classify().to_file("labels.tsv")
        """
        self._outputs.write(path, self._content(check_output(self._outputs, path, self._endings)))

    def _content(self, ending: str) -> str | bytes:
        content = formats.table_as(ending, *self.table())
        return self._byte_order_mark + content if isinstance(content, str) else content


class Export(export.Export, Table):
    """What `export` returns: every document, with stored and predicted labels.

    >>> papers.export().to_file("labelled.ris")
    """

    _endings = formats.EXPORTS
    _byte_order_mark = "\ufeff"  # without it, Excel garbles every accent

    def _content(self, ending: str) -> str | bytes:
        if ending in formats.BIBLIOGRAPHIES:
            return formats.bibliography_as(ending, self.entries)
        return super()._content(ending)


class Predictions(predictions.Predictions, Table):
    """What `classify` returns, in the order asked. Index it by position, or by an id as text.

    >>> papers.classify(["p01", "p02"])["p01"].labels
    ('ecology',)
    """


class Matches(matches.Matches, Table):
    """What `search` returns, the best first.

    >>> papers.search("wetland").to_file("found.csv")
    """


class Review(reviews.Review, Table):
    """What `audit` and `suggest` return: documents for a person to look at.

    >>> papers.suggest(3).to_file("round1.csv")
    """


class Explanation(explanation.Explanation, _Writable):
    """What `explain` returns: a label, its confidence, and the evidence.

    >>> strongest = papers.explain("p01").evidence[0]
    """

    def to_html(self, path: File | None = None) -> str:
        """One page that needs no network; it is also written to `path`, if one is given.

        >>> page = papers.explain("p01").to_html("why.html")
        """
        from evipath.render.pages.explanation import page

        return self._page(lambda: page(self), path)

    def _repr_html_(self) -> str:
        from evipath.render.pages import framed

        return framed(self.to_html())


class Evaluation(evaluation.Evaluation, _Writable):
    """What `evaluate` returns: scores overall and by class.

    >>> scores = papers.evaluate(folds=2).per_class
    """

    _gains: evaluation.Gains | Callable[[], evaluation.Gains]

    def with_gains(self, gains: Callable[[], evaluation.Gains]) -> Self:
        self._gains = gains
        return self

    def to_html(self, path: File | None = None) -> str:
        """One page that needs no network; it is also written to `path`, if one is given.

        The first call runs further folds, to find what each kind of evidence adds.

        >>> page = papers.evaluate("scanb", folds=2).to_html("scores.html")
        """
        from evipath.render.pages.evaluation import page

        return self._page(lambda: page(self, self._measured_gains()), path)

    def _measured_gains(self) -> evaluation.Gains:
        if callable(self._gains):
            self._gains = self._gains()
        return self._gains

    def _repr_html_(self) -> str:
        from evipath.render.pages import framed
        from evipath.render.pages.evaluation import page

        return framed(page(self, None if callable(self._gains) else self._gains))
