"""Seeded collections of any size, with Zipf words and power-law citations."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

WORDS = 58
"""Drawn for each document; about 50 of them differ."""
LINKS = 10
VOCABULARY = 500_000
BATCH = 50_000
FIELD = 100
"""Classes that go together, where a document has several."""


def generate(
    folder: Path, documents: int, classes: int = 40, hub: int = 0, labels: int = 1
) -> Path:
    """Every other document has a label; or, with several `labels` each, nine in ten have.

    The first `hub` documents all cite the last.
    """
    folder.mkdir()
    subjects = subjects_of(documents, classes, labels) if labels > 1 else None
    # With several labels, the classes of one field take the place of one class.
    classes = classes if subjects is None else _fields(classes)
    rng = np.random.default_rng(0)
    ranks = np.cumsum(1 / np.arange(5, VOCABULARY + 5))
    for start in range(0, documents, BATCH):
        numbers = np.arange(start, min(start + BATCH, documents))
        topics = numbers // 2 % classes
        words = ranks.searchsorted(rng.random((len(numbers), WORDS)) * ranks[-1])
        # A few words, and half of the citations, are drawn from the class's own.
        own = rng.random(words.shape) < 0.06
        words = np.where(own, (words * classes + topics[:, None] + 1_000) % VOCABULARY, words)
        if subjects is None:
            cells = pc.if_else(numbers % 2 == 0, _named("c", topics), "")
        else:
            cells = pc.if_else(numbers % 10 < 9, _joined("c", subjects[numbers], ";"), "")
            shown = rng.random((len(numbers), labels)) < 0.7
            words[:, :labels][shown] = (VOCABULARY - 1 - subjects[numbers][shown]) % VOCABULARY
        table = {"id": _named("d", numbers), "text": _joined("w", words, " "), "label": cells}
        csv.write_csv(pa.table(table), folder / f"documents{start}.csv")
        cited = (rng.random((len(numbers), LINKS)) ** 3 * documents).astype(int)
        alike = cited - cited % (2 * classes) + 2 * topics[:, None] + cited % 2
        cited = np.where((rng.random(cited.shape) < 0.5) & (alike < documents), alike, cited)
        cited[numbers < hub, 0] = documents - 1
        links = {"source": _named("d", numbers.repeat(LINKS)), "target": _named("d", cited.ravel())}
        csv.write_csv(pa.table(links), folder / f"links{start}.csv")
    return folder


def subjects_of(documents: int, classes: int, labels: int) -> np.ndarray:
    """Each document's distinct classes: two common ones, and the others from its own field."""
    rng, fields = np.random.default_rng(1), _fields(classes)
    rows = np.empty((documents, labels), np.int32)
    for start in range(0, documents, BATCH):
        numbers = np.arange(start, min(start + BATCH, documents))
        # Waiting times, each in proportion to its rank, draw by Zipf's law without replacement.
        common, own = (
            (rng.exponential(size=(len(numbers), size)) * np.arange(3, size + 3)).argsort(axis=1)
            for size in (FIELD, FIELD)
        )
        field = (numbers // 2 % fields + 1)[:, None]
        rows[numbers] = np.hstack([common[:, :2], field * FIELD + own[:, : labels - 2]])
    return rows


def _fields(classes: int) -> int:
    """The first classes are common to all fields."""
    return classes // FIELD - 1


def _joined(prefix: str, rows: np.ndarray, separator: str) -> pa.Array:
    cuts = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(cuts, _named(prefix, rows.ravel())), separator)


def _named(prefix: str, numbers: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")
