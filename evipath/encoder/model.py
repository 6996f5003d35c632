"""Run a model on ONNX Runtime: texts in, mean-pooled vectors of length one out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from evipath.encoder.files import Identity, ModelFiles, find_again
from evipath.errors import EncoderError
from evipath.parallel import map_threads
from evipath.records import Document
from evipath.text.analyser import is_verbatim

MOST_TOKENS = 256
MOST_CHARACTERS = 8 * MOST_TOKENS
TEXTS_A_JOB = 16


def text_of(document: Document) -> str:
    """The running text, shortest field first, so that a long body does not crowd out the title."""
    fields = [text for path, text in (document.fields or {}).items() if not is_verbatim(path)]
    ordered = sorted(fields, key=lambda text: (text.strip() != document.title, len(text), text))
    text = " ".join(field[: 2 * MOST_CHARACTERS] for field in ordered[:200])
    return " ".join(text.split())[:MOST_CHARACTERS]


class Encoder:
    """Each text is run alone, on one core: that needs no padding, and a quantised model would
    otherwise give a text another vector in each batch."""

    def __init__(self, files: ModelFiles):
        import onnxruntime
        import tokenizers

        self.identity = files.identity
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(files.tokenizer))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                files.network, options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [each.name for each in self._session.get_inputs()]
            self._output = [self._session.get_outputs()[0].name]
            _, self.width = self._tokens("a " * MOST_TOKENS).shape
        except Exception as error:  # neither library has one base for its errors
            raise EncoderError(
                f"{self.identity.name} is not a sentence encoder that gives a vector for each of "
                f"{MOST_TOKENS} tokens: {str(error).splitlines()[0]}"
            ) from error

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """In half precision, as a store keeps them. An empty text gives zeros."""
        vectors = np.zeros((len(texts), self.width), np.float16)

        def run(start: int) -> None:
            for at in range(start, min(start + TEXTS_A_JOB, len(texts))):
                if texts[at]:
                    total = self._tokens(texts[at]).sum(axis=0)
                    vectors[at] = total / np.linalg.norm(total)

        list(map_threads(run, range(0, len(texts), TEXTS_A_JOB)))
        return vectors

    def shares(self, text: str) -> tuple[list[str], np.ndarray]:
        """The distinct words that the model read, and each one's part of the text's vector.

        The parts lack only the model's marks for the start and the end of a text.
        """
        if not text:
            return [], np.zeros((0, self.width))
        tokens = self._tokens(text).astype(float)
        tokens /= np.linalg.norm(tokens.sum(axis=0))
        bare = self._tokenizer.encode("a", add_special_tokens=False).ids[0]
        marked = self._tokenizer.encode("a").ids
        at, end = marked.index(bare), len(tokens) - (len(marked) - 1 - marked.index(bare))
        parts: dict[str, np.ndarray] = {}
        for place, chunk in enumerate(text.split()):
            count = len(
                self._tokenizer.encode(" " * bool(place) + chunk, add_special_tokens=False).ids
            )
            if at < end and count:
                word = re.sub(r"^\W+|\W+$", "", chunk).lower() or chunk
                parts[word] = parts.get(word, 0) + tokens[at : min(at + count, end)].sum(axis=0)
            at += count
        return list(parts), np.array(list(parts.values())).reshape(-1, self.width)

    def _tokens(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        feed = {name: given.get(name, np.zeros_like(ids)) for name in self._inputs}
        tokens: np.ndarray = self._session.run(self._output, feed)[0][0]
        return tokens


@lru_cache(2)
def encoder_of(identity: Identity) -> Encoder:
    return Encoder(find_again(identity))
