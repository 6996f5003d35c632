"""Records of paths, read again: what `trees` does with XPath, done with the paths' names."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import accumulate

from evipath.loaders.trees import drop_restated_labels, items_of
from evipath.support.records import Reading, Record


def paths_named(name: str, paths: Collection[str]) -> set[str]:
    """The paths that are a name, or else that end in it, with all that lies under them."""
    found: set[str] = set()
    for part in name.lower().split("|"):
        step = re.escape(re.sub(r"^\.?/+|/text\(\)$|[\w.\-]+:(?!:)", "", part.strip()))
        for start in ("", ".*/", "(.*/)?@"):
            if fitting := {path for path in paths if re.match(f"{start}{step}(/|$)", path.lower())}:
                found |= fitting
                break
    return found


def text_paths(name: str, paths: Collection[str]) -> set[str]:
    """As in a load, a bare name stands for that element at any depth."""
    step = f"/{name.lower()}/"
    deep = {path for path in paths if "/" not in name and step in f"/{path.lower()}/"}
    return deep or paths_named(name, paths)


def readings(
    records: Sequence[Record], label: str | None, text: Sequence[str] | None
) -> list[Reading]:
    """Of records with the same roles. A label of None is the one that they were loaded with."""
    source = records[0].source
    paths = {path for record in records for path in record}
    name = source.label if label is None else label
    hidden = paths_named(name, paths) if name else set()
    # An element's attributes describe its label, and are not labels.
    labelling = {path for path in hidden if "/@" not in path} or hidden
    reserved = tuple(f"{path}/" for path in source.reserved)
    shown = {path for path in paths - hidden if not f"{path}/".startswith(reserved)}
    if text is not None:
        shown &= {path for each in text for path in text_paths(each, paths)}
    found = []
    for record in records:
        fields = {path: value for path, value in record.items() if value and path in shown}
        labels = record.loaded.labels if label is None else _labels(record, labelling)
        elements = None if record.loaded.elements is None else _elements(record, fields)
        found.append(Reading(None if text is not None and not text else fields, elements, labels))
    if text is None:
        drop_restated_labels(found, min(labelling, default=name))
    return found


def _labels(record: Record, paths: Collection[str]) -> tuple[str, ...]:
    texts = (text for path in record if path in paths for text in _occurrences(record, path))
    items = (item for text in texts for item in items_of(" ".join(text.split())))
    return tuple(dict.fromkeys(filter(None, items)))


def _occurrences(record: Record, path: str) -> list[str]:
    """Each has a line, with no space at its ends, unless it is itself wrapped."""
    lines = record[path].split("\n")
    count = (record.loaded.elements or {}).get(path)
    wrapped = count == 1 if count else any(not line or line != line.strip() for line in lines)
    return [record[path]] if wrapped else lines


def _elements(record: Record, fields: dict[str, str]) -> dict[str, int]:
    """The load's own counts, where it took the path. An element with no text left no other."""
    known = record.loaded.elements or {}
    counts: dict[str, int] = {}
    for path in fields:
        for above in accumulate(path.split("/")[:-1], "{}/{}".format):
            counts.setdefault(above, known.get(above, 1))
        if path in known or not path.startswith("#"):
            counts[path] = known.get(path) or len(_occurrences(record, path))
    return counts
