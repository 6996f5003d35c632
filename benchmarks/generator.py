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


def generate(folder: Path, documents: int, classes: int = 40, hub: int = 0) -> Path:
    """Every other document has a label. The first `hub` documents all cite the last."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    ranks = np.cumsum(1 / np.arange(5, VOCABULARY + 5))
    for start in range(0, documents, BATCH):
        numbers = np.arange(start, min(start + BATCH, documents))
        topics = numbers // 2 % classes
        words = ranks.searchsorted(rng.random((len(numbers), WORDS)) * ranks[-1])
        # A few words, and half of the citations, are drawn from the class's own.
        own = rng.random(words.shape) < 0.06
        words = np.where(own, (words * classes + topics[:, None] + 1_000) % VOCABULARY, words)
        cuts = np.arange(0, words.size + 1, WORDS, dtype=np.int32)
        text = pc.binary_join(pa.ListArray.from_arrays(cuts, _named("w", words.ravel())), " ")
        labels = pc.if_else(numbers % 2 == 0, _named("c", topics), "")
        table = {"id": _named("d", numbers), "text": text, "label": labels}
        csv.write_csv(pa.table(table), folder / f"documents{start}.csv")
        cited = (rng.random((len(numbers), LINKS)) ** 3 * documents).astype(int)
        alike = cited - cited % (2 * classes) + 2 * topics[:, None] + cited % 2
        cited = np.where((rng.random(cited.shape) < 0.5) & (alike < documents), alike, cited)
        cited[numbers < hub, 0] = documents - 1
        links = {"source": _named("d", numbers.repeat(LINKS)), "target": _named("d", cited.ravel())}
        csv.write_csv(pa.table(links), folder / f"links{start}.csv")
    return folder


def _named(prefix: str, numbers: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")
