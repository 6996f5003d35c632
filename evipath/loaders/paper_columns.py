"""What the columns of a table of papers mean, whichever tool wrote it. Names are folded keys."""

from __future__ import annotations

import re
from collections.abc import Iterable

# Of several columns with one meaning, the first that has a value counts; of `ids`, all do.
MEANINGS = {
    "title": "title articletitle documenttitle itemtitle primarytitle papertitle displayname",
    "abstract": "abstract abstractnote abstracttext notesabstract summary description",
    "body": "body text content",
    "keywords": "authorkeywords keywords manualtags",
    "indexkeywords": "indexkeywords keywordsplus ieeeterms inspeccontrolledterms automatictags "
    "emtreemedicalindextermsmajorfocus emtreemedicalindexterms subjects subjectterms "
    "keywordsdisplayname keyword",
    "mesh": "mesh meshterms meshheadings meshdescriptorname",
    "authors": "authors author authornames authorshipsauthordisplayname authorshipsrawauthorname "
    "contributors creators",
    "venue": "sourcetitle sourcetitleanthologytitle journal journaltitle journalbook journalname "
    "publicationtitle primarylocationsourcedisplayname primarylocationdisplayname "
    "hostvenuedisplayname secondarytitle venue publication source",
    "year": "year publicationyear pubyear publishedyear publicationdate dateofpublication date",
    "volume": "volume journalvolume bibliovolume",
    "page": "pagestart startpage firstpage bibliofirstpage pages pagination",
    "article": "artno articlenumber",
    "doi": "doi itemdoi articledoi doilink doiurl idsdoi externalidsdoi",
    "pmid": "pmid pubmedid pubmed medlinepmid idspmid externalidspubmed",
    "ids": "eid utuniquewosid workid openalexid openalex pmcid idspmcid accessionnumber link url "
    "articleurl fulltextlink",
    "key": "lensid publicationid id",
    "topic": "topic primarytopicdisplayname primarytopic",
    "topics": "topics topicsdisplayname fieldsofstudy primarytopicdisplayname primarytopic topic",
    "subfield": "subfield primarytopicsubfielddisplayname",
    "field": "field primarytopicfielddisplayname",
    "domain": "domain primarytopicdomaindisplayname",
    "concepts": "concepts conceptsdisplayname",
    "category": "category woscategories webofsciencecategories fieldsofresearchanzsrc2020",
    "area": "area researchareas",
    "type": "documenttype type publicationtype itemtype contenttype",
    "references": "references citedreferences referencedworks refs referenceids",
}
# These say little, so they count only in a table that has no better column.
VAGUE = frozenset(["source", "publication", "summary", "description", "date"])

ANY_TOOL = "table of papers"
# The columns that tell each tool's table. The first that fits decides.
TOOLS = (
    ("Web of Science", "utuniquewosid articletitle"),
    ("Web of Science", "au ti so"),
    ("Web of Science", "ti ut"),
    ("Scopus", "eid title"),
    ("Lens", "lensid title"),
    ("Dimensions", "publicationid title pubyear"),
    ("Embase", "title authornames source"),
    ("Scopus", "authors title sourcetitle"),
    ("Covidence", "covidence title"),
    ("Zotero", "key itemtype title"),
    ("Zotero", "key title manualtags"),
    ("ASReview", "title asreviewranking"),
    ("ASReview", "title asreviewlabel"),
    ("ASReview", "title asreviewprior"),
    ("Rayyan", "key title authors journal notes"),
    ("PubMed", "pmid title journalbook"),
    ("IEEE Xplore", "documenttitle publicationtitle"),
    ("Springer", "itemtitle itemdoi"),
    ("EBSCO", "articletitle author journaltitle"),
    ("EBSCO", "title contributors an"),
    ("Google Scholar", "title authors gsrank"),
    ("Semantic Scholar", "paperid title externalids"),
    ("OpenAlex", "workid title doi"),
    ("OpenAlex", "id doi displayname"),
    ("OpenAlex", "id doi title referencedworks"),
    ("OpenAlex", "id title primarytopicdisplayname"),
    ("OpenAlex", "id title authorshipsauthordisplayname"),
)
FORMATS = frozenset([ANY_TOOL, *(tool for tool, _ in TOOLS)])
_TELLING = [(tool, frozenset(names.split())) for tool, names in TOOLS]

DECISION = re.compile(r"(asreview|final|label)?included?|asreviewlabel|(final|screening)?decision")
NOTES = re.compile(r"(user|research|asreview|exported)?notes?\d*|(manual)?tags|keywords|extra")
WORKFLOW = re.compile(
    rf"{DECISION.pattern}|(user|my|research|reviewer|exported)?(notes?|comments?|remarks?)\d*"
    r"|(asreview|rayyan|covidence|reviewer|screener|screening|screened|exclusion|excluded?)\w*"
    r"|reasons?(for\w+)?|\w*(decision|screening)\d*|inclusion\w*"
)


def tool_of(names: Iterable[str]) -> str:
    """The tool that writes such columns, or none."""
    present = set(names)
    return next((tool for tool, telling in _TELLING if telling <= present), "")


def columns_meaning(names: list[str]) -> dict[str, list[str]]:
    """For each meaning that a table has, its columns, the best first."""
    found = {}
    for meaning, listed in MEANINGS.items():
        if present := [name for name in listed.split() if name in names]:
            found[meaning] = [name for name in present if name not in VAGUE] or present
    return found
