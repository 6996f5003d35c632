"""TEI, as GROBID makes it from a PDF."""

from __future__ import annotations

from evipath.loaders.exports.elements import fields_at, people, read_records, select
from evipath.loaders.exports.records import Record
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.loaders.tree_paths import Element
from evipath.support.records import Citation, Corpus
from evipath.text.citations import citation
from evipath.text.identifiers import identifier, pmid

FIELDS = {
    "title": "t:teiHeader//t:titleStmt/t:title",
    "abstract": "t:teiHeader//t:abstract",
    "keywords": "t:teiHeader//t:keywords/t:term | t:teiHeader//t:keywords[not(t:term)]",
    "body": "t:text/t:body//*[self::t:p or self::t:head][not(ancestor::t:p)]",
}
# A paper's own details and each of its references are a biblStruct.
DETAILS = {
    "venue": "t:monogr/t:title[1]",
    "year": ".//t:imprint/t:date/@when | .//t:imprint/t:date",
    "volume": ".//t:biblScope[@unit='volume']",
    "page": ".//t:biblScope[@unit='page']/@from | .//t:biblScope[@unit='page']",
    "doi": ".//t:idno[@type='DOI']",
    "pmid": ".//t:idno[@type='PMID']",
}


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    return read_records(files, options, "TEI", ("TEI",), _record)


def _record(origin: str, paper: Element) -> Record:
    fields = fields_at(paper, FIELDS)
    for own in select(paper, "t:teiHeader//t:sourceDesc/t:biblStruct")[:1]:
        fields |= _details(own)
    cited = [_cited(each) for each in select(paper, "t:text//t:listBibl/t:biblStruct")]
    return Record(origin, fields, cited)


def _details(work: Element) -> dict[str, list[str]]:
    authors = people(work, "*/t:author/t:persName[t:surname]", "t:surname", "t:forename")
    return fields_at(work, DETAILS) | {"authors": authors}


def _cited(work: Element) -> Citation:
    fields = _details(work) | fields_at(work, {"title": "t:analytic/t:title"})
    if not fields["title"]:  # GROBID takes a paper whose venue it cannot find for a book
        fields["title"], fields["venue"] = fields["venue"], []
    ids = [*map(identifier, fields["doi"]), *map(pmid, fields["pmid"])]
    parts = (" ".join(fields[name]) for name in ("year", "volume", "page", "title", "venue"))
    return citation(ids, fields["authors"], *parts)
