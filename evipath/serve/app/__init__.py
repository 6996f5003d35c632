"""The web app: its pages, and the routes that they call."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, Form, HTTPException, Query, UploadFile
from fastapi.responses import FileResponse, HTMLResponse, Response
from pydantic import BaseModel

from evipath.collection import Collection
from evipath.serve.app import overview, transfers
from evipath.serve.app.standing import NO_FIGURES, standing
from evipath.serve.cards import cards
from evipath.serve.desk import Desk, stamp_of
from evipath.support.errors import EvipathError, InputError, MissingStore

STATIC = Path(__file__).with_name("static")

Json = dict[str, Any]


class Names(BaseModel):
    names: list[str]


class Decision(BaseModel):
    id: str
    labels: list[str] = []
    action: Literal["label", "none", "skip", "clear"] = "label"


def router(papers: Collection) -> APIRouter:
    desk = Desk(papers)

    def pathless(text: object) -> str:
        return str(text).replace(papers.store.name, overview.name_of(papers))

    def errors_without_paths() -> Iterator[None]:
        try:
            yield
        except EvipathError as error:
            raise type(error)(pathless(error)) from None

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        desk.finish()

    routes = APIRouter(
        dependencies=[Depends(errors_without_paths)], lifespan=lifespan, include_in_schema=False
    )
    figures = desk.latest(lambda: standing(papers))

    @routes.get("/")
    def home() -> FileResponse:
        return static("index.html")

    @routes.get("/static/{name}")
    def static(name: str) -> FileResponse:
        for file in STATIC.glob("*.*"):
            if file.name == name:
                return FileResponse(file, headers={"Cache-Control": "no-cache"})
        raise HTTPException(404, "there is no such file")

    @routes.get("/app/state")
    def state() -> Json:
        return overview.state(papers) | {"behind": desk.is_busy}

    @routes.post("/app/upload")
    def upload(files: list[UploadFile], skip_bad: Annotated[bool, Form()] = False) -> Json:
        return {"report": pathless(transfers.load_uploads(papers, files, skip_bad))}

    @routes.post("/app/classes")
    def name_classes(given: Names) -> Json:
        if not (names := [name.strip() for name in given.names if name.strip()]):
            raise InputError("name at least one class")
        papers.load(vocabulary=list(dict.fromkeys(names)))
        return {}

    @routes.get("/app/classes")
    def classes(q: str = "") -> list[Json]:
        with suppress(MissingStore):
            return overview.classes_like(papers, q)
        return []

    @routes.get("/app/next")
    def next_paper(find: str = "") -> Json:
        with suppress(MissingStore):
            return desk.queue(find.strip()).next()
        return {"paper": None, "behind": False, "waiting": False, "screening": None}

    @routes.post("/app/label")
    def label(decision: Decision) -> Json:
        action = decision.action
        labels = decision.labels if action == "label" else []
        if action == "label" and not labels:
            raise InputError("choose at least one class")
        papers.label(decision.id, *labels, none=action == "none", skip=action == "skip")
        return {}

    @routes.post("/app/undo")
    def undo() -> Json:
        return {"summary": pathless(papers.undo().summary)}

    @routes.get("/app/standing")
    def how_it_stands() -> Json:
        try:
            found, behind = figures.get(stamp_of(papers.store))
        except MissingStore:
            found, behind = NO_FIGURES | {"reason": "Add some papers first."}, False
        shown = found or NO_FIGURES
        reason = shown["reason"] and pathless(shown["reason"])
        # An old reason for having no figures may no longer hold.
        ready = bool(found) and not (behind and reason)
        return shown | {"ready": ready, "behind": behind, "reason": reason if ready else None}

    @routes.get("/app/papers")
    def listing(
        q: str = "",
        label: Annotated[str, Query(alias="class")] = "",
        status: overview.Status = "all",
        offset: Annotated[int, Query(ge=0)] = 0,
    ) -> Json:
        with suppress(MissingStore):
            return overview.listing(papers, q, label, status, offset)
        return {"total": 0, "papers": []}

    @routes.get("/app/paper")
    def paper(id: str) -> Json:
        (card,) = cards(papers, [papers.document(id).id])
        url = None
        if card["predicted"] and not papers.store.files():
            from evipath.browser.links import link

            with suppress(EvipathError):  # a reader who may not write still sees the paper
                url = link(papers, card["id"])
        return card | {"browser_url": url}

    @routes.get("/app/explanation")
    def explanation(id: str) -> HTMLResponse:
        return HTMLResponse(papers.explain(id).to_html())

    @routes.get("/app/download")
    def download(format: str = "csv") -> Response:
        ending = format.removeprefix(".")
        content = transfers.exported(papers, ending)
        headers = {"Content-Disposition": f'attachment; filename="papers.{ending}"'}
        return Response(content, headers=headers, media_type="application/octet-stream")

    return routes
