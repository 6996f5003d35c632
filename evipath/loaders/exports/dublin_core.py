"""Dublin Core, as repositories deliver it over OAI-PMH."""

from __future__ import annotations

import re

from evipath.loaders.exports.elements import Deleted, deleted_in_harvest, read_records
from evipath.loaders.exports.records import Record, Tags
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.loaders.tree_paths import Element, text_of
from evipath.loaders.xpaths import local
from evipath.support.records import Corpus

TAGS = Tags(keywords="subject subjects", abstract="description", authors="creator")
_TERMS = ("{http://purl.org/dc/elements/1.1/}*", "{http://purl.org/dc/terms/}*")


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    return read_records(files, options, "Dublin Core", ("record", "dc"), _record, TAGS)


def _record(origin: str, element: Element) -> Record | Deleted:
    if deleted := deleted_in_harvest(element):
        return deleted
    given: dict[str, list[str]] = {}
    for term in (*element.iter(*_TERMS), *element.iterfind("{*}header/{*}setSpec")):
        if text := text_of(term):
            given.setdefault(local(term.tag), []).append(text)

    def at(*names: str) -> list[str]:
        return [text for name in names for text in given.get(name, ())]

    harvested = element.findtext("{*}header/{*}identifier", "").strip()
    addresses = [text for text in at("identifier") if re.match("https?://|urn:", text)]
    # A repository lists the day of deposit too, which is never the earlier.
    years = re.findall(r"\b[12]\d{3}\b", " ".join(at("issued") or at("date")))
    shared = {
        "title": at("title")[:1],
        "abstract": at("abstract") or at("description"),
        "keywords": at("subject"),
        "authors": at("creator"),
        "year": sorted(years)[:1],
        "doi": [text for text in at("identifier") if re.search(r"(?i)^10\.|doi", text)][:1],
        "ids": [text for text in at("identifier") if not re.search(r"(?i)^10\.|doi", text)],
        "key": [harvested] if harvested else addresses[:1],
    }
    values = {name: "\n".join(texts) for name, texts in given.items()}
    if harvested:
        values["header/identifier"] = harvested
    own = {name.lower(): texts for name, texts in given.items()}
    return Record(origin, own | shared | {"identifier": shared["key"]}, values=values)
