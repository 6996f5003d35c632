"""The public corpora, and temporary stores built from them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import evipath


@dataclass(frozen=True)
class Recipe:
    options: dict[str, Any] = field(default_factory=dict)
    """Passed to `load`."""
    classes: tuple[str, ...] | None = None
    """If given, work on these classes and their documents."""


CORPORA = {
    "cora": Recipe(),
    "citeseer": Recipe(),
    "pubmed": Recipe(),
    "m10": Recipe(),
    "webkb": Recipe(),
    "debian": Recipe(),
    "reuters": Recipe(
        {"text": ["TITLE", "DATELINE", "BODY"]},
        ("acq", "corn", "crude", "earn", "grain", "interest", "money-fx", "ship", "trade", "wheat"),
    ),
    "mesh-synergy": Recipe({"text": ["title", "abstract"]}),
    "mesh-medline": Recipe({"text": ["title", "abstract"]}),
    "gnd": Recipe({"text": ["title", "abstract"], "language": "german"}),
}


def data_root() -> Path:
    return Path(os.environ.get("EVIPATH_DATA") or Path(__file__).parents[2] / "shared")


def folder(name: str) -> Path:
    path = data_root() / "corpora" / name
    if not path.exists():
        raise evipath.InputError(f"{path} is absent; set EVIPATH_DATA to the folder with corpora/")
    return path


@contextmanager
def loaded(name: str, keep: bool = False) -> Iterator[evipath.Collection]:
    """With `keep`, the store goes in the folder that EVIPATH_STORES names, if it names one."""
    recipe = CORPORA[name]
    kept = os.environ.get("EVIPATH_STORES") if keep else None
    with (
        TemporaryDirectory() as scratch,
        evipath.open(Path(kept or scratch, f"{name}.db")) as collection,
    ):
        collection.load(folder(name), **recipe.options)
        yield collection
