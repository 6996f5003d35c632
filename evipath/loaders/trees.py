"""Turn the record elements of XML and SGML files into documents."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

from lxml import etree

from evipath.loaders.options import LoadOptions, MissingField
from evipath.loaders.xpaths import NAME, Prefixes, compiled, local
from evipath.support.errors import InputError
from evipath.support.records import Corpus, Document

Element: TypeAlias = Any
Node: TypeAlias = Any
"""What XPath selects: an element, or a string that knows its element."""

OWN_TEXT = "#text"
USUAL_ID = "@id|@ID|@Id|@xml:id|id|ID|Id"
_USUAL_LABELS = ("label", "labels", "class", "classes", "category", "categories", "topic", "topics")
_PLAIN_PATH = re.compile(rf"({NAME}/)*@?{NAME}")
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

    def add(self, record: Element, origin: str, prefixes: Prefixes = (), name: str = "") -> None:
        """Add one document. `name` is its id if it has none and no option says where one is."""
        self._prefixes = prefixes
        try:
            document = self._document(record, origin, name)
        except etree.XPathError as error:
            raise InputError(f"{origin}: an XPath option fails here: {error}") from error
        if document.id:
            self.corpus.documents.append(document)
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
        if self.label and self._options.label is None:
            self.corpus.notes.append(f"{source}: labels are from {self.label}")
        return self.corpus

    def _document(self, record: Element, origin: str, name: str) -> Document:
        options = self._options
        if not self._sample:
            whole = _Evidence(record, set(), frozenset())
            whole.take(record, "")
            self._sample = list(whole.elements)
        for key, xpath in list(self._unmatched.items()):
            if self._select(xpath, record):
                del self._unmatched[key]
        if self.label is None:
            self.label = _usual_label(record)

        ids = self._select(options.id or USUAL_ID, record)[:1]
        labels = self._select(self.label, record) if self.label else []
        cited = self._select(options.references, record) if options.references else []
        hidden = {_identity(node) for node in ids}
        for node in labels + cited:
            _hide(node, record, hidden)

        evidence = _Evidence(record, hidden, self._never)
        if options.text is None:
            evidence.take(record, "")
        elif self._text:
            evidence.take_named(self._select(self._text, record))
        title = evidence.first(self._title)
        if title is None:
            titles = self._select(f"({self._title})[1]", record)
            title = _text(titles[0]) if titles and titles[0] not in hidden else ""
        return Document(
            _text(ids[0]) if ids else "" if options.id else name,
            None if options.text is not None and not self._text else evidence.fields(),
            _values(labels),
            _references(cited) if options.references else None,
            title,
            evidence.elements,
            origin=origin,
        )

    def _select(self, xpath: str, record: Element) -> list[Node]:
        found = compiled(xpath, self._prefixes)(record)
        if not isinstance(found, list) or (found and isinstance(found[0], tuple)):
            # A computed value does not say where it came from, so that could not be hidden.
            raise InputError(f"{xpath!r} must select elements or attributes, not compute a value")
        return found


class _Evidence:
    """The text and the count of each path of one record."""

    __slots__ = ("_hidden", "_never", "_record", "_texts", "elements")

    def __init__(self, record: Element, hidden: set[Any], never: frozenset[str]):
        self._record = record
        self._hidden = hidden
        self._never = never
        self._texts: dict[str, list[str]] = {}
        self.elements: dict[str, int] = {}

    def fields(self) -> dict[str, str]:
        return {path: "\n".join(texts) for path, texts in self._texts.items()}

    def first(self, path: str) -> str | None:
        texts = self._texts.get(path)
        return _text(texts[0]) if texts else None

    def take(self, element: Element, path: str) -> None:
        """Take an element with all that is in it. The record's path is ""."""
        if element in self._hidden or path in self._never:
            return
        prefix = ""
        if path:
            prefix = path + "/"
            self.elements[path] = self.elements.get(path, 0) + 1
        for name, value in element.items():
            self._attribute(element, prefix, name, value)
        text = element.text or ""
        if len(element):
            pieces = [text]
            for child in element:
                self.take(child, prefix + local(child.tag))
                pieces.append(child.tail or "")
            text = " ".join(filter(None, map(str.strip, pieces)))
        if text := text.strip():
            self._texts.setdefault(path or OWN_TEXT, []).append(text)

    def take_named(self, nodes: list[Node]) -> None:
        """Take these nodes, which are in document order, and count their ancestors."""
        prefixes: dict[Element, str | None] = {self._record: ""}
        for node in nodes:
            if node is self._record:
                self.take(node, "")
                return
            parent = node.getparent()
            if not isinstance(node, str):
                if node in self._hidden:
                    continue
                prefix = prefixes.get(parent) or self._prefix(parent, prefixes)
                if prefix is not None:
                    self.take(node, prefix + local(node.tag))
                prefixes[node] = None
            elif (prefix := self._prefix(_owner(node), prefixes)) is None:
                continue
            elif name := _attribute_name(node):
                self._attribute(parent, prefix, name, node)
            elif text := node.strip():
                self._texts.setdefault(prefix[:-1] or OWN_TEXT, []).append(text)

    def _prefix(self, element: Element, known: dict[Element, str | None]) -> str | None:
        """The start of the paths below an element; None if it is hidden, taken or outside."""
        if element is None or element in known:
            return known.get(element)
        known[element] = None
        above = None if element in self._hidden else self._prefix(element.getparent(), known)
        if above is not None and (path := above + local(element.tag)) not in self._never:
            self.elements[path] = self.elements.get(path, 0) + 1
            known[element] = path + "/"
        return known[element]

    def _attribute(self, element: Element, prefix: str, name: str, value: str) -> None:
        path = f"{prefix}@{local(name)}"
        if (element, name) not in self._hidden and path not in self._never:
            self.elements[path] = self.elements.get(path, 0) + 1
            if value := " ".join(value.split()):
                self._texts.setdefault(path, []).append(value)


def _at_any_depth(name: str) -> str:
    return f".//{name}" if re.fullmatch(rf"@?({NAME}:)?{NAME}", name) else name


def _usual_label(record: Element) -> str | None:
    names = [local(child.tag) for child in record] + [f"@{local(key)}" for key in record.attrib]
    by_word = {name.lstrip("@").lower(): name for name in names}
    return next((by_word[word] for word in _USUAL_LABELS if word in by_word), None)


def _attribute_name(node: Node) -> str | None:
    return node.attrname if isinstance(node, etree._ElementUnicodeResult) else None


def _owner(node: Node) -> Element:
    """The element that a node is, or lies directly in."""
    if not isinstance(node, etree._ElementUnicodeResult):
        return node
    return node.getparent().getparent() if node.is_tail else node.getparent()


def _identity(node: Node) -> Any:
    name = _attribute_name(node)
    return (node.getparent(), name) if name else _owner(node)


def _hide(node: Node, record: Element, hidden: set[Any]) -> None:
    """Hide a node, and each wrapper that holds nothing else: its count would give it away."""
    hidden.add(_identity(node))
    element = node.getparent() if _attribute_name(node) else _owner(node).getparent()
    while element is not None and element is not record:
        # From the end, since nodes come in order: a long list is then scanned only once.
        for child in reversed(element):
            if child not in hidden or (child.tail or "").strip():
                return
        if (element.text or "").strip():
            return
        hidden.add(element)
        element = element.getparent()


def _text(node: Node) -> str:
    if not isinstance(node, str):
        node = "".join(node.itertext()) if len(node) else node.text or ""
    return " ".join(node.split())


def _values(nodes: list[Node]) -> tuple[str, ...]:
    """An element that holds only elements is a list of them; ";" and "|" part values too."""
    found: list[str] = []
    for node in nodes:
        if isinstance(node, str) or not len(node) or "".join(node.xpath("text()")).strip():
            found += map(str.strip, _text(node).replace("|", ";").split(";"))
        else:
            found += _values(list(node))
    return tuple(dict.fromkeys(filter(None, found)))


def _references(nodes: list[Node]) -> tuple[str, ...]:
    """Spaces and commas part ids only if each piece has a digit: "Author A, 2001" stays whole."""
    found: list[str] = []
    for value in _values(nodes):
        pieces = re.split(r",? ", value)
        found += pieces if all(re.search(r"\d", piece) for piece in pieces) else [value]
    return tuple(dict.fromkeys(found))
