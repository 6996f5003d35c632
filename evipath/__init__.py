"""Label documents from their words, links and structure, and see exactly why.

import evipath

papers = evipath.open("papers.evipath")
papers.load("documents.csv", links="links.csv")
print(papers.classify())
print(papers.explain("p07"))
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from evipath.support.errors import EncoderError, EvipathError, InputError, StoreError

if TYPE_CHECKING:
    from evipath.collection import Collection, open
    from evipath.engine.fused.method import Fused
    from evipath.engine.rules.method import Rules
    from evipath.engine.scanb.method import Scanb
    from evipath.support.records import Document

__all__ = [
    "Collection",
    "Document",
    "EncoderError",
    "EvipathError",
    "Fused",
    "InputError",
    "Rules",
    "Scanb",
    "StoreError",
    "open",
]

# Imported on first use, so that `evipath --help` does not wait for numpy.
_HOMES = {
    "Collection": "collection",
    "open": "collection",
    "Document": "support.records",
    "Fused": "engine.fused.method",
    "Rules": "engine.rules.method",
    "Scanb": "engine.scanb.method",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evipath' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"evipath.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
