"""What the JSON exports share: records alone, in lists, in an API's pages, or one on each line."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from evipath.loaders.bad_records import bad_record
from evipath.loaders.exports.records import Record
from evipath.loaders.files import InputFile
from evipath.support.errors import InputError

Object = dict[str, Any]

_BETWEEN = re.compile(r"[\s,\[\]]*")
_INDENT = re.compile(r"\n[ \t]*\Z")
_MISSHAPEN = AttributeError, LookupError, TypeError, ValueError, RecursionError


def records_in(
    file: InputFile,
    kind: str,
    listed: Callable[[Object], list[Object]],
    record: Callable[[str, Object], Record],
    mark: str,
) -> Iterator[Record]:
    """`listed` takes the records out of a page. `mark` is a pattern that each record has once."""
    text, decoder = file.text(), json.JSONDecoder(strict=False)
    at = number = 0
    while (gap := _BETWEEN.match(text, at)) and (start := gap.end()) < len(text):
        try:
            value, at = decoder.raw_decode(text, start)
            items: list[Any] = list(listed(value))
        except json.JSONDecodeError as error:
            at = _next_like(text, start)
            number += max(len(re.findall(mark, text[start : min(at, error.pos)])), 1)
            bad_record(
                InputError(
                    f"{file.name}, record {number} (line {error.lineno}): not whole JSON; the file "
                    "is truncated or damaged"
                    + ("" if at < len(text) else ", and is lost from the start of that object")
                )
            )
            if at == len(text):
                return
            continue
        except _MISSHAPEN:
            at, items = at if at > start else _next_like(text, start), [None]
        for item in items:
            number += 1
            origin = f"{file.name}, record {number}"
            try:
                yield record(origin, item)
            except _MISSHAPEN:
                bad_record(InputError(f"{origin}: not {kind}"))
    if re.match(r"\s*\[", text) and not text.rstrip().endswith("]"):
        bad_record(InputError(f"{file.name}, record {number + 1}: the file is truncated"))


def _next_like(text: str, start: int) -> int:
    """Where the next object begins that is indented as the one at `start` is."""
    indent = _INDENT.search(text[max(0, start - 80) : start])
    at = text.find((indent[0] if indent else "\n") + "{", start)
    return len(text) if at < 0 else at


def values_at(item: Object, *paths: str) -> list[str]:
    """The values at the first of the dotted paths that has any. Lists are gone through."""
    for path in paths:
        values: list[Any] = [item]
        for step in path.split("."):
            values = [value.get(step) for value in values if value]
            values = [v for each in values for v in (each if type(each) is list else [each])]
        if texts := [str(value) for value in values if value]:
            return list(map(storable, texts))
    return []


def flattened(item: Object, without: str = "") -> dict[str, str]:
    lines: dict[str, list[str]] = {}

    def take(path: str, value: Any) -> None:
        if type(value) is dict:
            for name, inner in value.items():
                take(f"{path}/{name}", inner)
        elif type(value) is list:
            for inner in value:
                take(path, inner)
        elif value is not None and value != "":
            text = value if type(value) is str else str(value).lower()  # JSON writes "true".
            lines.setdefault(path, []).append(text)

    for name in item:
        if name != without:
            take(name, item[name])
    whole = ((path, "\n".join(texts)) for path, texts in lines.items())
    return {storable(path): storable(text) for path, text in whole}


def storable(text: str) -> str:
    """Without the half of a surrogate pair that a text cut short may end in."""
    return text if text.isascii() else text.encode(errors="replace").decode()
