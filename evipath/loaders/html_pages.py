"""The text and links of one HTML page, whatever its encoding and however broken its tags."""

from __future__ import annotations

import codecs
import io
import re
import secrets
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from lxml import etree

from evipath.errors import InputError
from evipath.loaders.files import InputFile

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
# What browsers take these declarations to mean. A page that ASCII can read is not in UTF-16.
_MEANT = {"iso8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "utf-16": "utf-8"}

# Random, so that no page holds them.
_PART, _ITEM = (f"[{secrets.token_hex(6)}]" for _ in range(2))
_HEADINGS = "h1|h2|h3|h4|h5|h6"
_UNSEEN = "script|style|template|title|noframes|noembed|iframe"
_INLINE = "a|abbr|b|big|blink|cite|code|em|font|i|mark|small|span|strong|sub|sup|tt|u|wbr"


def _text_templates(mode: str, leaving: str) -> str:
    """Text as a reader sees it: any tag but an inline one parts words."""
    inner = f'<apply-templates mode="{mode}"/>'
    return f"""
    <template mode="{mode}" match="*"><text> </text>{inner}<text> </text></template>
    <template mode="{mode}" match="{_INLINE}">{inner}</template>
    <template mode="{mode}" match="{leaving}" priority="1"><text> </text></template>"""


# XSLT walks the tree in C and without the GIL. It gives six parts, of which three are lists.
_STYLESHEET = f"""
<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
  <output method="text" encoding="utf-8"/>
  <template match="/">
    <value-of select="normalize-space(descendant::title[not(ancestor::svg)][1])"/>
    <text>{_PART}</text>
    <value-of select="descendant::base[@href][1]/@href"/>
    <text>{_PART}</text>
    <variable name="body"><apply-templates mode="body"/></variable>
    <value-of select="normalize-space($body)"/>
    <text>{_PART}</text>
    <for-each select="{"|".join(f"descendant::{h}" for h in _HEADINGS.split("|"))}">
      <variable name="text"><apply-templates mode="heading"/></variable>
      <value-of select="normalize-space($text)"/><text>{_ITEM}</text>
    </for-each>
    <text>{_PART}</text>
    <for-each select="descendant::a/@href">
      <variable name="text"><apply-templates select="../node()" mode="anchor"/></variable>
      <value-of select="."/><text>{_ITEM}</text>
      <value-of select="normalize-space($text)"/><text>{_ITEM}</text>
    </for-each>
    <text>{_PART}</text>
    <for-each select="descendant::area/@href|descendant::frame/@src|descendant::iframe/@src">
      <value-of select="."/><text>{_ITEM}</text>
    </for-each>
  </template>
  {_text_templates("body", f"{_UNSEEN}|{_HEADINGS}|a[@href]")}
  {_text_templates("heading", f"{_UNSEEN}|{_HEADINGS}")}
  {_text_templates("anchor", f"{_UNSEEN}|a[@href]")}
</stylesheet>"""


class Page(NamedTuple):
    title: str
    base: str
    body: str
    headings: list[str]
    anchors: list[str]
    hrefs: list[str]
    """One for each anchor, then those of frames and image maps."""
    cut_short: bool = False


def parse_pages(files: list[InputFile]) -> list[Page]:
    """Each call has its own parser, so calls in several threads run side by side."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True, collect_ids=False
    )
    extract = etree.XSLT(etree.XML(_STYLESHEET), access_control=etree.XSLTAccessControl.DENY_ALL)
    pages = []
    for file in files:
        try:
            root = etree.fromstring(_as_utf8(file) or b" ", parser)
            parts = [""] * 6 if root is None else str(extract(root.getroottree())).split(_PART)
        except etree.LxmlError as error:
            raise InputError(f"{file.name}: not readable as HTML: {error}") from error
        title, base, body = parts[:3]
        headings, links, frames = (part.split(_ITEM)[:-1] for part in parts[3:])
        cut_short = bool(parser.error_log.filter_from_fatals())
        pages.append(Page(title, base, body, headings, links[1::2], links[::2] + frames, cut_short))
    return pages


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
                encoding = codecs.lookup(name.decode()).name
                if encoding != "ascii":
                    return data.decode(_MEANT.get(encoding, encoding), "replace").encode()
    try:
        return InputFile(file.name, partial(io.BytesIO, data)).text().encode()
    except InputError:  # one stray byte must not stop a load of thousands of pages
        return data.decode(errors="replace").encode()
