"""Count the terms of many documents at once. Each distinct word is analysed only once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from evipath.lists import batches, run_starts, spans
from evipath.parallel import map_threads
from evipath.progress import advance
from evipath.records import Document
from evipath.text.analyser import ASCII_FOLD, Analyser, is_verbatim

BATCH_CHARACTERS = 8_000_000


@dataclass
class Counts:
    """Documents as tables of positions: in the list of documents, in `terms` and in `paths`."""

    terms: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """A real spelling of each term."""
    paths: list[str] = field(default_factory=list)
    contains: np.ndarray = field(default_factory=lambda: np.empty((0, 4), np.int32))
    """Rows of (document, term, path, count), in order of document."""
    has_path: np.ndarray = field(default_factory=lambda: np.empty((0, 4), np.int32))
    """Rows of (document, path, elements, words), in order of document."""


def elements_of(document: Document) -> dict[str, int]:
    """How often each path occurs in a document. A blank field does not occur."""
    fields = document.fields or {}
    found = {path: 1 for path, text in fields.items() if text and not text.isspace()}
    return found | document.elements if document.elements else found


def count_terms(documents: Sequence[Document], analyser: Analyser) -> Counts:
    """Analyse and count. The result is the same as `Analyser.terms` gives for each field."""
    if not documents:
        return Counts()
    paths: dict[str, int] = {}
    parts: list[int] = []
    texts: list[str] = []
    for position, document in enumerate(documents):
        fields = document.fields or {}
        for path, elements in elements_of(document).items():
            parts += (position, paths.setdefault(path, len(paths)), elements, 0)
            texts.append(fields.get(path, ""))
    has_path = np.array(parts, np.int32).reshape(-1, 4)
    vocabulary = _Vocabulary(analyser)
    names = list(paths)
    verbatim = np.array([is_verbatim(path) for path in names], bool)[has_path[:, 1]]

    def split(batch: slice) -> tuple[slice, _Chunks]:
        exact = verbatim[batch].tolist()
        return batch, _Chunks(["" if x else t for t, x in zip(texts[batch], exact, strict=True)])

    tables = [Counts().contains]
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    for batch, chunks in map_threads(split, batches(sizes, BATCH_CHARACTERS)):
        part, term = vocabulary.terms_of(chunks)
        keys = [(part + batch.start) << 32 | term]
        exact = (np.flatnonzero(verbatim[batch]) + batch.start).tolist()
        values = (
            at << 32 | number
            for at in exact
            for number in vocabulary.numbers(analyser.terms(names[parts[4 * at + 1]], texts[at]))
        )
        keys.append(np.fromiter(values, np.int64))
        tables.append(_tally(np.concatenate(keys), has_path))
        advance("Counting words", batch.stop, len(texts))
    return Counts(list(vocabulary.terms), vocabulary.words, names, np.concatenate(tables), has_path)


def _tally(keys: np.ndarray, has_path: np.ndarray) -> np.ndarray:
    """Count (part, term) keys, and enter each part's length in `has_path`."""
    keys.sort()
    first = run_starts(keys)
    part = keys[first] >> 32
    table = np.empty((len(first), 4), np.int32)
    table[:, 0] = has_path[part, 0]
    table[:, 1] = keys[first] & 0xFFFFFFFF
    table[:, 2] = has_path[part, 1]
    table[:, 3] = np.diff(first, append=len(keys))
    new_part = run_starts(part)
    has_path[part[new_part], 3] = np.diff(first[new_part], append=len(keys))
    return table


class _Chunks:
    """Texts cut at ASCII separators: the distinct chunks, and where each one occurs."""

    def __init__(self, texts: list[str]):
        import pyarrow as pa
        import pyarrow.compute as pc

        encoded = [text.encode() for text in texts]
        ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        folded = b"".join(encoded).translate(ASCII_FOLD)
        # Built from buffers because pa.array imports pandas, which takes longer than this does.
        array = pa.LargeStringArray.from_buffers(
            len(texts), pa.py_buffer(ends), pa.py_buffer(folded)
        )
        cut = pc.ascii_split_whitespace(array)
        coded = cut.values.dictionary_encode()
        self.distinct: list[bytes] = coded.dictionary.view(pa.large_binary()).to_pylist()
        self.codes: np.ndarray = np.empty(0, np.int32)
        if len(coded):
            self.codes = np.from_dlpack(coded.indices)
        self.text = np.repeat(np.arange(len(texts)), np.diff(np.from_dlpack(cut.offsets)))


class _Vocabulary:
    """Numbers terms as they appear, and remembers the terms of each chunk."""

    def __init__(self, analyser: Analyser):
        self.terms: dict[str, int] = {}
        self.words: list[str] = []
        self._analyser = analyser
        self._chunks: dict[bytes, tuple[int, ...]] = {b"": ()}

    def numbers(self, pairs: list[tuple[str, str]]) -> Iterator[int]:
        for term, word in pairs:
            number = self.terms.setdefault(term, len(self.words))
            if number == len(self.words):
                self.words.append(word)
            elif len(word) < len(self.words[number]):
                self.words[number] = word
            yield number

    def terms_of(self, chunks: _Chunks) -> tuple[np.ndarray, np.ndarray]:
        """The text and the term of every word in the chunks."""
        known = self._chunks
        for chunk in chunks.distinct:
            if chunk not in known:
                known[chunk] = tuple(self.numbers(self._analyser.chunk_terms(chunk)))
        found = [known[chunk] for chunk in chunks.distinct]
        sizes = np.fromiter(map(len, found), np.int64, len(found))
        terms = np.array([number for numbers in found for number in numbers], np.int64)
        repeats = sizes[chunks.codes]
        first = (np.cumsum(sizes) - sizes)[chunks.codes]
        return np.repeat(chunks.text, repeats), terms[spans(first, repeats)]
