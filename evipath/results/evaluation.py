"""The result of `evaluate`."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple

from evipath.results.names import Vocabulary, with_name
from evipath.results.reviews import Candidate
from evipath.results.tables import Row, as_frame, as_text, counted, printable, some_of

if TYPE_CHECKING:
    import pandas as pd

_HEADER = ("class", "precision", "recall", "f1", "support")
# A class is lost when less than this share of its documents is found.
LOST_BELOW = 0.5
# Of more classes than fit on a screen, only the commonest are listed.
MOST_LISTED, COMMONEST = 20, 8
_WHERE_THEY_APPLY = (
    "f1_at_5",
    "ndcg_at_5",
    "precision_at_1",
    "ece_at_5",
    "by_frequency",
    "tested",
    "learnt_from",
)
_KINDS = {"rare": "rare (under 10)", "middling": "middling", "common": "common (100 or more)"}


class Diagnosis(NamedTuple):
    """The held-out predictions, summed up for the page."""

    several: bool
    learnt_from: int
    """How many labelled documents a fold was trained on."""
    classes: list[str]
    """The largest, in the order of `confusion`."""
    confusion: list[list[int]]
    calibration: list[tuple[float, float, float]]
    """For each band of confidence: its labels, their mean confidence and their accuracy."""
    coverage: list[tuple[float, float, float]]
    """The share of the labels given from a confidence up, their precision, and that confidence."""
    mistakes: list[Candidate]
    """With several labels, the confidence is that of the surest wrong one, or 0 if none is."""
    only_missed: list[int]
    """How often each of `classes` was missed, with none of the others given in its place."""
    only_added: list[int]
    """How often each was wrongly given, with none of the others missed."""


class Gains(NamedTuple):
    """The micro-F1 that is lost without each kind of evidence, over so many predictions."""

    lost: dict[str, float]
    tested: int


@dataclass
class Estimate:
    """The scores to expect on the unlabelled documents, where the labelled ones were chosen."""

    documents: int
    micro_f1: float
    macro_f1: float
    per_class: dict[str, dict[str, Any]]

    def __str__(self) -> str:
        return (
            f"Estimate from chosen labels: micro-F1 about {self.micro_f1:.2f}, macro-F1 about "
            f"{self.macro_f1:.2f}, on {counted(self.documents, 'unlabelled document')}."
        )


@dataclass
class Tested:
    """How much of the cross-validation was run, where classes are very many."""

    documents: int
    folds: int
    of_folds: int

    def __str__(self) -> str:
        documents = counted(self.documents, "document")
        return f"Tested {documents}, in {self.folds} of {self.of_folds} folds."


@dataclass
class Check:
    """The share of a random sample that is labelled right, with its 95% interval."""

    documents: int
    accuracy: float
    low: float
    high: float
    measure: str = "exact"
    """Or "f1", where a document whose many labels are partly right counts in part."""

    def __str__(self) -> str:
        what = "right" if self.measure == "exact" else "mean F1"
        return (
            f"Checked on a random sample of {self.documents:,}: {self.accuracy:.0%} {what} "
            f"(95% interval {self.low:.0%} to {self.high:.0%})."
        )


@dataclass(repr=False)
class Evaluation:
    method: str
    documents: int
    micro_f1: float
    macro_f1: float
    ece: float
    """Expected calibration error: the mean gap between confidence and accuracy."""
    per_class: dict[str, dict[str, Any]]
    seconds: float
    """Without reading the store and compiling."""
    diagnosis: Diagnosis = field(compare=False)
    estimate: Estimate | None = None
    check: Check | None = None
    f1_at_5: float | None = None
    ndcg_at_5: float | None = None
    precision_at_1: float | None = None
    ece_at_5: float | None = None
    """These four are given with several labels a document."""
    by_frequency: dict[str, dict[str, Any]] | None = None
    tested: Tested | None = None
    interval: tuple[float, float] = (0.0, 1.0)
    """The 95% interval of the micro-F1."""
    copies: int = 0
    """How many labelled documents are copies or near copies of another, and so share its fold."""
    learnt_from: int | None = None
    """With a test set or a year: the other documents, whose labels were seen."""
    vocabulary: Vocabulary = field(default_factory=dict, compare=False)

    @property
    def chosen(self) -> bool:
        """Whether the labels are no sample, so that the scores hold for them alone."""
        return self.estimate is not None

    @property
    def lost(self) -> dict[str, float]:
        """The recall of each class of which most documents are missed, the worst first.

        With chosen labels it is the estimate's, where there is one. One document shows nothing.
        Of very many classes most are too rare to be found, so only the commonest count.
        """
        scores = [*self.per_class.items(), *(self.estimate or self).per_class.items()]
        if self.tested:
            scores = self.commonest(COMMONEST)
        found = {name: of["recall"] for name, of in scores if of["support"] > 1}
        return {c: found[c] for c in sorted(found, key=found.__getitem__) if found[c] < LOST_BELOW}

    def commonest(self, count: int) -> list[tuple[str, dict[str, Any]]]:
        return sorted(self.per_class.items(), key=lambda pair: -pair[1]["support"])[:count]

    def named(self, label: str) -> str:
        return with_name(label, self.vocabulary)

    def frequency_rows(self) -> list[Row]:
        return [(_KINDS[kind], *of.values()) for kind, of in (self.by_frequency or {}).items()]

    def certainty(self) -> str:
        said = "The 95% interval of micro-F1 is {:.3f} to {:.3f}.".format(*self.interval)
        if self.learnt_from:
            said += f" It learned from {counted(self.learnt_from, 'other document')}."
        if self.copies:
            said += f" Kept with the original: {counted(self.copies, 'copy', 'copies')}."
        return said

    def ranking(self) -> str:
        if self.f1_at_5 is None:
            return ""
        return (
            f"F1@5 {self.f1_at_5:.4f}, nDCG@5 {self.ndcg_at_5:.4f}, precision@1 "
            f"{self.precision_at_1:.4f}, calibration error of the top five {self.ece_at_5:.4f}"
        )

    def headlines(self) -> list[str]:
        """What must be read before the cross-validated scores."""
        lines = [str(each) for each in (self.check, self.estimate) if each]
        about = "about " * self.chosen
        if lost := [
            f"{self.named(name)} (recall {about}{recall:.2f})" for name, recall in self.lost.items()
        ]:
            classes = counted(len(lost), "class", "classes")
            if self.tested:
                classes = f"{len(lost)} of the {COMMONEST} commonest classes"
            lines.insert(0, f"Lost {classes}, with most documents missed: {some_of(lost)}.")
        if self.chosen:
            advice = "" if self.check else " `suggest --check` draws one."
            lines.append(f"The scores below are for the chosen labels, not a sample.{advice}")
            if any(of["support"] == 1 for of in self.per_class.values()):
                lines.append("A class's only labelled document always counts as missed there.")
        return lines

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, all_classes: bool = False) -> str:
        lines = [
            *map(printable, self.headlines()),
            f"{self.method} on {counted(self.documents, 'labelled document')}: "
            f"micro-F1 {self.micro_f1:.4f}, macro-F1 {self.macro_f1:.4f}, "
            f"calibration error {self.ece:.4f}, {self.seconds:.2f} s",
            *(str(each) for each in (self.certainty(), self.ranking(), self.tested) if each),
        ]
        listed = list(self.per_class.items())
        if len(listed) > MOST_LISTED:
            if rows := self.frequency_rows():
                lines += ["", as_text(("by documents", "classes", *_HEADER[1:]), rows)]
            listed = listed if all_classes else self.commonest(COMMONEST)
        lines += ["", as_text(_HEADER, [(self.named(c), *of.values()) for c, of in listed])]
        if hidden := len(self.per_class) - len(listed):
            lines.append(f"... and {hidden:,} more; --all-classes lists them")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        plain = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        plain = {k: v for k, v in plain.items() if v is not None or k not in _WHERE_THEY_APPLY}
        parts = {k: asdict(plain[k]) for k in ("estimate", "check", "tested") if plain.get(k)}
        return {"lost": self.lost, "chosen": self.chosen} | plain | parts

    def to_frame(self) -> pd.DataFrame:
        return as_frame(_HEADER, self._rows())

    def _rows(self) -> list[Row]:
        return [(label, *scores.values()) for label, scores in self.per_class.items()]
