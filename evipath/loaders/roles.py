"""Records read again with another label field or other evidence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from evipath.loaders import columns, tree_roles
from evipath.loaders.cells import Table, to_labels
from evipath.loaders.decision_columns import verdicts_in
from evipath.loaders.exports import records as exports
from evipath.loaders.options import MissingField
from evipath.loaders.paper_columns import FORMATS
from evipath.loaders.rows import labels_in, text_columns
from evipath.support.collector import collector_paused
from evipath.support.records import TABLE, TREE, Corpus, Document, Reading, Record, Source

# The module with the tags of each export that has its own.
_TAGGED = dict.fromkeys(FORMATS, "spreadsheets") | {
    "BibTeX": "bibtex",
    "CSL-JSON": "csl",
    "Dublin Core": "dublin_core",
    "EndNote XML": "endnote_xml",
    "EndNote tagged": "endnote_tags",
    "MARC": "marc",
    "MEDLINE": "medline",
    "RIS": "ris",
    "Web of Science": "wos",
    "evipath": "own_rows",
}


class Reread(NamedTuple):
    readings: list[Reading]
    label_found: bool
    """Whether some record has the label field, or none was named."""
    missing_text: list[str]
    """The names of evidence that no record has."""
    fields: list[str]
    """Names to list in an error."""


@collector_paused()
def reread(records: Sequence[Record], label: str | None, text: Sequence[str] | None) -> Reread:
    """What a load with that label and text would have given. None is each record's own."""
    groups: defaultdict[tuple[Source, tuple[str, ...]], list[int]] = defaultdict(list)
    for at, record in enumerate(records):
        if record.source.format == TABLE:  # Two tables may have one name.
            groups[record.source, tuple(record)].append(at)
        elif record.source.format == TREE:  # Its files were read as one source.
            groups[record.source._replace(file=""), ()].append(at)
        else:
            groups[record.source, ()].append(at)
    readings = [record.loaded for record in records]
    parts = []
    for (source, _), places in groups.items():
        reader = {TABLE: _table, TREE: _tree}.get(source.format, _export)
        parts.append(reader([records[at] for at in places], label, text))
        for at, reading in zip(places, parts[-1].readings, strict=True):
            readings[at] = reading
    return Reread(
        readings,
        not label or any(part.label_found for part in parts),
        [name for name in text or () if all(name in part.missing_text for part in parts)],
        list(dict.fromkeys(name for part in parts for name in part.fields)),
    )


def implied_record(document: Document) -> Record:
    """The record of a document that has none: one given in Python, or stored by format 1."""
    fields = document.fields or {}
    values = {**fields, "label": "\n".join(document.labels)} if document.labels else fields
    reading = Reading(document.fields, document.elements, document.labels)
    if not document.work:
        return Record(values, Source("", TREE, "label", None, ("label",)), reading)
    own = document.work.own
    cited = {
        "title": [document.title or own.title],
        "authors": list(own.authors),
        "venue": [own.source],
        "year": [str(own.year or "")],
        "volume": [own.volume],
        "page": [own.page],
        "article": [own.article],
        "doi": [id for id in own.ids if id.startswith("10.")],
    }
    meanings = {name: lines for name, lines in cited.items() if any(lines)}
    for name, path in exports.PATHS.items():
        if text := fields.get(path):
            meanings[name] = [text] if name in exports.PROSE else text.split("\n")
    return Record(values, Source("", document.work.format, "label"), reading, meanings)


def is_label_field(source: Source, name: str) -> bool:
    """Whether a name, or its synonym, means the field that the source's labels came from."""
    if not name or not source.label:
        return False
    if source.format == TREE:
        own = source.label.lower()
        return name.lower() == own or bool(tree_roles.paths_named(name, [own]))
    if source.format == TABLE:
        return columns.key(name) == columns.key(source.label)
    return bool(exports.field_meant(name, [source.label], _tags(source.format)))


def paths_covered(record: Record) -> set[str]:
    """The paths that the columns of a table's record would have."""
    return {columns.path_name(header, at) for at, header in enumerate(record)}


def _loaded(records: Sequence[Record]) -> list[Reading]:
    return [record.loaded for record in records]


def _table(records: Sequence[Record], label: str | None, text: Sequence[str] | None) -> Reread:
    source, headers = records[0].source, list(records[0])
    table = Table(source.file, headers, [], range(1, len(records) + 1))

    def column(option: str, name: str) -> int | None:
        try:
            return columns.named(table, option, name) if name else None
        except MissingField:
            return None

    def positions(names: Sequence[str] | None) -> list[int] | None:
        found = (column("text", name) for name in names or ())
        return None if names is None else [at for at in found if at is not None]

    own_label, own_text = column("label", source.label), positions(source.text)
    chosen = own_label if label is None else column("label", label)
    named = own_text if text is None else positions(text)
    missing = [name for name in text or () if column("text", name) is None]
    if (chosen, named) == (own_label, own_text):
        return Reread(_loaded(records), chosen is not None, missing, headers)
    table.columns = [[record[header] for record in records] for header in headers]
    labels = [record.loaded.labels for record in records]
    if chosen != own_label:
        labels = labels_in(table, chosen, ["id"] * len(records), Corpus())
    reserved = [at for at, header in enumerate(headers) if header in source.reserved]
    texts = text_columns(table, table.columns, chosen, named, reserved, labels, Corpus())
    readings = []
    for row, names in enumerate(labels):
        fields = {path: cells[row] for path, cells in texts.items() if cells[row]}
        readings.append(Reading(fields if texts else None, None, names))
    return Reread(readings, chosen is not None, missing, headers)


def _tree(records: Sequence[Record], label: str | None, text: Sequence[str] | None) -> Reread:
    source = records[0].source
    paths = list(dict.fromkeys(path for record in records for path in record))
    own = tree_roles.paths_named(source.label, paths) if source.label else set()
    asked = tree_roles.paths_named(label, paths) if label else set()
    same = label is None or label.lower() == source.label.lower() or bool(own and own == asked)
    found = bool(asked) or (same and any(record.loaded.labels for record in records))
    missing = [name for name in text or () if not tree_roles.text_paths(name, paths)]
    own_text = text is None or (
        source.text is not None and set(map(str.lower, text)) == set(map(str.lower, source.text))
    )
    if own_text and (same or not (asked or source.label)):
        return Reread(_loaded(records), found, missing, paths)
    named = source.text if text is None else [name for name in text if name not in missing]
    readings = tree_roles.readings(records, None if same else label, named)
    return Reread(readings, found, missing, paths)


def _export(records: Sequence[Record], label: str | None, text: Sequence[str] | None) -> Reread:
    source = records[0].source
    tags = _tags(source.format, records[0])
    given = [_export_record(record, with_tags=tags is not None) for record in records]
    present = {name for each in given for name in each.fields} | {source.label} - {""}
    chosen = source.label if label is None else exports.field_meant(label, present, tags)
    meant = {name: exports.field_meant(name, present, tags) for name in text or ()}
    if label and chosen != source.label and _TAGGED.get(source.format) == "spreadsheets":
        _read_as_labels(given, chosen)
    paths = exports.paths_of(source.text if text is None else list(filter(None, meant.values())))
    readings = _loaded(records)
    if chosen != source.label:
        withheld = exports.withheld_by(chosen, "topic" if "topic" in chosen else "")
        readings = [exports.reading_of(each, chosen, paths, withheld) for each in given]
    elif paths != exports.paths_of(source.text):
        readings = [
            loaded._replace(fields=exports.reading_of(each, "", paths, ()).fields)
            for each, loaded in zip(given, readings, strict=True)
        ]
    missing = [name for name, field in meant.items() if not field]
    return Reread(readings, bool(chosen), missing, exports.listed_fields(present))


def _read_as_labels(given: Sequence[exports.Record], field: str) -> None:
    """Read a column that has no shared meaning as a load reads one of labels."""
    if field not in exports.SHARED - {"decision"}:
        cells = [each.text(field) for each in given]
        for each, cell in zip(given, verdicts_in(field, cells) or cells, strict=True):
            each.fields[field] = list(to_labels(cell))


def _export_record(record: Record, with_tags: bool) -> exports.Record:
    """As its loader had it. A line break in a spreadsheet's cell parts nothing."""
    fields = {}
    in_cells = _TAGGED.get(record.source.format) == "spreadsheets"
    for tag, text in record.items() if with_tags else ():
        if text and (name := columns.key(tag)) not in exports.SHARED:
            fields[name] = [text] if in_cells else text.split("\n")
    return exports.Record("", fields | (record.meanings or {}))


def _tags(format: str, record: Record | None = None) -> exports.Tags | None:
    if format not in _TAGGED:
        return None
    spelt_out = record and format == "Web of Science" and "TI" not in map(str.upper, record)
    module = "spreadsheets" if spelt_out else _TAGGED[format]
    tags: exports.Tags = import_module(f"evipath.loaders.exports.{module}").TAGS
    return tags
