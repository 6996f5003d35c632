"""The whole server of one collection: the web app, the API and Annif's protocol."""

from __future__ import annotations

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from evipath.collection import Collection
from evipath.support.errors import EvipathError, InputError


def application(papers: Collection, token: str | None = None) -> FastAPI:
    from evipath.serve.app import router

    server = FastAPI(title="evipath", docs_url=None, redoc_url=None)
    server.add_exception_handler(EvipathError, _refusal)
    server.include_router(router(papers))
    return server


async def _refusal(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 400 if isinstance(error, InputError) else 503)
