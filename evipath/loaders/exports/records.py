"""The one kind of record that every export gives, and how it becomes a document."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from evipath.loaders.columns import key
from evipath.loaders.exports.prose import items, plain, without_notice
from evipath.loaders.exports.screened import DECIDED_IN, DECISION, take_decisions
from evipath.loaders.options import LoadOptions, MissingField
from evipath.support import records as model
from evipath.support.errors import InputError
from evipath.support.records import Citation, Corpus, Document, Origin, Reading, Source, Work
from evipath.text import identifiers, names
from evipath.text.citations import citation, cited_in

# The fields that are evidence, with their paths. A value under "@" is kept whole.
PATHS = {
    "title": "title",
    "abstract": "abstract",
    "keywords": "keywords",
    "indexkeywords": "index keywords",
    "body": "body",
    "authors": "@author",
    "venue": "@venue",
    "mesh": "@mesh",
    "topics": "@topic",
    "category": "@category",
}
PROSE = ("title", "abstract", "body", "venue")
# A label from one of these fields is given away by those paths. Databases assign categories by
# journal, copy MeSH into their index terms, and derive keywords from topics.
RESTATING = {
    ("mesh", "majormesh", "indexkeywords"): ("@mesh", "index keywords"),
    ("keywords",): ("keywords", "index keywords", "@mesh"),
    ("topic", "topics", "subfield", "field", "domain", "concepts"): ("@topic", "index keywords"),
    ("category", "area", "venue"): ("@category", "@venue"),
}
HEADINGS = "subjectheadings"
_MARC_SUBJECT = re.compile(rf"6\d\d\w?|{HEADINGS}")
_TIDIED = frozenset(PATHS).union(*RESTATING)
SHARED = _TIDIED | {"doi", "pmid", "ids", "key", "year", "volume", "page", "article", "type"}
SHARED |= {DECISION}
_SYNONYMS = {
    "venue": "journal|source|sourcetitle|journaltitle",
    "mesh": "meshterms?|meshheadings?",
    "category": "categories|subjects?|(subject|wos)categor(y|ies)",
    "area": "areas|(research|subject)areas?",
    "topic": "(primary|openalex)topic",
    "keywords": "(author)?keywords?",
    "authors": "author",
    "concepts": "concept",
}


@dataclass
class Record:
    """`fields` has the names of PATHS and RESTATING, and `doi`, `pmid`, `ids`, `key`, `year`,
    `volume`, `page`, `article` and `type`; any other is the file's own name, as `key` folds it."""

    origin: str
    fields: dict[str, list[str]]
    cited: list[Citation] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    """Every tag or column, as the file spells it."""
    file: str = ""
    """Where one corpus is read from several."""
    own_id: str = ""
    """In a file that evipath wrote: the id that it had there."""
    labelled_by: Origin | None = None
    numbered: bool = False
    """Its `key` is a running number, which another file gives to another paper."""

    def text(self, name: str) -> str:
        return " ".join(self.fields.get(name, ()))


class Tags:
    """A format's own names for the fields. Of several names, the first that has a value counts."""

    def __init__(self, **tags: str):
        self._tags = {name: listed.lower().split() for name, listed in tags.items()}
        self.fields = {tag: name for name, listed in self._tags.items() for tag in listed}

    def apply(self, raw: Mapping[str, list[str]]) -> dict[str, list[str]]:
        """`raw` has its names as `key` folds them."""
        fields = {tag: values for tag, values in raw.items() if any(values)}
        found = {
            name: next((fields[tag] for tag in listed if tag in fields), [])
            for name, listed in self._tags.items()
        }
        return fields | found


def corpus_of(
    records: Iterable[Record],
    name: str,
    format: str,
    options: LoadOptions,
    tags: Tags | None = None,
) -> Corpus:
    records = list(records)
    if not records:
        raise InputError(f"{name}: it holds no {format} record")
    present = {field for record in records for field, values in record.fields.items() if values}
    for record in records:
        _tidy(record)
    # The labels of our own files are settled already.
    theirs = [record.fields for record in records if not record.labelled_by]
    if decided_in := take_decisions(theirs, present):
        present.add(DECISION)

    def chosen(option: str, asked: str) -> str:
        if found := field_meant(asked, present, tags):
            return found
        listing = ", ".join(listed_fields(present))
        raise MissingField(
            f"{name}: no record has {asked!r} for --{option}; the fields are {listing}",
            option,
            asked,
        )

    label = chosen("label", options.label) if options.label else ""
    if options.label is None:  # a column that the user added
        label = next((field for field in ("label", "class") if field in present), "")
        is_ours = len(theirs) < len(records)
        if (
            decided_in
            and not is_ours
            and options.labels is None
            and (not label or label in decided_in)
        ):
            label = label if decided_in == [label] else DECISION
    id = chosen("id", options.id) if options.id else ""
    text = None if options.text is None else tuple(chosen("text", each) for each in options.text)
    paths = paths_of(text)
    withheld = withheld_by(label, *(_first_label_fields(records) if label == "label" else ()))
    corpus = Corpus(withheld=list(withheld))
    sources = {
        file: Source(os.path.basename(file or name), format, label, text, (id,) if id else ())
        for file in {record.file for record in records}
    }
    for record in records:
        if options.references == "":
            record.cited = []
        reading = reading_of(record, label, paths, withheld)
        if document := _document(record, sources[record.file], id, reading):
            corpus.documents.append(document)
        else:
            corpus.skipped["records without a title, an author or an id"] += 1
    if not any(record.cited for record in records) and options.references != "":
        corpus.notes.append(
            f"{name} has no references, so it gives no links; export again with the cited "
            "references, if the database offers them"
        )
    if decided_in and label == DECISION:
        corpus.notes.append(
            f"{name}: the labels are the screening decisions in {', '.join(decided_in)}; "
            "undecided records have none"
        )
    if dropped := [
        paths[field] for field in paths if paths[field] in withheld and field in present
    ]:
        listed = ", ".join(path.lstrip("@") for path in dropped)
        cause = f"come from {options.label}" if options.label else "were taken from them"
        corpus.notes.append(f"not evidence, as the labels {cause}: {listed}")
    return corpus


def cited_in_notes(notes: Iterable[str]) -> list[Citation]:
    """RIS has no tag for references, so Scopus puts them in a note."""
    lists = (note.partition(":")[2] for note in notes if note.startswith("References:"))
    return [each for text in lists for each in cited_in(text)]


def field_meant(asked: str, present: Collection[str], tags: Tags | None) -> str:
    """The field that a user's name stands for, or none."""
    folded = key(asked)
    meant = [field for field, pattern in _SYNONYMS.items() if re.fullmatch(pattern, folded)]
    tagged = tags.fields.get(folded, "") if tags else ""
    return next((field for field in (*meant, tagged, folded) if field and field in present), "")


def listed_fields(present: Iterable[str]) -> list[str]:
    own = (field for field in present if not field.startswith(DECIDED_IN))
    return sorted(own, key=lambda field: (len(field) < 4, field))[:40]


def paths_of(text: Sequence[str] | None) -> dict[str, str]:
    """The path of each field that is evidence, in the order of the paths."""
    paths = PATHS if text is None else {field: PATHS.get(field, field) for field in text}
    return dict(sorted(paths.items(), key=lambda pair: pair[1]))


def withheld_by(*labels: str) -> tuple[str, ...]:
    withheld = {PATHS.get(label, label) for label in labels if label}
    if any(map(_MARC_SUBJECT.fullmatch, labels)):
        labels = (*labels, "keywords")
    restating = (paths for fields, paths in RESTATING.items() if set(labels) & set(fields))
    return tuple(sorted(withheld.union(*restating)))


def reading_of(
    record: Record, label: str, paths: Mapping[str, str], withheld: tuple[str, ...]
) -> Reading:
    """Of a record whose shared fields are tidy."""
    fields = {}
    for name, path in paths.items():
        values = _tidy_values(record, name)
        if name == "authors":
            values = list(dict.fromkeys(filter(None, map(names.author, values))))
        if values:
            fields[path] = "\n".join(values)
    labels = record.fields.get(DECIDED_IN + label)
    if labels is None:
        labels = _tidy_values(record, label) if label else []
    return Reading(fields, None, tuple(labels), withheld)


def _tidy_values(record: Record, name: str) -> list[str]:
    exact = name in _TIDIED or (name == "label" and record.labelled_by)
    return record.fields.get(name, []) if exact else _values(record, name)


def _tidy(record: Record) -> None:
    """Done once only, as a second pass would read "&amp;lt;" as "<"."""
    prose = {
        "title": plain(record.text("title")).removesuffix("."),
        "abstract": without_notice(plain(record.text("abstract"))),
        "body": "\n".join(record.fields.get("body", ())),
    }
    for name in _TIDIED.intersection(record.fields):
        if name in prose:
            record.fields[name] = [prose[name]] if prose[name] else []
        elif record.fields[name]:
            record.fields[name] = _values(record, name)


def _first_label_fields(records: Sequence[Record]) -> list[str]:
    """In a file that evipath wrote: the fields that its labels were once taken from."""
    labelled = [
        (record, set(_values(record, "label")))
        for record in records
        if record.labelled_by == "source"
    ]
    return [
        name
        for name in _TIDIED
        if 2 * sum(not labels.isdisjoint(each.fields.get(name, ())) for each, labels in labelled)
        > len(labelled)
    ]


def _document(record: Record, source: Source, id_field: str, reading: Reading) -> Document | None:
    title = record.text("title")
    ids = [
        *(
            doi
            for text in record.fields.get("doi", ())
            for doi in identifiers.identifiers_in(text)[0]
        ),
        *map(identifiers.pmid, record.fields.get("pmid", ())),
        *map(identifiers.identifier, record.fields.get("ids", ())),
    ]
    year, volume, page = (_number(record.text(name)) for name in ("year", "volume", "page"))
    authors, venue = record.fields.get("authors", ()), record.text("venue")
    own = citation(ids, authors, year, volume, page, title, venue, record.text("article"))
    known_as = [record.text(id_field).strip(), record.own_id, *own.ids]
    own_key = record.text("key").strip()
    if not record.numbered:
        known_as.append(own_key)
    elif not (any(known_as) or title or own.authors):
        known_as.append(f"{source.file}-{own_key}")
    if not any(known_as) and (title or own.authors):
        surname = names.letters(own.authors[0].rpartition(" ")[0]) if own.authors else ""
        known_as = ["-".join(filter(None, [surname, str(own.year or ""), *_first_words(title)]))]
    if not any(known_as):
        return None
    id, *aliases = dict.fromkeys(filter(None, known_as))
    meanings = {
        name: values
        for name, values in record.fields.items()
        if (name in SHARED and values) or name.startswith(DECIDED_IN)
    }
    by = record.labelled_by if source.label == "label" and reading.labels else None
    # Switching roles back restores a record's labels as the source's.
    recorded = reading if by in (None, "source") else reading._replace(labels=())
    return Document(
        id,
        reading.fields,
        reading.labels,
        title=title,
        aliases=identifiers.preferred_first(aliases),
        work=Work(source.format, own, tuple(sorted(filter(any, record.cited)))),
        origin=record.origin,
        records=(model.Record(record.values, source, recorded, meanings),),
        labelled_by=by,
        echo=bool(record.own_id),
    )


def _number(text: str) -> str:
    """A spreadsheet may have saved 1948 as "1,948"."""
    return re.sub(r"^(\d{1,3})[,. ](\d{3})$", r"\1\2", unicodedata.normalize("NFKC", text))


def _first_words(title: str) -> list[str]:
    return [word[:20] for word in names.words_of(title)[:4]]


def _values(record: Record, name: str) -> list[str]:
    if name in PROSE:
        return list(filter(None, [plain(record.text(name))]))
    return items(record.fields.get(name, ()))
