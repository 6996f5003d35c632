"""RIS, as Scopus, EndNote, Zotero and publishers write it."""

from __future__ import annotations

import re

from rispy.parser import RisParser

from evipath.loaders.exports.own_tags import mark, parted
from evipath.loaders.exports.records import Record, Tags, cited_in_notes, corpus_of
from evipath.loaders.exports.tagged import tagged_records, whole
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.marks import ID_NOTE
from evipath.support.records import Corpus
from evipath.text.citations import cited_in

TAGS = Tags(
    title="TI T1 CT",
    abstract="AB N2",
    keywords="KW",
    authors="AU A1",
    venue="T2 JF JO C3 BT JA J2",
    year="PY Y1 DA",
    volume="VL VO",
    page="SP",
    article="C7",
    doi="DO DI",
    type="M3 TY",
    key="ID",
)
_TAG = r"[A-Z][A-Z0-9] {1,2}-(?= |$)"


def read(file: InputFile, options: LoadOptions) -> Corpus:
    text = file.text().replace("\xa0", " ")
    text = re.sub(r"(?m)^\ufeff?([A-Z][A-Z0-9]) {1,2}-(?: |$)", r"\1  - ", text)
    text = re.sub(rf"(?m)\n+(?!\n|{_TAG})(?=.)", " ", text)  # a long value goes on untagged
    tagged = tagged_records(text, file.name, RisParser, "TY  -", "ER  -")
    return corpus_of((_record(*each) for each in tagged), file.name, "RIS", options, TAGS)


def _record(origin: str, raw: dict[str, list[str]]) -> Record:
    own_ids = [note for note in raw.get("n1", ()) if note.startswith(ID_NOTE)]
    if own_ids:
        raw["n1"] = [note for note in raw["n1"] if note not in own_ids]
    raw["kw"], own_keywords = parted(raw.get("kw", []))
    raw = {tag: lines for tag, lines in raw.items() if lines}
    fields = TAGS.apply(raw)
    fields["ids"] = [*raw.get("ur", ()), *raw.get("an", ())]
    if re.search("pubmed|medline|nlm", " ".join(raw.get("db", []) + raw.get("dp", [])).lower()):
        fields["pmid"] = raw.get("an", [])
    elif raw.get("db") == ["Scopus"]:
        fields["pmid"] = raw.get("c2", [])
    cited = cited_in_notes(raw.get("n1", ()))
    cited += [each for text in raw.get("cr", ()) for each in cited_in(text)]
    own_id = own_ids[0].removeprefix(ID_NOTE).strip() if own_ids else ""
    return mark(Record(origin, fields, cited, whole(raw)), own_id, own_keywords)
