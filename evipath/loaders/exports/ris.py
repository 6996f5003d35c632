"""RIS, as Scopus, EndNote, Zotero and publishers write it."""

from __future__ import annotations

import re

from rispy.parser import RisParser

from evipath.loaders.exports.own_tags import mark, parted
from evipath.loaders.exports.records import Record, Tags, cited_in_notes, corpus_of
from evipath.loaders.exports.tagged import is_running_number, stray_ids, tagged_records, whole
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
LINE_BREAK = "\x1e"
"""Stands where a value goes on in a line without a tag."""
# Where databases and reference managers put an identifier that has no tag of its own.
_LINKS_AND_NOTES = re.compile(r"l[1-4k]|m[1-3]|n1|u[1-5]|c[1-8]|id")


def read(file: InputFile, options: LoadOptions) -> Corpus:
    text = file.text().replace("\xa0", " ")
    text = re.sub(r"(?m)^\ufeff?([A-Z][A-Z0-9]) {1,2}-(?: |$)", r"\1  - ", text)
    text = re.sub(rf"(?m)\n+(?!\n|{_TAG})(?=.)", LINE_BREAK, text)
    tagged = tagged_records(text, file.name, RisParser, "TY  -", "ER  -")
    return corpus_of((record(*each) for each in tagged), file.name, "RIS", options, TAGS)


def record(origin: str, raw: dict[str, list[str]]) -> Record:
    for tag, values in raw.items():
        if LINE_BREAK in "".join(values):
            raw[tag] = [part for value in values for part in _unwrapped(tag, value)]
    own_ids = [note for note in raw.get("n1", ()) if note.startswith(ID_NOTE)]
    if own_ids:
        raw["n1"] = [note for note in raw["n1"] if note not in own_ids]
    raw["kw"], own_keywords = parted(raw.get("kw", []))
    raw = {tag: lines for tag, lines in raw.items() if lines}
    fields = TAGS.apply(raw)
    database = " ".join(raw.get("db", []) + raw.get("dp", [])).lower()
    if "ebsco" in database:  # Its T2 is the title in another language.
        fields["venue"] = raw.get("jf") or raw.get("jo") or fields["venue"]
    elif raw.get("ty") == ["JOUR"] and any(raw.get("jf", ())):
        fields["venue"] = raw["jf"][:1]
    elsewhere = (value for tag in raw if _LINKS_AND_NOTES.fullmatch(tag) for value in raw[tag])
    strays = stray_ids(elsewhere, has_doi=bool(fields["doi"]))
    fields["ids"] = [*raw.get("ur", ()), *raw.get("an", ()), *strays]
    fields["pmid"] = _pmids(raw, database)
    cited = cited_in_notes(raw.get("n1", ()))
    cited += [each for text in raw.get("cr", ()) for each in cited_in(text)]
    own_id = own_ids[0].removeprefix(ID_NOTE).strip() if own_ids else ""
    numbered = is_running_number("".join(fields["key"]))
    return mark(Record(origin, fields, cited, whole(raw), numbered=numbered), own_id, own_keywords)


def _unwrapped(tag: str, value: str) -> list[str]:
    """EndNote writes one keyword or link a line. Elsewhere a long value goes on in the next."""
    if tag in ("kw", "ur"):
        return [part.strip() for part in value.replace(LINE_BREAK + " ", " ").split(LINE_BREAK)]
    is_note = tag in ("n1", "rn") and not value.startswith("References:")
    return [value.replace(LINE_BREAK, "\n" if is_note else " ")]


def _pmids(raw: dict[str, list[str]], database: str) -> list[str]:
    """A bare number is a PMID only in the tag where its database puts one."""
    if "pm" in raw:
        return [value.partition(" [")[0] for value in raw["pm"]]
    if "embase" in database:
        return raw.get("c5", [])
    if re.search("pubmed|medline|nlm|cmedm", database):
        in_ovid = [id for id in raw.get("id", ()) if "ovid" in database and len(id) > 6]
        return raw.get("an", in_ovid)
    return raw.get("c2", []) if raw.get("db") == ["Scopus"] else []
