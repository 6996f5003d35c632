"""EndNote XML, also as Zotero and Mendeley write it. A field goes by its element's name."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace

from lxml import etree

from evipath.loaders.columns import key
from evipath.loaders.exports.elements import read_records, texts
from evipath.loaders.exports.records import Record, Tags, cited_in_notes
from evipath.loaders.files import InputFile, describe
from evipath.loaders.options import LoadOptions
from evipath.loaders.tree_paths import Element
from evipath.support.records import Corpus

# Mendeley fills "label" with citation keys, so it gives classes only when it is asked for.
TAGS = Tags(
    lb="label",
    keywords="keyword",
    venue="secondarytitle fulltitle",
    doi="electronicresourcenum",
    type="reftype",
)
_RUNNING_NUMBERS = ("recnumber", "key", "foreignkeys")
_PUBMED = re.compile(r"(?i)pubmed|medline|\bnlm\b")


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    id = options.id and _field(options.id)
    numbered = key(id or "") in _RUNNING_NUMBERS
    options = replace(
        options,
        id=None if numbered else id,
        label=options.label and _field(options.label),
        text=options.text and [_field(name) for name in options.text],
    )
    corpus = read_records(files, options, "EndNote XML", ("record",), _record, TAGS)
    if numbered:
        corpus.notes.append(
            f"{describe(files)}: {id} is not the id, as each library counts from 1; papers are "
            "known by their identifiers or details"
        )
    return corpus


def _field(path: str) -> str:
    """Of "titles/title/style", that is "title"."""
    return re.sub(r"(/+(style|text\(\)))+$", "", path).rpartition("/")[2]


def _record(origin: str, element: Element) -> Record:
    etree.strip_tags(element, "style")  # A change of font may fall inside a word.
    given: dict[str, list[str]] = defaultdict(list)
    for leaf in element.iterdescendants("*"):
        if not len(leaf):
            text = leaf.get("name") if leaf.tag == "ref-type" else None
            name = leaf.getparent().tag if leaf.tag == "author" else leaf.tag
            given[name] += filter(None, map(str.strip, (text or leaf.text or "").splitlines()))

    def at(*names: str) -> list[str]:
        return next((given[name] for name in names if given.get(name)), [])

    links = texts(element, "urls/related-urls/url | urls/web-urls/url")
    from_pubmed = _PUBMED.search(" ".join(at("remote-database-name", "remote-database-provider")))
    accessions = at("accession-num")
    shared = {
        "title": at("title"),
        "abstract": at("abstract"),
        "keywords": at("keyword"),
        "authors": at("authors"),
        "venue": at("secondary-title", "full-title", "abbr-1")[:1],
        "year": at("year", "date")[:1],
        "volume": at("volume"),
        "page": at("pages"),
        "doi": at("electronic-resource-num") or [url for url in links if "doi.org/" in url][:1],
        # A bare number may be any database's.
        "pmid": accessions if from_pubmed else [],
        "ids": [*accessions, *at("custom2"), *(url for url in links if "doi.org/" not in url)],
        "type": at("ref-type"),
        "lb": at("label"),
        "key": [],
    }
    own = {key(name): lines for name, lines in given.items() if name != "label"}
    values = {name: "\n".join(lines) for name, lines in given.items() if lines}
    notes = re.split(r"(?m)^(?=References:)", values.get("notes", ""))
    return Record(origin, own | shared, cited_in_notes(notes), values)
