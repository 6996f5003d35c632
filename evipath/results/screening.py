"""How far the search for one class has come."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field

from evipath.results.tables import counted


@dataclass(frozen=True)
class Stopping:
    """The test of whether `recall` of the class `find` has been found."""

    find: str
    recall: float
    confidence: float
    p_value: float
    stop: bool
    found: int
    read: int
    left: int
    """The documents that nobody has decided on, skipped ones too."""
    unordered: int
    """Those of `read` that have no place in the order of labelling. They count as read first."""
    curve: list[tuple[int, int]] = field(repr=False)
    """(read, found): where the order starts, at each find, and now."""

    def to_dict(self) -> dict[str, object]:
        return asdict(self)

    def __str__(self) -> str:
        state = (
            f"Found {self.found:,} of {self.find!r} in {counted(self.read, 'document')} read; "
            f"{self.left:,} left."
        )
        if not self.left:
            return f"{state} You can stop: every document has been read."
        claim = (
            f"{100 * self.confidence:g}% confident that you have found "
            f"{100 * self.recall:g}% of the class"
        )
        if not self.found:
            return f"{state} Keep reading."
        verdict = "You can stop: you can be" if self.stop else "Keep reading: you cannot yet be"
        shown = "< 0.001" if self.p_value < 0.001 else f"= {self.p_value:.3f}"
        return f"{state} {verdict} {claim} (p {shown})."
