"""The broader classes of a vocabulary, which may run in circles or name classes that it lacks."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from evipath.support.records import Concept


def parents_of(vocabulary: Mapping[str, Concept]) -> dict[str, list[str]]:
    """Among the classes that are not deprecated."""
    live = {id: concept for id, concept in vocabulary.items() if not concept.deprecated}
    return {
        id: [parent for parent in concept.broader if parent in live and parent != id]
        for id, concept in live.items()
    }


def ancestors_at(vocabulary: Mapping[str, Concept], level: int) -> dict[str, list[str]]:
    """For each class below a level, the classes of that level above it.

    A class's level is that of its shortest way down from a top class, which has level 1.
    """
    parents = parents_of(vocabulary)
    children: dict[str, list[str]] = {}
    for id, above in parents.items():
        for parent in above:
            children.setdefault(parent, []).append(id)

    def below(ids: set[str], *seen: set[str]) -> set[str]:
        found = {child for id in ids for child in children.get(id, ())}
        return {child for child in found if not any(child in each for each in seen)}

    row = _tops(parents)
    coarse = set(row)
    while row and (level := level - 1):
        row = below(row, coarse)
        coarse |= row
    ancestors: dict[str, list[str]] = {}
    for ancestor in sorted(row):
        reached: set[str] = set()
        front = {ancestor}
        while front := below(front, coarse, reached):
            reached |= front
        for id in reached:
            ancestors.setdefault(id, []).append(ancestor)
    return ancestors


def _tops(parents: Mapping[str, list[str]]) -> set[str]:
    """The classes with nothing above them but their own circle."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    number = {id: at for at, id in enumerate(parents)}
    pairs = [(number[id], number[parent]) for id, above in parents.items() for parent in above]
    lower, upper = np.array(pairs, np.int32).reshape(-1, 2).T
    links = coo_array((np.ones(len(lower)), (lower, upper)), shape=(len(number),) * 2)
    circle = connected_components(links, connection="strong")[1]
    is_below = np.isin(circle, circle[lower[circle[lower] != circle[upper]]])
    return {id for id, at in number.items() if not is_below[at]}


def successors(vocabulary: Mapping[str, Concept]) -> dict[str, list[str]]:
    """For each deprecated class, the one that has taken its place, if a single one has."""
    found = {}
    for id, concept in vocabulary.items():
        if concept.deprecated:
            passed = set()
            while concept.deprecated and len(concept.replaced_by) == 1 and concept.id not in passed:
                passed.add(concept.id)
                concept = vocabulary.get(concept.replaced_by[0], concept)
            found[id] = [] if concept.deprecated else [concept.id]
    return found
