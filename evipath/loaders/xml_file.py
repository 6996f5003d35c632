"""Parse one XML file, reading nothing but its own folder or archive."""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import quote, unquote

from lxml import etree

from evipath.loaders.bad_records import bad_record
from evipath.loaders.files import MAX_UNPACKED_BYTES, InputFile
from evipath.loaders.tree_paths import Element
from evipath.loaders.xpaths import Prefixes
from evipath.support.errors import InputError

MAX_RECORD_BYTES = 128 << 20
_CHUNK_BYTES = 1 << 18
_LONGEST_TAGS = 1000
_SOURCE = "source://root/"
_LIMITS = {
    "amplification": "its entities expand past the limit",
    "Excessive depth": "it is nested deeper than the limit of 256 elements",
    "XML_PARSE_HUGE": "a text or value is over the limit of 10 MB",
}


class Malformed(InputError):
    """A fault at one place of a file, which leaves its other records sound."""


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

    def numbered(self, *names: str) -> Iterator[tuple[int, Element]]:
        """As `records`, counted from 1. A load that skips bad records goes on after one."""
        number = 0
        try:
            for number, element in enumerate(self.records(*names), 1):
                yield number, element
        except InputError as error:
            # The tags of UTF-16 could not be found again.
            if not isinstance(error, Malformed) or b"\0<" in self.file.head[:1000]:
                raise self._at(number + 1, error) from error
            yield from self._one_by_one(names, number, error)

    def _one_by_one(
        self, names: tuple[str, ...], number: int, fault: Malformed
    ) -> Iterator[tuple[int, Element]]:
        """The parser reads ahead, so each further record is parsed alone to find the bad ones."""
        pieces = self._pieces(names)
        head, blamed = next(pieces), False
        for piece in islice(pieces, number, None):
            number += 1
            alone = XmlFile(replace(self.file, opener=partial(io.BytesIO, head + piece)))
            try:
                for element in islice(alone.records(*names), 1):
                    yield number, element
            except Malformed as error:
                bad_record(self._at(number, error if blamed else fault, with_place=not blamed))
                blamed = True
        if not blamed:
            bad_record(self._at(number + 1, fault))

    def _pieces(self, names: tuple[str, ...]) -> Iterator[bytes]:
        """What stands before the first record; then each record, up to the start of the next."""
        # In a harvest, a record lies inside another.
        inner = r"(<(?:\w+:)?(?:metadata|recordData)>\s*)?"
        start = re.compile(rf"{inner}<(?:\w+:)?(?:{'|'.join(names)})[\s>]".encode())
        held, searched, total = bytearray(), 0, 0
        with self.file.open() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                held += chunk
                total += len(chunk)
                cut = 0
                for match in list(start.finditer(held, searched)):
                    searched = match.end()
                    if not match[1]:
                        yield bytes(held[cut : match.start()])
                        cut = match.start()
                del held[:cut]
                searched = max(searched - cut, len(held) - _LONGEST_TAGS)
                self._check_size(total, len(held))
        yield bytes(held)

    def _at(self, number: int, error: InputError, with_place: bool = True) -> InputError:
        cause = str(error).removeprefix(f"{self.file.name}: ")
        if not with_place:
            cause = re.sub(r",? line \d+(, column \d+)?", "", cause)
        return InputError(f"{self.file.name}, record {number}: {cause}")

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
            raise self._explained(error) from error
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

    def _explained(self, error: etree.XMLSyntaxError) -> InputError:
        name = self.file.name
        message = " ".join(str(error.msg).split())
        for sign, meaning in _LIMITS.items():
            if sign in message:
                return InputError(f"{name}: {meaning}")
        if self.unread and "Entity" in message:
            advice = f"put {self.unread[0]} in the same folder or archive"
            return InputError(f"{name}: {message}; {advice}")
        return Malformed(f"{name}: not well-formed XML: {message}")


def _url(file: InputFile) -> str:
    return _SOURCE + quote(file.relative, errors="surrogateescape")


def _drop(record: Element | None) -> None:
    """Free a record. Only the one before the latest is safe to remove while parsing goes on."""
    if record is not None and record.getparent() is not None:
        record.clear()
        record.getparent().remove(record)
