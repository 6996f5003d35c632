"""The web app: its pages, and the routes that they call."""

from pathlib import Path

from fastapi import APIRouter

from evipath import Collection

STATIC = Path(__file__).parent / "static"


def router(papers: Collection) -> APIRouter:
    return APIRouter()
