"""How our own files begin, and the marks by which a store knows its sources again."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

SQLITE_FILE = b"SQLite format 3\0"
OWN_PAGE = "<!doctype html><!-- evipath -->"
_OWN_TABLE = re.compile(
    rb'(\xef\xbb\xbf)?"?id"?,'
    rb'("?label"?,"?confidence"?(\r?\n|,"?(label_2|title))|"?stored"?,"?predicted)'
)


def is_own_table(head: bytes) -> bool:
    return bool(_OWN_TABLE.match(head))


def is_own_page(head: bytes) -> bool:
    return head.startswith(OWN_PAGE.encode())


def mark_of(place: str | Path) -> str:
    """A digest of a URL, or of where a path leads: a store that is passed on gives neither away."""
    real = place.expanduser().resolve() if isinstance(place, Path) else place
    return hashlib.sha256(os.fsencode(real)).hexdigest()[:16]
