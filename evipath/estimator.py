"""evipath as a scikit-learn estimator. It needs evipath[sklearn]."""

from __future__ import annotations

import hashlib
import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from evipath.answers import Explanation, Predictions
from evipath.collection import Collection
from evipath.engine.method import Method
from evipath.graph.sqlite.memory import MemoryStore
from evipath.loaders import frames
from evipath.loaders.cells import Table
from evipath.loaders.layouts import Layout
from evipath.loaders.options import LinkSource, LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import Document
from evipath.verbs.supervision import Classes, rows_of


class Classifier(ClassifierMixin, BaseEstimator):
    """Learn from texts or a data frame, with links and unlabelled rows. All is kept in memory.

    `method` is a name or a settings object. `links` are (citing, cited) pairs of ids, or a table
    of them. `id`, `text` and `references` name a frame's columns, where a load's choice won't do.
    In `y`, None, NaN and "" mean no label, and so does the value `unlabelled`, such as -1.

    >>> model = evipath.Classifier().fit(["stars and planets", "genes and cells"], [7, 8])
    >>> model.classes_.tolist()
    [7, 8]
    """

    def __init__(
        self,
        method: str | Method | None = None,
        *,
        links: LinkSource | None = None,
        id: str | None = None,
        text: str | Sequence[str] | None = None,
        references: str | None = None,
        language: str | None = None,
        unlabelled: Any = None,
    ):
        self.method = method
        self.links = links
        self.id = id
        self.text = text
        self.references = references
        self.language = language
        self.unlabelled = unlabelled

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: Any, y: Any, links: LinkSource | None = None) -> Self:
        """`y` has a class for each row, or a list of classes, or is a matrix of 0 and 1.

        `links` takes the place of the classifier's own.

        >>> texts = ["stars and planets", "genes and cells", "planets and moons"]
        >>> evipath.Classifier().fit(texts, ["sky", "life", None]).classes_.tolist()
        ['life', 'sky']
        """
        if y is None:
            raise InputError("Classifier requires y to be passed, but the target y is None")
        table, links = _table(X), self.links if links is None else links
        form, rows = rows_of(y, self.unlabelled)
        if len(rows) != len(table.numbers):
            raise InputError(f"X has {len(table.numbers):,} rows, and y has {len(rows):,}")
        classes = Classes.of(form, rows, y)
        labels = [tuple(classes.names[value] for value in row or ()) for row in rows]
        options = LoadOptions(id=self.id, label="", text=self.text, references=self.references)
        layout = Layout.to_learn(table, options, labels, getattr(y, "name", None))
        if not frames.is_frame(X):
            layout = layout._replace(text=("text",))
        if layout.id is None and links is not None:
            raise InputError("links need ids: give X as a frame with an id column or named index")
        if not layout.text and not layout.references and links is None:
            raise InputError("X has no column of text; name one with text=")
        documents = _labelled(layout.documents(table), labels)
        papers = Collection(MemoryStore("the classifier"))
        papers.load(documents, links=links, language=self.language)
        for document, row in zip(documents, rows, strict=True):
            if row == ():
                papers.label(document.id, none=True)
        papers.classify([], self.method, feed="snapshot")  # fits now, and keeps the fit
        self._model = _Model(papers, self.method, layout, {each.id for each in documents})
        self._classes, self.classes_ = classes, classes.values
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's class or classes, in the form and type of the `y` that was fitted.

        >>> model = evipath.Classifier().fit(["stars and planets", "genes and cells"], [7, 8])
        >>> model.predict(["a cold planet"]).tolist()
        [7]
        """
        check_is_fitted(self)
        return self._classes.predicted(self._model.classify(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """A column for each of `classes_`. With one label a row, each row sums to one.

        >>> model = evipath.Classifier().fit(["stars and planets", "genes and cells"], [7, 8])
        >>> model.predict_proba(["a cold planet"]).shape
        (1, 2)
        """
        check_is_fitted(self)
        return self._classes.confidences(self._model.classify(X))

    def explain(self, X: Any) -> list[Explanation]:
        """Each row's evidence, as `Collection.explain` gives it, with the classes as text.

        >>> model = evipath.Classifier().fit(["stars and planets", "genes and cells"], [7, 8])
        >>> model.explain(["a cold planet"])[0].label
        '7'
        """
        check_is_fitted(self)
        return self._model.explain(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the labelled rows that get exactly their classes.

        >>> model = evipath.Classifier().fit(["stars and planets", "genes and cells"], [7, 8])
        >>> model.score(["a cold planet", "a gene"], [7, None])
        1.0
        """
        truths, predicted = rows_of(y, self.unlabelled)[1], rows_of(self.predict(X), None)[1]
        pairs = list(zip(truths, predicted, strict=True))
        known = [at for at, (truth, _) in enumerate(pairs) if truth is not None]
        if not known:
            raise InputError("y has no labelled row to score")
        right = np.array([set(truth or ()) == set(given or ()) for truth, given in pairs])
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(np.average(right[known], weights=weights))


class _Model:
    """What `fit` leaves. A pickle holds the store, and none of what was read from it."""

    def __init__(
        self, papers: Collection, method: str | Method | None, layout: Layout, ids: set[str]
    ):
        self.papers, self.method, self.layout, self.ids = papers, method, layout, ids
        self.turn = threading.Lock()

    def __getstate__(self) -> tuple[Any, ...]:
        return self.papers.store, self.method, self.layout, self.ids

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _Model.__init__(self, Collection(state[0]), *state[1:])

    def classify(self, X: Any) -> Predictions:
        with self.turn:
            return self.papers.classify(self._documents(X), self.method, feed="snapshot")

    def explain(self, X: Any) -> list[Explanation]:
        with self.turn:
            return [self.papers.explain(of, self.method) for of in self._documents(X)]

    def _documents(self, X: Any) -> list[Document]:
        """A row that was fitted gets the same id again, which keeps it from its own label."""
        layout = self.layout if frames.is_frame(X) else self.layout._replace(text=("text",))
        rows = layout.documents(_table(X), self.ids)
        return [replace(each, id=each.id or _digest(each)) for each in rows]


def _table(X: Any) -> Table:
    if frames.is_frame(X):
        return frames.to_table(X, "X")
    if isinstance(X, str | bytes | Mapping) or not isinstance(X, Iterable) or hasattr(X, "nnz"):
        raise InputError(f"X must be a list of texts or a data frame; got {type(X).__name__}")
    texts = list(X.ravel() if isinstance(X, np.ndarray) and X.shape[1:] == (1,) else X)
    for at, text in enumerate(texts):
        if text is None or type(text).__name__ == "NAType":
            texts[at] = ""
        elif not isinstance(text, str | bytes) and not (isinstance(text, float) and text != text):
            raise InputError(f"X, row {at + 1}: expected a text; got {type(text).__name__}")
    if hasattr(X, "to_frame"):  # a Series, whose index may hold the ids
        return frames.to_table(X.to_frame("text"), "X")
    return Table("X", ["text"], [texts], range(1, len(texts) + 1))


def _digest(document: Document) -> str:
    content = ascii((sorted((document.fields or {}).items()), document.references))
    return f"t{hashlib.sha256(content.encode()).hexdigest()[:15]}"


def _labelled(rows: list[Document], labels: list[tuple[str, ...]]) -> list[Document]:
    copies: Counter[str] = Counter()
    answers: dict[str, tuple[str, ...]] = {}
    documents = []
    for row, classes in zip(rows, labels, strict=True):
        if not (id := row.id):
            digest = _digest(row)
            id = f"{digest}-{copies[digest]}" if copies[digest] else digest
            copies[digest] += 1
        if classes and answers.setdefault(id, classes) != classes:
            raise InputError(f"{row.origin}: the id {id!r} came before, with another label")
        documents.append(replace(row, id=id, labels=classes))
    return documents
