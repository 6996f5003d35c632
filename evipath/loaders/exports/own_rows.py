"""Rows of our own exported table that first came from a bibliographic database."""

from __future__ import annotations

import re

from evipath.loaders.cells import Table, as_lines, to_labels
from evipath.loaders.columns import key
from evipath.loaders.exports.records import Record, Tags, cited_in_notes, corpus_of
from evipath.loaders.options import LoadOptions
from evipath.support.records import Corpus, Origin
from evipath.text.citations import cited_in

FORMAT = "evipath"
_PUBMED, _JATS = "medlinecitation", "frontarticlemeta"
TAGS = Tags(
    abstract=f"abstract ab n2 {_PUBMED}articleabstractabstracttext {_JATS}abstractp "
    f"{_JATS}abstractsecp teiheaderprofiledescabstractp teiheaderprofiledescabstractdivp",
    keywords=f"authorkeywords keywords de kw ot {_PUBMED}keywordlistkeyword {_JATS}kwdgroupkwd",
    indexkeywords="indexkeywords keywordsplus keywordsdisplayname",
    mesh=f"mh meshdescriptorname {_PUBMED}meshheadinglistmeshheadingdescriptorname",
    topics="topicsdisplayname primarytopicdisplayname",
    category="wc woscategories webofsciencecategories",
    area="sc researchareas",
    volume="volume vl vi bibliovolume",
    page="pagestart startpage pages bp sp pg bibliofirstpage",
    pmid=f"pmid pubmedid pm idspmid {_PUBMED}pmid",
    article="artno artnumber articlenumber ar c7",
    ids="eid ut utuniquewosid uniqueid ur url",
    references="references citedreferences cr",
)
# Columns that only a database's records have, as the loaders name them.
TELLING = re.compile(
    r"TY|TI|EID|Source [Tt]itle|ENTRYTYPE|publication_year|authorships/.*"
    r"|(MedlineCitation|BookDocument|front/article-meta|teiHeader)/.*"
)


def read(table: Table, origins: list[Origin], options: LoadOptions) -> Corpus:
    """The id is the first column, and the label the second."""
    names = [key(header) for header in table.headers]
    records = []
    for row, cells in enumerate(zip(*map(table.texts, range(len(names))), strict=True)):
        values = as_lines(zip(table.headers, cells, strict=True))
        # Of two columns with one name, ours comes first.
        given = reversed(list(zip(names, cells, strict=True)))
        fields = TAGS.apply({name: cell.split("\n") for name, cell in given if cell})
        fields["label"] = list(to_labels(cells[1]))
        fields["mesh"] = [term.split("/")[0].lstrip("*") for term in fields["mesh"]]
        cited = cited_in("\n".join(fields["references"])) + cited_in_notes(fields.get("n1", ()))
        records.append(Record(table.origin(row), fields, cited, values, "", cells[0], origins[row]))
    return corpus_of(records, table.name, FORMAT, options, TAGS)
