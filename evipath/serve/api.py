"""The HTTP API: classify, explain and label."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from evipath.collection import Collection, Target
from evipath.results.names import Vocabulary, names_of
from evipath.results.predictions import Prediction
from evipath.support.limits import LONGEST_NAME
from evipath.support.records import Document

MOST_DOCUMENTS, MOST_LABELS, LONGEST_TEXT = 1_000, 1_000, 1_000_000
UNNAMED = "(new document)"

Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]
Count = Annotated[int, Field(ge=1, le=MOST_LABELS)]
Share = Annotated[float, Field(ge=0, le=1)]


class Problem(BaseModel):
    detail: str


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request is refused, and `detail` says why."}
}


class _Asked(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class NewDocument(_Asked):
    """A document that is not stored."""

    id: Name = UNNAMED
    fields: dict[Name, Text] = Field(examples=[{"title": "Bees on farmland"}])
    references: list[Name] = Field([], description="The ids or DOIs that it cites.")


class _Question(_Asked):
    method: Name | None = None
    classes: list[Name] | None = Field(None, description="Keep to these classes.")
    level: int | None = Field(None, description="Give broader classes; 1 is the top.")


class ToClassify(_Question):
    documents: list[Name | NewDocument] = Field(
        max_length=MOST_DOCUMENTS, description="Stored ids, or new documents."
    )
    limit: Count | None = Field(None, description="Give each document this many labels.")
    threshold: Share | None = Field(None, description="Give the labels from this confidence.")
    precision: Share | None = Field(None, description="Label only what can be this precise.")
    top: Count = Field(1, description="Add runners-up, to make this many classes.")


class ToExplain(_Question):
    document: Name | NewDocument
    for_: Name | None = Field(None, alias="for", description="Explain this class instead.")
    against: Name | None = Field(None, description="Compare with this class.")


class ToLabel(_Asked):
    id: Name
    labels: list[Name] = Field(max_length=MOST_LABELS, description="None makes it unlabelled.")
    skip: bool = False
    none: bool = Field(False, description="It belongs to no class.")


class Scored(BaseModel):
    label: str
    name: str
    confidence: float


class Predicted(BaseModel):
    id: str
    labels: list[Scored]
    runners_up: list[Scored]
    unlike: bool = Field(description="The document resembles no class.")


class Classified(BaseModel):
    predictions: list[Predicted]


class Explained(BaseModel):
    """What `evipath explain --json` prints."""

    model_config = ConfigDict(extra="allow")

    id: str
    confidences: dict[str, float]
    accounts: list[dict[str, Any]] = Field(description="Each label with its `evidence`.")


class Labelled(BaseModel):
    id: str
    labels: list[str]


def router(papers: Collection) -> APIRouter:
    routes = APIRouter(prefix="/api", tags=["evipath"], responses=REFUSALS)

    @routes.post("/classify")
    def classify(asked: ToClassify) -> Classified:
        """Predict labels, in the order asked. Nothing is stored."""
        targets = [_target(each) for each in asked.documents]
        found = papers.classify(targets, **asked.model_dump(exclude={"documents"}))
        return Classified(predictions=[_predicted(each, found.vocabulary) for each in found])

    @routes.post("/explain")
    def explain(asked: ToExplain) -> Explained:
        """Predict one document's labels, with the evidence for each."""
        found = papers.explain(_target(asked.document), **asked.model_dump(exclude={"document"}))
        return Explained(**found.to_dict())

    @routes.post("/label")
    def label(asked: ToLabel) -> Labelled:
        """Replace a stored document's labels. They are stored before the answer is sent."""
        labels = papers.label(asked.id, *asked.labels, skip=asked.skip, none=asked.none)
        return Labelled(id=asked.id, labels=list(labels))

    return routes


def _target(document: str | NewDocument) -> Target:
    if isinstance(document, str):
        return document
    return Document(document.id, document.fields, references=tuple(document.references))


def _predicted(prediction: Prediction, vocabulary: Vocabulary) -> Predicted:
    def scored(label: str, confidence: float) -> Scored:
        return Scored(label=label, name=names_of([label], vocabulary), confidence=confidence)

    return Predicted(
        id=prediction.id,
        labels=[scored(*each) for each in prediction.confidences.items()],
        runners_up=[scored(*each) for each in prediction.runners_up],
        unlike=prediction.unlike,
    )
