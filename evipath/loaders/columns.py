"""Which column plays which role, told from the headers and the user's options."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from evipath.loaders.cells import Table
from evipath.loaders.options import LoadOptions, MissingField
from evipath.loaders.paper_columns import tool_of
from evipath.support.errors import InputError

_THING = "(doc|document|paper|article|record|node|item|work|publication)"
_CLASS = "(labels?|class|classes|category|categories|topics?|classification)"

# Patterns over `key(header)`. For each role, the first pattern that fits a column decides.
ID = ("id", f"{_THING}(id|key|no|number)|identifier|key|uid", "doi|pmid|eid|isbn|url|node")
LABEL = ("label", f"{_CLASS}|classlabel", f"{_CLASS}(name|id|code)|subjects?|subjecturis|target|y")
REFERENCES = ("references", "refs|cites|citedreferences|referencedworks|referenceids|(out)?links")
TITLE = ("title", f"{_THING}title|displayname|headline|heading", "name", "summary")
PROSE = f"{_THING}?title|abstract|text|fulltext|body|content|description|summary|words"
ABOUT_THE_LABEL = f"(true|gold)?{_CLASS}(name|id|code|text|index|idx|no|number|description)"
CITING = f"(source|src|from|citing|citer){_THING}?(id|doi|pmid)?"
CITED = f"(target|dst|dest|destination|to|cited){_THING}?(id|doi|pmid)?"
_KNOWN = re.compile("|".join([*ID, *LABEL, *REFERENCES, *TITLE, PROSE, CITING, CITED]))


def key(header: str) -> str:
    """What is compared: "Paper ID", "paper_id" and "PaperId" are one name."""
    return re.sub(r"[\W_]+", "", header.casefold())


def fits(pattern: str, header: str) -> bool:
    return re.fullmatch(pattern, key(header)) is not None


def count_known(cells: Iterable[str]) -> int:
    """How many different usual column names there are among these."""
    return sum(1 for name in set(map(key, cells)) if _KNOWN.fullmatch(name))


def is_export(headers: Iterable[str]) -> bool:
    """Whether a known tool wrote the table."""
    return bool(tool_of(map(key, headers)))


def path_name(header: str, column: int) -> str:
    """A column is a path of depth one whose text is cut into words, so "/" and "@" must go."""
    name = " ".join(header.lower().split()).replace("/", "_").lstrip("@ ")
    return name or f"column {column + 1}"


def listing(table: Table, columns: Iterable[int] | None = None) -> str:
    """Column names for a message."""
    headers = table.headers if columns is None else [table.headers[column] for column in columns]
    return ", ".join(repr(header[:40]) for header in headers[:20]) + ", ..." * (len(headers) > 20)


@dataclass(frozen=True)
class Roles:
    """Positions of columns. `text` is None where the user named none."""

    id: int | None
    label: int | None
    references: int | None
    title: int | None
    text: list[int] | None


def find_roles(table: Table, options: LoadOptions, id: int | None = None) -> Roles:
    """Give out the roles. `id` is the id column, where the format itself fixes it."""
    given = {"id": options.id, "label": options.label, "references": options.references}
    found = {role: named(table, role, name) for role, name in given.items() if name}
    if id is not None:
        found["id"] = id
    text = None if options.text is None else [named(table, "text", name) for name in options.text]
    for role, patterns in ("id", ID), ("label", LABEL), ("references", REFERENCES):
        if role in found or given[role] is not None:
            continue
        # A column named as text gets another role only if its name leaves no doubt.
        sure = candidates(table, patterns[:2], found.values())
        columns = sure or candidates(table, patterns[2:], [*found.values(), *(text or ())])
        if role == "id" and not sure and len(columns) > 1:
            columns = [at for at in columns if any(table.texts(at))]
            if len(columns) > 1 and any(fits("doi|pmid", table.headers[at]) for at in columns):
                continue  # Each row is known by the best identifier that it has.
        if role == "label" and not sure:
            # "topics.id" is a database's index term.
            columns = [at for at in columns if not re.match(r"topics?\.", table.headers[at])]
        if len(columns) > 1:
            raise InputError(
                f"{table.name}: any of {listing(table, columns)} could be the {role} column; "
                f"choose with --{role}"
            )
        if columns:
            found[role] = columns[0]
    titles = candidates(table, TITLE, found.values())
    title = titles[0] if titles else None
    return Roles(found.get("id"), found.get("label"), found.get("references"), title, text)


def link_ends(table: Table) -> tuple[int, int] | None:
    """The citing and the cited column, if the header names them."""
    citing, cited = candidates(table, [CITING]), candidates(table, [CITED])
    if len(table.headers) == 2 and len(citing) + len(cited) == 1:
        # "paper_id, cited_paper_id". But "id, source" and "id, target" describe documents.
        [end] = citing + cited
        if key(table.headers[end]).startswith("cit"):
            return (end, 1 - end) if citing else (1 - end, end)
    if len(citing) > 1 or len(cited) > 1:
        citing, cited = (
            [column for column in end if len(end) == 1 or key(table.headers[column])[-2:] == "id"]
            for end in (citing, cited)
        )
    return (citing[0], cited[0]) if len(citing) == len(cited) == 1 else None


def candidates(table: Table, patterns: Sequence[str], taken: Collection[int] = ()) -> list[int]:
    for pattern in patterns:
        headers = enumerate(table.headers)
        if columns := [at for at, header in headers if at not in taken and fits(pattern, header)]:
            return columns
    return []


def named(table: Table, option: str, name: str) -> int:
    for fold in str, key:
        columns = [at for at, header in enumerate(table.headers) if fold(header) == fold(str(name))]
        if len(columns) == 1:
            return columns[0]
        if columns:
            raise InputError(f"{table.name}: several columns are called {name!r}; rename one")
    message = f"{table.name}: no column {name!r} for --{option}; the columns are {listing(table)}"
    raise MissingField(message, option, name)
