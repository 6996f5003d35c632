"""What the XML exports share: fields by XPath, with namespaces set aside."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from lxml import etree

from evipath.loaders.exports.records import Record, Tags, corpus_of
from evipath.loaders.files import InputFile, describe
from evipath.loaders.options import LoadOptions
from evipath.loaders.tree_paths import Element, flattened
from evipath.loaders.xml_file import XmlFile
from evipath.support.records import Corpus

_BODY = re.compile(r"(text/)?body(/|$)")
_NAMESPACES = {"t": "http://www.tei-c.org/ns/1.0"}
# Inside these a word goes on; any other element ends one.
_INLINE = ("i", "b", "u", "sub", "sup", "italic", "bold", "sc", "underline", "{*}hi")


class Deleted(NamedTuple):
    """In place of a record: its source has withdrawn those with one of these values in a field."""

    field: str
    values: list[str]


def deleted_in_harvest(record: Element) -> Deleted | None:
    header = record.find("{*}header[@status='deleted']")
    if header is None:
        return None
    return Deleted("key", texts(header, "*[local-name()='identifier']"))


@cache
def _compiled(path: str) -> etree.XPath:
    return etree.XPath(path, namespaces=_NAMESPACES, smart_strings=False)


def select(element: Element, path: str) -> list[Element]:
    return list(_compiled(path)(element))


def texts(element: Element, path: str) -> list[str]:
    found = (
        node if isinstance(node, str) else " ".join(node.itertext())
        for node in select(element, path)
    )
    return [tidy for text in found if (tidy := " ".join(text.split()))]


def first(element: Element, path: str) -> str:
    return next(iter(texts(element, path)), "")


def fields_at(element: Element, paths: Mapping[str, str]) -> dict[str, list[str]]:
    return {name: texts(element, path) for name, path in paths.items()}


def people(element: Element, path: str, surname: str, given: str) -> list[str]:
    return [f"{first(who, surname)}, {first(who, given)}" for who in select(element, path)]


def _whole(element: Element, record: Record) -> dict[str, str]:
    """A body is kept once, as it is read, and not again in pieces."""
    values = flattened(element)
    if body := record.fields.get("body"):
        values = {path: text for path, text in values.items() if not _BODY.match(path)}
        values["body"] = "\n".join(body)
    return values


def read_records(
    files: Iterable[InputFile],
    options: LoadOptions,
    format: str,
    names: tuple[str, ...],
    record: Callable[[str, Element], Record | Deleted],
    tags: Tags | None = None,
) -> Corpus:
    """Each outermost element with one of the names is a record."""
    files = list(files)
    records: list[Record] = []
    # Each deletion, with how many records came before it: a later one brings a paper back.
    deleted: dict[str, dict[str, int]] = {}
    for file in files:
        for number, element in XmlFile(file).numbered(*names):
            etree.strip_tags(element, *_INLINE)
            found = record(f"{file.name}, record {number}", element)
            if isinstance(found, Deleted):
                deleted.setdefault(found.field, {}).update(
                    dict.fromkeys(found.values, len(records))
                )
                continue
            found.file, found.values = file.name, found.values or _whole(element, found)
            if element.getparent() is None and not found.text("key"):
                stem = file.relative.rpartition("/")[2].removesuffix(".gz")
                found.fields["key"] = [stem.rpartition(".")[0].removesuffix(".tei")]
            records.append(found)
    kept = [
        each
        for at, each in enumerate(records)
        if not any(at < until.get(each.text(field), 0) for field, until in deleted.items())
    ]
    name = describe(files)
    corpus = corpus_of(kept, name, format, options, tags) if kept or not deleted else Corpus()
    if deleted:
        corpus.skipped["records marked as deleted"] += sum(map(len, deleted.values()))
        corpus.notes.append(
            f"{name}: a record marked as deleted stays in the store if another source gave it"
        )
    return corpus
