"""Columns that hold a reviewer's decisions, alone or among notes and tags."""

from __future__ import annotations

import re
from collections.abc import Sequence

from evipath.loaders.decisions import decision_among, decision_in, without_decisions
from evipath.loaders.paper_columns import DECISION, NOTES

_ITEMS = re.compile(r"[;|\n]")
_YES_OR_NO = re.compile(r"(?i)-?[01](\.0)?|yes|no|true|false|y|n")


def decisions_in(name: str, cells: Sequence[str]) -> list[str] | None:
    """Each row's decision, empty where there is none; None if the column holds no decisions."""
    distinct = set(cells) - {""}
    if DECISION.fullmatch(name):
        if not all(_YES_OR_NO.fullmatch(c) or decision_in(c) is not None for c in distinct):
            return None
        spelt = {cell: cell.removesuffix(".0") for cell in distinct if decision_in(cell) != ""}
        found = {cell: label for cell, label in spelt.items() if label != "-1"}
    elif NOTES.fullmatch(name):
        stated = {cell: decision_among(_ITEMS.split(cell)) for cell in distinct}
        found = {cell: label for cell, label in stated.items() if label is not None}
        if not found:
            return None
    else:
        return None
    return [found.get(cell, "") for cell in cells]


def other_tags(cell: str) -> str:
    """A cell of tags without those that are decisions."""
    tags = _ITEMS.split(cell)
    kept = without_decisions(tags)
    return cell if len(kept) == len(tags) else ";".join(kept).strip()
