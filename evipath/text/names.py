"""Compare authors, titles and venues across the ways in which databases write them."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "ı": "i", "ß": "ss", "æ": "ae"}
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
_INITIALS = re.compile(r"[A-Z]{1,4}|-?(?:[A-Z][a-z]?\.-?|[A-Z]-)+[A-Za-z]?\.?")
_PARTICLE = re.compile(r"(?i)van|von|de[rnl]?|d[aiu]|dos|della|l[ae]|te[rn]|el|al")
_NOT_A_NAME = re.compile(r"(?i)\s*\(\d+\)|,?\s\b(jr|sr)\b\.?|\[?(anonymous|no author[^]]*)]?|\*")
_GROUP = re.compile(
    r"(?i)(?:group|consortium|committee|commission|collaborat(?:ion|ive|ors)|investigators"
    r"|organi[sz]ation|association|society|network|council|team)"
)
_FILLERS = frozenset(["the", "of", "and", "on", "in", "for", "de", "la", "der", "und"])


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.translate(_PLAIN_LETTERS)))


def words_of(text: str) -> list[str]:
    return _WORD.findall(unaccented(text).casefold())


def letters(text: str) -> str:
    """What is left to compare, once case, accents, spaces and punctuation are gone."""
    return "".join(words_of(text))


@lru_cache(100_000)
def author(name: str) -> str:
    """ "Béron, Fanny", "BERON F", "Beron F.M." and "F. Béron" all give "Beron F"."""
    if "," not in name and _GROUP.fullmatch(name.rstrip().rpartition(" ")[2]):
        return " ".join(unaccented(name[:200]).split()).title()
    surname, comma, given = unaccented(_NOT_A_NAME.sub("", name[:200])).partition(",")
    parts = surname.split()
    if not comma or not given.strip():
        end = len(parts)
        while end > 1 and _INITIALS.fullmatch(parts[end - 1]):
            end -= 1
        if end < len(parts):
            parts, given = parts[:end], parts[end]
        elif len(parts) > 1:
            start = len(parts) - 1
            while start > 1 and _PARTICLE.fullmatch(parts[start - 1]):
                start -= 1
            parts, given = parts[start:], parts[0]
    surname = " ".join(parts)
    surname = surname.title() if surname.isupper() else surname
    return f"{surname} {letters(given)[:1].upper()}".strip() if letters(surname) else ""


@lru_cache(100_000)
def surname_and_initial(written: str) -> tuple[str, str]:
    """Of a name as `author` writes it. Databases cut a surname of several words differently."""
    surname, initial = (written[:-2], written[-1]) if written[-2:-1] == " " else (written, "")
    whole = letters(surname)
    return whole[-6:], initial


def same_author(one: str, other: str) -> bool:
    (surname, initial), (rival, other_initial) = map(surname_and_initial, (one, other))
    return surname == rival and (initial == other_initial or not initial or not other_initial)


def similar_titles(one: str, other: str) -> bool:
    first, second = set(words_of(one)) - _FILLERS, set(words_of(other)) - _FILLERS
    return len(first & second) >= 0.75 * max(len(first), len(second)) or (
        letters(one) == letters(other)
    )


@lru_cache(100_000)
def same_venue(one: str, other: str) -> bool:
    """Whether one abbreviates the other, as "JPN J APPL PHYS" does."""
    short, long = sorted(
        ([word for word in words_of(name) if word not in _FILLERS][:20] for name in (one, other)),
        key=lambda words: len("".join(words)),
    )
    at = found = 0
    for word in short:
        places = (place for place in range(at, len(long)) if _abbreviates(word, long[place]))
        if (place := next(places, None)) is not None:
            at, found = place + 1, found + 1
        elif len(word) == 1:  # Physical Review B is not Physical Review E
            return False
    return 3 * found >= 2 * len(short)


def _abbreviates(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    rest = iter(long)
    return short[0] == long[0] and all(letter in rest for letter in short)
