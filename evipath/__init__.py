"""Label documents from their words, links and structure, and see exactly why.

import evipath

papers = evipath.open("papers.evipath")
papers.load("documents.csv", links="links.csv")
print(papers.classify())
print(papers.explain("p07"))
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from evipath.support.errors import EncoderError, EvipathError, InputError, StoreError

if TYPE_CHECKING:
    from evipath.collection import Collection, open
    from evipath.engine.fused.method import Fused
    from evipath.engine.rules.method import Rules
    from evipath.engine.scanb.method import Scanb
    from evipath.estimator import Classifier as Classifier
    from evipath.support.records import Document

# Without Classifier, so that `from evipath import *` needs no scikit-learn.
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
    "Classifier": "estimator",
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
    if name == "Classifier" and not find_spec("sklearn"):
        raise ImportError("evipath.Classifier needs scikit-learn: pip install 'evipath[sklearn]'")
    globals()[name] = getattr(import_module(f"evipath.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "Classifier"] if find_spec("sklearn") else __all__
