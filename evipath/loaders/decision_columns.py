"""Columns that hold a reviewer's decisions, alone or among notes and tags."""

from __future__ import annotations

import re
from collections.abc import Sequence

from evipath.loaders.decisions import decision_among, decision_in, without_decisions
from evipath.loaders.paper_columns import DECISION, NOTES

_ITEMS = re.compile(r"[;|\n]")
_YES_OR_NO = re.compile(r"(?i)-?[01](\.0)?|yes|no|true|false|y|n")


def verdicts_in(name: str, cells: Sequence[str]) -> list[str] | None:
    """Each row's decision, empty where there is none; None unless the column holds only those."""
    if not DECISION.fullmatch(name):
        return None
    distinct = set(cells) - {""}
    if not all(_YES_OR_NO.fullmatch(cell) or decision_in(cell) is not None for cell in distinct):
        return None
    spelt = {cell: cell.removesuffix(".0") for cell in distinct if decision_in(cell) != ""}
    found = {cell: label for cell, label in spelt.items() if label != "-1"}  # ASReview's "not seen"
    return [found.get(cell, "") for cell in cells]


def decisions_in(name: str, cells: Sequence[str]) -> list[str] | None:
    """As `verdicts_in`, and also from among notes or tags."""
    if not NOTES.fullmatch(name):
        return verdicts_in(name, cells)
    stated = {cell: decision_among(_ITEMS.split(cell)) for cell in set(cells)}
    decided = sum(bool(stated[cell]) for cell in cells)
    # One author in a thousand has "relevant" for a keyword.
    if not decided or (name == "keywords" and 20 * decided < len(cells)):
        return None
    return [stated[cell] or "" for cell in cells]


def other_tags(cell: str) -> str:
    """A cell of tags without those that are decisions."""
    tags = _ITEMS.split(cell)
    kept = without_decisions(tags)
    return cell if len(kept) == len(tags) else ";".join(kept).strip()
