"""The queries that users run in Browser, where values cannot travel as parameters."""

from __future__ import annotations

import re
from pathlib import Path

from evipath.support.statements import named_queries

FILE = Path(__file__).with_name("queries.cypher")
# Browser decodes a link twice and splits statements itself, so most punctuation is not safe.
_UNSAFE = re.compile(r"[^\w .,:/()@-]")


def filled(name: str, **values: str) -> str:
    return re.sub(r"\$(\w+)", lambda slot: literal(values[slot[1]]), named_queries(FILE)[name])


def literal(text: str) -> str:
    """A Cypher string that also survives Browser's address bar and editor."""
    return f'"{_UNSAFE.sub(lambda found: _escaped(found[0]), text)}"'


def _escaped(character: str) -> str:
    # Neo4j expands \uXXXX before it parses, so that form of these two would still be syntax.
    if character in '\\"':
        return f"\\{character}"
    return "".join(f"\\u{unit}" for unit in character.encode("utf-16-be").hex(" ", 2).split())
