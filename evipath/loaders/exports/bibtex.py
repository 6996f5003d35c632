"""BibTeX, with the fields that Scopus and Web of Science add."""

from __future__ import annotations

import logging
import re
from functools import lru_cache

from pylatexenc.latex2text import LatexNodes2Text

from evipath.loaders.cells import as_lines
from evipath.loaders.columns import key
from evipath.loaders.exports.bibtex_entries import Entry, entries, outside_braces
from evipath.loaders.exports.own_tags import mark, parted
from evipath.loaders.exports.records import Record, Tags, corpus_of
from evipath.loaders.exports.tagged import is_running_number, stray_ids
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.marks import ID_FIELD
from evipath.support.records import Citation, Corpus
from evipath.text.citations import cited_in

TAGS = Tags(
    keywords="authorkeywords keywords keyword",
    indexkeywords="keywordsplus",
    authors="author",
    venue="journal journaltitle booktitle",
    year="year date",
    page="pages",
    article="artnumber articlenumber eid",
    pmid="pmid pubmedid",
    ids="uniqueid url",
    category="webofsciencecategories",
    area="researchareas",
    type="documenttype type",
)
_COMMAND = re.compile(
    r"""\\(?:[`'^"~=.]|[a-zA-Z]+ ?(?=\{)|[cvuHkr] )(?:\{\\?\w\}|\\?\w)"""  # with its letter
    r"|\\[a-zA-Z]+|\\[\W_]|[{}]"
)
# pylatexenc drops or changes these.
_SIGNS = {r"\textbraceleft": "{", r"\textbraceright": "}", r"\textasciicircum": "^"}
_AND = re.compile(r"\s+and\s+", re.IGNORECASE)
_SYMBOL = re.compile(r"\$(\\[a-zA-Z]+)\$")
_REPEATABLE = ("keywords", "keyword", "authorkeywords", "note", "annote")
_LINKS_AND_NOTES = ("note", "annote", "howpublished", "ee", "link", "pmcid", "eprint")
_LATEX = LatexNodes2Text()
# These would print what the error messages here say better.
for _name in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


def read(file: InputFile, options: LoadOptions) -> Corpus:
    return corpus_of(map(_record, entries(file)), file.name, "BibTeX", options, TAGS)


def _record(entry: Entry) -> Record:
    whole = [("ENTRYTYPE", entry.type), ("ID", entry.key)]
    authors: list[str] = []
    elsewhere: list[str] = []
    raw: dict[str, list[str]] = {}
    cited: dict[str, list[Citation]] = {}
    own_id = ""
    own_keywords: list[str] = []
    for name, value in entry.fields:
        folded = key(name)
        if folded == "references":
            cited[folded] = cited_in(text := " ".join(value.split()))
        elif folded == "citedreferences":
            lines = "\n".join(map(str.rstrip, _plain(value).split("\n")))
            cited[folded] = cited_in(text := re.sub(r"\n(?<!\.\n)", " ", lines))
        elif folded == ID_FIELD:
            own_id = _plain(value).strip()
            continue
        else:
            text = " ".join(_plain(value).split())
            if folded == "keywords":
                separator = ";" if ";" in text else ","
                words, ours = parted(text.split(separator))
                own_keywords += ours
                text = separator.join(words).strip()
            elif folded == "author":
                authors = _authors(value)
            elif folded in _LINKS_AND_NOTES:
                elsewhere.append(_plain(value))
            raw[folded] = [*raw.get(folded, ()), text] if folded in _REPEATABLE else [text]
        whole.append((name, text))
    if "authorkeywords" in raw or raw.get("source") == ["Scopus"]:
        raw["keywordsplus"] = raw.pop("keywords", [])
    fields = TAGS.apply(raw)
    fields["authors"] = authors
    fields["ids"] = [*fields["ids"], *stray_ids(elsewhere, has_doi="doi" in fields)]
    if not any(";" in words for words in fields["keywords"]):
        fields["keywords"] = [word for words in fields["keywords"] for word in words.split(",")]
    references = [each for listed in cited.values() for each in listed]
    fields["key"] = [entry.key]
    numbered = is_running_number(entry.key)
    record = Record(entry.origin, fields, references, as_lines(whole), numbered=numbered)
    return mark(record, own_id, own_keywords)


def _authors(value: str) -> list[str]:
    """Braces keep a group's name whole, but some exports put them round the whole list."""
    names = outside_braces(_AND, value) if "{" in value else _AND.split(value)
    if len(names) == 1 and value.count(",") > 1:
        names = _AND.split(value)
    return [" ".join(_plain(name).split()) for name in names if name.strip() != "others"]


def _plain(text: str) -> str:
    """Exports leave "%", "&" and "$" bare, so only the commands themselves are read as LaTeX."""
    if "\\" in text:
        return _COMMAND.sub(lambda found: _meaning(found[0]), _SYMBOL.sub(r"{\1}", text))
    return text.replace("{", "").replace("}", "")


@lru_cache(maxsize=4096)
def _meaning(command: str) -> str:
    return "" if command in ("{", "}") else _SIGNS.get(command) or _LATEX.latex_to_text(command)
