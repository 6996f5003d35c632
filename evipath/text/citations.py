"""Make a `Citation` from fields, or from a reference as some database prints it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from evipath.support.records import Citation
from evipath.text.identifiers import identifier, identifiers_in, preferred_first
from evipath.text.names import author, unaccented

AUTHORS_KEPT = 3
LONGEST_REFERENCE = 2_000
LONGEST_PART = 400

_YEAR = r"(1[5-9]\d\d|20\d\d)"
_ANY_YEAR = re.compile(rf"(?<!\d){_YEAR}(?!\d)")
_LINKS = re.compile(r"https?://\S*|\b(?:DOI|doi)\b[:\s]*")
_WEB_OF_SCIENCE = re.compile(rf"(?:([^,]*+(?:, [A-Z][^,\d]*+)?), )?{_YEAR}, ([^,a-z]*+)(, .*)?")
_NAME = r"[^\W\d][^,.\d()]{0,40}?"
_INITIALS = r"(?:[A-Z][a-z]?\.(?:-?[A-Za-z]\.?(?![a-z]))*+ ?-?)++"
_AUTHOR = re.compile(
    rf"({_NAME}(?:,? {_INITIALS}| [A-Z]{{1,3}}(?: [A-Z])*+(?=[,.;])))(?:, Jr\.)?"
    r"(?:[,;.] ?|(?<=[. ])(?=\()|(?<=\. )|$)(?:& |and )?(?:[Ee]t al\.?,? ?)?"
)
_YEAR_THEN_SOURCE = re.compile(rf"(.*?)\({_YEAR}[a-z]?\)[.,]? (.+)")
_SOURCE_THEN_YEAR = re.compile(rf"(.*?),? ?\({_YEAR}\)")
_VANCOUVER = re.compile(rf"(.*?)[. ] ?{_YEAR}[^;:]{{0,12}};\s?(\w+)[^:]{{0,30}}(?::\s?(\w+))?")
_NUMBER = re.compile(r"[A-Za-z]*\d\w{0,20}")
_MARKED_VOLUME, _MARKED_PAGE = re.compile(r", V(\w+)"), re.compile(r", [Pp](\w+)")
_PAGES = re.compile(r"pp?\. ?(\w+)|(?:art\. no\. )(\w+)")
_VOLUME = re.compile(r"(?:[Vv]ol\. ?)?(?:[A-Z] ?)?(\d+)(?:-\d+| ?[A-Z])? ?(?:\(.*)?\.?")


def citation(
    ids: Iterable[str | None] = (),
    authors: Iterable[str] = (),
    year: str = "",
    volume: str = "",
    page: str = "",
    title: str = "",
    source: str = "",
    article: str = "",
) -> Citation:
    """From fields as they were written. `ids` are in their usual spelling already."""
    dated = _ANY_YEAR.search(year)
    return Citation(
        preferred_first(ids),
        tuple(islice(filter(None, map(author, authors)), AUTHORS_KEPT)),
        int(dated[1]) if dated else 0,
        _first_number(volume),
        _first_number(page),
        title[:LONGEST_PART].strip(" ,."),
        source[:LONGEST_PART].strip(" ,."),
        _first_number(article),
    )


def _first_number(text: str) -> str:
    """ "093903" and "93903" are one article number, and "R199-R222" starts at "r199"."""
    match = _NUMBER.search(text) if text else None
    return (match[0].lower().lstrip("0") or "0") if match else ""


def cited_in(text: str) -> list[Citation]:
    """The references of a list that semicolons or line ends part."""
    return [parsed(piece) for piece in re.split(r";\s+|\n", text) if piece.strip(" ;.")]


def parsed(reference: str) -> Citation:
    """The styles of Web of Science, Scopus (both), PubMed and APA. Any other keeps its words."""
    return _parsed(" ".join(reference[:LONGEST_REFERENCE].split()))


@lru_cache(20_000)  # The papers of one search cite the same works.
def _parsed(text: str) -> Citation:
    if " " not in text and (id := identifier(text)):
        return Citation((id,))
    ids, text = identifiers_in(text)
    text = _LINKS.sub("", text).strip(" ,.;")
    if match := _WEB_OF_SCIENCE.fullmatch(text):
        name, year, source, rest = match.groups("")
        volume, page = _MARKED_VOLUME.search(rest), _MARKED_PAGE.search(rest)
        numbers = volume[1] if volume else "", page[1] if page else ""
        return citation(ids, [name], year, *numbers, source=source)
    authors, at, plain = [], 0, unaccented(text)
    while match := _AUTHOR.match(plain, at):
        authors.append(match[1])
        at = match.end()
    return _after_the_authors(ids, authors, plain[at:].strip(" ,"))


def _after_the_authors(ids: list[str], authors: list[str], text: str) -> Citation:
    if match := _YEAR_THEN_SOURCE.fullmatch(text):
        title, year, rest = match.groups()
        if not _SOURCE_THEN_YEAR.fullmatch(rest):
            source, volume, page = _source_and_numbers(rest)
            return citation(ids, authors, year, volume, page, title, ", ".join(source))
    if match := _SOURCE_THEN_YEAR.fullmatch(text):
        words, volume, page = _source_and_numbers(match[1])
        venue = words.pop() if words and (volume or page or len(words) > 1) else ""
        return citation(ids, authors, match[2], volume, page, ", ".join(words), venue)
    if match := _VANCOUVER.match(text):
        before, year, volume, page = match.groups("")
        title, _, venue = before.rpartition(". ")
        return citation(ids, authors, year, volume, page, title, venue)
    return citation(ids, authors, text, title=text)


def _source_and_numbers(text: str) -> tuple[list[str], str, str]:
    """The parts before the first number; then the volume and the page, where there are any."""
    words: list[str] = []
    volume = ""
    for part in filter(None, map(str.strip, text.split(","))):
        if pages := _PAGES.match(part):
            return words, volume, pages[1] or pages[2]
        if volume:
            if span := re.fullmatch(r"(\d+)[-–]\d+\.?", part):  # APA has no "pp."
                first, last = map(int, re.findall(r"\d+", part))
                if last - first != 1:  # else a double issue
                    return words, volume, span[1]
        elif words and (number := _VOLUME.fullmatch(part.partition(". ")[0])):
            volume = number[1]
        else:
            words.append(part)
    return words, volume, ""


def written(cited: Citation) -> str:
    """A name for a work that has no identifier."""
    parts = (
        cited.authors[0] if cited.authors else "",
        str(cited.year or ""),
        (cited.title or cited.source)[:150],
        cited.volume and f"V{cited.volume}",
        cited.page and f"P{cited.page}",
    )
    return ", ".join(filter(None, parts)).replace("\0", "")
