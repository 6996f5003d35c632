"""Which fields of an export hold a reviewer's decisions, and what they say of each record."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cache

from evipath.loaders.decisions import decision_among, decision_in, without_decisions
from evipath.loaders.exports.prose import items, plain

DECISION = "decision"
DECIDED_IN = "decision:"
"""Before a field's name: the labels that the field gives, once its decisions are read."""

# In the order in which they count. A field of the first kind holds nothing else.
_OWN_FIELD = re.compile(r"decision|label|lb|[cu][1-8]|(?:custom|user)[1-8a-f]")
_NOTES = re.compile(r"n1|rn|(?:research)?notes?|annote|annotation|comments?|extra")
_TAGS = re.compile(r"keywords|(?:manual|mendeley)?tags|groups")
_KINDS = (_OWN_FIELD, _NOTES, _TAGS)
_FROM_A_TOOL = re.compile(r"RAYYAN-|(?i:ASReview)")

Fields = dict[str, list[str]]


def take_decisions(records: Sequence[Fields], present: Collection[str]) -> list[str]:
    """Give the records their `decision`, and take it out of their keywords, which are tidy.

    Returns the fields that held decisions.
    """
    holders = []
    for kind in _KINDS:
        for name in sorted(filter(kind.fullmatch, present)):
            values = [_parts(fields, name, kind) for fields in records]
            if decisions := _decisions(values, kind):
                holders.append(name)
                for fields, given, decision in zip(records, values, decisions, strict=True):
                    fields[DECIDED_IN + name] = _labels(given, decision, kind)
                    if decision and not fields.get(DECISION):
                        fields[DECISION] = _labels(given, decision, kind)
                    if name == "keywords":
                        fields[name] = without_decisions(given)
    if holders:
        for fields in records:
            fields.setdefault(DECISION, [])
            if DECISION in holders and not fields[DECIDED_IN + DECISION]:
                fields[DECIDED_IN + DECISION] = _undisputed(fields[DECISION])
    return holders


def _undisputed(values: list[str]) -> list[str]:
    return values if decision_among(values) else []


def _parts(fields: Fields, name: str, kind: re.Pattern[str]) -> list[str]:
    given = fields.get(name, [])
    if name == "keywords" or not given:
        return given
    if kind is not _NOTES:
        return items(line for value in given for line in value.split("\n"))
    notes = [note for note in given if not note.startswith("References:")]
    lines = (line for note in notes if "\n" in note for line in note.split("\n"))
    return [plain(note) for note in (*notes, *lines)]


def _decisions(values: list[list[str]], kind: re.Pattern[str]) -> list[str | None]:
    """Of each record; or none, if the field is used for something else."""
    stated = cache(decision_in)
    found = [[text for text in given if stated(text) is not None] for given in values]
    if not any(found):
        return []
    decisions = [decision_among(texts) for texts in found]
    decided = sum(any(map(stated, texts)) for texts in found)
    if any(_FROM_A_TOOL.search(text) for texts in found for text in texts):
        return decisions
    if kind is _OWN_FIELD:
        return decisions if decided and 2 * sum(map(bool, found)) > sum(map(bool, values)) else []
    # "Conflict" is a subject too, and one author in a thousand has "relevant" for a keyword.
    return decisions if decided > 1 or 20 * decided >= len(values) else []


def _labels(given: list[str], decision: str | None, kind: re.Pattern[str]) -> list[str]:
    """In a field of its own, a class keeps its spelling, and may be no decision at all."""
    if kind is _OWN_FIELD and (decision is None or [*map(str.lower, given)] == [decision]):
        return given
    return [decision] if decision else []
