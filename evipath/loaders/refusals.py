"""Formats that are known but not read: each is refused by its name, with what to export instead."""

from __future__ import annotations

import re
from typing import NamedTuple

from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.loaders.signatures import JSON_START, plain_head, xml_root
from evipath.support.errors import InputError
from evipath.support.records import Corpus


class Refusal(NamedTuple):
    name: str
    advice: str
    signature: bytes


def _line(pattern: bytes, within: int = 0) -> bytes:
    """A line that begins so, after at most `within` lines of heading."""
    return rb"\s*+(?:[^\r\n\t]*+[\r\n]\s*+){0,%d}?" % within + pattern


def _xml(name: str, instead: str, root: bytes) -> Refusal:
    return Refusal(name, f"export {instead} instead, or read it with --format xml", xml_root(root))


def _json(name: str, instead: str, start: bytes) -> Refusal:
    return Refusal(name, f"export {instead} instead", JSON_START + start)


_RIS = "export RIS instead"
_MARCXML = "convert it to MARCXML, as MarcEdit does"
_HARVESTED = rb"(?:<(?:\w+:)?(?:OAI-PMH|searchRetrieveResponse)\b.*?)?"

XML_EXPORTS = (
    _xml("MODS", "MARCXML, Dublin Core or RIS", _HARVESTED + rb"<(\w+:)?mods(Collection)?[\s>]"),
    _xml("Zotero RDF", "RIS or CSL JSON", rb"<rdf:RDF\s[^>]*zotero\.org/namespaces"),
    _xml("Word's list of sources", "RIS or BibTeX", rb"<(\w+:)?Sources\s[^>]*/bibliography"),
    _xml("RefWorks XML", "RIS", rb"<refworks[\s>]"),
    _xml("Ovid XML", "RIS", rb"<ovidresults[\s>]"),
    _xml("EBSCO XML", "RIS or CSV", rb"<records>\s*<rec\s+resultID"),
    _xml("Europe PMC XML", "RIS", rb"<responseWrapper[\s>].*?<resultList"),
    _xml("Crossref XML", "Crossref's JSON", rb"<(doi_records|doi_batch|crossref_result)[\s>]"),
    _xml("DataCite XML", "CSL JSON or RIS", rb"<resource\s[^>]*datacite\.org/schema"),
    _xml("ONIX", "MARCXML", rb"<ONIX[Mm]essage[\s>]"),
    _xml("BibTeXML", "BibTeX", rb"<(\w+:)?file\s[^>]*bibtexml"),
)
TEXT_EXPORTS = (
    Refusal("the Cochrane Library's plain text", _RIS, _line(rb"Record #\d+ of \d+\s+\w\w+: ", 6)),
    Refusal(
        "fastText's training text",
        "save it as CSV with the columns id, text and label",
        _line(rb"__label__[^\s,;]+[ \t]"),
    ),
    Refusal("RefWorks' tagged text", _RIS, _line(rb"RT [A-Z][^\r\n\t]*+[\r\n]++[A-Z][A-Z\d] ", 6)),
    Refusal("Ovid's text", _RIS, _line(rb"<\d+(?:\. )?> *[\r\n]\s*+[A-Z]", 200)),
    Refusal("Embase's plain text", _RIS, _line(rb"RECORD 1\s+TITLE\s", 30)),
    Refusal("ProQuest's plain text", _RIS, _line(rb"_{20,}\s+Document 1 of \d", 30)),
    Refusal("Scopus's plain text", "export CSV or RIS instead", _line(rb"Scopus\s+EXPORT DATE")),
    Refusal(
        "PubMed's summary or abstract text",
        "save it with the format PubMed instead",
        _line(rb"1[.:] (?s:[^\t]*?)\b(?:19|20)\d\d\b(?s:[^\t]*?)\sPMID:\s+\d"),
    ),
    Refusal("SciFinder's tagged text", _RIS, _line(rb"START_RECORD\s+FIELD ")),
    Refusal("NoteExpress's text", _RIS, _line(rb"\{Reference Type\}:")),
    Refusal("CNKI's text", "export EndNote's format instead", _line(rb"SrcDatabase-", 1)),
    Refusal(
        "EndNote's list of all fields",
        "export XML or RIS instead",
        _line(rb"Reference Type: [^\r\n]*+\s+Record Number:"),
    ),
    Refusal("CSL YAML", "export CSL JSON instead", _line(rb"(?:---\s+)?references:\s+- ")),
    Refusal("binary MARC (ISO 2709)", _MARCXML, rb"\d{5}[a-z ][a-z].{3}22\d{5}.{3}45..\d{12}"),
    Refusal("MarcEdit's MARC text", _MARCXML, _line(rb"=LDR  ")),
    _json("MARC in JSON", "MARCXML", rb'"leader"\s*:.{0,40}"fields"'),
    _json("Scopus's API JSON", "CSV or RIS", rb'"search-results"\s*:'),
    _json("Europe PMC's JSON", "RIS", rb'"version".{0,40}"hitCount"'),
    _json("DataCite's JSON", "CSL JSON or RIS", rb'"data"[\s:\[]*\{.{0,300}?"type"[\s:]*"dois"'),
    _json("Zotero's own JSON", "CSL JSON or RIS", rb'"(?:config|key)"(?!.*\}\s*\n\{).*?"itemType"'),
    _json(
        "a page of Semantic Scholar's API",
        "its papers as JSON Lines",
        rb'(?:"(?:total|offset|token|next)".{0,300}?)?"data"[\s:\[{]*"paperId"',
    ),
    Refusal(
        "a JSON list of no known export",
        "save it as JSON Lines, with one object on each line",
        rb'\s*\[\s*\{\s*"[^"]*"\s*:',
    ),
)
# These often lie in a folder beside the data, so only a file that is named is refused.
_PAPERS = "add it to a reference manager such as Zotero, and export RIS"
_BY_ENDING = (
    ("an EndNote library", "export XML or RIS from EndNote", (".enl", ".enlx", ".enlp")),
    ("a Citavi project", "export RIS from Citavi", (".ctv5", ".ctv6", ".ctv6bak")),
    ("a Reference Manager database", _RIS, (".rmx",)),
    ("a RevMan review", "export its references as RIS", (".rm5",)),
    ("a PDF", f"{_PAPERS}; for the full text, load GROBID's TEI of it", (".pdf",)),
    ("a Word document", "export RIS from where its references are kept", (".doc", ".docx")),
    ("a text document", "export RIS from where its references are kept", (".rtf", ".odt")),
)
_ENDING_OF = {b"%PDF-": ".pdf", b"{\\rtf": ".rtf"}


def refuse_by_name(file: InputFile) -> None:
    """Raise InputError if the file is in a format that has a name here."""
    head = plain_head(file)
    for name, advice, signature in (*XML_EXPORTS, *TEXT_EXPORTS):
        if re.match(signature, head):
            raise _refused(file, name, advice)
    ending = _ENDING_OF.get(head[:5], file.suffix)
    for name, advice, endings in _BY_ENDING:
        if ending in endings:
            raise _refused(file, name, advice)


def read(file: InputFile, options: LoadOptions) -> Corpus:
    refuse_by_name(file)
    raise InputError(f"{file.name}: unknown format")


def _refused(file: InputFile, name: str, advice: str) -> InputError:
    return InputError(f"{file.name}: this is {name}, which is not read; {advice}")
