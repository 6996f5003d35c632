"""Exports that are tables of papers, from a database, a reference manager or a screening tool."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from evipath.loaders import columns
from evipath.loaders.cells import Table, as_lines, to_text
from evipath.loaders.columns import key
from evipath.loaders.decision_columns import verdicts_in
from evipath.loaders.exports import wos
from evipath.loaders.exports.paper_cells import VENDOR_ID, authors_in, items_in, references_in
from evipath.loaders.exports.records import PATHS, Record, Tags, corpus_of
from evipath.loaders.options import LoadOptions
from evipath.loaders.paper_columns import ANY_TOOL, MEANINGS, NOTES, columns_meaning
from evipath.loaders.rows import labels_in
from evipath.support.records import Corpus
from evipath.text.identifiers import preferred_first

TAGS = Tags(**dict(reversed(MEANINGS.items())))
ABOUT_TOPICS = re.compile(r"(primary)?topics?\w+|concepts\w+")
_DATABASES = ("Scopus", "Web of Science", "Lens", "Dimensions", "OpenAlex")
_LISTS = {"keywords", "indexkeywords", "mesh", "topics", "concepts", "category", "venue"}
# Covidence writes one file for each outcome, and only its name says which.
_COVIDENCE_FILE = re.compile(r"review_\d+_(included|excluded|irrelevant)_")


def read(table: Table, options: LoadOptions, tool: str) -> Corpus:
    table = _with_external_ids(table)
    names = [key(header) for header in table.headers]
    texts = [table.texts(at) for at in range(len(names))]
    rows = [row for row, cells in enumerate(zip(*texts, strict=True)) if any(cells)]
    if tool == wos.FORMAT and "ti" in names:
        records = []
        for row in rows:
            cells = [column[row] for column in texts]
            raw = {name: [cell] for name, cell in zip(names, cells, strict=True)}
            records.append(wos.record(table.origin(row), raw))
            records[-1].values = as_lines(zip(table.headers, cells, strict=True))
        return corpus_of(records, table.name, tool, options, wos.TAGS)
    notes = Corpus()
    meant = columns_meaning(names)
    if tool == "Scopus" and meant.get("venue") == ["source"]:  # It says "Scopus".
        del meant["venue"]
    if tool == "OpenAlex":
        meant["ids"] = [*meant.get("ids", ()), *meant.pop("key", ())]
    cited = meant.get("references", [])[:1]
    if options.references:
        cited = [names[columns.named(table, "references", options.references)]]
    label, labels = _labels(table, texts, options, tool, notes)
    if ABOUT_TOPICS.fullmatch(key(label or "")) and key(label or "") not in TAGS.fields:
        meant = {name: of for name, of in meant.items() if name not in ("topics", "indexkeywords")}
    values = {
        name: table.values(names.index(name)) for of in (*meant.values(), cited) for name in of
    }
    records = []
    for row in rows:
        cells = [column[row] for column in texts]
        fields = {name: [cell] for name, cell in zip(names, cells, strict=True) if cell}
        fields |= {
            meaning: _values(meaning, [values[name][row] for name in of if name in fields], tool)
            for meaning, of in meant.items()
        }
        if tool == "Zotero" and not fields.get("pmid"):  # It has no column for one.
            fields["pmid"] = re.findall(r"PMID: *(\d+)", "".join(fields.get("extra", ())))
        if label and labels is not None:
            fields[key(label)] = labels[row]
        references = references_in(values[cited[0]][row]) if cited else []
        whole = as_lines(zip(table.headers, cells, strict=True))
        records.append(Record(table.origin(row), fields, references, whole))
    if label and options.label is None and not any(labels or ()):
        label = ""
    id = options.id or _own_id(table, tool)
    corpus = corpus_of(records, table.name, tool, replace(options, label=label, id=id), TAGS)
    _know_by_vendor_ids(corpus, tool)
    if tool == ANY_TOOL and options.text is None:
        used = [table.headers[names.index(of[0])] for name, of in meant.items() if name in PATHS]
        notes.notes.append(
            f"{table.name}: read as papers, from {', '.join(dict.fromkeys(used))}; "
            "--text can name other columns"
        )
    corpus.notes += notes.notes
    return corpus


def _values(meaning: str, cells: list[Any], tool: str) -> list[str]:
    if meaning == "ids" or not cells:
        return list(map(to_text, cells))
    if meaning == "authors":
        return authors_in(cells[0], tool)
    return items_in(cells[0]) if meaning in _LISTS else [to_text(cells[0])]


def _with_external_ids(table: Table) -> Table:
    """Semantic Scholar nests them."""
    if "externalIds" not in table.headers:
        return table
    cells = table.values(table.headers.index("externalIds"))
    kinds = "DOI", "PubMed"
    more = [[of.get(kind) if isinstance(of, dict) else None for of in cells] for kind in kinds]
    headers = [*table.headers, *(f"externalIds.{kind}" for kind in kinds)]
    return replace(table, headers=headers, columns=[*table.columns, *more])


def _own_id(table: Table, tool: str) -> str | None:
    """The column that the user, or their own library, knows the rows by."""
    if tool in _DATABASES:
        return None
    own = columns.candidates(table, columns.ID[:2])
    if not own and tool == ANY_TOOL:
        usual = columns.candidates(table, columns.ID[2:])
        own = [at for at in usual if len(usual) == 1 and columns.fits("pmid", table.headers[at])]
        own = [at for at in own if all(table.texts(at))]
    return table.headers[own[0]] if own and any(table.texts(own[0])) else None


def _labels(
    table: Table, texts: list[list[str]], options: LoadOptions, tool: str, notes: Corpus
) -> tuple[str | None, list[list[str]] | None]:
    """The field of the labels and, unless every export reads it alike, each row's."""
    names = [key(header) for header in table.headers]
    label = options.label
    if label is None:
        usual = columns.LABEL[:2] if tool == ANY_TOOL else ["labels?|class"]
        found = columns.candidates(table, usual)
        found = [at for at in found if not columns.fits("topics", table.headers[at])]
        label = table.headers[found[0]] if found else None
    if label is None and options.labels is not None:
        return "", None
    if label is None:
        for at in range(len(names)):
            if any(decided := verdicts_in(names[at], texts[at]) or ()):
                notes.notes.append(
                    f"{table.name}: labels are the decisions in {table.headers[at]!r}"
                )
                return names[at], [[each] if each else [] for each in decided]
        if tool == "Covidence" and (outcome := _COVIDENCE_FILE.match(table.file)):
            decision = "Included" if outcome[1] == "included" else "Excluded"
            notes.notes.append(f"{table.name}: all are labelled {decision}, as its name says")
            return "decision", [[decision]] * len(table.numbers)
    if not label or key(label) not in names:
        return label, None
    at = names.index(key(label))
    if decided := verdicts_in(names[at], texts[at]) or ():
        return names[at], [[each] if each else [] for each in decided]
    if (names[at] in TAGS.fields and options.label) or NOTES.fullmatch(names[at]):
        return label, None
    ids = ["id"] * len(table.numbers)
    return label, list(map(list, labels_in(table, at, ids, notes)))


def _know_by_vendor_ids(corpus: Corpus, tool: str) -> None:
    """These are what the references of such a table name."""
    for document in corpus.documents:
        if tool == "Semantic Scholar":
            ids = [document.records[0].get("paperId", "")]
        else:
            ids = list(filter(VENDOR_ID.fullmatch, (document.id, *document.aliases)))
        if ids and (work := document.work):
            own = work.own._replace(ids=preferred_first([*work.own.ids, *ids]))
            document.work = work._replace(own=own)
