"""MARC 21 bibliographic records in XML, alone or as OAI-PMH and SRU deliver them.

A field goes by its tag, which stands for its $a, or by its tag and a subfield, as 650$0.
"""

from __future__ import annotations

import re
from collections import defaultdict

from evipath.loaders.columns import key
from evipath.loaders.exports.elements import Deleted, deleted_in_harvest, read_records
from evipath.loaders.exports.records import HEADINGS, Record, Tags
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.loaders.tree_paths import Element
from evipath.support.errors import InputError
from evipath.support.records import Corpus

TAGS = Tags(**{HEADINGS: "subject subjects"})
_SUBJECTS = ("600", "610", "611", "630", "647", "648", "650", "651", "655", "689")


def read_many(files: list[InputFile], options: LoadOptions) -> Corpus:
    return read_records(files, options, "MARC", ("record",), _record, TAGS)


def _record(origin: str, element: Element) -> Record | Deleted:
    if deleted := deleted_in_harvest(element):
        return deleted
    given = _subfields(element)
    if element.findtext(".//{*}leader", "")[5:6] == "d":
        return Deleted("key", given["001"][:1])
    if "200" in given and "245" not in given:
        raise InputError(
            f"{origin}: this is UNIMARC, which is not read; export MARC 21 or Dublin Core "
            "instead, or read it with --format xml"
        )

    def at(*names: str) -> list[str]:
        return [text for name in names for text in given.get(name, ())]

    given["subject headings"] = at(*_SUBJECTS)
    years = re.findall(r"\d{4}", " ".join([*at("264$c", "260$c"), "".join(at("008"))[7:11]]))
    shared = {
        "title": [": ".join(at("245", "245$b", "245$n", "245$p"))],
        "abstract": at("520", "520$b"),
        "keywords": at("653"),
        "indexkeywords": at(*_SUBJECTS),
        "authors": at("100", "700"),
        "venue": at("773$t")[:1],
        "year": years[:1],
        "doi": [text for text in at("024") if re.match(r"(?i)10\.|doi:|\S*doi\.org/", text)],
        "key": at("001")[:1],
    }
    fields = {key(name): texts for name, texts in given.items()} | shared
    return Record(origin, fields, values={name: "\n".join(of) for name, of in given.items() if of})


def _subfields(element: Element) -> dict[str, list[str]]:
    given: dict[str, list[str]] = defaultdict(list)
    for field in element.iter("{*}controlfield"):
        tag, text = field.get("tag", ""), field.text or ""
        # In 008 a place has its meaning, so blanks at the start count.
        given[tag].append(text.rstrip() if tag == "008" and "\n" not in text else text.strip())
    for field in element.iter("{*}datafield"):
        tag, authorities = field.get("tag", ""), []
        for subfield in field.iter("{*}subfield"):
            code = subfield.get("code", "")
            if not (text := _tidy(tag, code, subfield.text or "")):
                continue
            if code == "0":
                authorities.append(text.removeprefix("(uri)").strip())
                continue
            given[f"{tag}${code}"].append(text)
            if code == "a":
                given[tag].append(text)
        if authorities:  # they are numbers of one heading
            given[f"{tag}$0"].append(min(authorities, key=lambda text: "://" not in text))
    return given


def _tidy(tag: str, code: str, text: str) -> str:
    """Without the punctuation that cataloguers put between subfields."""
    # The two control characters enclose an article that sorting passes over.
    text = " ".join(text.replace("\x98", "").replace("\x9c", "").split())
    if tag in ("082", "083") and code == "a":  # marks of where a Dewey number may be cut short
        return re.sub(r"[/']", "", text)
    if tag.startswith("5") or code.isdigit():
        return text
    return re.sub(r"(?<!\b[A-Z])\.$", "", text.rstrip(" /:;,="))
