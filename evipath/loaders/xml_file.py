"""Parse one XML file, reading nothing but its own folder or archive."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote

from lxml import etree

from evipath.loaders.files import MAX_UNPACKED_BYTES, InputFile
from evipath.loaders.tree_paths import Element
from evipath.loaders.xpaths import Prefixes
from evipath.support.errors import InputError

MAX_RECORD_BYTES = 128 << 20
_CHUNK_BYTES = 1 << 18
_SOURCE = "source://root/"
_LIMITS = {
    "amplification": "its entities expand past the limit",
    "Excessive depth": "it is nested deeper than the limit of 256 elements",
    "XML_PARSE_HUGE": "a text or value is over the limit of 10 MB",
}


class XmlFile(etree.Resolver):
    """A file, and the only way in which its parser can reach a DTD or an entity."""

    def __init__(self, file: InputFile):
        self.file = file
        self.prefixes: Prefixes = ()
        self.unread: list[str] = []
        """DTDs and entities that it names, but that are not in its folder or archive."""

    def resolve(self, url: str | None, public_id: str | None, context: Any) -> Any:
        path = unquote(url or "").replace("\\", "/")
        name = posixpath.basename(path)
        found = None
        if self.file.find and path.startswith(_SOURCE):
            found = self.file.find(posixpath.normpath(path.removeprefix(_SOURCE)))
        if found := found or self.file.beside(name):
            return self.resolve_string(found.read() or b" ", context, base_url=_url(found))
        self.unread.append(name)
        # Not None or resolve_empty(): after either, libxml2 would open the address itself.
        return self.resolve_string(b" ", context)

    def root(self) -> Element:
        return next(self.records())

    def records(self, *names: str) -> Iterator[Element]:
        """The outermost elements of these names, each dropped after use; with none, the root."""
        tag = ["{*}" + name for name in names]
        parser = etree.XMLPullParser(
            ("start-ns", "end") if tag else ("start-ns",),
            tag=tag or None,
            base_url=_url(self.file),
            load_dtd=True,
            resolve_entities=True,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        parser.resolvers.add(self)
        declared: dict[str, str] = {}
        used = None
        total = pending = 0
        try:
            with self.file.open() as stream:
                more = True
                while more:
                    chunk = stream.read(_CHUNK_BYTES)
                    more = bool(chunk)
                    parser.feed(chunk if total else chunk.lstrip())
                    root = None if more else parser.close()
                    total += len(chunk)
                    pending += len(chunk)
                    for event, item in parser.read_events():
                        if event == "start-ns":
                            declared[item[0] or ""] = item[1]
                            self.prefixes = tuple(sorted(declared.items()))
                        elif next(item.iterancestors(*tag), None) is None:
                            yield item
                            _drop(used)
                            used, pending = item, 0
                    self._check_size(total, pending)
        except etree.XMLSyntaxError as error:
            raise InputError(f"{self.file.name}: {self._explain(error)}") from error
        if not tag:
            yield root

    def _check_size(self, total: int, pending: int) -> None:
        if pending > MAX_RECORD_BYTES:
            raise InputError(
                f"{self.file.name}: over the limit of {MAX_RECORD_BYTES >> 20} MiB for one record; "
                "name the element that is one document with --record"
            )
        if total > MAX_UNPACKED_BYTES:
            raise InputError(f"{self.file.name}: over the limit of {MAX_UNPACKED_BYTES >> 30} GiB")

    def _explain(self, error: etree.XMLSyntaxError) -> str:
        message = " ".join(str(error.msg).split())
        for sign, meaning in _LIMITS.items():
            if sign in message:
                return meaning
        if self.unread and "Entity" in message:
            return f"{message}; put {self.unread[0]} in the same folder or archive"
        return f"not well-formed XML: {message}"


def _url(file: InputFile) -> str:
    return _SOURCE + quote(file.relative, errors="surrogateescape")


def _drop(record: Element | None) -> None:
    """Free a record. Only the one before the latest is safe to remove while parsing goes on."""
    if record is not None and record.getparent() is not None:
        record.clear()
        record.getparent().remove(record)
