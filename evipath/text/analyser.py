"""Cut text into terms: Unicode-aware, lower case, stemmed, without stop words."""

from __future__ import annotations

import re
import threading
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import Stemmer

from evipath.support.errors import InputError

LONGEST_WORD = 64
LONGEST_VALUE = 200

# Lower-cases ASCII letters and blanks all other ASCII, which parts words in every language.
ASCII_FOLD = bytes(
    ord(chr(byte).lower()) if chr(byte).isalnum() else 32 for byte in range(128)
) + bytes(range(128, 256))

# Python's \w leaves out combining marks, without which Indic, Arabic and Hebrew words fall apart.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_MARKS}])+)")


def is_verbatim(path: str) -> bool:
    """Whether a path holds exact values (an attribute, authors) and not running text."""
    return path.rpartition("/")[2].startswith("@")


def is_title(path: str) -> bool:
    """Whether a path says in a few words what its document is about."""
    return path.casefold().endswith(("title", "keywords", "summary"))


def word_key(term: str) -> int:
    return zlib.crc32(term.encode()) >> 1


class Analyser:
    """Turns text into (term, word) pairs; the word is the term as the text spells it.

    `language` is a Snowball language, or "none" for no stemming and no stop words.
    """

    def __init__(self, language: str = "english", stop_words: Iterable[str] | None = None):
        self.language = language.lower()
        allowed = [*Stemmer.algorithms(), "none"]
        if self.language not in allowed:
            raise InputError(f"language must be one of {', '.join(allowed)}; got {language!r}")
        if stop_words is None:
            listed = Path(__file__).with_name("stopwords") / f"{self.language}.txt"
            stop_words = listed.read_text("utf-8").casefold().split() if listed.exists() else ()
        self.stop_words = frozenset(stop_words)
        self._stemmer = None if self.language == "none" else Stemmer.Stemmer(self.language, 0)
        self._stemming = threading.Lock()
        self._remembered = lru_cache(100_000)(self.chunk_terms)

    def __reduce__(self) -> tuple[Any, ...]:
        return Analyser, (self.language, self.stop_words)

    def settings(self) -> dict[str, Any]:
        """What a store keeps, so that later documents are cut up the same way."""
        return {"language": self.language, "stop_words": sorted(self.stop_words)}

    def terms(self, path: str, text: str) -> list[tuple[str, str]]:
        """The (term, word) pairs of the text at a path, in order."""
        if is_verbatim(path):
            kind = path.rpartition("@")[2]
            lines = text.replace("\0", " ").split("\n")  # a stored name cannot hold a NUL
            values = (line.strip()[:LONGEST_VALUE] for line in lines)
            return [(f"{kind}={_folded(value)}", value) for value in values if value]
        chunks = text.encode().translate(ASCII_FOLD).split()
        return list(chain.from_iterable(map(self._remembered, chunks)))

    def chunk_terms(self, chunk: bytes) -> list[tuple[str, str]]:
        """The terms of one run of text between ASCII separators."""
        text = chunk.decode()
        return [
            (self._stem(word), word)
            for word in ((text,) if text.isascii() else _unicode_words(text))
            if word not in self.stop_words and len(word) <= LONGEST_WORD
        ]

    def _stem(self, word: str) -> str:
        if self._stemmer is None:
            return word
        with self._stemming:  # a stemmer keeps state between calls
            return self._stemmer.stemWord(word) or word


def _folded(text: str) -> str:
    """One form for every case and encoding of a text."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # A soft hyphen is inside a word, and folding a Turkish dotted capital I leaves a second dot.
    return folded.replace("\u00ad", "").replace("i\u0307", "i")


def _unicode_words(text: str) -> Iterator[str]:
    for unspaced, word in _WORD.findall(_folded(text)):
        if word:
            yield word
        else:  # Chinese, Japanese and Thai mark no word ends: pairs of characters stand in
            yield from (unspaced[i : i + 2] for i in range(max(1, len(unspaced) - 1)))
