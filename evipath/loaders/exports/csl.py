"""CSL-JSON, as Zotero and Pandoc write it, and the works of Crossref's API, which extend it."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from evipath.loaders.columns import key
from evipath.loaders.exports.objects import Object, flattened, records_in, storable, values_at
from evipath.loaders.exports.records import Record, Tags, corpus_of
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.records import Citation, Corpus
from evipath.text.citations import citation, parsed
from evipath.text.identifiers import identifiers_in, preferred_first

TAGS = Tags(venue="containertitle", keywords="keyword")
_DATES = ("published-print", "issued", "published", "published-online")
# Any other id, such as "ITEM-1", is used again in the next file.
_LASTING_ID = re.compile(r"https?://\S+|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")
_HEADING = re.compile(r"\s*<jats:title>\s*(abstract|summary)\W*</jats:title>", re.IGNORECASE)
_BLOCK = re.compile(r"</?(?:jats:)?(?:p|sec|title|list|list-item)\b[^<>]*>")


def read(file: InputFile, options: LoadOptions) -> Corpus:
    records = records_in(file, "a CSL or Crossref item", _listed, _record, r'"title"\s*:')
    return corpus_of(records, file.name, "CSL-JSON", options, TAGS)


def _listed(value: Object) -> list[Object]:
    value = value.get("message", value)
    items: list[Object] = value.get("items", [value])
    return items


def _record(origin: str, item: Object) -> Record:
    found = partial(values_at, item)
    values = flattened(item)

    def noted(name: str) -> list[str]:
        """Zotero keeps identifiers that it has no field for as lines of the note."""
        return found(name) or re.findall(rf"(?m)^{name}: *(\S+)", values.get("note", ""))

    title, subtitle = "".join(found("title")[:1]), "".join(found("subtitle")[:1])
    if subtitle.casefold() not in title.casefold():
        title = f"{title}: {subtitle}"
    keywords = found("keyword")
    if len(keywords) == 1 and ";" not in keywords[0]:
        keywords = keywords[0].split(",")
    shared = {
        "title": [title] if title else [],
        "abstract": [_BLOCK.sub(" ", _HEADING.sub("", text)) for text in found("abstract")],
        "keywords": keywords,
        "authors": [storable(name) for name in map(_name, item.get("author") or ()) if name],
        "venue": found("container-title")[-1:],  # Crossref names a series before its book.
        "year": [year for name in _DATES for year in _years(item.get(name))][:1],
        "volume": found("volume"),
        "page": found("page", "page-first"),
        "article": found("article-number"),
        "doi": noted("DOI") or found("doi") or [u for u in found("URL") if "doi.org/" in u],
        "pmid": noted("PMID"),
        "ids": noted("PMCID") + found("URL"),
        "key": [id for id in found("id") if _LASTING_ID.fullmatch(id)],
        "type": found("type"),
        "category": found("subject", "categories"),
    }
    own = {key(name): text.split("\n") for name, text in values.items() if "/" not in name}
    cited = [_cited(each) for each in item.get("reference") or ()]
    return Record(origin, own | shared, cited, values)


def _name(person: Any) -> str:
    if isinstance(person, str):
        return person
    if not person.get("family"):
        return str(person.get("literal") or person.get("name") or "")
    particle = person.get("non-dropping-particle") or ""
    return f"{particle} {person['family']}, {person.get('given') or ''}".strip()


def _years(date: Any) -> list[str]:
    if isinstance(date, dict):
        date = date.get("date-parts") or date.get("raw") or date.get("literal")
    return re.findall(r"\d{4}", str(date))


def _cited(reference: Object) -> Citation:
    def part(*names: str) -> str:
        return "".join(values_at(reference, *names)[:1])

    ids = identifiers_in(part("DOI"))[0]
    if part("unstructured") and not (part("author") and part("year")):
        cited = parsed(part("unstructured"))
        return cited._replace(ids=preferred_first(ids or cited.ids))
    return citation(
        ids or identifiers_in(part("unstructured"))[0],
        [part("author")],
        part("year"),
        part("volume"),
        part("first-page"),
        part("article-title", "volume-title"),
        part("journal-title", "series-title"),
    )
