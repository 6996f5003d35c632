"""A document as a reference manager would describe it, whatever it was loaded from."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from evipath.loaders.columns import key
from evipath.results.export import Description, Kind
from evipath.support.records import TABLE, TREE, Citation, Document, Record
from evipath.text.identifiers import DOI, identifier, kind_of

# The usual headers of a plain table, and the paths of a document that has no record.
_HEADERS = {
    "title": "title",
    "year": "year publicationyear pubyear yearpublished publicationdate published date",
    "authors": "authors author authornames creators creator",
    "venue": "venue journal sourcetitle publicationtitle journaltitle journalname booktitle",
    "doi": "doi",
    "abstract": "abstract abstractnote",
    "keywords": "keywords keyword authorkeywords manualtags",
    "indexkeywords": "indexkeywords",
    "volume": "volume",
    "page": "pages page pagestart startpage firstpage",
    "last": "pageend endpage lastpage",
    "issue": "issue",
    "publisher": "publisher",
    "issn": "issn",
    "url": "url link",
    "pmid": "pmid pubmedid",
    "type": "itemtype documenttype publicationtype entrytype",
}
# What exports hold beyond the names that they all share.
_TAGS = {
    "RIS": {"last": "ep", "issue": "is", "publisher": "pb", "issn": "sn", "url": "ur"},
    "Web of Science": {"last": "ep", "issue": "is", "publisher": "pu", "issn": "sn"},
    "MEDLINE": {"issue": "ip"},
    "BibTeX": {"issue": "number"},
}
_KINDS: dict[Kind, str] = {
    "conference": r"conference|proceeding|congress|\b(conf|cpaper)\b",
    "chapter": r"chapter|section|incollection|inbook|\bchap\b",
    "book": r"^(e|edited |ed)?book$|monograph",
    "thesis": r"thesis|dissertation|\bthes\b",
    "report": r"^(tech(nical )?)?report$|\brprt\b",
    "article": r"article|review|jour|letter|editorial",
}
_ITEMS = re.compile(r"(?<!&amp);|\n")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_PAGES = re.compile(r"(\w+) ?[-–]+ ?(\w+)")
_key = lru_cache(10_000)(key)

Values = dict[str, list[str]]


def described(document: Document) -> Description:
    values: Values = {}
    rest: dict[str, str] = {}
    records = document.records or (document.record,)
    for record in records:
        found, rest = _values(record)
        values |= found
    own = document.work.own if document.work else Citation()

    def text(name: str) -> str:
        return " ".join(" ".join(values.get(name, ())).split())

    def first(name: str) -> str:
        return values.get(name, [""])[0].strip()

    if "abstract" not in values and not document.work:
        prose = _prose(document, rest.values())
        values["abstract"] = prose
        rest = {name: cell for name, cell in rest.items() if cell not in prose}
    ids = [*own.ids, *filter(None, map(identifier, (document.id, *document.aliases)))]
    year, span = _YEAR.search(text("year")), _PAGES.search(first("page"))
    venue = text("venue") or own.source
    keywords = _items(values.get("keywords", []) + values.get("indexkeywords", []))
    return Description(
        kind=_kind(text("type"), venue),
        title=text("title") or document.title,
        year=str(own.year or (year[0] if year else "")),
        authors=_authors(values.get("authors", [])) or own.authors,
        venue=venue,
        doi=first("doi").removesuffix(" [doi]")
        or next((id for id in ids if kind_of(id) == DOI), ""),
        abstract=text("abstract"),
        keywords=tuple(dict.fromkeys(keywords)),
        volume=first("volume") or own.volume,
        issue=first("issue"),
        first_page=span[1] if span else first("page") or own.page,
        last_page=span[2] if span else first("last"),
        article=first("article") or own.article,
        publisher=text("publisher"),
        issn=text("issn"),
        url=first("url").partition("\n")[0],
        pmid=next((id[5:] for id in ids if id.startswith("pmid:")), first("pmid")),
        cited=tuple(map(_printed, document.work.cited)) if document.work else (),
        format=records[-1].source.format,
        rest=tuple(rest.items()),
    )


def _values(record: Record) -> tuple[Values, dict[str, str]]:
    """What a record says under the shared names, and its other columns."""
    format = record.source.format
    rest = {name: text for name, text in record.items() if text.strip()}
    names = {_key(name if format != TREE else name.rpartition("/")[2]): name for name in rest}
    values = {}
    for meaning, headers in _HEADERS.items():
        usual = [*_TAGS.get(format, {}).get(meaning, "").split(), *headers.split()]
        if name := next((names[header] for header in usual if header in names), None):
            values[meaning] = [rest.pop(name)]
    if format == TREE:  # the first path that ends in "title" may be a section's
        values.pop("title", None)
    kinds = values.get("type", []) + [record[tag] for tag in ("TY", "ENTRYTYPE") if tag in record]
    values |= {name: given for name, given in (record.meanings or {}).items() if any(given)}
    if kinds and format != TABLE:
        values["type"] = list(dict.fromkeys(kinds + values.get("type", [])))
    return values, rest


def _prose(document: Document, unused: Iterable[str]) -> list[str]:
    """With no abstract, the text that is evidence stands in for one."""
    fields = document.fields or {}
    words = {text.strip() for path, text in fields.items() if "@" not in path} - {document.title}
    return [text for text in unused if text.strip() in words]


def _items(values: list[str]) -> list[str]:
    return [item for value in values for part in _ITEMS.split(value) if (item := part.strip())]


def _authors(values: list[str]) -> tuple[str, ...]:
    names = _items(values)
    return tuple(
        re.split(r" and |(?<=\w \w\.), |(?<=\.\w\.), ", names[0]) if len(names) == 1 else names
    )


def _kind(type: str, venue: str) -> Kind:
    words = type.lower()
    if "journal article" in words:  # PubMed adds such types as "Consensus Development Conference"
        return "article"
    words = "book" if set(words.split()) == {"book"} else words
    kinds = (kind for kind, pattern in _KINDS.items() if re.search(pattern, words))
    return next(kinds, "article" if venue else "other")


def _printed(cited: Citation) -> str:
    """In the style of Scopus, or of Web of Science where there is no title, as loaders read."""
    ids = [f"DOI {id}" if kind_of(id) == DOI else id for id in cited.ids if kind_of(id) <= DOI + 1]
    if cited.ids and not (ids and cited.year):
        return cited.ids[0]
    year, volume, page = str(cited.year or ""), cited.volume, cited.page or cited.article
    if year and not cited.title and len(cited.authors) < 2:
        parts = [*cited.authors, year, cited.source.upper().replace(",", "")]
        parts += [volume and f"V{volume}", page and f"P{page}"]
    elif cited.authors or cited.source or volume:
        parts = [*(f"{name}." for name in cited.authors), cited.title, cited.source]
        parts += [volume, page and f"pp. {page}", year and f"({year})"]
    else:
        parts = [cited.title, "" if year in cited.title else f"({year})"]
    return re.sub(r";(?=\s|$)", ",", ", ".join(filter(None, [*parts, *ids])))
