"""The records that a document was merged from, and what they say of its labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from evipath.ingest.evidence import are_same, records_of, source_labels
from evipath.ingest.labels import ORIGINS, folded
from evipath.support.records import Document
from evipath.text.identifiers import DOI, identifier, kind_of


def parts_of(document: Document) -> tuple[Document, ...]:
    return document.parts or (document,)


def is_row(part: Document) -> bool:
    """Whether it is from a plain table, or was given in Python."""
    return not (part.work and part.work.format)


def own_ids(document: Document) -> set[str]:
    """The ids that a user gave it. Two documents that were given different ones never merge."""
    return {
        name
        for part in parts_of(document)
        if part.echo or (_has_id_field(part) and not identifier(part.id))
        for name in (part.id, *(each for each in part.aliases if not identifier(each)))
    }


def _has_id_field(part: Document) -> bool:
    return is_row(part) or any(record.source.reserved for record in part.records[:1])


def file_of(part: Document) -> str:
    return part.records[-1].file if part.records else ""


def labels_of(part: Document) -> tuple[str, ...]:
    return part.labels or source_labels(part.records)


def same_record(one: Document, other: Document) -> bool:
    return bool(one.records) and one.records[-1:] == other.records[-1:]


def same_parts(one: Document, other: Document) -> bool:
    return one.parts == other.parts and all(
        are_same(a.records, b.records) for a, b in zip(one.parts, other.parts, strict=True)
    )


def _is_update(old: Document, new: Document) -> bool:
    if is_row(old) or is_row(new):
        return is_row(old) and is_row(new) and new.id in (old.id, *old.aliases)
    assert old.work and new.work
    shared = (id for id in old.work.own.ids if id in new.work.own.ids and kind_of(id) != DOI)
    same = old.work.own == new.work.own or any(shared) or own_ids(old) & own_ids(new)
    return old.work.format == new.work.format and bool(same)


def updated_parts(
    stored: Sequence[Document], new: Sequence[Document]
) -> tuple[list[Document], list[Document]]:
    """A record that is loaded again takes its own place. Also returns those that gave way."""
    parts = [_as_read_now(part, each) for each in stored for part in parts_of(each)]
    free, former = list(range(len(parts))), []
    for part in new:
        places = [at for at in free if _is_update(parts[at], part)]
        if not places:
            parts.append(part)
            continue
        at = min(
            places,
            key=lambda at: (file_of(parts[at]) != file_of(part), not same_record(parts[at], part)),
        )
        free.remove(at)
        former.append(parts[at])
        parts[at] = part
    return parts, former


def _as_read_now(part: Document, whole: Document) -> Document:
    """A change of roles reads the whole document's records again, and not those of its parts."""
    if part is whole:
        return part
    records = (
        next((now for now in whole.records if now == old and now.source == old.source), old)
        for old in part.records
    )
    return replace(part, records=tuple(records))


def as_kept(parts: Sequence[Document]) -> tuple[Document, ...]:
    """What a store needs to split them again."""
    if len(parts) < 2:
        return ()
    return tuple(replace(part, labels=(), records=records_of(part), apart=()) for part in parts)


def rival_labels(parts: Sequence[Document]) -> list[tuple[str, ...]]:
    """The different sets of labels that the parts of the highest origin give."""
    labelled = [part for part in parts if labels_of(part)]
    ranks = [ORIGINS.index(part.labelled_by or "source") for part in labelled]
    best = (labels_of(p) for p, rank in zip(labelled, ranks, strict=True) if rank == min(ranks))
    return sorted({frozenset(map(folded, labels)): labels for labels in best}.values())


def agreed_labels(rivals: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """Lists of subjects add up. Single labels that differ, as decisions do, leave none."""
    if len(rivals) > 1 and all(len(labels) == 1 for labels in rivals):
        return ()
    return tuple(dict.fromkeys(label for labels in rivals for label in labels))
