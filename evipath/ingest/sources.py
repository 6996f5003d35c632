"""Hand each source of a load to what reads it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evipath.graph.address import is_store, is_url, open_store
from evipath.graph.store import Store
from evipath.ingest import copies
from evipath.ingest.evidence import derived
from evipath.ingest.loads import Order, content_mark, load
from evipath.ingest.papers import needs_reconciling, reconciled
from evipath.ingest.validation import check_document, checked
from evipath.results.summaries import Loaded
from evipath.support.collector import collector_paused
from evipath.support.errors import InputError
from evipath.support.marks import mark_of
from evipath.support.records import Corpus, Document
from evipath.text.analyser import Analyser

if TYPE_CHECKING:
    import neo4j

    from evipath.graph.neo4j.server import Server
    from evipath.loaders import LinkSource
    from evipath.loaders.label_tables import LabelTable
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
    order: Order,
    options: dict[str, Any],
) -> Loaded:
    from evipath.loaders.bad_records import bad_records

    with bad_records(bool(options.get("skip_bad"))) as left_out:
        loaded = _load_sources(store, sources, links, selection, order, options)
    return replace(loaded, bad_records=left_out)


def _load_sources(
    store: Store,
    sources: Sequence[Any],
    links: LinkSource | None,
    selection: Selection,
    order: Order,
    options: dict[str, Any],
) -> Loaded:
    tables = [links, options.get("labels"), options.get("vocabulary")]
    if not sources and all(table is None for table in tables):
        return _switch_roles(store, order, options)
    # One server holds many sources, and a load of one does not finish a cut-off load of another.
    order.sources = source_marks(
        [*(f"{s}/{selection}" if is_url(s) else s for s in sources), *tables]
    )
    order.names = [
        _name_of(each)
        for each in (*sources, *tables)
        if isinstance(each, str | os.PathLike | Store)
    ]
    if options.get("vocabulary") is not None:
        from evipath.loaders.vocabularies import read_vocabulary

        language = order.language or copies.settings_of(store).get("analyser", {}).get("language")
        order.vocabulary = read_vocabulary(options["vocabulary"], language or "english")
        alone = not sources and links is None and options.get("labels") is None
        if alone and (options.get("label"), options.get("text")) != (None, None):
            raise InputError("change --label or --text in a load of its own, without --vocabulary")
    if selection.node_label is not None:
        if len(sources) != 1 or links is not None or not _is_server(sources[0]):
            raise InputError("--node-label reads from one Neo4j URL or driver: give that alone")
        if options.get("labels") is not None:
            raise InputError("with --node-label, give --labels in a load of its own afterwards")
        corpus, id_property = _read_user_graph(sources[0], selection, options)
        known = copies.settings_of(store).get(copies.USER_NODES) or {}
        order.settings[copies.USER_NODES] = known | {selection.node_label: id_property}
        return load(store, _with_roles(store, corpus, options), order)
    if selection.link_type is not None:
        raise InputError("--link-type needs --node-label")
    if any(isinstance(each, Store) or _is_server(each) or is_store(each) for each in sources):
        if (
            len(sources) > 1
            or links is not None
            or order.language
            or any(map(_is_given, options.values()))
        ):
            raise InputError(
                "a store is copied whole: give it alone, without other options; "
                "a Neo4j graph of your own needs --node-label"
            )
        return _copy(sources[0], selection, store, order)
    return _load_files(store, sources, links, options, order)


def _name_of(source: str | os.PathLike[str] | Store) -> str:
    """No folder and no address: a store that is passed on gives neither away."""
    if isinstance(source, Store) or is_url(source):
        return "another store"
    return os.fsencode(Path(source).name or ".").decode(errors="replace")


def _switch_roles(store: Store, order: Order, options: dict[str, Any]) -> Loaded:
    from evipath.ingest import roles

    label, text = options.get("label"), options.get("text")
    if label is None and text is None:
        raise InputError(
            "there is nothing to load: give a source, links, labels or a vocabulary; "
            "or --label or --text alone, to change those fields for the whole collection"
        )
    if order.language or any(
        _is_given(of) for name, of in options.items() if name not in ("label", "text")
    ):
        raise InputError("without a source, only --label and --text can be changed")
    return roles.switch(
        store, label, [text] if isinstance(text, str) else text, order.overwrite_labels
    )


def _with_roles(store: Store, corpus: Corpus, options: dict[str, Any]) -> Corpus:
    if not (settings := copies.settings_of(store)).get("roles"):
        return corpus
    from evipath.ingest import roles

    return roles.apply(corpus, settings, options)


def _load_files(
    store: Store,
    sources: Sequence[Any],
    links: LinkSource | None,
    options: dict[str, Any],
    order: Order,
) -> Loaded:
    from evipath.ingest.sound_documents import only_sound

    sheet = None
    if options.get("labels") is not None:
        from evipath.loaders.label_tables import LabelTable

        sheet = LabelTable(options["labels"], options.get("label"))
        options = options | {"label": None} if sheet.has_named_column else options
    corpus = read_sources(sources, links, options)
    order.content = "" if store.files() else content_mark(corpus)
    _silence_echoes(store, corpus)
    corpus = _with_roles(store, corpus, options)
    creates = bool(sources) or links is not None
    if options.get("skip_bad"):
        return _load_corpus(store, only_sound(corpus), sheet, order, creates)
    try:
        return _load_corpus(store, corpus, sheet, order, creates)
    except InputError:
        only_sound(corpus)  # If one record is at fault, this says how to leave it out.
        raise


def _load_corpus(
    store: Store, corpus: Corpus, sheet: LabelTable | None, order: Order, creates: bool
) -> Loaded:
    if not sheet and not needs_reconciling(store, corpus):
        return load(store, corpus, order)
    # Bad input is refused before a store is made for it. Records may still share an id here.
    checked(replace(corpus, documents=[each for each in corpus.documents if not each.work]))
    for document in corpus.documents:
        if document.work:
            check_document(document)
    Analyser(order.language or "none")
    with store.writing(create=creates):
        stored = store.documents() if store.settings() else {}
        corpus = replace(reconciled(store, stored, corpus), answered=corpus.answered)
        unmatched = sheet.apply(corpus, stored) if sheet else []
        loaded = load(store, corpus, order)
    return replace(loaded, unmatched_labels=unmatched)


def _silence_echoes(store: Store, corpus: Corpus) -> None:
    """Of a stored document, a file that we wrote can bring only its labels."""
    echoes = [document.id for document in corpus.documents if document.echo]
    known = store.labellings(echoes) if echoes and copies.settings_of(store) else {}
    for at, each in enumerate(corpus.documents if known else ()):
        if each.echo and each.id in known:
            corpus.documents[at] = Document(
                each.id, labels=each.labels, labelled_by=each.labelled_by or "source"
            )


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
        elif isinstance(source, Document | list | tuple | Iterator):
            files.append(map(_as_given, [source] if isinstance(source, Document) else source))
        else:
            files.append(source)
    return Corpus.join([*parts, read(files, chosen)])


def _as_given(document: Any) -> Any:
    """A stored document that was edited in Python is no longer what its records say."""
    if not isinstance(document, Document) or not document.records:
        return document
    as_recorded = derived(document, document.records).fields == document.fields
    return replace(document, records=document.records if as_recorded else ())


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


def _copy(given: Any, selection: Selection, target: Store, order: Order) -> Loaded:
    if isinstance(given, Store):
        return copies.copy(given, target, order)
    address, driver = (None, given) if _is_driver(given) else (given, None)
    with closing(open_store(address, selection.collection, driver, selection.database)) as source:
        return copies.copy(source, target, order)


def _server(graph: Any, database: str | None) -> Server:
    from evipath.graph.neo4j.server import Server

    return Server(None, graph, database) if _is_driver(graph) else Server(graph, None, database)


def source_marks(sources: Iterable[object]) -> list[str]:
    places = [source for source in sources if isinstance(source, str | os.PathLike)]
    return [mark_of(str(place) if is_url(place) else Path(place)) for place in places]


def _is_given(option: object) -> bool:
    return option is not None and not (isinstance(option, str | list | tuple | bool) and not option)


def _is_server(source: object) -> bool:
    return is_url(source) or _is_driver(source)


def _is_driver(source: object) -> bool:
    neo4j = sys.modules.get("neo4j")
    return neo4j is not None and isinstance(source, neo4j.Driver)
