"""Records of tagged lines, through rispy, and the identifiers that their tags may hold."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from rispy.parser import RisParser

from evipath.loaders.bad_records import bad_record
from evipath.support.errors import InputError
from evipath.text import identifiers

_RUNNING_NUMBER = re.compile(r"(?i)(?:RN|ref|rec|record|item|bib|id)?[\s#_:-]*\d{1,6}")
_NAMED_AGAIN = re.compile(r"(?i)^PMCID:\s*")


class _EveryTag(dict[str, str]):
    """Makes rispy keep each tag, known or not, with all its lines."""

    def __missing__(self, tag: str) -> str:
        return tag.lower() if tag else ""

    def __contains__(self, tag: object) -> bool:
        return True


def whole(raw: dict[str, list[str]]) -> dict[str, str]:
    """The tags in capitals again, each with its lines."""
    return {tag.upper(): "\n".join(lines) for tag, lines in raw.items() if tag}


def is_running_number(key: str) -> bool:
    """Every library of a reference manager has its own record 12, or RN12."""
    return bool(_RUNNING_NUMBER.fullmatch(key.strip()))


def stray_ids(values: Iterable[str], has_doi: bool) -> list[str]:
    """Identifiers that are a whole line of a link or a note. Two of a kind may be others' ids."""
    kinds: dict[int, set[str]] = {}
    for line in (line for value in values for line in value.split("\n")):
        if id := identifiers.identifier(_NAMED_AGAIN.sub("", line.strip())):
            kinds.setdefault(identifiers.kind_of(id), set()).add(id)
    if has_doi:
        kinds.pop(identifiers.DOI, None)
    return [id for ids in kinds.values() if len(ids) == 1 for id in ids]


def tagged_records(
    text: str, name: str, parser: type[RisParser], start: str, end: str
) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Each record's origin and tags. `start` and `end` match the lines that enclose one."""
    reader = parser(mapping=_EveryTag(), list_tags=_EveryTag(), delimiter_tags_mapping={})
    for origin, piece in _enclosed("\n" + text, name, start, end):
        for record in reader.parse_lines(filter(str.strip, piece.split("\n"))):
            yield origin, {tag: [of] if isinstance(of, str) else of for tag, of in record.items()}


def _enclosed(text: str, name: str, start: str, end: str) -> Iterator[tuple[str, str]]:
    """rispy passes over a record that has no start or no end, so they are paired off first."""

    def refuse(fault: str) -> None:
        bad_record(InputError(f"{name}, record {number}: {fault}"))

    no_end = "it has no end (ER); the file is truncated or damaged"
    number, opened, closed = 0, None, 0
    for mark in re.finditer(f"(?m)\n(?:({start})|{end})", text):
        if mark[1]:
            if opened is not None:
                refuse(no_end)
            number, opened = number + 1, mark.start()
        elif opened is None:
            number += 1
            refuse("it has no first line")
        else:
            yield f"{name}, record {number}", text[opened : mark.end()]
            opened, closed = None, mark.start() + len("\nER")
    if opened is not None:
        refuse(no_end)
    elif number and re.search(r"\n(?!E[FR]|FN|VR)[A-Z][A-Z0-9]?( *-? *)?$", text[closed:].rstrip()):
        number += 1
        refuse("the file is truncated")
