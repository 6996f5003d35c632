"""The public corpora, and temporary stores built from them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import evipath
from evipath.graph.browsing import labelled_documents


@dataclass(frozen=True)
class Recipe:
    options: dict[str, Any] = field(default_factory=dict)
    """Passed to `load`."""
    classes: tuple[str, ...] = ()
    """If given, only these classes and their documents are kept."""


CORPORA = {
    "cora": Recipe(),
    "citeseer": Recipe(),
    "pubmed": Recipe(),
    "m10": Recipe(),
    "debian": Recipe(),
}


def folder(name: str) -> Path:
    root = Path(os.environ.get("EVIPATH_DATA") or Path(__file__).parents[2] / "shared")
    path = root / "corpora" / name
    if not path.exists():
        raise evipath.InputError(f"{path} is absent; set EVIPATH_DATA to the folder with corpora/")
    return path


@contextmanager
def loaded(name: str) -> Iterator[evipath.Collection]:
    recipe = CORPORA[name]
    with TemporaryDirectory() as scratch, evipath.open(Path(scratch, name)) as collection:
        collection.load(folder(name), **recipe.options)
        if recipe.classes:
            keep_classes(collection, recipe.classes)
        yield collection


def keep_classes(collection: evipath.Collection, classes: tuple[str, ...]) -> None:
    others = []
    for document in labelled_documents(collection.store):
        kept = [label for label in document.labels if label in classes]
        if not kept:
            others.append(document.id)
        elif len(kept) < len(document.labels):
            collection.label(document.id, *kept)
    collection.delete(*others)
