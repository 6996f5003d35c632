"""The registry of file formats. A format's module is imported only when a file needs it.

A module has `read(file: InputFile, options: LoadOptions) -> Corpus` and, if its files can be
given as `links`, `read_links(file: InputFile) -> Corpus`. In place of `read` it may have
`read_many(files: list[InputFile], options: LoadOptions) -> Corpus`, which gets all the files of
its format in one source, sorted by `relative`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType

from evipath.loaders.files import InputFile
from evipath.loaders.refusals import TEXT_EXPORTS, XML_EXPORTS
from evipath.loaders.signatures import JSON_START, PROLOG, plain_head, xml_root
from evipath.support.errors import InputError


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    suffixes: tuple[str, ...]
    signature: bytes | None = None
    """A pattern that matches the start of a file. It outranks any suffix."""
    companion: str | None = None
    """The suffix of a file that is read too, if it lies beside this one."""
    file_name: str | None = None
    """A pattern that matches the start of a file's name. It outranks any signature."""
    is_xml: bool = False

    def load(self) -> ModuleType:
        return import_module(f"evipath.loaders.{self.module}")


_HTML = (
    rb"(?is)" + PROLOG + rb"<(?:!doctype\s+html|html)[\s>]"
    rb"|HTTP/\d[.\d]* \d{3}"
    rb"|(?:[\w-]+:[^\n]*\n)*?content-type:\s*text/html"
)
_SAVED_URL = r"(?i)(https?|ftp|file|gopher)[:_]\^\^"
_OPENALEX = (
    rb'(?s)[\s\[]*\{(?:\s*"meta".{0,2000}?"results"[\s:\[{]*)?'
    rb'(?:\s*"id"\s*:\s*"https:\\?/\\?/openalex\.org\\?/W\d+"\s*,\s*"'
    rb'(?:doi|title|display_name|publication_year|primary_topic|primary_location|biblio)"'
    rb'|.*?"(?:abstract_inverted_index|authorships)"\s*:'
    rb'|.*?"referenced_works"[\s:\[]*"https)'
    # With `select`, a page or a list may have any of the fields, in any order.
    rb'|\s*(?:\[|\{\s*"meta".{0,2000}?"results"[\s:]*\[)\s*\{'
    rb'.*?"id"\s*:\s*"https:\\?/\\?/openalex\.org\\?/W'
    rb'|\s*\{\s*"meta"[^}]*"db_response_time_ms".*?"results".*?"(?:doi|title)"\s*:'
)
_CROSSREF = JSON_START + (
    rb'(?:.{0,200}?"message-type"[\s:]*"work(?:-list)?"'
    rb'|(?=.*?"DOI"\s*:).*?"(?:is-referenced-by-count"\s*:|title"\s*:\s*\[))'
)
_CSL = (
    JSON_START + rb'.*?"date-parts"\s*:'
    rb'|\s*\[\s*\{.*?"(?:(?:container-title|issued|family|citation-key)"\s*:|type"[\s:]*"'
    rb'(?:article(?:-\w+)?|paper-conference|chapter|book|thesis|report|webpage)")'
)
_ENDNOTE = (
    rb"(?:<xml[^>]*>\s*<records>\s*<record>.*?<(?:ref-type|rec-number|contributors|titles)"
    rb"|<records>\s*<record>.*?<(?:ref-type|rec-number))[\s>]"
)
_DUBLIN_CORE = (
    rb"(?:(?:<(?:\w+:)?(?:OAI-PMH|ListRecords|records?|searchRetrieveResponse)[\s>].*?)?"
    rb"<(?:\w+:dc[\s>]|dc\s[^>]*/oai_dc/)"
    # A harvest may begin with more deleted records than the head of a file holds.
    rb"|<(?:\w+:)?OAI-PMH\s.{0,2000}?metadataPrefix=.oai_dc\b)"
)
_WEB_OF_SCIENCE = (
    rb"\s*(FN [^\r\n]*\s+VR |PT [A-Z]\s+[A-Z]{2} )"
    rb'|([^\r\n]*+[\r\n]++){0,3}?(?=[^\n]*\b[Tt][Ii]\b)([" ]*\w\w[" ]*\t){8}'
)

_BIBTEX = rb"((%[^\r\n]*+|Scopus|EXPORT DATE[^\r\n]*+)?\s++)*+@[A-Za-z]+\s*\{"
_SHORT_TEXTS = (
    rb"(?:[^\t\r\n]*+\t *+[\r\n]++)*+"
    rb"(?!<|https?:)(?:[^\t\r\n]*+\t *<\w+:[^\s<>]+>|[^\t\r\n ]*+ [^\t\r\n]*+\t *https?://\S++)"
    rb"(?:[ \t]*+(?:<\w+:[^\s<>]+>|https?://\S++))*+[ \t]*+(?:[\r\n]|$)"
)
_ONE_TEXT = rb'(?s)\s*\{\s*"(?:text|subjects|metadata|document_id)"(?!.*\}\s*\n\{)'


def _xml(name: str, module: str, root: bytes) -> Format:
    return Format(name, module, (), xml_root(root), is_xml=True)


_REFUSED = (
    *(Format(each.name, "refusals", (), each.signature, is_xml=True) for each in XML_EXPORTS),
    *(Format(each.name, "refusals", (), each.signature) for each in TEXT_EXPORTS),
)
_SPECIFIC = (
    Format("linqs", "linqs", (".content", ".cites"), companion=".cites"),
    Format("csv", "delimited", (".csv",)),
    Format("tsv", "delimited", (".tsv", ".tab")),
    Format("xlsx", "workbooks", (".xlsx", ".xlsm", ".xls")),
    Format("openalex", "exports.openalex", (), _OPENALEX),
    Format("crossref", "exports.csl", (), _CROSSREF),
    Format("csl", "exports.csl", (), _CSL),
    Format("wos", "exports.wos", (".ciw", ".isi"), _WEB_OF_SCIENCE),
    Format("scopus", "delimited", ()),
    Format("ris", "exports.ris", (".ris",), rb"([^\r\n<{]*+[\r\n]++){0,8}?TY  ?- \w+ *[\r\n]"),
    Format("medline", "exports.medline", (".nbib", ".medline"), rb"\s*(PMID- *\d|OWN - ERIC\b)"),
    Format("enw", "exports.endnote_tags", (".enw",), rb"\s*%0 [A-Za-z]"),
    Format("bibtex", "exports.bibtex", (".bib", ".bibtex"), _BIBTEX),
    _xml("pubmed", "exports.pubmed", rb"<Pubmed(Book)?Article"),
    _xml("jats", "exports.jats", rb"(<pmc-articleset|<article[\s>].*?<article-meta)"),
    _xml("tei", "exports.tei", rb"<(TEI|teiCorpus)\s.*?((?i:grobid)|<biblStruct)"),
    _xml("marc", "exports.marc", rb"(?=<\w).*?<(\w+:)?(control|data)field\s[^>]*tag=.\d{3}"),
    # Not `is_xml`: read as any XML, its running numbers would be ids and its fonts evidence.
    Format("endnote", "exports.endnote_xml", (), xml_root(_ENDNOTE)),
    _xml("dc", "exports.dublin_core", _DUBLIN_CORE),
    replace(_xml("graphml", "graphml", rb"<graphml"), suffixes=(".graphml",)),
)
_GENERAL = (
    Format("jsonl", "jsonlines", (".jsonl", ".ndjson"), rb'\s*\{\s*"'),
    Format("annif", "annif", (), _SHORT_TEXTS),
    Format("parquet", "parquet", (".parquet", ".pq"), rb"PAR1"),
    Format("html", "html", (".html", ".htm", ".xhtml"), _HTML, file_name=_SAVED_URL),
    Format("reuters", "reuters", (".sgm",), rb"\s*<(!DOCTYPE lewis|REUTERS )"),
    Format("xml", "xml", (".xml", ".nxml"), rb"\s*<\?xml\s"),
)
FORMATS = (*_SPECIFIC, *_GENERAL)
NAMES = ", ".join(format.name for format in FORMATS)


def named(name: str) -> Format:
    for format in FORMATS:
        if format.name == name.lower():
            return format
    raise InputError(f"format must be one of {NAMES}, not {name!r}")


def detect(file: InputFile) -> Format | None:
    """Tell a file's format by its content or, failing that, its name."""
    name = file.relative.rpartition("/")[2]
    for format in FORMATS:
        if format.file_name and re.match(format.file_name, name):
            return format
    head = plain_head(file)
    for format in (*_SPECIFIC, *_REFUSED, *_GENERAL):
        if format.signature and re.match(format.signature, head):
            is_one_text = file.suffix == ".json" and re.match(_ONE_TEXT, head)
            return named("annif") if format.name == "jsonl" and is_one_text else format
    return next((format for format in FORMATS if file.suffix in format.suffixes), None)
