"""Choose among a class's names in several languages."""

from __future__ import annotations

from collections.abc import Iterable

Name = tuple[str, str]
"""A language tag, which may be empty, and a text."""

# ISO 639 codes of the languages that have a stemmer.
CODES = {
    "arabic": "ar ara",
    "armenian": "hy hye arm",
    "basque": "eu eus baq",
    "catalan": "ca cat",
    "czech": "cs ces cze",
    "danish": "da dan",
    "dutch": "nl nld dut",
    "dutch_porter": "nl nld dut",
    "english": "en eng",
    "esperanto": "eo epo",
    "estonian": "et est",
    "finnish": "fi fin",
    "french": "fr fra fre",
    "german": "de deu ger",
    "greek": "el ell gre",
    "hindi": "hi hin",
    "hungarian": "hu hun",
    "indonesian": "id ind",
    "irish": "ga gle",
    "italian": "it ita",
    "lithuanian": "lt lit",
    "nepali": "ne nep",
    "norwegian": "no nb nn nor nob nno",
    "persian": "fa fas per",
    "polish": "pl pol",
    "portuguese": "pt por",
    "romanian": "ro ron rum",
    "russian": "ru rus",
    "serbian": "sr srp",
    "sesotho": "st sot",
    "spanish": "es spa",
    "swedish": "sv swe",
    "tamil": "ta tam",
    "turkish": "tr tur",
    "yiddish": "yi yid",
}


class Preference:
    """The collection's language, then no language, then English, then any other."""

    def __init__(self, language: str):
        tags = dict.fromkeys([*CODES.get(language.lower(), "").split(), "", "en", "eng"])
        self._ranks = {tag: rank for rank, tag in enumerate(tags)}

    def ordered(self, names: Iterable[Name]) -> list[str]:
        """The distinct texts, the best first, whatever their order in the file."""
        texts = (" ".join(text.split()) for _, text in sorted(names, key=self._rank))
        return list(dict.fromkeys(filter(None, texts)))

    def _rank(self, name: Name) -> tuple[int, Name]:
        return self._ranks.get(name[0].lower().partition("-")[0], len(self._ranks)), name
