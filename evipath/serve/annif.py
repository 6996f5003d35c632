"""Annif's REST protocol, with the collection as its one project."""

import re
from collections.abc import Sequence
from hashlib import sha256
from importlib.metadata import version
from typing import Annotated, Any
from urllib.parse import quote, unquote

from fastapi import APIRouter, Body, Depends, Form, HTTPException, Query, Request
from pydantic import BaseModel, Field

from evipath.collection import Collection
from evipath.loaders.languages import CODES
from evipath.results.names import Vocabulary
from evipath.serve.api import MOST_DOCUMENTS, REFUSALS, UNNAMED, Count, Name, Share, Text
from evipath.support.errors import InputError
from evipath.support.records import Concept, Document
from evipath.verbs.editions import Edition

# A reserved domain, so that a class keeps its URI wherever the server runs.
CLASSES = "http://evipath.invalid/class/"
_URI = re.compile(r"([a-z][a-z\d+.-]*://|urn:|info:)\S+", re.I)


class Options(BaseModel):
    limit: Count = 10
    threshold: Share = 0.0
    language: Name | None = Field(None, description="The collection's own, if given.")


class ToSuggest(Options):
    text: Text = Field("", description="It must be sent, but may be empty.")


class Item(BaseModel):
    text: Text
    document_id: Name | None = None


class Batch(BaseModel):
    documents: list[Item] = Field(min_length=1, max_length=MOST_DOCUMENTS)


class Subject(BaseModel):
    uri: Name


class Lesson(BaseModel):
    text: Text
    subjects: list[Subject]


class Suggestion(BaseModel):
    uri: str
    label: str
    notation: str | None
    score: float


class Suggestions(BaseModel):
    results: list[Suggestion]


class ItemSuggestions(Suggestions):
    document_id: str | None


def router(papers: Collection, project: str) -> APIRouter:
    routes = APIRouter(prefix="/v1", tags=["Annif"], responses=REFUSALS)

    def require(project_id: str) -> None:
        if project_id != project:
            raise HTTPException(404, f"Project {project_id!r} not found; there is {project!r}")

    @routes.get("/")
    def show_info() -> dict[str, str]:
        return {"title": "evipath, with Annif's REST API", "version": version("evipath")}

    @routes.get("/projects")
    def list_projects() -> dict[str, list[dict[str, Any]]]:
        return {"projects": [show_project(project)]}

    @routes.get("/projects/{project_id}")
    def show_project(project_id: str) -> dict[str, Any]:
        require(project_id)
        return papers.workspace.read(lambda edition: _described(edition, project))

    @routes.post("/projects/{project_id}/suggest", dependencies=[Depends(_require_text)])
    def suggest(project_id: str, asked: Annotated[ToSuggest, Form()]) -> Suggestions:
        require(project_id)
        return Suggestions(results=_suggested(papers, [asked.text], asked)[0])

    @routes.post("/projects/{project_id}/suggest-batch")
    def suggest_batch(
        project_id: str, batch: Batch, options: Annotated[Options, Query()]
    ) -> list[ItemSuggestions]:
        require(project_id)
        found = _suggested(papers, [each.text for each in batch.documents], options)
        return [
            ItemSuggestions(results=results, document_id=each.document_id)
            for each, results in zip(batch.documents, found, strict=True)
        ]

    @routes.post("/projects/{project_id}/learn", status_code=204)
    def learn(
        project_id: str, lessons: Annotated[list[Lesson], Body(max_length=MOST_DOCUMENTS)]
    ) -> None:
        """Store the texts as labelled documents, in one step that can be undone."""
        require(project_id)
        field = papers.workspace.read(_text_field)
        if documents := [_document(each, field) for each in lessons if each.subjects]:
            papers.load(documents, overwrite_labels=True)

    return routes


async def _require_text(request: Request) -> None:
    """FastAPI takes an empty form field for a missing one, and catalogues have empty records."""
    if "text" not in await request.form():
        raise InputError("send the text as the form field 'text'")


def uri_of(label: str) -> str:
    return label if _URI.fullmatch(label) else CLASSES + quote(label, safe=":()")


def label_of(uri: str) -> str:
    return unquote(uri.removeprefix(CLASSES)) if uri.startswith(CLASSES) else uri


def _document(lesson: Lesson, field: str) -> Document:
    """Named by its text, so that a request that is sent twice adds it once."""
    id = f"learned:{sha256(lesson.text.encode()).hexdigest()[:16]}"
    labels = tuple(dict.fromkeys(label_of(each.uri) for each in lesson.subjects))
    return Document(id, {field: lesson.text}, labels, labelled_by="person")


def _text_field(edition: Edition) -> str:
    """The protocol's text has no field, so it goes where the collection keeps running text."""
    contents = edition.contents
    paths = contents.kept("path names", lambda: set(contents.store.names("path").values()))
    return "abstract" if "abstract" in paths else "text"


def _language(edition: Edition) -> str:
    language = edition.contents.analyser.language
    return CODES.get(language, "und").split()[0]


def _described(edition: Edition, project: str) -> dict[str, Any]:
    language, size = _language(edition), len({*edition.dsets(), *edition.vocabulary()})
    return {
        "project_id": project,
        "name": project,
        "language": language,
        "backend": {"backend_id": "evipath"},
        "vocab": {"vocab_id": project, "languages": [language], "size": size, "loaded": True},
        "vocab_language": language,
        "is_trained": size > 0,
        "modification_time": None,
    }


def _suggested(
    papers: Collection, texts: Sequence[str], options: Options
) -> list[list[Suggestion]]:
    field, language = papers.workspace.read(lambda of: (_text_field(of), _language(of)))
    if options.language not in (None, language):
        raise InputError(f"language {options.language!r} is not the collection's, {language!r}")
    documents = [Document(UNNAMED, {field: text}) for text in texts]
    found = papers.classify(documents, limit=options.limit, threshold=options.threshold)
    return [
        [_suggestion(*pair, found.vocabulary) for pair in each.confidences.items() if text.strip()]
        for text, each in zip(texts, found, strict=True)
    ]


def _suggestion(label: str, score: float, vocabulary: Vocabulary) -> Suggestion:
    concept = vocabulary.get(label) or Concept(label, label)
    notation = concept.notation or None
    return Suggestion(uri=uri_of(label), label=concept.name, notation=notation, score=score)
