"""Records of tagged lines, through rispy."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rispy.parser import RisParser

from evipath.support.errors import InputError


class _EveryTag(dict[str, str]):
    """Makes rispy keep each tag, known or not, with all its lines."""

    def __missing__(self, tag: str) -> str:
        return tag.lower() if tag else ""

    def __contains__(self, tag: object) -> bool:
        return True


def whole(raw: dict[str, list[str]]) -> dict[str, str]:
    """The tags in capitals again, each with its lines."""
    return {tag.upper(): "\n".join(lines) for tag, lines in raw.items() if tag}


def tagged_records(
    text: str, name: str, parser: type[RisParser], start: str, end: str
) -> Iterator[tuple[str, dict[str, list[str]]]]:
    """Each record's origin and tags. `start` and `end` match the lines that enclose one."""
    # rispy passes over a record that has no start or no end, so they are paired off first.
    marks = re.findall(f"(?m)^(?:({start})|{end})", text)
    for place, opens in enumerate([*marks, "the end"]):
        if bool(opens) == bool(place % 2):
            fault = "no end (ER); the file is truncated or damaged" if opens else "no first line"
            raise InputError(f"{name}, record {place // 2 + 1}: it has {fault}")
    last_end = text.rfind("\nER")
    if marks and re.search(
        r"\n(?!EF|FN|VR)[A-Z][A-Z0-9]?( *-? *)?$", text[last_end + 3 :].rstrip()
    ):
        raise InputError(f"{name}, record {len(marks) // 2 + 1}: the file is truncated")
    lines = (line for line in text.split("\n") if line.strip())
    records = parser(mapping=_EveryTag(), list_tags=_EveryTag(), delimiter_tags_mapping={})
    for number, record in enumerate(records.parse_lines(lines), 1):
        listed = {tag: [of] if isinstance(of, str) else of for tag, of in record.items()}
        yield f"{name}, record {number}", listed
