"""Give each reference the id of the document, or of the outside work, that it means."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evipath.ingest.catalogue import Catalogue
from evipath.support.records import Citation
from evipath.text.citations import written


class Matches(NamedTuple):
    ids: dict[Citation, str]
    """A reference that says nothing at all has an empty id."""
    ambiguous: set[Citation]


def match(lists: Mapping[str, Sequence[Citation]], documents: Mapping[str, Citation]) -> Matches:
    """`lists` has each document's references.

    The result depends on no order: the fullest references go first, and name the stubs.
    """
    catalogue, names = Catalogue(), sorted(documents)
    for id in names:
        catalogue.add(documents[id])
    matches = Matches({}, set())
    spellings: dict[str, str] = {}

    def stub(reference: Citation) -> str:
        name = reference.ids[0] if reference.ids else written(reference)
        name += " (unmatched)" * (name in documents)
        return spellings.setdefault(name.casefold(), name)

    citing: dict[Citation, dict[str, int]] = {}
    for id, listed in lists.items():
        for reference, times in Counter(listed).items():
            citing.setdefault(reference, {})[id] = times
    for reference in sorted(citing, key=_fullest_first):
        found = catalogue.cited(reference)
        vague = found and not (reference.ids or reference.title or reference.page)
        # A list that has it twice, or a paper that seems to cite itself, shows it to fit two works.
        uses = citing[reference]
        if vague and (len(found) > 1 or max(uses.values()) > 1 or names[found[0]] in uses):
            matches.ambiguous.add(reference)
        elif len(found) > 1:
            # Outside works that are this alike are spellings of one; documents are not.
            if found[0] < len(documents) and found[1] < len(documents):
                matches.ambiguous.add(reference)
            elif found[0] < len(documents) or not catalogue.works[found[1]].ids:
                del found[1:]
        if len(found) == 1 and reference not in matches.ambiguous:
            catalogue.also_known_as(found[0], reference.ids)
            matches.ids[reference] = names[found[0]]
            continue
        matches.ids[reference] = stub(reference)
        if not found:
            catalogue.add(reference, vague=not (reference.ids or reference.title))
            names.append(matches.ids[reference])
    return matches


def _fullest_first(reference: Citation) -> tuple[object, ...]:
    lacks = not reference.page, not reference.title, not reference.volume, not reference.authors
    return -len(reference.ids), lacks, reference
