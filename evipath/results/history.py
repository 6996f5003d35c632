"""The result of `history`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from evipath.results.tables import Row, Table
from evipath.support.records import Step


@dataclass(repr=False)
class History(Table):
    """The steps that can be undone, the oldest first."""

    steps: list[Step]

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, place: int) -> Step:
        return self.steps[place]

    def table(self, most: int | None = None) -> tuple[list[str], list[Row]]:
        shown = self.steps[-most:] if most else self.steps
        return ["step", "time", "kind", "summary"], [step[:4] for step in shown]

    def to_dict(self) -> dict[str, Any]:
        header, rows = self.table()
        return {"steps": [dict(zip(header, row, strict=True)) for row in rows]}
