"""What a user can say about the sources of a load."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from evipath.support.errors import InputError
from evipath.support.records import Document


class Frame(Protocol):
    """A pandas or polars data frame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


Source: TypeAlias = str | os.PathLike[str] | Frame | Iterable[Document]
LinkSource: TypeAlias = str | os.PathLike[str] | Frame | Iterable[tuple[Any, Any]]


@dataclass(frozen=True)
class LoadOptions:
    """None lets the loader choose. An empty `label`, `text` or `references` means none."""

    links: LinkSource | None = None
    format: str | None = None
    id: str | None = None
    label: str | None = None
    text: Sequence[str] | None = None
    references: str | None = None
    record: str | None = None
    labels: str | os.PathLike[str] | Frame | None = None
    vocabulary: str | os.PathLike[str] | Frame | Iterable[Any] | None = None
    skip_bad: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.text, str):
            object.__setattr__(self, "text", (self.text,))


class MissingField(InputError):
    """A source lacks a field that an option names. Another source of the load may have it."""

    def __init__(self, message: str, option: str = "", field: str = "") -> None:
        super().__init__(message)
        self.option = option
        self.field = field
