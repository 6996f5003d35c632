"""Which classes an explanation is about, and the model's reasoning for each."""

from __future__ import annotations

from typing import NamedTuple

from evipath.engine.graph import Queries, position
from evipath.engine.method import Question, Reasoning
from evipath.engine.ranks import Cut, Ranked
from evipath.ingest.labels import class_spellings
from evipath.support.errors import InputError
from evipath.verbs.workspace import Job


class Asked(NamedTuple):
    """A class to explain in place of those given, and a rival in place of the usual one."""

    label: int | None = None
    rival: int | None = None

    @classmethod
    def of(cls, job: Job, label: str | None, rival: str | None) -> Asked:
        return cls(*(None if each is None else _class_of(job, each) for each in (label, rival)))


UNASKED = Asked()


class Answers(NamedTuple):
    """For one document."""

    given: dict[int, float]
    """Its labels with their confidences, the best first."""
    overall: Reasoning
    by_label: dict[int, Reasoning]


def answers_to(asked: Asked, job: Job, query: Queries) -> Answers:
    model = job.model
    first = model.reason(query, None if asked.label is None else Question(asked.label, asked.rival))
    given = {label: confidence_of(label, first) for label in _given(job.cut, first)}
    labels = [c for c in (given if asked.label is None else [asked.label]) if c != asked.rival]
    if not labels:
        name = model.training.classes[asked.rival or 0]
        raise InputError(f"{name!r} is the class being explained; name another as its rival")
    # Unasked, a sum is that of the best label, but votes are those of all the labels.
    is_own = "margin" in first.summary or not model.training.several
    is_first_done = asked.label is not None or (asked.rival is None and is_own)
    by_label = {labels[0]: first} if is_first_done else {}
    for label in labels[len(by_label) :]:
        by_label[label] = model.reason(query, Question(label, asked.rival))
    return Answers(given, first if asked == UNASKED else by_label[labels[0]], by_label)


def confidence_of(label: int, reasoning: Reasoning) -> float:
    if reasoning.classes is None:
        return float(reasoning.confidences[label])
    return float(reasoning.confidences[reasoning.classes == label][0])


def _given(cut: Cut, reasoning: Reasoning) -> list[int]:
    confidences, classes = reasoning.confidences[None], reasoning.classes
    ranked = Ranked.of(confidences, cut.limit, None if classes is None else classes[None])
    return ranked.classes[cut.chosen(ranked)].tolist()


def _class_of(job: Job, name: str) -> int:
    classes = job.training.classes
    if not isinstance(name, str):
        raise InputError(f"a class is given by its id or name, as text; got {name!r}")
    if (label := position(classes, name)) < 0:
        spelt = class_spellings([name], classes, None, job.edition.vocabulary())[name]
        label = position(classes, spelt)
    if label < 0:
        some = ", ".join(classes[:5]) + ", ..." * (len(classes) > 5)
        raise InputError(f"there is no class {name!r} among the {len(classes):,} in use: {some}")
    return label
