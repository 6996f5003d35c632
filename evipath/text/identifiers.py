"""One spelling for each identifier of a work, however it was written."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable
from urllib.parse import unquote

# The order is that of preference for a document's id. Each pattern fits one spelling only.
_KINDS = re.compile(r"(10\.\d{4,9}/)|(pmid:)|(W\d+$)|(WOS:)|(2-s2\.0-)|(PMC\d+$)")
OTHER = _KINDS.groups + 1
DOI = 1

_DOI = re.compile(r"10\.\d{4,9}(?:/|%2[fF])[^\s\"]+")
_DOI_LEAD = re.compile(
    r"(?i)(?:(?:https?://)?(?:dx[.-]|www\.)?doi[.-]org[\w.:-]*/+|(?:info:|urn:)?doi[\s:/]*)*"
)
_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), prefix)
    for pattern, prefix in (
        (r"(?:pmid|pubmed|medline)[\s:]*0*(\d+)", "pmid:"),
        (r"(?:https?://)?(?:pubmed\.ncbi[\w.]+|www\.ncbi[\w.]+/pubmed)/(\d+)/?", "pmid:"),
        (r"(?:(?:https?://)?(?:api\.)?openalex\.org/(?:works/)?|openalex:)W(\d+)", "W"),
        (r"W(\d{5,})", "W"),
        (r"(?:WOS|ISI):(\w+)", "WOS:"),
        (r"(?:.*\beid=)?2-s2\.0-(\d+)(?:&.*)?", "2-s2.0-"),
        (r"(?:https?://\S+/)?PMC(\d+)/?", "PMC"),
    )
]
_PMID_IN_TEXT = re.compile(r"(?i)\b(?:pmid|pubmed)[\s:]*(\d+)")
LONGEST = 300


def identifier(text: str) -> str | None:
    """The usual spelling, if the whole text is a DOI, a PMID or a database's id."""
    text = text.strip()
    if len(text) > LONGEST:
        return None
    lead = _DOI_LEAD.match(text)
    if lead and (doi := _DOI.fullmatch(text, lead.end())):
        return _tidy_doi(doi[0])
    for pattern, prefix in _SPELLINGS:
        if match := pattern.fullmatch(text):
            return prefix + match[1].upper()
    return None


def pmid(text: str) -> str | None:
    """From a field that is known to hold one, so that a bare number will do."""
    return identifier(re.sub(r"^(\d+)(\.0)?$", r"pmid:\1", text.strip()))


def identifiers_in(text: str) -> tuple[list[str], str]:
    """The DOIs and PMIDs in running text, and the text without them."""
    found = [_tidy_doi(doi) for doi in _DOI.findall(text) if len(doi) <= LONGEST]
    if found:
        text = _DOI.sub("", text)
    if numbers := _PMID_IN_TEXT.findall(text):
        text = _PMID_IN_TEXT.sub("", text)
    return found + [f"pmid:{number}" for number in numbers], text


def kind_of(id: str) -> int:
    match = _KINDS.match(id)
    return match.lastindex or OTHER if match else OTHER


def preferred_first(ids: Iterable[str | None]) -> tuple[str, ...]:
    distinct = set(filter(None, ids))
    return tuple(sorted(distinct, key=lambda id: (kind_of(id), id)) if distinct else ())


def _tidy_doi(doi: str) -> str:
    """A DOI may hold brackets, but one that it never opened belongs to the text around it."""
    doi = html.unescape(unquote(doi)).replace("\\_", "_").lower().rstrip(".,;:")
    doi = re.sub("[\u2010-\u2015\u2212]", "-", doi)  # as typesetters print a hyphen
    doi = re.sub("/+", "/", doi, count=1)  # some publishers once doubled the first slash
    doi = re.sub("[\u00ad\u200b-\u200d\ufeff]", "", doi)  # unseen places to break a line
    for opening, closing in "()", "[]", "{}", "<>":
        if doi.endswith(closing) and doi.count(closing) > doi.count(opening):
            doi = doi[:-1].rstrip(".,;:")
    return doi
