"""The text and links of one HTML page, whatever its encoding and however broken its tags."""

from __future__ import annotations

import codecs
import io
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import webencodings
from lxml import etree

from evipath.loaders.files import InputFile
from evipath.support.errors import InputError

MAX_DEPTH = 2048  # libxml2's own limit

_HEADERS = re.compile(
    rb"\s*(?:HTTP/\d[^\n]*\n|(?=(?:[^<\n]*\n){0,40}?"
    rb"(?:content-(?:type|length)|mime-version|last-modified|server):))"
    rb"(?:[\w-]+:[^\n]*\n(?:[ \t]+[^<\s][^\n]*\n)*)*",
    re.IGNORECASE,
)
_CHARSET = re.compile(rb"charset\s*=\s*[\"']?([\w:.-]+)", re.IGNORECASE)
_DECLARATION = re.compile(
    rb"<(?:!--.*?-->|(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*[\"']?([\w:.-]+))",
    re.IGNORECASE | re.DOTALL,
)
_DECLARED_WITHIN = 4096
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Browsers read wider sets than Python's codecs of these names. A page that ASCII can read is not
# in UTF-16.
_MEANT = {
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
    "iso2022_jp": "iso2022_jp_ext",
    "x-user-defined": "cp1252",
    **dict.fromkeys(("utf-16", "utf-16-le", "utf-16-be"), "utf-8"),
}
# Pages that say so and have other bytes are more often in UTF-8 than in Windows-1252.
_ASCII = ("ascii", "us-ascii", "ansi_x3.4-1968")

_MARK = f"[{secrets.token_hex(4)}]"  # random, so that no page holds it
_HEADINGS = "h1|h2|h3|h4|h5|h6"
_UNSEEN = "script|style|template|noframes|noembed|svg"
_BLOCKS = (
    "address|article|aside|blockquote|body|br|button|caption|center|dd|details|dialog|dir|div|dl|"
    "dt|fieldset|figcaption|figure|footer|form|header|hr|img|input|label|legend|li|main|menu|nav|"
    "ol|option|p|pre|section|select|summary|table|td|textarea|th|tr|ul|xmp"
)


def _spaced(match: str, mode: str, inner: str = "") -> str:
    space = "<text> </text>"
    return f'<template match="{match}" mode="{mode}">{space}{inner and inner + space}</template>'


def _text_templates(mode: str, leaving: str) -> str:
    """Text as a reader sees it: a block parts words, and an inline tag does not."""
    return _spaced(_BLOCKS, mode, f'<apply-templates mode="{mode}"/>') + _spaced(leaving, mode)


def _marked(match: str, kind: str, href: str = "", text_mode: str = "") -> str:
    """Templates that write an element as: mark, kind and href, mark, text, mark."""
    inner = f"<text>{_MARK}{kind}</text>" + (href and f'<value-of select="{href}"/>') + _MARK
    if text_mode:
        inner += f'<apply-templates mode="{text_mode}"/>'
    inner += f'{_MARK}<apply-templates select="*" mode="inside"/>'
    modes = ("body", "inside")
    return "".join(f'<template match="{match}" mode="{m}">{inner}</template>' for m in modes)


# XSLT walks the tree once, in C and without the GIL. What is not marked is the body's text.
_STYLESHEET = f"""
<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
  <output method="text" encoding="utf-8"/>
  <template match="/"><apply-templates mode="body"/></template>
  <template match="text()|{_UNSEEN}" mode="inside"/>
  {_text_templates("body", _UNSEEN)}
  {_text_templates("heading", f"{_UNSEEN}|title|iframe|{_HEADINGS}")}
  {_text_templates("anchor", f"{_UNSEEN}|title|iframe|a[@href]")}
  {_spaced(_HEADINGS, "anchor", '<apply-templates mode="anchor"/>')}
  {_marked("title", "t", text_mode="title")}
  {_marked(_HEADINGS, "h", text_mode="heading")}
  {_marked("a[@href]", "a", "@href", "anchor")}
  {_marked("area[@href]", "a", "@href")}
  {_marked("frame[@src]|iframe", "a", "@src")}
  {_marked("base[@href]", "b", "@href")}
</stylesheet>"""


class Page(NamedTuple):
    title: str
    base: str
    body: str
    headings: list[str]
    links: list[tuple[str, str]]
    """The href and the text of each anchor, frame and area of an image map."""
    cut_short: bool


def parse_pages(files: list[InputFile]) -> Iterator[Page]:
    """Each call has its own parser, so calls in several threads run side by side."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    extract = etree.XSLT(etree.XML(_STYLESHEET), access_control=etree.XSLTAccessControl.DENY_ALL)
    for file in files:
        try:
            root = etree.fromstring(_as_utf8(file) or b" ", parser)
            pieces = [""] if root is None else str(extract(root.getroottree())).split(_MARK)
        except etree.LxmlError as error:
            raise InputError(f"{file.name}: not readable as HTML: {error}") from error
        title, base, headings, links = "", "", [], []
        texts = map(" ".join, map(str.split, pieces[2::3]))
        for kind, text in zip(pieces[1::3], texts, strict=True):
            if kind[0] == "a":
                links.append((kind[1:], text))
            elif kind == "h":
                headings.append(text)
            elif kind == "t":
                title = title or text
            else:
                base = base or kind[1:]
        body = " ".join(filter(None, map(str.strip, pieces[::3])))
        yield Page(title, base, body, headings, links, bool(parser.error_log.filter_from_fatals()))


def _codec(label: str) -> str:
    """By WHATWG's names, then by Python's, for the few sets that browsers have given up."""
    known = webencodings.lookup(label)
    is_read = known and known.name != "replacement"
    name = (known.codec_info if is_read else codecs.lookup(label)).name
    return _MEANT.get(name, name)


def _as_utf8(file: InputFile) -> bytes:
    """The page without the HTTP headers that a crawler saved above it."""
    data = file.read()
    headers = _HEADERS.match(data)
    start = headers.end() if headers else 0
    head, data = data[:start], data[start:].lstrip(b"\r\n")
    if not data.startswith(_BYTE_ORDER_MARKS):
        if b"\x1b" not in data and data.isascii():  # an escape starts Japanese in seven bits
            return data.replace(b"\0", b"")
        for name in _CHARSET.findall(head) + _DECLARATION.findall(data, 0, _DECLARED_WITHIN):
            with suppress(LookupError, ValueError):
                if (label := name.decode().lower()) not in _ASCII:
                    return data.decode(_codec(label), "replace").encode()
    try:
        return InputFile(file.name, partial(io.BytesIO, data)).text().encode()
    except InputError:  # one stray byte must not stop a load of thousands of pages
        return data.decode(errors="replace").encode()
