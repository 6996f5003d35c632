"""Screening decisions, as review tools and reference managers write them in notes and tags."""

from __future__ import annotations

import re

_UNDECIDED = (
    r"maybe|undecided|unsure|unclear|uncertain|conflict|unscreened|not[ _-]?s(?:cr)?een(?:ed)?"
)
_VERDICT = r"(?:in|ex)clu(?:ded?|sion)|(?:ir|not[ _-]?|non-?)?relevant"
_STAGE = (
    r"(?:covidence|screening|screened|decision|status|full[ _-]?text|abstract|title|tiab|ft|ta)"
)
# A whole tag. "Inclusion" and "exclusion" alone are subjects, as in "social inclusion".
_TAG = re.compile(
    rf"(?i)[\W_]*(?:{_STAGE}[\W_]+){{0,3}}(?!(?:in|ex)clusion\b)(?:({_VERDICT})|{_UNDECIDED})"
    rf"(?:[\W_]+{_STAGE}){{0,3}}(?:\s*[:(].*|\s+[-\u2013]\s.*|[\W_]*)"
)
_RAYYAN = re.compile(r"RAYYAN-INCLUSION:\s*\{([^{}]*)")
_VOTE = re.compile(r"(?:=>|=&gt;|:)[\s\"'\\]*(?:&quot;)?(\w+)")
_ASREVIEW = re.compile(r"(?i)ASReview\\?_(relevant|irrelevant|not\\?_seen)")
_COVIDENCE = re.compile(r"(?:^|[;|\n])\s*Exclusion reason:")
_WORKFLOW = re.compile(r"RAYYAN-[A-Z-]+:|USER-NOTES:|(?i:ASReview\\?_)")


def decision_in(text: str) -> str | None:
    """The label that a note or tag states; "" if undecided or disputed; None if no decision.

    >>> decision_in('Cited By: 3 | RAYYAN-INCLUSION: {"Ada"=>"Excluded"}')
    'Excluded'
    >>> decision_in("ASReview_not_seen"), decision_in("social inclusion")
    ('', None)
    """
    if blocks := _RAYYAN.findall(text):
        votes = {vote.capitalize() for block in blocks for vote in _VOTE.findall(block)}
        return _agreed({{"True": "Included", "False": "Excluded"}.get(v, v) for v in votes})
    if marks := _ASREVIEW.findall(text):
        return _agreed({mark.lower() for mark in marks})
    if _COVIDENCE.search(text):
        return "Excluded"
    if len(text) < 200 and (tag := _TAG.fullmatch(text.strip())):
        return (tag[1] or "").lower()
    return None


def without_decisions(values: list[str]) -> list[str]:
    """The tags or notes that neither state a decision nor come from a screening tool."""
    return [text for text in values if decision_in(text) is None and not _WORKFLOW.search(text)]


def decision_among(values: list[str]) -> str | None:
    """As `decision_in`, of all the tags or notes of one record."""
    stated = {found for text in values if (found := decision_in(text)) is not None}
    if not stated:
        return None
    verdicts = sorted(stated - {""})
    sides = {label.lower().startswith(("in", "rel")) for label in verdicts}
    return verdicts[0] if len(sides) == 1 else ""


def _agreed(votes: set[str]) -> str:
    decided = votes <= {"Included", "Excluded", "relevant", "irrelevant"}
    return next(iter(votes)) if decided and len(votes) == 1 else ""
