"""A vocabulary's words, in the terms of its collection."""

from __future__ import annotations

from collections.abc import Mapping

from evipath.engine.graph import Names
from evipath.support.records import Concept
from evipath.text.analyser import Analyser

# A word of a description counts this much of a word of the name, or less in a long one.
DESCRIBING, DESCRIPTION_WORTH = 0.6, 4.0


def names_of(classes: list[str], vocabulary: Mapping[str, Concept], analyser: Analyser) -> Names:
    """A class that the vocabulary lacks has no name: its id may be a mere code."""
    names = Names([], [])
    for concept in map(vocabulary.get, classes):
        name, about = (concept.name, concept.description) if concept else ("", "")
        others = " ".join([about, *(concept.other_names if concept else ())])
        described = {term for term, _ in analyser.terms("", others)}
        weight = min(DESCRIBING, DESCRIPTION_WORTH / max(len(described), 1))
        named = {term: 1.0 for term, _ in analyser.terms("", name)}
        names.terms.append(dict.fromkeys(sorted(described), weight) | named)
        names.texts.append(f"{name}: {about}" if about else name)
    return names
