"""The whole server of one collection: the web app, the API and Annif's protocol."""

from __future__ import annotations

from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from evipath.collection import Collection
from evipath.serve import annif, api, app
from evipath.serve.guards import Guard, check_token
from evipath.support.errors import EvipathError, InputError, MissingStore, UnknownDocument

_STATUSES = ((UnknownDocument, 404), (InputError, 400), (MissingStore, 409), (EvipathError, 503))


def application(papers: Collection, token: str | None = None, project: str = "evipath") -> FastAPI:
    """Without a token it answers only on loopback. `project` is its id in Annif's protocol."""
    check_token(token)
    # FastAPI's pages about the API fetch their scripts from the internet.
    server = FastAPI(title="evipath", version=version("evipath"), docs_url=None, redoc_url=None)
    server.add_middleware(Guard, token=token)
    server.exception_handler(EvipathError)(_refusal)
    server.exception_handler(RequestValidationError)(_misfit)
    server.include_router(annif.router(papers, project))
    server.include_router(api.router(papers))
    server.include_router(app.router(papers), include_in_schema=False)
    return server


async def _refusal(request: Request, error: EvipathError) -> JSONResponse:
    return _problem(str(error), next(code for kind, code in _STATUSES if isinstance(error, kind)))


async def _misfit(request: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    return _problem(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 400)


def _problem(message: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": message.encode(errors="backslashreplace").decode()}, status)
