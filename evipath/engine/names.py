"""What a vocabulary calls each class, in the terms of its collection. Parts are made when used."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from evipath.support.lists import Lists
from evipath.support.records import Concept
from evipath.text.analyser import Analyser

# A word of a description counts this much of a word of the name, or less in a long one.
DESCRIBING, DESCRIPTION_WORTH = 0.6, 4.0
MOST_OTHER_NAMES = 30
_QUALIFIER = re.compile(r"(?<=\w)\s*[(<][^()<>]*[)>]\s*$")


class Names:
    """A class that the vocabulary lacks has no name: its id may be a mere code."""

    def __init__(
        self, classes: list[str], vocabulary: Mapping[str, Concept], analyser: Analyser, digest: str
    ):
        self._classes, self._vocabulary, self._analyser = classes, vocabulary, analyser
        self._concepts = [vocabulary.get(id) or Concept(id, "", "") for id in classes]
        self.digest = digest
        """Of the vocabulary and the classes."""
        self.vectors: np.ndarray | None = None
        """Of the `texts`, where the store has an encoder."""

    def of(self, label: int) -> str:
        return self._concepts[label].name or self._classes[label]

    @cached_property
    def texts(self) -> list[str]:
        return [f"{c.name}: {c.description}" if c.description else c.name for c in self._concepts]

    @cached_property
    def terms(self) -> list[dict[str, float]]:
        """The terms of each name and description, with their weights."""
        found = []
        for concept in self._concepts:
            described = self._terms(" ".join([concept.description, *concept.other_names]))
            weight = min(DESCRIBING, DESCRIPTION_WORTH / max(len(described), 1))
            found.append(
                dict.fromkeys(described, weight) | dict.fromkeys(self._terms(concept.name), 1.0)
            )
        return found

    def phrases(self) -> list[list[tuple[str, ...]]]:
        """The terms of each of a class's names, without a qualifier such as "(planet)"."""
        return [
            [*filter(None, dict.fromkeys(self._terms(_QUALIFIER.sub("", name)) for name in names))]
            for names in ((c.name, *c.other_names[:MOST_OTHER_NAMES]) for c in self._concepts)
        ]

    def broader(self) -> Lists:
        places = {id: at for at, id in enumerate(self._classes)}
        return Lists.from_dicts(
            [
                {places[id]: 1 for id in c.broader if id in places and id != c.id}
                for c in self._concepts
            ]
        )

    def _terms(self, text: str) -> tuple[str, ...]:
        return tuple(sorted({term for term, _ in self._analyser.terms("", text)}))
