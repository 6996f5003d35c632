"""A document's records, as later loads add to them, and the evidence that they give together."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from evipath.support.records import TABLE, TREE, Document, Reading, Record

SEVERAL_FORMATS = "several"


def is_export(record: Record) -> bool:
    return record.source.format not in (TABLE, TREE)


def records_of(document: Document) -> tuple[Record, ...]:
    """A document that was given in Python, or stored in format 1, is its own record."""
    if document.records or document.fields is None:
        return document.records
    from evipath.loaders.roles import implied_record

    return (implied_record(document),)


def combined(earlier: Sequence[Record], later: Sequence[Record]) -> tuple[Record, ...]:
    """What is kept when one load's records follow the stored ones."""
    kept = list(earlier)
    for new in later:
        last = next((old for old in kept[::-1] if old.source.format == new.source.format), None)
        if last is not None and _are_same(last, new):
            continue
        if not new.reading.labels:
            new = _without_label_fields(new, kept)
        ours = [old for old in kept if any(old is each for each in later)]
        remains = (old if any(old is each for each in ours) else _left_of(old, new) for old in kept)
        kept = [*(old for old in remains if old is not None), new]
    return tuple(kept)


def are_same(one: Sequence[Record], other: Sequence[Record]) -> bool:
    return len(one) == len(other) and all(map(_are_same, one, other))


def _are_same(one: Record, other: Record) -> bool:
    """Whatever their files are called."""
    return one == other and one.reading == other.reading and one.source[1:] == other.source[1:]


def _without_label_fields(new: Record, earlier: Sequence[Record]) -> Record:
    """The stored labels stay, so the column that they came from must not come back as evidence."""
    if new.source.format != TABLE:
        return new
    from evipath.loaders.columns import path_name

    paths = {path_name(old.source.label, 0) for old in earlier if old.reading.labels}
    if paths.isdisjoint(new.reading.fields or ()):
        return new
    labels = next(old.loaded.labels for old in earlier[::-1] if old.reading.labels)
    return Record(new, new.source, _without(new.reading, paths)._replace(labels=labels))


def _left_of(old: Record, new: Record) -> Record | None:
    """A table replaces only the columns that it has, and an export only an export like it."""
    if is_export(old) or is_export(new):
        has_all = all(new.get(name) for name, text in old.items() if text)
        keeps_labels = new.reading.labels or not old.reading.labels
        return None if old.source.format == new.source.format and has_all and keeps_labels else old
    if new.source.format == TREE:
        return old if new.reading.fields is None else None
    from evipath.loaders.columns import key
    from evipath.loaders.roles import paths_covered

    names, paths = set(map(key, new)), paths_covered(new)
    values = {name: text for name, text in old.items() if key(name) not in names}
    if not values:
        return None
    left = Record(values, old.source, _without(old.loaded, paths))
    return left.read_as(_without(old.reading, paths))


def _without(reading: Reading, paths: Collection[str]) -> Reading:
    return reading._replace(
        fields=reading.fields and {p: t for p, t in reading.fields.items() if p not in paths},
        elements=reading.elements and {p: n for p, n in reading.elements.items() if p not in paths},
    )


def derived(document: Document, records: Sequence[Record]) -> Document:
    """The document with these records, and their evidence.

    A newer export of one format replaces the text; across formats the longer text wins.
    """
    fields: dict[str, str] | None = None
    elements: dict[str, int] = {}
    format, has_export = "", any(map(is_export, records))
    for record in records:
        if (new := record.reading.fields) is None:
            continue
        newer = not has_export or format in ("", record.source.format)
        format = record.source.format if newer else SEVERAL_FORMATS
        old = fields or {}
        fields = old | {path: picked(old.get(path, ""), new[path], newer) for path in new}
        elements |= record.reading.elements or {}
    if fields and has_export:
        fields = dict(sorted(fields.items()))
    return replace(document, fields=fields, elements=elements or None, records=tuple(records))


def picked(old: str, new: str, is_newer: bool) -> str:
    return new or old if is_newer else max(old, new, key=lambda text: (len(text), text))


def withholding(document: Document, withheld: Collection[str]) -> Document:
    """An export's document without the paths that would give labels away."""
    if not document.work or not any(path in withheld for path in document.fields or ()):
        return document
    fields = {path: text for path, text in (document.fields or {}).items() if path not in withheld}
    return replace(document, fields=fields)


def source_labels(records: Sequence[Record]) -> tuple[str, ...]:
    return next((each.reading.labels for each in records[::-1] if each.reading.labels), ())
