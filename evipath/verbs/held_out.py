"""The documents that a user wants tested: by their ids, from a file, or by their year."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from evipath.engine.graph import Graph, Training
from evipath.engine.method import check_number
from evipath.graph.address import open_store
from evipath.graph.store import Store
from evipath.ingest.loads import Order
from evipath.ingest.sources import Selection, load_sources
from evipath.loaders import sources
from evipath.loaders.options import LoadOptions
from evipath.results.tables import some_of
from evipath.support.errors import InputError
from evipath.text.finder import Finder
from evipath.verbs.descriptions import described
from evipath.verbs.workspace import Workspace

TestSet: TypeAlias = str | os.PathLike[str] | Iterable[str]


@contextmanager
def with_test_set(workspace: Workspace, test: TestSet) -> Iterator[tuple[Workspace, list[str]]]:
    """Where to evaluate, and the ids to test. A file is loaded into a copy of the store."""
    if not isinstance(test, str | os.PathLike):
        yield workspace, _found(workspace.store, [*map(str, test)])
        return
    names = [each.id for each in sources.read([test], LoadOptions()).documents]
    with TemporaryDirectory() as folder, closing(open_store(Path(folder, "copy"))) as copy:
        for source in workspace.store, test:
            load_sources(copy, [source], None, Selection(), Order(None, source is test), {})
        yield Workspace(copy), _found(copy, names)


def _found(store: Store, names: list[str]) -> list[str]:
    with store.reading():
        finder = Finder(store.documents().values())
    found = {name: finder.by_id(name) for name in names}
    if missing := [name for name, id in found.items() if id is None]:
        raise InputError(f"the test set names documents that are not stored: {some_of(missing)}")
    return [id for id in found.values() if id]


def from_year(
    store: Store, graph: Graph, training: Training, year: int
) -> tuple[list[int], list[int]]:
    """The labelled rows before a year, and those from it on. One with no year is in neither."""
    check_number("since", year, 1000, 9999)
    with store.reading():
        documents = store.documents([graph.ids[row] for row in training.rows.tolist()])
    years = {graph.row(id): described(each).year for id, each in documents.items()}
    known = {row: int(of) for row, of in sorted(years.items()) if of}
    if not known:
        raise InputError("no labelled document has a year")
    if not min(known.values()) < year <= max(known.values()):
        span = f"{min(known.values())} to {max(known.values())}"
        raise InputError(f"the labelled documents are from {span}: {year} does not part them")
    return [row for row in known if known[row] < year], [row for row in known if known[row] >= year]
