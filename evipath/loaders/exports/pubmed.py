"""PubMed XML: articles and book chapters."""

from __future__ import annotations

from evipath.loaders.exports.elements import Deleted, fields_at, people, read_records, select, texts
from evipath.loaders.exports.records import Record
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.loaders.tree_paths import Element
from evipath.support.records import Citation, Corpus
from evipath.text.citations import parsed
from evipath.text.identifiers import identifier, pmid, preferred_first

_OWN = "(MedlineCitation/Article | BookDocument)"
_IDS = "*/ArticleIdList/ArticleId"
_HEADINGS = "MedlineCitation/MeshHeadingList/MeshHeading"
FIELDS = {
    "title": f"{_OWN}/ArticleTitle | BookDocument[not(ArticleTitle)]/Book/BookTitle",
    "abstract": f"{_OWN}/Abstract/AbstractText",
    "keywords": "*/KeywordList/Keyword",
    "venue": f"{_OWN}/Journal/Title | BookDocument[ArticleTitle]/Book/BookTitle",
    "year": f"({_OWN}/Journal/JournalIssue | BookDocument/Book)/PubDate",
    "volume": f"{_OWN}/Journal/JournalIssue/Volume",
    "page": f"{_OWN}/Pagination",
    "doi": f"{_IDS}[@IdType='doi'] | {_OWN}/ELocationID[@EIdType='doi']",
    "pmid": "*/PMID",
    "ids": f"{_IDS}[@IdType='pmc']",
    "mesh": f"{_HEADINGS}/DescriptorName",
    "majormesh": f"{_HEADINGS}[*/@MajorTopicYN='Y']/DescriptorName",
    "type": f"{_OWN}/PublicationTypeList/* | BookDocument/PublicationType",
}
# Where the journal gave none, an indexer or the publisher may have, at times in several languages.
_OTHER_ABSTRACTS = ("*/OtherAbstract[not(@Language != 'eng')][1]", "*/OtherAbstract[1]")
_DELETIONS = ("DeleteCitation", "DeleteDocument")


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    names = ("PubmedArticle", "PubmedBookArticle", *_DELETIONS)
    return read_records(files, options, "PubMed", names, _record)


def _record(origin: str, article: Element) -> Record | Deleted:
    if article.tag in _DELETIONS:
        return Deleted("pmid", texts(article, "PMID"))
    fields = fields_at(article, FIELDS)
    for other in _OTHER_ABSTRACTS:
        fields["abstract"] = fields["abstract"] or texts(article, f"{other}/AbstractText")
    if fields["title"] in ([], ["[Not Available]."]):
        fields["title"] = texts(article, f"{_OWN}/VernacularTitle") or fields["title"]
    fields["authors"] = people(
        article, f"{_OWN}/AuthorList/Author[LastName]", "LastName", "ForeName | Initials"
    )
    listed = "*/ReferenceList//Reference | */CommentsCorrectionsList/*[@RefType='Cites']"
    return Record(origin, fields, [_cited(each) for each in select(article, listed)])


def _cited(reference: Element) -> Citation:
    cited = parsed(" ".join(texts(reference, "Citation | RefSource")))
    numbers = texts(reference, "PMID | */ArticleId[@IdType='pubmed']")
    others = texts(reference, "*/ArticleId[@IdType='doi' or @IdType='pmc']")
    ids = [*cited.ids, *map(pmid, numbers), *map(identifier, others)]
    return cited._replace(ids=preferred_first(ids))
