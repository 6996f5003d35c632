"""OpenAlex works: pages of the API, lists, single works, and the JSON Lines of its snapshots."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from evipath.loaders.exports.records import Record, corpus_of
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import Citation, Corpus
from evipath.text.identifiers import identifier

_WORK = re.compile(r'"id"\s*:\s*"https://openalex\.org/W')
_BETWEEN = re.compile(r"[\s,\[\]]*")


def read(file: InputFile, options: LoadOptions) -> Corpus:
    return corpus_of(_records(file), file.name, "OpenAlex", options)


def _records(file: InputFile) -> Iterator[Record]:
    text, decoder = file.text(), json.JSONDecoder(strict=False)
    at = number = 0
    while (gap := _BETWEEN.match(text, at)) and gap.end() < len(text):
        try:
            value, at = decoder.raw_decode(text, gap.end())
            for work in value.get("results", [value]):
                yield _record(f"{file.name}, record {number + 1}", work)
                number += 1
        except json.JSONDecodeError as error:
            begun = len(_WORK.findall(text, gap.end(), error.pos))
            raise InputError(
                f"{file.name}, record {number + max(begun, 1)} (line {error.lineno}): not whole "
                "JSON; the file is truncated or damaged"
            ) from None
        except (AttributeError, TypeError, ValueError, RecursionError):
            raise InputError(f"{file.name}, record {number + 1}: not an OpenAlex work") from None
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        raise InputError(f"{file.name}, record {number + 1}: the file is truncated")


def _record(origin: str, work: dict[str, Any]) -> Record:
    def found(*paths: str) -> list[str]:
        """The values at the first of the dotted paths that has any. Lists are gone through."""
        for path in paths:
            values: list[Any] = [work]
            for step in path.split("."):
                values = [value.get(step) for value in values if value]
                values = [v for each in values for v in (each if type(each) is list else [each])]
            if texts := [str(value) for value in values if value]:
                return list(map(_storable, texts))
        return []

    places = (work.get("abstract_inverted_index") or {}).items()
    work["abstract"] = work.get("abstract") or " ".join(
        word for _, word in sorted((at, word) for word, ats in places for at in ats)
    )
    values = _flattened(work)
    work["major"] = [term for term in work.get("mesh") or () if term.get("is_major_topic")]
    fields = {
        "title": found("title", "display_name"),
        "abstract": found("abstract"),
        "indexkeywords": found("keywords.display_name", "keywords.keyword"),
        "authors": found("authorships.author.display_name", "authorships.raw_author_name"),
        "venue": found("primary_location.source.display_name", "host_venue.display_name"),
        "year": found("publication_year"),
        "volume": found("biblio.volume"),
        "page": found("biblio.first_page"),
        "doi": found("doi", "ids.doi"),
        "pmid": found("ids.pmid"),
        "ids": found("id") + found("ids.pmcid"),
        "type": found("type"),
        "mesh": found("mesh.descriptor_name"),
        "majormesh": found("major.descriptor_name"),
        "topic": found("primary_topic.display_name") or found("topics.display_name")[:1],
        "topics": found("topics.display_name", "primary_topic.display_name"),
        "concepts": found("concepts.display_name"),
    }
    for level in "subfield", "field", "domain":
        fields[level] = found(f"primary_topic.{level}.display_name")
    cited = [Citation((identifier(id) or id,)) for id in found("referenced_works")]
    return Record(origin, fields, cited, values)


def _flattened(work: dict[str, Any]) -> dict[str, str]:
    """The abstract stands for its index of words."""
    lines: dict[str, list[str]] = {}

    def take(path: str, value: Any) -> None:
        if type(value) is dict:
            for name, inner in value.items():
                take(f"{path}/{name}", inner)
        elif type(value) is list:
            for inner in value:
                take(path, inner)
        elif value is not None and value != "":
            lines.setdefault(path, []).append(value if type(value) is str else json.dumps(value))

    for name in work:
        if name != "abstract_inverted_index":
            take(name, work[name])
    whole = ((path, "\n".join(texts)) for path, texts in lines.items())
    return {_storable(path): _storable(text) for path, text in whole}


def _storable(text: str) -> str:
    """Without the half of a surrogate pair that a text cut short may end in."""
    return text.encode(errors="replace").decode()
