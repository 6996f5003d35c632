"""Make one document of the records that describe one paper."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from evipath.ingest.catalogue import Catalogue
from evipath.ingest.evidence import SEVERAL_FORMATS, combined, derived, picked, records_of
from evipath.support.records import Citation, Document, Work
from evipath.text.identifiers import identifier, preferred_first


def identity(document: Document) -> Citation:
    """A document from a plain table is known by its ids alone."""
    if document.work:
        return document.work.own
    return Citation(preferred_first(map(identifier, (document.id, *document.aliases))))


def same_papers(documents: Sequence[Document], stored: int) -> Iterator[list[int]]:
    """Groups of places. The first `stored` documents are known to differ from each other.

    So are those that evipath wrote under different ids.
    """
    catalogue, leaders = Catalogue(), list(range(len(documents)))
    plain: dict[str, int] = {}
    own_ids = {place: each.id for place, each in enumerate(documents) if each.echo}

    def leader(place: int) -> int:
        while leaders[place] != place:
            leaders[place] = place = leaders[leaders[place]]
        return place

    for place, document in enumerate(documents):
        own = identity(document)
        others = catalogue.records_of(own) if place >= stored else []
        if not document.work:
            plain.setdefault(document.id, place)
        for other in [*others, plain.get(document.id, place)]:
            first, second = sorted((leader(other), leader(place)))
            if second in own_ids and own_ids.setdefault(first, own_ids[second]) != own_ids[second]:
                continue
            leaders[second] = first
        catalogue.add(own)
    groups: dict[int, list[int]] = {}
    for place in range(len(documents)):
        groups.setdefault(leader(place), []).append(place)
    return iter(groups.values())


def merged(earlier: Document, later: Document) -> Document:
    """References always add up, since many exports leave them out."""
    before, after = _work(earlier), _work(later)
    newer = before.format == after.format

    pick = partial(picked, is_newer=newer)
    one, other = before.own, after.own
    own = Citation(
        preferred_first(one.ids + other.ids),
        other.authors or one.authors if newer else max(one.authors, other.authors),
        other.year or one.year if newer else max(one.year, other.year),
        *map(pick, one[3:], other[3:]),
    )
    cited = tuple(sorted((Counter(before.cited) | Counter(after.cited)).elements()))
    labelled = later if later.labels else earlier
    return replace(
        derived(earlier, combined(records_of(earlier), records_of(later))),
        labels=labelled.labels,
        labelled_by=labelled.labelled_by,
        title=pick(earlier.title, later.title),
        aliases=preferred_first({*earlier.aliases, later.id, *later.aliases} - {earlier.id}),
        work=Work(after.format if newer else SEVERAL_FORMATS, own, cited),
    )


def _work(document: Document) -> Work:
    cited = (Citation((identifier(id) or id,)) for id in document.references or ())
    return document.work or Work("", identity(document), tuple(cited))


def named(document: Document, names: Sequence[str], taken: Collection[str]) -> Document:
    """Under the first of the names that no other paper has."""
    digest = hashlib.sha256(repr(identity(document)).encode()).hexdigest()[:8]
    id = next(name for name in (*names, f"{names[0]}-{digest}") if name not in taken)
    return replace(
        document, id=id, aliases=preferred_first({document.id, *document.aliases} - {id})
    )
