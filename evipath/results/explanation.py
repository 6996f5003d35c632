"""The result of `explain`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from evipath.results.names import SEPARATOR, Vocabulary, names_of, with_name
from evipath.results.tables import Row, as_frame, as_text, printable
from evipath.support.records import Document
from evipath.text.analyser import Analyser

if TYPE_CHECKING:
    import pandas as pd

PATHS_SHOWN = 10

_UNLIKE = "None of these: the document resembles no class, and this one is only the nearest."
_FALLBACKS = {
    "projection": "No rule is strong: this is the commonest class among documents like it.",
    "majority": "It shares no evidence with a labelled document: this is the largest class.",
}


class Hop(NamedTuple):
    """One link on the way from the explained document: it "cites", or is "cited by", this one."""

    link: str
    id: str
    title: str


class Node(NamedTuple):
    """A term, path or document that a piece of evidence rests on."""

    kind: str
    name: str
    """The term, the path or the id."""
    caption: str
    """The word or the title."""
    path: str = ""
    route: tuple[Hop, ...] = ()


@dataclass
class Evidence:
    """One weighted rule, term, path or linked document."""

    kind: str
    text: str
    label: str
    """The class that it speaks for."""
    contribution: float
    nodes: list[Node]
    details: dict[str, Any]
    """For a rule: `count` of the `cover` labelled documents that match have the class. For a
    linked document: the classes that it is `labelled` with."""

    def described(self, vocabulary: Vocabulary | None = None) -> str:
        if labels := self.details.get("labelled"):
            return f"{self.text}, labelled {names_of(labels, vocabulary or {})}"
        if "cover" not in self.details:
            return self.text
        return f"{self.text} ({self.details['count']:,} of {self.details['cover']:,})"

    def to_dict(self) -> dict[str, Any]:
        nodes = [
            node._asdict() | {"route": [hop._asdict() for hop in node.route]} for node in self.nodes
        ]
        plain = {name: getattr(self, name) for name in ("kind", "text", "label", "contribution")}
        return plain | self.details | {"nodes": nodes}


class Subject(NamedTuple):
    """What was explained, for the page to show."""

    document: Document
    analyser: Analyser


@dataclass(repr=False)
class Explanation:
    id: str
    title: str
    confidences: dict[str, float]
    """Of each label given, the best first."""
    method: str
    evidence: list[Evidence]
    summary: dict[str, Any]
    """What is particular to the method, such as each class's votes."""
    subject: Subject = field(compare=False)
    vocabulary: Vocabulary = field(default_factory=dict, compare=False)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.confidences)

    @property
    def confidence(self) -> float:
        return max(self.confidences.values(), default=0.0)

    @property
    def label(self) -> str:
        return SEPARATOR.join(self.labels)

    @property
    def name(self) -> str:
        """What the vocabulary calls the label."""
        return names_of(self.labels, self.vocabulary)

    def named(self, *labels: str) -> str:
        """Classes as they are shown: each id with its name."""
        return SEPARATOR.join(with_name(label, self.vocabulary) for label in labels)

    def caveat(self) -> str:
        return _UNLIKE if self.summary.get("unlike") else ""

    def __repr__(self) -> str:
        lines = [
            printable(f"{self.id}  {self.title}"),
            printable(
                f"{self.named(*self.labels)} (confidence {self.confidence:.3f}, by {self.method})"
            ),
            *filter(None, [self.caveat()]),
        ]
        if self.evidence:
            rows = [
                (each.contribution, self.named(each.label), each.described(self.vocabulary))
                for each in self.evidence
            ]
            lines += ["", as_text(("weight", "for", "evidence"), rows)]
        if account := self.account():
            lines.append(account)
        if paths := self.summary.get("paths"):
            rows = [(of["contribution"], of["share"], path) for path, of in paths.items()]
            rows.sort(key=lambda row: -abs(row[0]))
            lines += ["", as_text(("weight", "share of score", "path"), rows[:PATHS_SHOWN])]
        return "\n".join(lines)

    def account(self) -> str:
        """How the evidence adds up, or what decided in its absence."""
        summary = self.summary
        if "margin" not in summary:
            return _FALLBACKS.get(summary.get("decided_by", ""), "")
        rival = self.named(summary["runner_up"]) if summary["runner_up"] else "not having the class"
        return printable(
            f"With {summary['remainder']:+.3f} from evidence not listed and a baseline of "
            f"{summary['baseline']:+.3f}, that makes log-odds of {summary['margin']:+.3f} "
            f"against {rival}."
        )

    def to_dict(self) -> dict[str, Any]:
        names = ["id", "title", "label", "confidence", "confidences", "method"]
        names += ["name"] * bool(self.vocabulary)
        evidence = [each.to_dict() for each in self.evidence]
        return {name: getattr(self, name) for name in names} | self.summary | {"evidence": evidence}

    def to_frame(self) -> pd.DataFrame:
        rows: list[Row] = [
            (self.id, e.kind, e.text, e.label, e.contribution) for e in self.evidence
        ]
        return as_frame(("id", "kind", "text", "label", "contribution"), rows)
