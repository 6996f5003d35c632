"""Count the terms of many documents at once. Each distinct word is analysed only once."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, filterfalse

import numpy as np

from evipath.support.lists import batches, run_starts
from evipath.support.parallel import map_threads
from evipath.support.progress import advance
from evipath.support.records import Document
from evipath.text.analyser import ASCII_FOLD, Analyser, is_verbatim

BATCH_CHARACTERS = 2_000_000
_NO_TERM = -1


@dataclass
class Counts:
    """Documents as tables of positions: in the list of documents, in `terms` and in `paths`."""

    terms: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """The commonest spelling of each term; of equals, the shortest."""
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

    def tally(job: tuple[slice, _Chunks, np.ndarray, np.ndarray]) -> np.ndarray:
        batch, chunks, meanings, exact_keys = job
        keys = vocabulary.keys(chunks, meanings, batch.start)
        return _tally(np.concatenate([*keys, exact_keys]), has_path)

    # Terms are numbered in this thread alone, so that the numbers are the same in every run.
    jobs = []
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    # Each batch's distinct words are looked up, so larger batches repeat less of that.
    limit = min(max(BATCH_CHARACTERS, int(sizes.sum()) // 6), 10 * BATCH_CHARACTERS)
    for batch, chunks in map_threads(split, batches(sizes, limit)):
        meanings = vocabulary.learn(chunks.take_distinct(), chunks.codes)
        exact = (np.flatnonzero(verbatim[batch]) + batch.start).tolist()
        values = (
            at << 32 | number
            for at in exact
            for number in vocabulary.numbers(analyser.terms(names[parts[4 * at + 1]], texts[at]))
        )
        jobs.append((batch, chunks, meanings, np.fromiter(values, np.int64)))
        advance("Counting words", batch.stop, len(texts))
    tables = [Counts().contains, *map_threads(tally, jobs)]
    jobs.clear()
    contains = np.concatenate(tables)
    return Counts(list(vocabulary.terms), vocabulary.commonest(contains), names, contains, has_path)


def _tally(keys: np.ndarray, has_path: np.ndarray) -> np.ndarray:
    """Count (part, term) keys, and enter each part's length in `has_path`."""
    keys.sort()
    first = run_starts(keys)
    distinct = keys[first]
    part = distinct >> 32
    table = np.empty((len(first), 4), np.int32)
    table[:, 0] = has_path[:, 0][part]
    table[:, 1] = distinct & 0xFFFFFFFF
    table[:, 2] = has_path[:, 1][part]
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
        self._distinct = coded.dictionary.view(pa.large_binary())
        self.codes: np.ndarray = np.empty(0, np.int32)
        if len(coded):
            self.codes = np.from_dlpack(coded.indices)
        self.per_text = np.diff(np.from_dlpack(cut.offsets))

    def take_distinct(self) -> list[bytes]:
        """The chunks that `codes` point to. They are not kept, to save memory."""
        distinct, self._distinct = self._distinct.to_pylist(), None
        return list(distinct)


class _Vocabulary:
    """Numbers terms as they appear, and remembers the terms of each chunk."""

    def __init__(self, analyser: Analyser):
        self.terms: dict[str, int] = {}
        self.words: list[str] = []
        self._analyser = analyser
        # A chunk means one term (its number), none, or several (~ its place in `_several`).
        self._meanings: dict[bytes, int] = {b"": _NO_TERM}
        self._several: list[list[int]] = [[]]
        # Only later spellings are counted: the first has the rest of its term's uses.
        self._respelt: defaultdict[bytes, list[tuple[int, str]]] = defaultdict(list)
        self._uses: Counter[tuple[int, str]] = Counter()

    def numbers(self, pairs: list[tuple[str, str]], chunk: bytes | None = None) -> Iterator[int]:
        """The pairs are those of a new chunk, or else one use of each."""
        for term, word in pairs:
            number = self.terms.setdefault(term, len(self.words))
            if number == len(self.words):
                self.words.append(word)
            elif word != self.words[number]:
                if chunk is None:
                    self._uses[number, word] += 1
                else:
                    self._respelt[chunk].append((number, word))
            yield number

    def commonest(self, contains: np.ndarray) -> list[str]:
        words, most = list(self.words), np.zeros(len(self.words), np.int64)
        for at in range(0, len(contains), 1 << 20):  # in parts, since bincount copies its input
            part = contains[at : at + (1 << 20)]
            most += np.bincount(part[:, 1], part[:, 3], len(words)).astype(np.int64)
        for (number, _), uses in self._uses.items():
            most[number] -= uses
        for (number, word), uses in self._uses.items():
            if (-uses, len(word), word) < (-most[number], len(words[number]), words[number]):
                words[number], most[number] = word, uses
        return words

    def learn(self, chunks: list[bytes], codes: np.ndarray) -> np.ndarray:
        """The meaning of each chunk. `codes` has a chunk's place for each use of it."""
        known = self._meanings
        for chunk in filterfalse(known.__contains__, chunks):
            numbers = [*self.numbers(self._analyser.chunk_terms(chunk), chunk)]
            if len(numbers) > 1:
                known[chunk] = ~len(self._several)
                self._several.append(numbers)
            else:
                known[chunk] = numbers[0] if numbers else _NO_TERM
        uses = zip(chunks, np.bincount(codes, minlength=len(chunks)).tolist(), strict=True)
        for chunk, count in compress(uses, map(self._respelt.__contains__, chunks)):
            for spelling in self._respelt[chunk]:
                self._uses[spelling] += count
        return np.fromiter(map(known.__getitem__, chunks), np.int32, len(chunks))

    def keys(self, chunks: _Chunks, meanings: np.ndarray, first: int) -> list[np.ndarray]:
        """A (text, term) key for every word in the chunks, with texts numbered from `first`."""
        meant = meanings.take(chunks.codes)
        numbers = np.arange(first, first + len(chunks.per_text), dtype=np.int64)
        texts = np.repeat(numbers << 32, chunks.per_text)
        at = np.flatnonzero(meant < _NO_TERM)
        several = [self._several[place] for place in (~meant[at]).tolist()]
        repeated = np.repeat(texts[at], np.fromiter(map(len, several), np.int64))
        texts |= meant
        return [texts.compress(meant >= 0), repeated | np.fromiter(chain(*several), np.int64)]
