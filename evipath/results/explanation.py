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
# With several labels, the text shares this many lines of evidence among them.
LINES_SHARED, FEWEST_LINES = 24, 3

_UNLIKE = "None of these: the document resembles no class, and this one is only the nearest."
_RULED_OUT = "A class that no other document has is ruled out, whatever the evidence."
_FALLBACKS = {
    "projection": "No rule is strong, so the classes of the documents like it decide.",
    "majority": "It shares no evidence with a labelled document, so the largest class wins.",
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


class Account(NamedTuple):
    """One class's own confidence and evidence."""

    label: str
    confidence: float
    evidence: list[Evidence]
    summary: dict[str, Any]

    def signed(self, evidence: Evidence) -> float:
        """A rule's vote is positive whichever class it is for."""
        against = "margin" not in self.summary and evidence.label != self.label
        return -evidence.contribution if against else evidence.contribution

    def described(self, evidence: Evidence, vocabulary: Vocabulary) -> str:
        text = evidence.described(vocabulary)
        if evidence.kind != "rule" or evidence.label == self.label:
            return text
        return f"{text}, a rule for {names_of([evidence.label], vocabulary)}"

    def total(self, vocabulary: Vocabulary) -> str:
        """How the evidence adds up, or what decided in its absence."""
        summary = self.summary
        if "margin" not in summary:
            is_backed = any(each.label == self.label for each in self.evidence)
            otherwise = "" if is_backed else "No rule speaks for this class."
            return _FALLBACKS.get(summary.get("decided_by", ""), otherwise)
        if summary.get("ruled_out"):
            return _RULED_OUT
        rival = summary["runner_up"]
        return printable(
            f"With {summary['remainder']:+.3f} from evidence not listed and a baseline of "
            f"{summary['baseline']:+.3f}, that makes log-odds of {summary['margin']:+.3f} "
            f"against {with_name(rival, vocabulary) if rival else 'not having the class'}."
        )

    def in_brief(self, count: int, vocabulary: Vocabulary) -> list[str]:
        """A heading and the strongest evidence. The last line has the rest of the sum."""
        summary, listed = self.summary, self.evidence[:count]
        heading = f"{with_name(self.label, vocabulary)}: confidence {self.confidence:.3f}"
        rows = [(self.signed(each), self.described(each, vocabulary)) for each in listed]
        note = self.total(vocabulary)
        if "margin" in summary and not summary.get("ruled_out"):
            heading, note = f"{heading}, log-odds {summary['margin']:+.3f}", ""
            rest = summary["margin"] - sum(weight for weight, _ in rows)
            rows.append((rest, "other evidence and the baseline"))
        elif rest := self.evidence[count:]:
            rows.append((sum(map(self.signed, rest)), "other rules"))
        if rival := summary.get("runner_up"):
            heading += f", against {with_name(rival, vocabulary)}"
        lines = [heading, *(f"{weight:+9.3f}  {text}" for weight, text in rows)]
        return [*map(printable, lines), *([f"  {note}"] if note else [])]

    def to_dict(self, vocabulary: Vocabulary) -> dict[str, Any]:
        plain: dict[str, Any] = {"label": self.label, "confidence": self.confidence}
        if vocabulary:
            plain["name"] = names_of([self.label], vocabulary)
        plain |= {name: value for name, value in self.summary.items() if name != "cache"}
        return plain | {"evidence": [each.to_dict() for each in self.evidence]}


class Subject(NamedTuple):
    """What was explained, for the page to show."""

    document: Document
    analyser: Analyser


@dataclass(repr=False)
class Explanation:
    id: str
    title: str
    confidences: dict[str, float]
    """Of each label given, the best first; or of the one class that was asked about."""
    method: str
    evidence: list[Evidence]
    summary: dict[str, Any]
    """What is particular to the method, such as each class's votes."""
    subject: Subject = field(compare=False)
    vocabulary: Vocabulary = field(default_factory=dict, compare=False)
    by_label: dict[str, Account] = field(default_factory=dict)
    given: dict[str, float] | None = None
    """Where a class or a rival was asked about: the labels that the document gets."""

    @property
    def accounts(self) -> list[Account]:
        """One for each label."""
        return [
            self.by_label.get(label) or Account(label, confidence, self.evidence, self.summary)
            for label, confidence in self.confidences.items()
        ]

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
        notes = [_UNLIKE] if self.summary.get("unlike") else []
        if self.given and not self.given.keys() >= self.confidences.keys():
            notes = [f"Not given. The document gets {self.named(*self.given)}."]
        return printable(" ".join(notes))

    def __repr__(self) -> str:
        accounts = self.accounts
        verdict = f"{self.named(*self.labels)} (confidence {self.confidence:.3f}, by {self.method})"
        if len(accounts) > 1:
            verdict = f"{len(accounts)} labels, by {self.method}"
        lines = [printable(f"{self.id}  {self.title}"), printable(verdict)]
        lines += filter(None, [self.caveat()])
        if len(accounts) > 1:
            count = max(LINES_SHARED // len(accounts), FEWEST_LINES)
            for each in accounts:
                lines += ["", *each.in_brief(count, self.vocabulary)]
            return "\n".join([*lines, "", "`--for CLASS` shows more of one label's evidence."])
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
        """How the best label's evidence adds up, or what decided in its absence."""
        return "".join(each.total(self.vocabulary) for each in self.accounts[:1])

    def to_dict(self) -> dict[str, Any]:
        names = ["id", "title", "label", "confidence", "confidences", "method"]
        names += ["name"] * bool(self.vocabulary) + ["given"] * bool(self.given)
        reasons = {
            "evidence": [each.to_dict() for each in self.evidence],
            "accounts": [each.to_dict(self.vocabulary) for each in self.accounts],
        }
        return {name: getattr(self, name) for name in names} | self.summary | reasons

    def to_frame(self) -> pd.DataFrame:
        """`explains` is the label whose account a row is part of, and has the `confidence`."""
        rows: list[Row] = [
            (self.id, e.kind, e.text, e.label, e.contribution, account.label, account.confidence)
            for account in self.accounts
            for e in account.evidence
        ]
        columns = "id", "kind", "text", "label", "contribution", "explains", "confidence"
        return as_frame(columns, rows)
