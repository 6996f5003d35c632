"""JATS, the full text of PubMed Central and of many publishers."""

from __future__ import annotations

import re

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
_CITATIONS = (
    "element-citation",
    "mixed-citation",
    "citation",
    "nlm-citation",
    "citation-alternatives",
)
_AUTHORS = (
    f"{_META}//contrib[not(@contrib-type) or @contrib-type='author']"
    "/descendant::*[self::name or self::string-name][1]"
)
# A printed reference may have no more than its journal tagged.
_TAGGED = (
    "self::*[.//source or .//article-title]"
    "[.//year or .//surname or not(descendant-or-self::mixed-citation)]"
)
_AROUND_FORMULA = re.compile(r"(?s)^.*?\\begin\{document\}|\\end\{document\}.*")


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    return read_records(files, options, "JATS", ("article",), _record)


def _record(origin: str, article: Element) -> Record:
    for formula in article.iter("tex-math"):
        has_twin = formula.getparent().find("{*}math") is not None
        formula.text = "" if has_twin else _AROUND_FORMULA.sub("", formula.text or "")
    fields = fields_at(article, FIELDS)
    fields["category"] = fields["category"] or texts(
        article, f"{_META}/article-categories//subject"
    )
    numbers = texts(article, f"{_META}/article-id[@pub-id-type='pmc' or @pub-id-type='pmcid']")
    fields["ids"] = ["PMC" + number.removeprefix("PMC") for number in numbers]
    fields["authors"] = [
        f"{surname}, {first(who, 'given-names')}"
        if (surname := first(who, "surname"))
        else first(who, ".")
        for who in select(article, _AUTHORS)
    ]
    cited = [_cited(work) for each in select(article, ".//ref-list/ref") for work in _works(each)]
    return Record(origin, fields, cited)


def _works(reference: Element) -> list[Element]:
    """One numbered reference may list several works, or one work both tagged and as printed."""
    parts = list(reference.iterchildren(*_CITATIONS))
    return (
        parts if len(parts) > 1 and len({part.tag for part in parts}) < len(parts) else [reference]
    )


def _cited(reference: Element) -> Citation:
    links = texts(reference, ".//pub-id[@pub-id-type='doi'] | .//ext-link | .//ext-link/@*")
    ids = [
        *(doi for link in links for doi in identifiers_in(link)[0]),
        *map(pmid, texts(reference, ".//pub-id[@pub-id-type='pmid']")),
        *map(identifier, texts(reference, ".//pub-id[@pub-id-type='pmcid']")),
    ]
    printed = "self::ref/*[not(self::label)] | self::*[not(self::ref)]"
    if not select(reference, _TAGGED):
        cited = parsed(first(reference, printed))
        title = first(reference, ".//article-title") or cited.title
        return cited._replace(ids=preferred_first([*ids, *cited.ids]), title=title)
    ids = ids or [*identifiers_in(" ".join(reference.itertext()))[0]]
    authors = people(reference, ".//*[surname][not(../@*='editor')]", "surname", "given-names")
    parts = (
        "year",
        "volume",
        "fpage | .//elocation-id",
        "article-title | .//chapter-title",
        "source",
    )
    return citation(ids, authors, *(first(reference, f".//{part}") for part in parts))
