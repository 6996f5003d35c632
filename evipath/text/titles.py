"""The small differences between two titles that tell whether they are of one paper."""

from __future__ import annotations

import re

from evipath.text.names import letters, words_of

_NUMERALS = (
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
    "one two three four five six seven eight nine ten",
    "first second third fourth fifth sixth seventh eighth ninth tenth",
)
_NUMBERS = {word: str(n) for words in _NUMERALS for n, word in enumerate(words.split(), 1)}
_NUMBER = re.compile(r"\d+|(?<=\bpart )[a-h]\b")
_SEQUELS = frozenset(["erratum", "corrigendum", "correction", "reply", "comment", "retraction"])
_SUBTITLE = re.compile(r"[:.?;] | [-–—=] |[\[(]")


def numbered_apart(one: str, other: str) -> bool:
    """Whether each has a number that the other lacks, as parts I and II do."""
    if letters(one) == letters(other):
        return False
    first, second = _numbers(one), _numbers(other)
    return bool(first - second and second - first)


def same_markers(one: str, other: str) -> bool:
    """Whether neither has a number, or a word such as "reply", that the other lacks."""
    first, second = (_numbers(t) | _SEQUELS.intersection(words_of(t)) for t in (one, other))
    return first == second or letters(one) == letters(other)


def shortens(one: str, other: str) -> bool:
    """Whether one is the other, cut short or without its subtitle or translation."""
    short, long = sorted((one, other), key=len)
    is_cut = len(words_of(short)) > 3 and letters(short) in letters(long)
    return is_cut or letters(short) in map(letters, _SUBTITLE.split(long))


def _numbers(title: str) -> set[str]:
    return set(_NUMBER.findall(" ".join(_NUMBERS.get(word, word) for word in words_of(title))))
