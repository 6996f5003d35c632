"""The tagged text that PubMed saves, also called MEDLINE or .nbib, and ERIC's like it."""

from __future__ import annotations

import re

from evipath.loaders.bad_records import bad_record
from evipath.loaders.exports.records import Record, Tags, corpus_of
from evipath.loaders.exports.tagged import stray_ids, whole
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import Corpus

TAGS = Tags(
    title="TI BTI",
    abstract="AB OAB",
    keywords="OT",
    authors="FAU AU",
    venue="JT TA",
    year="DP",
    volume="VI",
    page="PG",
    mesh="MH",
    type="PT",
    ids="PMC",
)
_LINE = re.compile(r"([A-Z][A-Z0-9 ]{3})-(?: (.*))?")


def read(file: InputFile, options: LoadOptions) -> Corpus:
    raws: list[dict[str, list[str]]] = []
    faults: dict[int, str] = {}
    values = [""]
    for line in filter(str.strip, file.text().replace("\xa0", " ").split("\n")):
        if tagged := _LINE.fullmatch(line.lstrip("\ufeff")):
            value = (tagged[2] or "").strip()
            if tagged[1] == "PMID" or (value == "ERIC" and tagged[1] == "OWN "):
                raws.append({})
            values = raws[-1].setdefault(tagged[1].strip().lower(), []) if raws else []
            values.append(value)
        elif line[0].isspace():
            values[-1] += " " + line.strip()
        elif raws:
            faults.setdefault(len(raws), f"a line has no tag: {line[:40]!r}")
    # PubMed ends an article with its source line, so that is how a cut shows.
    from_pubmed = any({"so", "own"} & raw.keys() for raw in raws) and "pmid" in raws[-1]
    if from_pubmed and not {"so", "bti"} & raws[-1].keys() and all("so" in r for r in raws[-2:-1]):
        faults.setdefault(len(raws), "it has no SO line; the file is truncated")
    for number, fault in faults.items():
        bad_record(InputError(f"{file.name}, record {number}: {fault}"))
    records = (
        _record(f"{file.name}, record {number}", raw)
        for number, raw in enumerate(raws, 1)
        if number not in faults
    )
    return corpus_of(records, file.name, "MEDLINE", options, TAGS)


def _record(origin: str, raw: dict[str, list[str]]) -> Record:
    fields = TAGS.apply(raw)
    ids = dict.fromkeys(raw.get("aid", []) + raw.get("lid", []))
    fields["doi"] = [id.removesuffix("[doi]").strip() for id in ids if id.endswith("[doi]")]
    if not fields["doi"]:
        fields["ids"] = [*fields["ids"], *stray_ids(ids, has_doi=False)]
    if "pmid" not in raw:
        fields["key"] = raw.get("oid", [])[:1]
    headings = [("*" in term, term.split("/")[0].lstrip("*")) for term in fields["mesh"]]
    fields["mesh"] = [heading for _, heading in headings]
    fields["majormesh"] = [heading for major, heading in headings if major]
    return Record(origin, fields, values=whole(raw))
