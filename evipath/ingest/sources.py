"""Hand each source of a load to what reads it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evipath.graph.address import is_store, is_url, open_store
from evipath.graph.store import Store
from evipath.ingest import copies, edits
from evipath.ingest.papers import needs_reconciling, reconciled
from evipath.ingest.validation import check_document, checked
from evipath.results.summaries import Loaded
from evipath.support.collector import collector_paused
from evipath.support.errors import InputError
from evipath.support.marks import mark_of
from evipath.support.records import Corpus
from evipath.text.analyser import Analyser

if TYPE_CHECKING:
    import neo4j

    from evipath.graph.neo4j.server import Server
    from evipath.loaders import LinkSource
    from evipath.results.predictions import Prediction


@dataclass(frozen=True)
class Selection:
    """What to read from a Neo4j server: a collection of ours, or the user's own nodes."""

    collection: str | None = None
    database: str | None = None
    node_label: str | None = None
    link_type: str | None = None


@collector_paused()
def load_sources(
    store: Store,
    sources: Sequence[Any],
    links: LinkSource | None,
    selection: Selection,
    language: str | None,
    overwrite_labels: bool,
    options: dict[str, Any],
) -> Loaded:
    if not sources and links is None and options.get("labels") is None:
        raise InputError("there is nothing to load: give a source, links or labels")
    # One server holds many sources, and a load of one does not finish a cut-off load of another.
    places = [f"{each}/{selection}" if is_url(each) else each for each in sources]
    marks = source_marks([*places, links, options.get("labels")])
    if selection.node_label is not None:
        if len(sources) != 1 or links is not None or not _is_server(sources[0]):
            raise InputError("--node-label reads from one Neo4j URL or driver: give that alone")
        if options.get("labels") is not None:
            raise InputError("with --node-label, give --labels in a load of its own afterwards")
        corpus, id_property = _read_user_graph(sources[0], selection, options)
        loaded = edits.load(store, corpus, language, overwrite_labels, marks)
        copies.remember_user_nodes(store, {selection.node_label: id_property}, marks)
        return loaded
    if selection.link_type is not None:
        raise InputError("--link-type needs --node-label")
    if any(isinstance(each, Store) or _is_server(each) or is_store(each) for each in sources):
        if (
            len(sources) > 1
            or links is not None
            or language
            or any(map(_is_given, options.values()))
        ):
            raise InputError(
                "a store is copied whole: give it alone, without other options; "
                "a Neo4j graph of your own needs --node-label"
            )
        return _copy(sources[0], selection, store, overwrite_labels, marks)
    return _load_files(store, sources, links, options, language, overwrite_labels, marks)


def _load_files(
    store: Store,
    sources: Sequence[Any],
    links: LinkSource | None,
    options: dict[str, Any],
    language: str | None,
    overwrite_labels: bool,
    marks: Sequence[str],
) -> Loaded:
    sheet = None
    if options.get("labels") is not None:
        from evipath.loaders.label_tables import LabelTable

        sheet = LabelTable(options["labels"], options.get("label"))
        options = options | {"label": None} if sheet.has_named_column else options
    corpus = read_sources(sources, links, options)
    if not sheet and not needs_reconciling(store, corpus):
        return edits.load(store, corpus, language, overwrite_labels, marks)
    # Bad input is refused before a store is made for it. Records may still share an id here.
    checked(replace(corpus, documents=[each for each in corpus.documents if not each.work]))
    for document in corpus.documents:
        if document.work:
            check_document(document)
    Analyser(language or "none")
    with store.writing(create=bool(sources) or links is not None):
        stored = store.documents() if store.settings() else {}
        corpus = reconciled(store, stored, corpus)
        unmatched = sheet.apply(corpus, stored) if sheet else []
        loaded = edits.load(store, corpus, language, overwrite_labels, marks)
    return replace(loaded, unmatched_labels=unmatched)


def read_sources(
    sources: Sequence[Any], links: LinkSource | None, options: dict[str, Any]
) -> Corpus:
    from evipath.loaders import LoadOptions, read

    chosen = LoadOptions(links=links, **options)
    networkx = sys.modules.get("networkx")
    parts, files = [], []
    for source in sources:
        if networkx and isinstance(source, networkx.Graph):
            from evipath.loaders.networks import from_networkx

            parts.append(from_networkx(source, label=chosen.label, text=chosen.text))
        else:
            files.append(source)
    return Corpus.join([*parts, read(files, chosen)])


def write_to_source(
    store: Store, predictions: Iterable[Prediction], graph: str | neo4j.Driver, database: str | None
) -> int:
    from evipath.ingest.user_graph import write_back

    if not _is_server(graph):
        raise InputError("predictions are written back to a Neo4j URL or driver")
    with store.reading():
        id_properties = store.settings().get(copies.USER_NODES)
    if not id_properties:
        raise InputError(f"{store.name} was not loaded with --node-label; no nodes to write to")
    with closing(_server(graph, database)) as server:
        return write_back(server, id_properties, predictions)


def _read_user_graph(
    graph: Any, selection: Selection, options: dict[str, Any]
) -> tuple[Corpus, str]:
    from evipath.ingest.user_graph import read_graph
    from evipath.loaders import LoadOptions

    with closing(_server(graph, selection.database)) as server:
        label = selection.node_label or ""
        return read_graph(server, label, selection.link_type, LoadOptions(**options))


def _copy(
    given: Any, selection: Selection, target: Store, overwrite_labels: bool, marks: Sequence[str]
) -> Loaded:
    if isinstance(given, Store):
        return copies.copy(given, target, overwrite_labels, marks)
    address, driver = (None, given) if _is_driver(given) else (given, None)
    with closing(open_store(address, selection.collection, driver, selection.database)) as source:
        return copies.copy(source, target, overwrite_labels, marks)


def _server(graph: Any, database: str | None) -> Server:
    from evipath.graph.neo4j.server import Server

    return Server(None, graph, database) if _is_driver(graph) else Server(graph, None, database)


def source_marks(sources: Iterable[object]) -> list[str]:
    places = [source for source in sources if isinstance(source, str | os.PathLike)]
    return [mark_of(str(place) if is_url(place) else Path(place)) for place in places]


def _is_given(option: object) -> bool:
    return option is not None and not (isinstance(option, str | list | tuple) and not option)


def _is_server(source: object) -> bool:
    return is_url(source) or _is_driver(source)


def _is_driver(source: object) -> bool:
    neo4j = sys.modules.get("neo4j")
    return neo4j is not None and isinstance(source, neo4j.Driver)
