"""The paths of one XML element, with their text: all of them, or those that are evidence."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, TypeAlias

from lxml import etree

from evipath.loaders.xpaths import local

Element: TypeAlias = Any
Node: TypeAlias = Any
"""What XPath selects: an element, or a string that knows its element."""

OWN_TEXT = "#text"


def flattened(record: Element) -> dict[str, str]:
    """Every path that has text, as `Evidence` would give it with nothing hidden, but sooner."""
    values: dict[str, str] = {}
    repeats: dict[str, list[str]] = {}
    if text := _flatten(record, "", values, repeats):
        values[OWN_TEXT] = text
    for path, texts in repeats.items():
        values[path] = "\n".join((values[path], *texts))
    return values


class _Steps(dict[str, str]):
    """The path of each name under one prefix. Building it anew costs more than its text does."""

    def __init__(self, prefix: str):
        self._prefix = prefix

    def __missing__(self, name: str) -> str:
        self[name] = self._prefix + local(name)
        return self[name]


@lru_cache(maxsize=4096)
def _steps_under(path: str) -> tuple[_Steps, _Steps]:
    prefix = path and path + "/"
    return _Steps(prefix), _Steps(prefix + "@")


def _flatten(
    element: Element, above: str, values: dict[str, str], repeats: dict[str, list[str]]
) -> str:
    """Add what lies in an element, and return its own text."""
    children, attributes = _steps_under(above)
    for name, value in element.items():
        if value.isalnum() or (value := " ".join(value.split())):
            if (path := attributes[name]) in values:
                repeats.setdefault(path, []).append(value)
            else:
                values[path] = value
    own = (element.text or "").strip()
    for child in element:
        if len(child) or child.keys():
            text = _flatten(child, children[child.tag], values, repeats)
        elif text := child.text:
            text = text.strip()
        if text:
            if (path := children[child.tag]) in values:
                repeats.setdefault(path, []).append(text)
            else:
                values[path] = text
        if (text := child.tail) and not text.isspace():
            own += f" {text.strip()}"
    return own.lstrip()


def path_of(node: Node, record: Element) -> str:
    name, element = _attribute_name(node), _owner(node)
    path = f"@{local(name)}" if name else ""
    while element is not None and element is not record:
        path = f"{local(element.tag)}/{path}"
        element = element.getparent()
    return path.rstrip("/") or OWN_TEXT


class Evidence:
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
        return text_of(texts[0]) if texts else None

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


def _attribute_name(node: Node) -> str | None:
    return node.attrname if isinstance(node, etree._ElementUnicodeResult) else None


def _owner(node: Node) -> Element:
    """The element that a node is, or lies directly in."""
    if not isinstance(node, etree._ElementUnicodeResult):
        return node
    return node.getparent().getparent() if node.is_tail else node.getparent()


def identity(node: Node) -> Any:
    name = _attribute_name(node)
    return (node.getparent(), name) if name else _owner(node)


def hide(node: Node, record: Element, hidden: set[Any]) -> None:
    """Hide a node, and each wrapper that holds nothing else: its count would give it away."""
    hidden.add(identity(node))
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


def text_of(node: Node) -> str:
    if not isinstance(node, str):
        node = "".join(node.itertext()) if len(node) else node.text or ""
    return " ".join(node.split())
