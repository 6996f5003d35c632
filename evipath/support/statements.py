"""Files of named SQL or Cypher statements."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path


@cache
def named_queries(file: Path) -> dict[str, str]:
    """The statements of a .sql or .cypher file, each under its `name:` comment."""
    text = file.read_text("utf-8")
    _, *parts = re.split(r"^(?:--|//) name: (\w+)$", text, flags=re.MULTILINE)
    return {name: body.strip() for name, body in zip(parts[::2], parts[1::2], strict=True)}
