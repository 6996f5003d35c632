"""Records read again with another label field or other evidence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from evipath.support.records import Document, Reading, Record, Source


class Reread(NamedTuple):
    readings: list[Reading]
    label_found: bool
    missing_text: list[str]
    fields: list[str]


def reread(records: Sequence[Record], label: str | None, text: Sequence[str] | None) -> Reread:
    raise NotImplementedError


def implied_record(document: Document) -> Record:
    raise NotImplementedError


def is_label_field(source: Source, name: str) -> bool:
    raise NotImplementedError


def paths_covered(record: Record) -> set[str]:
    raise NotImplementedError
