"""Titles and abstracts without the markup and the notices that databases leave in them."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable

NOTICE_CHARACTERS = 400

_ITEMS = re.compile(r"(?<!&amp);")
_ENTITY = re.compile(r"&#?\w+;")
_TAG = re.compile(
    r"""</?([A-Za-z][\w:.-]*+)(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++))*+\s*+/?>"""
)
_CLOSED = re.compile(r"</([\w:.-]++)\s*+>")
# These may stand inside a word. Any other tag parts two words.
_INLINE = re.compile(
    r"mml:\w+|(?:\w+:)?(?:i|b|u|a|em|strong|su[bp]|inf|scp?|span|font|small|tt|italic|bold"
    r"|underline|monospace|roman|(?:sub|super)script|emphasis|(?:named|styled)-content|m[ino])"
)
# Markup even where nothing closes it, as in an abstract that was cut short.
_SURELY_MARKUP = re.compile(
    r"i|b|em|strong|su[bp]|inf|scp|p|br|hr|h\d|li|div|img|abstract\w*|\w+:\w+"
)
_NO_ABSTRACT = re.compile(
    r"(?i)\W*(?:n[/.]?a|nan|null|none|no abstract(?: is)?(?: available| provided| found)?"
    r"|(?:abstract )?(?:not |un)available)?\W*"
)
_COPYRIGHT = re.compile(r"(?:^|(?<=[.\s]))(?:(?:Crown )?Copyright\b|©|\([Cc]\) ?\d{4})")
_VENDORS_MARK = re.compile(
    r"[\[(](?:ABSTRACT (?:FROM [A-Z]+|TRUNCATED[ A-Z\d]*)|PUBLICATION ABSTRACT)[\])] ?"
)
_VENDORS_NOTICES = [
    re.compile(pattern)
    for pattern in (
        r"Copyright of .{1,300}? is the property of ",
        r"\(Psyc[A-Za-z]+ Database Record",
        r"This article is protected by copyright\.",
    )
]


def plain(text: str) -> str:
    """On one line, without tags and entities."""
    if "<" in text:
        text = _without_tags(text)
    if "&" in text:
        escaped = "&lt;/" in text
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        text = _without_tags(text) if escaped else text
    return " ".join(text.replace("\0", "").split())


def items(lists: Iterable[str]) -> list[str]:
    """The distinct values of lists that semicolons part."""
    parts = (part for text in lists for part in _ITEMS.split(text))
    return list(dict.fromkeys(filter(None, map(plain, parts))))


def _without_tags(text: str) -> str:
    """What only looks like a tag stays, as the mean <n> does."""
    closed = set(_CLOSED.findall(text.lower()))

    def replacement(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        if name in closed or tag[0].endswith("/>") or _SURELY_MARKUP.fullmatch(name):
            return "" if _INLINE.fullmatch(name) else " "
        return tag[0]

    return _TAG.sub(replacement, text)


def without_notice(abstract: str) -> str:
    """The publisher's notice at the end says nothing of the subject, and gives the venue away."""
    for pattern in _VENDORS_NOTICES:
        if found := pattern.search(abstract):
            abstract = abstract[: found.start()].rstrip()
    if "ABSTRACT" in abstract:
        abstract = _VENDORS_MARK.sub("", abstract).rstrip()
    if len(abstract) < 40 and _NO_ABSTRACT.fullmatch(abstract):
        return ""
    for notice in _COPYRIGHT.finditer(abstract, max(0, len(abstract) - NOTICE_CHARACTERS)):
        if notice.start() and re.match(r".{0,25}(©|\d{4})", abstract[notice.start() :]):
            return abstract[: notice.start()].rstrip()
    return abstract
