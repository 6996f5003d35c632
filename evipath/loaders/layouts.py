"""Read a table's rows by columns that were chosen before: one document a row, and no labels."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from evipath.loaders import columns, row_ids
from evipath.loaders.cells import Table, to_references
from evipath.loaders.options import LoadOptions
from evipath.loaders.rows import Labels, text_columns
from evipath.support.errors import InputError
from evipath.support.records import Corpus, Document


class Layout(NamedTuple):
    """The headers of the columns that are read. Any other may hold the answers."""

    id: str | None
    text: tuple[str, ...]
    references: str | None

    @classmethod
    def to_learn(cls, table: Table, options: LoadOptions, labels: Labels, name: object) -> Layout:
        """As a load would choose. The labels come apart, perhaps from the column `name`."""
        roles = columns.find_roles(table, options)
        cells = [table.texts(at) for at in range(len(table.headers))]
        reserved = {roles.id, roles.references, *row_ids.identifier_columns(table)}
        reserved |= set(columns.candidates(table, columns.LABEL))
        reserved |= {at for at, header in enumerate(table.headers) if header == name}
        reserved -= set(roles.text or ())
        paths = text_columns(table, cells, None, roles.text, reserved, labels, Corpus())
        text = _with_paths(table, paths)
        return cls(_header(table, roles.id), text, _header(table, roles.references))

    @classmethod
    def to_classify(cls, table: Table, paths: Collection[str], sample: Document | None) -> Layout:
        """For a collection with evidence at `paths`; its `sample` shows how tables were loaded."""
        id = references = None
        for record in sample.records if sample else ():
            identifiers = [table.headers[at] for at in row_ids.identifier_columns(table)]
            for name in filter(table.headers.__contains__, record.source.reserved):
                if sample and record.get(name) == sample.id:
                    id = name
                elif name not in identifiers:
                    references = name
        roles = columns.find_roles(table, LoadOptions(id=id, label="", references=references))
        prose = tuple(name for name in table.headers if columns.fits(columns.PROSE, name))
        text = _with_paths(table, paths) or prose
        return cls(_header(table, roles.id), text, _header(table, roles.references))

    def documents(self, table: Table, known: Collection[str] = ()) -> list[Document]:
        """A row without an id has an empty one. No reference is cut through a `known` id."""
        if missing := [name for name in self.text if name not in table.headers]:
            raise InputError(
                f"{table.name}: no column {missing[0]!r} among {columns.listing(table)}"
            )
        place, count = table.headers.index, len(table.numbers)
        ids = table.texts(place(self.id)) if self.id in table.headers else [""] * count
        texts = {columns.path_name(of, place(of)): table.texts(place(of)) for of in self.text}
        cited: Sequence[tuple[str, ...] | None] = [None] * count
        if self.references in table.headers:
            whole = {*ids, *known}
            cited = [to_references(cell, whole) for cell in table.values(place(self.references))]
        documents = []
        for row, id in enumerate(ids):
            fields = {path: cells[row] for path, cells in texts.items() if cells[row]}
            title = fields.get("title", "")
            documents.append(Document(id, fields, (), cited[row], title, origin=table.origin(row)))
        return documents


def _header(table: Table, column: int | None) -> str | None:
    return None if column is None else table.headers[column]


def _with_paths(table: Table, paths: Collection[str]) -> tuple[str, ...]:
    return tuple(of for at, of in enumerate(table.headers) if columns.path_name(of, at) in paths)
