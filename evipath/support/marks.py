"""How our own files begin, and the marks by which a store knows its sources again."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

SQLITE_FILE = b"SQLite format 3\0"
OWN_PAGE = "<!doctype html><!-- evipath -->"
EXPORT_COLUMNS = (
    "id", "label", "origin", "confidence", "title", "year", "authors", "venue", "doi",
)  # fmt: skip
CONFIDENCES = "confidences"
"""The column with one for each label, where a document may have several."""
ORIGINAL = " (original)"
"""Follows the name of a record's column where an export has one of that name."""
LABEL_KEYWORD, ORIGIN_KEYWORD = "evipath:", "evipath-origin:"
ID_NOTE, ID_FIELD = "evipath id:", "evipathid"
SMALL_MARKS = str.maketrans(",;", "\ufe50\ufe54")
"""For a class in BibTeX: Zotero cuts keywords at every comma and semicolon, even between braces."""
MAKER = "written by evipath"
MARK_BYTES = 4096
ANSWERS: dict[str, Literal["none", "skipped"]] = {
    "none": "none", "none of these": "none", "skip": "skipped", "skipped": "skipped",
}  # fmt: skip
"""What a person may write in a review in place of a class, and the mark that it sets."""

OwnTable = Literal["predictions", "review", "export"]
_PREDICTED = re.compile(r"(label|confidence)_\d+|stored")
_USERS_TEXT = re.compile(r"abstract|text|body|content|description|summary")
_OWN_BIBLIOGRAPHY = re.compile(rf"(?im)^N1 +- {ID_NOTE}|^[ \t]*{ID_FIELD} *=")


def own_table(headers: Iterable[str]) -> OwnTable | None:
    """Which of our tables this is, if any. Its user may have added columns."""
    names = [name for header in headers if (name := header.strip('" ').lower())]
    if tuple(names[: len(EXPORT_COLUMNS)]) == EXPORT_COLUMNS:
        return "export"
    if names[:1] == ["id"] and "stored" in names and {"predicted", "snippet"} & set(names):
        return "review"
    if names[:3] != ["id", "label", "confidence"]:
        return None
    # Other programs write these three too, before their texts.
    rest = names[3:]
    titled = rest[:1] in (["title"], ["name"], ["note"], [CONFIDENCES])
    titled = titled and not any(map(_USERS_TEXT.search, rest))
    return "predictions" if not rest or titled or _PREDICTED.fullmatch(rest[0]) else None


def is_own_table(head: bytes) -> bool:
    """Whether delimited text is ours, however a spreadsheet has saved it again."""
    header = re.match(r'(?:"?sep=.*\n)?([^\r\n]*)', _ascii(head[:MARK_BYTES]))
    return bool(header and own_table(re.split("[,;\t]", header[1])))


def is_own_bibliography(head: bytes) -> bool:
    return bool(_OWN_BIBLIOGRAPHY.search(_ascii(head)))


def _ascii(head: bytes) -> str:
    return head.replace(b"\0", b"").decode("ascii", "ignore")


def is_own_page(head: bytes) -> bool:
    return head.startswith(OWN_PAGE.encode())


def is_own_file(path: Path) -> bool:
    """A workbook and a Parquet file name their maker at their end, and text at its start."""
    with path.open("rb") as file:
        head = file.read(MARK_BYTES)
        if head.startswith((b"PK\3\4", b"PAR1")):
            file.seek(max(0, path.stat().st_size - MARK_BYTES))
            return MAKER.encode() in file.read()
    return is_own_table(head) or is_own_page(head) or is_own_bibliography(head)


def mark_of(place: str | Path) -> str:
    """A digest of a URL, or of where a path leads: a store that is passed on gives neither away."""
    real = place.expanduser().resolve() if isinstance(place, Path) else place
    return hashlib.sha256(os.fsencode(real)).hexdigest()[:16]
