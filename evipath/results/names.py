"""The vocabulary's names, to show beside the ids that labels hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from evipath.support.records import Concept

SEPARATOR = ";"

Vocabulary = Mapping[str, Concept]


def names_of(labels: Iterable[str], vocabulary: Vocabulary) -> str:
    """One cell. A class that the vocabulary lacks goes by its id."""
    return SEPARATOR.join(vocabulary[c].name if c in vocabulary else c for c in labels)


def names_in(cell: str, vocabulary: Vocabulary) -> str:
    return names_of([cell] if cell in vocabulary else cell.split(SEPARATOR), vocabulary)


def with_name(label: str, vocabulary: Vocabulary) -> str:
    name = names_of([label], vocabulary)
    return label if name == label else f"{label} ({name})"
