"""What the patterns that tell formats apart have in common."""

from __future__ import annotations

from evipath.loaders.files import InputFile

PROLOG = rb"(?:\s|<\?.*?\?>|<!--.*?-->)*+"
JSON_START = rb"(?s)[\s\[]*+\{\s*+"


def xml_root(root: bytes) -> bytes:
    doctype = rb"(?:<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>" + PROLOG + rb")?"
    return rb"(?s)" + PROLOG + doctype + root


def plain_head(file: InputFile) -> bytes:
    """Without a byte order mark and the zeros of UTF-16, an ASCII signature fits any encoding."""
    return file.head.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
