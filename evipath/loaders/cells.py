"""A table as any tabular format hands it over, and the meaning of its cells."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evipath.support.errors import InputError
from evipath.support.uris import bare_uri

QUOTED_CELL = r'"(?:[^"]++|"")*+"'
_SEVERAL = (list, tuple, np.ndarray, set, frozenset)
_LIST_SEPARATOR = re.compile(r"[;|\n]")
_URIS = re.compile(r"(?:(?:<\w+:[^\s<>]+>|https?://[^\s<>;|]++(?!\S))\s*+)++")
# How pandas and JSON spell a list inside one CSV cell.
_ITEM = r"""'([^']*)'|"([^"]*)"|(\d++)"""
_WRITTEN_LIST = re.compile(rf"\[\s*(?:(?:{_ITEM})[,\s]*+)*+\]")


@dataclass
class Table:
    name: str
    headers: list[str]
    columns: list[Any]
    """Each is a list or an Arrow chunked array."""
    numbers: Sequence[int]
    """What the user calls each row."""
    unit: str = "row"

    @property
    def file(self) -> str:
        return os.path.basename(self.name)

    def texts(self, column: int) -> list[str]:
        cells = self.values(column)
        return [cell.strip() if type(cell) is str else to_text(cell) for cell in cells]

    def origin(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.numbers[row]}"

    def values(self, column: int) -> list[Any]:
        cells = self.columns[column]
        try:
            return cells if isinstance(cells, list) else cells.to_pylist()
        except (ValueError, OverflowError) as error:
            raise InputError(f"{self.name}: cannot read column {self.headers[column]!r}") from error

    @classmethod
    def of_records(
        cls, name: str, records: Sequence[Mapping[Any, Any]], numbers: Sequence[int], unit: str
    ) -> Table:
        keys = list(dict.fromkeys(key for record in records for key in record))
        columns = [[record.get(key) for record in records] for key in keys]
        return cls(name, [str(key) for key in keys], columns, numbers, unit)


def is_several(cell: Any) -> bool:
    return isinstance(cell, _SEVERAL)


def as_lines(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Values by name, those of a repeated name on several lines."""
    values: dict[str, str] = {}
    for name, text in pairs:
        earlier = values.get(name)
        values[name] = f"{earlier}\n{text}" if earlier and text else earlier or text
    return values


def are_whole_numbers(cells: Iterable[str]) -> bool:
    """Whether all are spelt 1.0, 2.0, as pandas writes whole numbers in a column with gaps."""
    return all(re.fullmatch(r"-?\d+\.0", cell) for cell in cells)


def to_text(cell: Any) -> str:
    """A missing value is empty, 1.0 is "1", and a list has an item on each line."""
    if isinstance(cell, str):
        return cell.strip()
    if cell is None:
        return ""
    if isinstance(cell, float | np.floating):
        return "" if cell != cell else str(int(cell) if cell.is_integer() else cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace").strip()
    if isinstance(cell, dict):
        cell = list(cell.values())
    return "\n".join(_items(cell)) if is_several(cell) else str(cell)


def _items(cell: Any) -> list[str]:
    items = [text for item in cell if (text := to_text(item))]
    return sorted(items) if isinstance(cell, set | frozenset) else items


def listed(cell: Any) -> list[str] | None:
    """The items of a list, also of one that is written out; None of any other cell."""
    if is_several(cell):
        return _items(cell)
    if isinstance(cell, str) and _WRITTEN_LIST.fullmatch(cell.strip()):
        return _items(["".join(groups) for groups in re.findall(_ITEM, cell)])
    return None


def to_labels(cell: Any) -> tuple[str, ...]:
    """Commas part nothing here, as class names hold them: "Physics, Applied"."""
    names = listed(cell)
    if names is None:
        text = to_text(cell)
        if _URIS.fullmatch(text):
            names = text.replace("><", "> <").split()
        else:
            names = _items(_LIST_SEPARATOR.split(text))
    # One string for each class, however many documents have it.
    return tuple(dict.fromkeys(sys.intern(bare_uri(name)) for name in names))


def to_references(cell: Any, ids: Collection[str]) -> tuple[str, ...]:
    """Cut a cell into ids, but never through one of `ids`, nor through "Author A, 2001"."""
    if isinstance(cell, list):
        cell = [_id_of(each) if isinstance(each, dict) else each for each in cell]
    if (items := listed(cell)) is not None:
        return tuple(items)
    text = to_text(cell)
    if text in ids:
        return (text,) if text else ()
    return tuple(id for piece in _items(_LIST_SEPARATOR.split(text)) for id in _cut(piece, ids))


def _id_of(cited: dict[str, Any]) -> Any:
    """A reference may be an object, with a title beside its id."""
    names = [name for name in cited if re.fullmatch(r"(?i)(paper|doc|work)?_?id|doi", name)]
    return next(filter(None, map(cited.get, names)), None) if names else cited


def _cut(piece: str, ids: Collection[str]) -> list[str]:
    if piece in ids or ("," not in piece and " " not in piece):
        return [piece]
    words = piece.replace(",", " ").split()
    parts = _items(piece.split(",")) if "," in piece else words
    if any(part in ids for part in parts):
        return parts
    if all(re.search(r"\d", word) for word in words) or ("," in piece and parts == words):
        return words
    return [piece]
