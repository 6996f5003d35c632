"""Count what a store's terms leave out: which word follows which, and the words of titles."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from evipath.support.lists import Lists, pair_keys
from evipath.support.records import Document
from evipath.text.analyser import Analyser, is_verbatim

# Enough for any abstract. The pairs of whole books would fill the memory.
MOST_CHARACTERS = 10_000


def word_pairs(documents: Sequence[Document]) -> Lists:
    """Words and their pairs, unstemmed and with stop words: "we found" tells a kind of study."""
    texts = (
        [text for path, text in sorted((each.fields or {}).items()) if not is_verbatim(path)]
        for each in documents
    )
    return _counted(texts, Analyser("none"))


def title_terms(documents: Sequence[Document], analyser: Analyser) -> Lists:
    """Terms and their pairs. A caption that is in no field is no evidence, and is left out."""
    titles = (
        [text for text in (each.fields or {}).values() if text.strip() == each.title][:1]
        for each in documents
    )
    return _counted(titles, analyser)


def _counted(documents: Iterable[list[str]], analyser: Analyser) -> Lists:
    """No pair reaches from one text into the next."""
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    stream: list[int] = []
    ends = [0]
    for texts in documents:
        for text in texts:
            stream += [numbers[term] for term, _ in analyser.terms("", text[:MOST_CHARACTERS])]
            stream.append(0)
        ends.append(len(stream))
    words = np.array(stream, np.int32)
    owners = np.repeat(np.arange(len(ends) - 1, dtype=np.int32), np.diff(ends))
    at = np.flatnonzero((words[:-1] > 0) & (words[1:] > 0))
    alone = np.flatnonzero(words)
    keys = np.concatenate([pair_keys(words[at], words[at + 1]), words[alone]])
    at = np.concatenate([at, alone])
    return Lists.from_pairs(owners[at], np.unique(keys, return_inverse=True)[1], len(ends) - 1)
