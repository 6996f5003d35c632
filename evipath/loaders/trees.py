"""Turn the record elements of XML and SGML files into documents."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from lxml import etree

from evipath.loaders.cells import to_references
from evipath.loaders.options import LoadOptions, MissingField
from evipath.loaders.rows import restates
from evipath.loaders.tree_paths import (
    Element,
    Evidence,
    Node,
    flattened,
    hide,
    identity,
    path_of,
    text_of,
)
from evipath.loaders.xpaths import NAME, Prefixes, local, selector
from evipath.support.errors import InputError
from evipath.support.records import TREE, Corpus, Document, Reading, Record, Source

USUAL_ID = "@id|@ID|@Id|@xml:id|id|ID|Id"
_USUAL_LABELS = ("label", "labels", "class", "classes", "category", "categories", "topic", "topics")
_PLAIN_PATH = re.compile(rf"({NAME}/)*@?{NAME}")
_RANK = re.compile(r"^(primary|secondary|main|major|minor|other|additional|sub|all)|(ies|s|y)$")
_NEARLY_ALL = 0.9
_UNFINISHED = Source()
_TITLES = ".//title|.//Title|.//TITLE|.//ArticleTitle|.//article-title"


class Records:
    """Collects the documents of one source. Paths in `never` are not evidence."""

    def __init__(self, options: LoadOptions, never: Iterable[str] = (), title: str = _TITLES):
        self.corpus = Corpus()
        self.label = options.label
        self._options = options
        self._never = frozenset(never)
        self._title = title
        self._prefixes: Prefixes = ()
        texts = {name: _at_any_depth(name) for name in options.text or ()}
        self._text = "|".join(texts.values())
        self._unmatched = {("text", name): xpath for name, xpath in texts.items()}
        for option in ("id", "label", "references"):
            if xpath := getattr(options, option):
                self._unmatched[option, xpath] = xpath
        self._sample: list[str] = []
        self._reserved = set(never)
        self._id_is_plain = bool(_PLAIN_PATH.fullmatch(options.id or ""))
        self._files: defaultdict[str, list[Record]] = defaultdict(list)

    def add(
        self, record: Element, file: str, origin: str, prefixes: Prefixes = (), name: str = ""
    ) -> None:
        """Add one document. `name` is its id if it has none and no option says where one is."""
        self._prefixes = prefixes
        try:
            document = self._document(record, origin, name)
        except etree.XPathError as error:
            raise InputError(f"{origin}: an XPath option fails here: {error}") from error
        if document.id:
            self.corpus.documents.append(document)
            self._files[file] += document.records
        else:
            self.corpus.skipped["records without an id"] += 1

    def fits(self, root: Element, prefixes: Prefixes) -> bool:
        """Whether the id or label is plainly the root's own, so that it is one document."""
        self._prefixes = prefixes
        places = [self._options.label or _usual_label(root), self._options.id]
        direct = [place for place in places if place and _PLAIN_PATH.fullmatch(place)]
        return any(
            self._select(place, root) and len(self._select(f".//{place}", root)) == 1
            for place in direct[:1]
        )

    def finish(self, source: str, optional: Iterable[str] = ()) -> Corpus:
        """The documents, once it is clear that each option not in `optional` found something."""
        seen = f"the first record has {', '.join(self._sample[:20]) or 'nothing'}"
        for option, name in self._unmatched:
            if option not in optional:
                message = f"{source}: --{option} {name!r} matches nothing; {seen}"
                raise MissingField(message, option, name)
        if not self.corpus.documents:
            raise InputError(f"{source}: no record has an id; name it with --id; {seen}")
        labelled = any(document.labels for document in self.corpus.documents)
        if labelled and self._options.label is None:
            self.corpus.notes.append(f"{source}: labels are from {self.label}")
        if self._options.references:
            ids = {document.id for document in self.corpus.documents}
            for document in self.corpus.documents:
                cited = (
                    id for each in document.references or () for id in to_references(each, ids)
                )
                document.references = tuple(dict.fromkeys(cited))
        # Only now is it known which paths have roles.
        text = None if self._options.text is None else tuple(self._options.text)
        roles = self.label or "", text, tuple(sorted(self._reserved))
        for file, records in self._files.items():
            shared = Source(os.path.basename(file), TREE, *roles)
            for record in records:
                record.source = shared
        return self.corpus

    def _document(self, record: Element, origin: str, name: str) -> Document:
        options = self._options
        if not self._sample:
            sample = Evidence(record, set(), frozenset())
            sample.take(record, "")
            self._sample = list(sample.elements)
        for key, xpath in list(self._unmatched.items()):
            if self._select(xpath, record):
                del self._unmatched[key]
        if self.label is None:
            self.label = _usual_label(record)

        ids = self._select(options.id or USUAL_ID, record)[:1]
        labels = self._select(self.label, record) if self.label else []
        cited = self._select(options.references, record) if options.references else []
        hidden = {identity(node) for node in ids}
        for node in labels + cited:
            hide(node, record, hidden)
        # A label that no plain path names could not be kept out of the evidence later.
        unnamed = labels if labels and not _PLAIN_PATH.fullmatch(self.label or "") else []
        # A plain id is at the same path in every record.
        moved = [] if self.corpus.documents and self._id_is_plain else ids
        for node in moved + cited + unnamed:
            self._reserved.add(path_of(node, record))

        evidence = Evidence(record, hidden, self._never)
        if options.text is None:
            evidence.take(record, "")
        elif self._text:
            evidence.take_named(self._select(self._text, record))
        title = evidence.first(self._title)
        if title is None:
            titles = self._select(f"({self._title})[1]", record)
            title = text_of(titles[0]) if titles and titles[0] not in hidden else ""
        fields = None if options.text is not None and not self._text else evidence.fields()
        reading = Reading(fields, evidence.elements, _values(labels))
        whole = Record(flattened(record), _UNFINISHED, reading)
        for path, text in fields.items() if fields else ():
            if whole.get(path) == text:
                whole[path] = text  # One copy in memory.
        return Document(
            text_of(ids[0]) if ids else "" if options.id else name,
            fields,
            reading.labels,
            _values(cited) if options.references else None,
            title,
            evidence.elements,
            origin=origin,
            records=(whole,),
        )

    def _select(self, xpath: str, record: Element) -> list[Node]:
        found = selector(xpath, self._prefixes)(record)
        if not isinstance(found, list) or (found and isinstance(found[0], tuple)):
            # A computed value does not say where it came from, so that could not be hidden.
            raise InputError(f"{xpath!r} must select elements or attributes, not compute a value")
        return found


def _at_any_depth(name: str) -> str:
    return f".//{name}" if re.fullmatch(rf"@?({NAME}:)?{NAME}", name) else name


def _usual_label(record: Element) -> str | None:
    # Atom's <category term="..."/> has no text to be a label.
    children = (child for child in record if child.text or len(child) or not child.attrib)
    names = [local(child.tag) for child in children] + [f"@{local(key)}" for key in record.attrib]
    by_word = {name.lstrip("@").lower(): name for name in names}
    return next((by_word[word] for word in _USUAL_LABELS if word in by_word), None)


def _values(nodes: list[Node]) -> tuple[str, ...]:
    """An element that holds only elements is a list of them; ";" and "|" part values too."""
    found: list[str] = []
    for node in nodes:
        if isinstance(node, str) or not len(node) or "".join(node.xpath("text()")).strip():
            found += items_of(text_of(node))
        else:
            found += _values(list(node))
    return tuple(dict.fromkeys(filter(None, found)))


def items_of(text: str) -> list[str]:
    return [item.strip() for item in text.replace("|", ";").split(";")]


def drop_restated_labels(readings: Sequence[Reading], label: str | None) -> list[str]:
    """Remove paths such as a class's name beside its code: new documents will not have them."""
    holders: defaultdict[str, list[Reading]] = defaultdict(list)
    for reading in readings:
        for path in reading.fields or ():
            holders[path].append(reading)
    labelled = sum(bool(reading.labels) for reading in readings)
    dropped = [
        path
        for path, having in holders.items()
        if _is_sibling(path, label or "")
        or (
            2 * len(having) > labelled > 1
            and (
                restates(((r.fields or {})[path] for r in having), [r.labels for r in having])
                or _lists_labels(path, having, labelled)
            )
        )
    ]
    for path in dropped:
        for reading in holders[path]:
            (reading.fields or {}).pop(path)
            (reading.elements or {}).pop(path, None)
    return dropped


def _is_sibling(path: str, label: str) -> bool:
    """Whether a path is another rank of the label, as `category` is of `primary_category`."""
    for step, own in zip(path.split("/"), label.split("/"), strict=False):
        if step != (own := own.rpartition(":")[2]):
            return bool(_stem(own)) and _stem(step) == _stem(own)
    return False


def _stem(name: str) -> str:
    return _RANK.sub("", re.sub(r"[\W_]+", "", name.lower()))


def _lists_labels(path: str, having: Sequence[Reading], labelled: int) -> bool:
    """Whether nearly every labelled record has its own class among the path's values."""
    misses = labelled - sum(bool(reading.labels) for reading in having)
    for reading in having:
        if misses > (1 - _NEARLY_ALL) * labelled:
            return False
        if reading.labels:
            misses += set(reading.labels).isdisjoint((reading.fields or {})[path].split("\n"))
    return misses <= (1 - _NEARLY_ALL) * labelled and len({r.labels for r in having} - {()}) > 1
