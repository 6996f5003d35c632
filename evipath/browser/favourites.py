"""The files that a user drops on Neo4j Browser: the style, and a collection's saved queries."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

from evipath.browser.links import STYLE, cypher_of
from evipath.browser.queries import FILE, filled
from evipath.support.statements import named_queries

if TYPE_CHECKING:
    from evipath.collection import Collection


def saved_queries(
    collection: Collection, id: str | None = None, label: str | None = None
) -> dict[str, str]:
    """Each query's text. Without an `id` or a `label`, one of the collection's stands in."""
    cypher = cypher_of(collection)
    with collection.store.reading():
        some_id, some_label = cypher.read("examples")[0]
    values = {"collection": cypher.collection, "id": id or some_id, "label": label or some_label}
    return {name: filled(name, **values) for name in named_queries(FILE)}


def write_files(collection: Collection, folder: str | os.PathLike[str]) -> tuple[Path, Path]:
    """Write the style and the zip of favourites. A style that is there may be edited, so stays."""
    queries = saved_queries(collection)
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    style, favourites = folder / STYLE.name, folder / "evipath-queries.zip"
    if not style.exists():
        collection.outputs.write(style, STYLE.read_text("utf-8"))
    # Browser names a favourite by its first comment, and its folder as in the zip.
    whose = re.sub(r"[^\w .-]", "_", cypher_of(collection).collection)
    with ZipFile(collection.outputs.check(favourites), "w") as archive:
        for name, query in queries.items():
            title, _, rest = query.partition("\n")
            archive.writestr(f"evipath {whose}/{name}.cypher", f"{title} ({whose})\n{rest}")
    return style, favourites
