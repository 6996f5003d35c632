"""Make one document of the records that describe one paper."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from evipath.ingest.catalogue import Catalogue, are_different, share_an_id
from evipath.ingest.evidence import SEVERAL_FORMATS, combined, derived, picked, records_of
from evipath.ingest.parts import is_row, own_ids, parts_of, same_record
from evipath.support.records import Citation, Document, Work
from evipath.text.identifiers import identifier, preferred_first
from evipath.text.names import similar_titles

# What two records have in common, the surest first.
_RECORD, _OWN_ID, _IDENTIFIER, _DETAILS = range(4)


def identity(document: Document) -> Citation:
    """A document from a plain table is known by its ids alone."""
    if document.work:
        return document.work.own
    return Citation(preferred_first(map(identifier, (document.id, *document.aliases))))


def same_papers(documents: Sequence[Document], stored: int) -> Iterator[list[int]]:
    """Groups of places. The first `stored` documents are known to differ from each other.

    The surest pairs join first, and none joins two groups that hold different papers.
    """
    groups = [[place] for place in range(len(documents))]
    for bond, _, first, second in sorted(_pairs(documents, stored)):
        one, other = groups[first], groups[second]
        if one is other:
            continue
        pairs = ((documents[a], documents[b]) for a, b in product(one, other))
        if bond == _RECORD or not any(_stay_apart(*pair, bond) for pair in pairs):
            one += other
            for place in other:
                groups[place] = one
    return (sorted(group) for group in {id(group): group for group in groups}.values())


def _pairs(documents: Sequence[Document], stored: int) -> Iterator[tuple[int, int, int, int]]:
    """Each has its bond, how many details differ, and the two places."""
    catalogue = Catalogue()
    known: defaultdict[Citation, list[tuple[int, Document]]] = defaultdict(list)
    by_own_id: dict[str, int] = {}
    for place, document in enumerate(documents):
        own, names = identity(document), own_ids(document)
        if is_row(document):
            names.add(document.id)
        if place < stored:
            for part in parts_of(document):
                known[identity(part)].append((place, part))
        elif (home := _take_home(known.get(own, []), document, documents)) is not None:
            yield _RECORD, 0, home, place
        else:
            for other in catalogue.records_of(own):
                rival = catalogue.works[other]
                bond = _IDENTIFIER if share_an_id(own, rival) else _DETAILS
                yield bond, sum(a != b for a, b in zip(own, rival, strict=True)), other, place
            if document.id in names:
                other = by_own_id.get(document.id, place)
                if _is_same_entry(documents[other], document):
                    yield _OWN_ID, 0, other, place
        for name in names:
            if name == document.id and place < stored:
                by_own_id[name] = place
            by_own_id.setdefault(name, place)
        catalogue.add(own)


def _take_home(
    known: list[tuple[int, Document]], new: Document, documents: Sequence[Document]
) -> int | None:
    """A record that is loaded again goes where it went before, whatever else it resembles."""
    fitting = [at for at, (_, part) in enumerate(known) if same_record(part, new)]
    fitting = fitting or [
        at
        for at, (place, part) in enumerate(known)
        if documents[place].apart and new.id in (part.id, *part.aliases)
    ]
    fitting = [
        at
        for at in fitting
        if not own_ids(new) or new.id in (known[at][1].id, *known[at][1].aliases)
    ]
    return known.pop(fitting[0])[0] if fitting else None


def _is_same_entry(one: Document, other: Document) -> bool:
    """Under one id. That of an export may be a running number, which another file uses too."""
    if is_row(one) or is_row(other) or not (one.title and other.title):
        return True
    return similar_titles(one.title, other.title) and not are_different(
        identity(one), identity(other), by_details=True
    )


def _stay_apart(one: Document, other: Document, bond: int) -> bool:
    names = own_ids(one), own_ids(other)
    if set(one.apart) & set(other.apart) or (all(names) and names[0].isdisjoint(names[1])):
        return True
    pairs = product(map(_details, parts_of(one)), map(_details, parts_of(other)))
    return bond != _OWN_ID and any(are_different(*pair, bond == _DETAILS) for pair in pairs)


def _details(part: Document) -> Citation:
    """A row's title finds no paper, but it tells chapters under one DOI apart."""
    own = identity(part)
    return own._replace(title=part.title) if is_row(part) and own_ids(part) else own


def merged(earlier: Document, later: Document) -> Document:
    """References always add up, since many exports leave them out."""
    before, after = work_of(earlier), work_of(later)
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
        apart=tuple(sorted({*earlier.apart, *later.apart})),
        work=Work(after.format if newer else SEVERAL_FORMATS, own, cited),
    )


def work_of(document: Document) -> Work:
    cited = (Citation((identifier(id) or id,)) for id in document.references or ())
    return document.work or Work("", identity(document), tuple(cited))


def named(document: Document, names: Sequence[str], taken: Collection[str]) -> Document:
    """Under the first of the names that no other paper has."""
    digest = hashlib.sha256(repr(identity(document)).encode()).hexdigest()[:8]
    id = next(name for name in (*names, f"{names[0]}-{digest}") if name not in taken)
    return replace(
        document, id=id, aliases=preferred_first({document.id, *document.aliases} - {id})
    )
