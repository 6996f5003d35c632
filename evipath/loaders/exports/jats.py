"""JATS, the full text of PubMed Central and of many publishers."""

from __future__ import annotations

from evipath.loaders.exports.elements import fields_at, first, people, read_records, select, texts
from evipath.loaders.exports.records import Record
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.loaders.tree_paths import Element
from evipath.support.records import Citation, Corpus
from evipath.text.citations import citation, parsed
from evipath.text.identifiers import identifier, identifiers_in, pmid, preferred_first

_META = "front/article-meta"
FIELDS = {
    "title": f"{_META}/title-group/article-title",
    "abstract": f"{_META}/abstract//p[not(ancestor::p)] | {_META}/abstract[not(.//p)]",
    "keywords": f"{_META}/kwd-group//kwd",
    "body": "body//*[self::p or self::title][not(ancestor::p)]",
    "venue": "(front/journal-meta//journal-title)[1]",
    "year": f"{_META}/pub-date/year",
    "volume": f"{_META}/volume",
    "page": f"{_META}/fpage",
    "article": f"{_META}/elocation-id",
    "doi": f"{_META}/article-id[@pub-id-type='doi']",
    "pmid": f"{_META}/article-id[@pub-id-type='pmid']",
    "category": f"{_META}/article-categories//subj-group[not(@subj-group-type='heading')]/subject",
    "type": "@article-type",
}


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    return read_records(files, options, "JATS", ("article",), _record)


def _record(origin: str, article: Element) -> Record:
    fields = fields_at(article, FIELDS)
    fields["category"] = fields["category"] or texts(
        article, f"{_META}/article-categories//subject"
    )
    numbers = texts(article, f"{_META}/article-id[@pub-id-type='pmc' or @pub-id-type='pmcid']")
    fields["ids"] = ["PMC" + number.removeprefix("PMC") for number in numbers]
    authors = f"{_META}//contrib[not(@contrib-type) or @contrib-type='author']//name"
    fields["authors"] = people(article, authors, "surname", "given-names")
    return Record(origin, fields, [_cited(each) for each in select(article, ".//ref-list/ref")])


def _cited(reference: Element) -> Citation:
    links = texts(reference, ".//pub-id[@pub-id-type='doi'] | .//ext-link | .//ext-link/@*")
    ids = [
        *(doi for link in links for doi in identifiers_in(link)[0]),
        *map(pmid, texts(reference, ".//pub-id[@pub-id-type='pmid']")),
        *map(identifier, texts(reference, ".//pub-id[@pub-id-type='pmcid']")),
    ]
    if not select(reference, ".//source | .//article-title"):
        cited = parsed(first(reference, "*[not(self::label)]"))
        return cited._replace(ids=preferred_first([*ids, *cited.ids]))
    authors = people(reference, ".//*[surname][not(../@*='editor')]", "surname", "given-names")
    parts = (
        "year",
        "volume",
        "fpage | .//elocation-id",
        "article-title | .//chapter-title",
        "source",
    )
    return citation(ids, authors, *(first(reference, f".//{part}") for part in parts))
