"""RIS and BibTeX, with the labels as keywords, which reference managers show as tags."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from evipath.results.export import Description, Entry, Kind
from evipath.results.tables import printable
from evipath.support.marks import (
    EXPORT_COLUMNS,
    ID_FIELD,
    ID_NOTE,
    LABEL_KEYWORD,
    ORIGIN_KEYWORD,
    SMALL_MARKS,
)
from evipath.support.records import TABLE
from evipath.text.names import unaccented

Fields = Iterable[tuple[str, str]]

# The RIS type, the BibTeX type, and BibTeX's field for the venue.
_TYPES: dict[Kind, tuple[str, str, str]] = {
    "article": ("JOUR", "article", "journal"),
    "conference": ("CONF", "inproceedings", "booktitle"),
    "chapter": ("CHAP", "incollection", "booktitle"),
    "book": ("BOOK", "book", "booktitle"),
    "thesis": ("THES", "phdthesis", "school"),
    "report": ("RPRT", "techreport", "institution"),
    "other": ("GEN", "misc", "journal"),
}
# Other names for what is written anyway, and what an earlier export wrote.
_RESTATED_TAGS = {"T1", "A1", "N2", "Y1", "ER", "CR", "KW", "AN"}
_RESTATED_NOTE = re.compile(f"{ID_NOTE}|References:")
_RESTATED_FIELD = re.compile(
    r"(?i)(author|index)?.?keywords(.?plus)?|(cited.?)?references|evipath.*|(entry)?(type|key)|id"
)
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "%&$#_"}
    | {
        "\\": r"{\textbackslash}",
        "{": r"{\textbraceleft}",
        "}": r"{\textbraceright}",
        "~": r"{\textasciitilde}",
        "^": r"{\textasciicircum}",
    }
)
_INITIALS_LAST = re.compile(r"([^,]*[a-zß-ž][^,]*?) ((?:-?[A-ZÀ-Þ]\.? ?){1,4})")
_DOI_LINK = re.compile(r"(?i)^https?://(dx\.)?doi\.org/")


def as_ris(entries: Iterable[Entry]) -> str:
    return "".join(
        "".join(f"{tag}  - {line}\r\n" for tag, text in _ris(entry) if (line := _line(text)))
        + "ER  - \r\n\r\n"
        for entry in entries
    )


def _ris(entry: Entry) -> Fields:
    work = entry.description
    own = dict(work.rest) if work.format == "RIS" else {}
    fields = [
        ("TY", own.get("TY") or _TYPES[work.kind][0]),
        ("ID", entry.id),
        ("N1", f"{ID_NOTE} {entry.id}"),
        ("TI", work.title),
        *(("AU", _surname_first(name)) for name in work.authors),
        ("PY", work.year),
        ("T2", work.venue),
        ("VL", work.volume),
        ("IS", work.issue),
        ("SP", work.first_page),
        ("EP", work.last_page),
        ("C7", work.article),
        ("PB", work.publisher),
        ("SN", work.issn),
        ("DO", _DOI_LINK.sub("", work.doi)),
        ("UR", work.url),
        ("AN", own.get("AN") or (work.pmid and f"PMID:{work.pmid}")),
        ("AB", work.abstract),
        *(("KW", word) for word in (*work.keywords, *_tags(entry))),
        ("N1", f"References: {'; '.join(work.cited)}" if work.cited else ""),
    ]
    written = {tag for tag, text in fields if text and tag != "N1"} | _RESTATED_TAGS
    for tag, text in own.items():
        if tag not in written and re.fullmatch("[A-Z][A-Z0-9]", tag):
            fields += [(tag, line) for line in text.split("\n") if not _RESTATED_NOTE.match(line)]
    return fields + [("N1", f"{name}: {text}") for name, text in _own_columns(work)]


def as_bibtex(entries: Iterable[Entry]) -> str:
    blocks, uses = [], dict[str, int]()
    for entry in entries:
        stem = key = re.sub(r"[^A-Za-z0-9:./-]+", "-", unaccented(entry.id)).strip("-") or "entry"
        while key.lower() in uses:  # BibTeX takes no heed of case
            uses[stem.lower()] += 1
            key = f"{stem}-{uses[stem.lower()]}"
        uses[key.lower()] = 1
        lines = "".join(f"  {name} = {{{text}}},\n" for name, text in _bibtex(entry) if text)
        blocks.append(f"@{_TYPES[entry.description.kind][1]}{{{key},\n{lines}}}\n\n")
    return "".join(blocks)


def _bibtex(entry: Entry) -> Fields:
    work = entry.description
    keywords = [*work.keywords, *(tag.translate(SMALL_MARKS) for tag in _tags(entry))]
    texts = {
        ID_FIELD: entry.id,
        "title": work.title,
        "year": work.year,
        _TYPES[work.kind][2]: work.venue,
        "volume": work.volume,
        "number": work.issue,
        "pages": "--".join(filter(None, (work.first_page, work.last_page))),
        "eid": work.article,
        "publisher": work.publisher,
        "issn": work.issn,
        "pmid": work.pmid,
        "abstract": work.abstract,
        "keywords": "; ".join(keywords),
        "cited-references": "; ".join(work.cited),
    }
    fields = {name: _latex(text) for name, text in texts.items()} | {
        "author": " and ".join(map(_bibtex_author, work.authors)),
        "doi": _verbatim(_DOI_LINK.sub("", work.doi)),
        "url": _verbatim(work.url),
    }
    if work.format == "BibTeX":
        for name, text in work.rest:
            if re.fullmatch(r"[A-Za-z][\w-]*", name) and not _RESTATED_FIELD.fullmatch(name):
                fields[name.lower()] = fields.get(name.lower()) or _latex(text)
    if columns := "; ".join(f"{name}: {text}" for name, text in _own_columns(work)):
        fields["annote"] = _latex(columns)
    return fields.items()


def _tags(entry: Entry) -> Iterator[str]:
    yield from (LABEL_KEYWORD + label for label in entry.labels)
    if entry.origin:
        yield ORIGIN_KEYWORD + entry.origin


def _own_columns(work: Description) -> Fields:
    """Those of a plain table, for which a reference has no field but its notes."""
    rest = work.rest if work.format == TABLE else ()
    return [(name, text) for name, text in rest if name.casefold() not in EXPORT_COLUMNS[:4]]


def _line(text: str) -> str:
    return " ".join(printable(text).split())


def _latex(text: str) -> str:
    return _line(text).translate(_LATEX)


def _verbatim(link: str) -> str:
    """Links are not read as LaTeX, but their braces would still count."""
    return re.sub(r"[{}\\]", lambda found: quote(found[0]), _line(link))


def _surname_first(name: str) -> str:
    """Without a comma, the "B." of "Gong B." would be taken for the surname."""
    parts = _INITIALS_LAST.fullmatch(name[:200])
    return f"{parts[1]}, {parts[2]}" if parts else name


def _bibtex_author(name: str) -> str:
    text = _latex(_surname_first(name))
    return f"{{{text}}}" if " and " in text.lower() or text.count(",") > 2 else text
