"""EndNote's tagged text, .enw, which Google Scholar and many publishers write too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from evipath.loaders.exports import ris
from evipath.loaders.exports.records import corpus_of
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.records import Corpus

FORMAT = "EndNote tagged"
TAGS = ris.TAGS
# Each field has the tag that EndNote gives it in RIS, so that the two are read alike.
_AS_RIS = {
    "%0": "ty", "%A": "au", "%T": "ti", "%J": "jf", "%B": "t2", "%S": "t3", "%D": "py", "%8": "da",
    "%V": "vl", "%N": "is", "%P": "sp", "%X": "ab", "%K": "kw", "%R": "do", "%U": "ur", "%M": "an",
    "%Z": "n1", "%<": "rn", "%F": "lb", "%9": "m3", "%E": "a2", "%I": "pb", "%C": "cy", "%@": "sn",
    "%G": "la", "%+": "ad", "%~": "db", "%W": "dp", "%1": "c1", "%2": "c2", "%3": "c3", "%4": "c4",
    "%#": "c5", "%$": "c6", "%]": "c7", "%O": "j2", "%!": "st", "%>": "l1", "%L": "cn", "%7": "et",
}  # fmt: skip
_LINE = re.compile(r"(%\S)(?:\s+(.*))?")


def read(file: InputFile, options: LoadOptions) -> Corpus:
    def tag(name: str | None) -> str | None:
        return name and _AS_RIS.get(name, name)

    text = options.text and [_AS_RIS.get(name, name) for name in options.text]
    options = replace(options, id=tag(options.id), label=tag(options.label), text=text)
    raws = enumerate(_raws(file.text().replace("\xa0", " ")), 1)
    records = (ris.record(f"{file.name}, record {number}", raw) for number, raw in raws)
    return corpus_of(records, file.name, FORMAT, options, TAGS)


def _raws(text: str) -> Iterator[dict[str, list[str]]]:
    """A blank line parts records, but also the paragraphs of an abstract."""
    raw: dict[str, list[str]] = {}
    values, after_blank = [""], False
    for line in text.split("\n"):
        if tagged := _LINE.fullmatch(line.lstrip("\ufeff").rstrip()):
            tag = _AS_RIS.get(tagged[1], tagged[1].lower())
            if tag in raw and (tag == "ty" or (after_blank and tag == next(iter(raw)))):
                yield raw
                raw = {}
            values = raw.setdefault(tag, [])
            values.append(tagged[2] or "")
        elif line.strip():
            values[-1] += ris.LINE_BREAK + line.rstrip()
        after_blank = not line.strip()
    if raw:
        yield raw
