"""Run a model on ONNX Runtime: texts in, pooled vectors out.

A text's vector has two halves of length one: the model's pooling of all its tokens, and the mean
of its title's.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evipath.encoder.files import Identity, ModelFiles, find_again
from evipath.encoder.reading import MOST_TOKENS
from evipath.support.errors import EncoderError
from evipath.support.parallel import map_threads
from evipath.support.records import Document
from evipath.text.analyser import is_verbatim

MOST_CHARACTERS = 8 * MOST_TOKENS
TEXTS_A_JOB = 16


class Shares(NamedTuple):
    """A row for each distinct word that the model read. The rows lack only the model's prefix,
    and its marks for the start and the end of a text."""

    words: list[str]
    parts: np.ndarray
    """Of the text's vector."""
    fractions: np.ndarray
    """Of the tokens that each number of that vector is a mean of."""


def text_of(document: Document) -> str:
    """The title on a line of its own, and then the running text.

    The shortest field comes first, so that a long body does not crowd out the rest.
    """
    fields = [text for path, text in (document.fields or {}).items() if not is_verbatim(path)]
    titles = [text for text in fields if text.strip() == document.title][:1]
    rest = sorted((text for text in fields if text not in titles), key=lambda t: (len(t), t))
    parts = (" ".join(text[: 2 * MOST_CHARACTERS] for text in of[:200]) for of in (titles, rest))
    return "\n".join(" ".join(part.split()) for part in parts)[:MOST_CHARACTERS].strip()


class Encoder:
    """Each text is run alone, on one core: that needs no padding, and a quantised model would
    otherwise give a text another vector in each batch."""

    def __init__(self, files: ModelFiles):
        import onnxruntime
        import tokenizers

        self.identity, self._reading = files.identity, files.identity.reading
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            described = json.loads(files.tokenizer.read_bytes())
            tokenizer: Any = tokenizers.Tokenizer.from_str(
                json.dumps(described | {"padding": None, "truncation": None})
            )
            # Version 1 adds this step, and transformers still holds its users below that version.
            self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
            self._session = onnxruntime.InferenceSession(
                files.network, options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [each.name for each in self._session.get_inputs()]
            self._output = [self._session.get_outputs()[0].name]
            self._opening = self._tokenizer.encode("a").ids.index(self._bare("a")[0])
            self._closing = len(self._tokenizer.encode("a").ids) - self._opening - 1
            self._start = self._opening + len(self._bare(self._reading.prefix.rstrip()))
            _, half = self._tokens("a " * self._reading.tokens).shape
        except Exception as error:  # neither library has one base for its errors
            raise EncoderError(
                f"{self.identity.name} is not a sentence encoder that gives a vector for each of "
                f"{self._reading.tokens} tokens: {str(error).splitlines()[0]}"
            ) from error
        self.width: int = 2 * half

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """In half precision, as a store keeps them. An empty text gives zeros."""
        vectors = np.zeros((len(texts), self.width), np.float16)

        def run(start: int) -> None:
            for at in range(start, min(start + TEXTS_A_JOB, len(texts))):
                if texts[at]:
                    tokens = self._tokens(texts[at])
                    totals = self._masks(texts[at], len(tokens)) @ tokens.astype(float)
                    vectors[at] = (totals / _lengths(totals)).ravel()

        list(map_threads(run, range(0, len(texts), TEXTS_A_JOB)))
        return vectors

    def shares(self, text: str) -> Shares:
        tokens = self._tokens(text).astype(float)
        masks = self._masks(text, len(tokens))
        places: dict[str, list[int]] = {}
        at, end = self._start, len(tokens) - self._closing
        spaced, pooled = self._reading.prefix.endswith(" "), masks.sum(axis=0)
        for place, chunk in enumerate(text.split()):
            count = len(self._bare(" " * bool(place or spaced) + chunk))
            if at < end and count and pooled[at]:
                word = re.sub(r"^\W+|\W+$", "", chunk).lower() or chunk
                places.setdefault(word, []).extend(range(at, min(at + count, end)))
            at += count
        weights = masks / _lengths(masks @ tokens)
        means = masks / np.maximum(masks.sum(axis=1, keepdims=True), 1)
        parts = [weights[:, of] @ tokens[of] for of in places.values()]
        fractions = [means[:, of].sum(axis=1).repeat(self.width // 2) for of in places.values()]
        return Shares(
            list(places), *(np.reshape(of, (-1, self.width)) for of in (parts, fractions))
        )

    def _masks(self, text: str, tokens: int) -> np.ndarray:
        """Which tokens each half is the mean of. A title that is the whole text counts once."""
        masks, reading = np.zeros((2, tokens)), self._reading
        first = 0 if reading.pools_prefix else self._start
        pooled = {"mean": slice(first, None), "cls": slice(first, first + 1)}
        masks[0, pooled.get(reading.pooling, slice(-1, None))] = 1
        title, more, _ = text.partition("\n")
        if more:
            masks[1, self._start : self._opening + len(self._bare(reading.prefix + title))] = 1
        return masks

    def _bare(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _tokens(self, text: str) -> np.ndarray:
        whole = list(self._tokenizer.encode(self._reading.prefix + text).ids)
        del whole[self._reading.tokens - self._closing : len(whole) - self._closing]
        ids = np.array([whole], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        feed = {name: given.get(name, np.zeros_like(ids)) for name in self._inputs}
        tokens: np.ndarray = self._session.run(self._output, feed)[0][0]
        return tokens


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)


@lru_cache(2)
def encoder_of(identity: Identity) -> Encoder:
    return Encoder(find_again(identity))
