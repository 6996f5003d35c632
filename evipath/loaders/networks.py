"""Documents and links from a networkx graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from evipath.loaders.cells import Table, to_text
from evipath.loaders.options import LoadOptions
from evipath.loaders.rows import read_documents
from evipath.support.errors import InputError
from evipath.support.records import TREE, Corpus, Document, Links, Reading, Record

if TYPE_CHECKING:
    import networkx as nx


def from_networkx(
    graph: nx.Graph,
    *,
    label: str | None = None,
    text: Sequence[str] | None = None,
    name: str = "graph",
) -> Corpus:
    """Nodes become documents, and their attributes are read as the columns of a table are.

    A node whose `stub` is true stays outside the collection. An undirected edge is a link each way.
    """
    ids = _ids(graph)
    nodes = {ids[node]: data for node, data in graph.nodes(data=True) if not data.get("stub")}
    options = LoadOptions(label=label, text=text, references="")
    corpus = _documents(nodes, options, name) if nodes else Corpus()
    pairs = [(ids[citing], ids[cited]) for citing, cited in graph.edges()]
    if not graph.is_directed():
        pairs += [(cited, citing) for citing, cited in pairs if citing != cited]
    corpus.links = Links.from_pairs(pairs)
    return corpus


def _ids(graph: nx.Graph) -> dict[Any, str]:
    nodes: dict[str, Any] = {}
    for node in graph:
        id = str(node) if isinstance(node, tuple | frozenset) else to_text(node)
        if not id:
            raise InputError(f"graph: node {node!r} gives an empty id")
        if id in nodes:
            raise InputError(f"graph: nodes {nodes[id]!r} and {node!r} both give the id {id!r}")
        nodes[id] = node
    return {node: id for id, node in nodes.items()}


def _documents(nodes: dict[str, dict[str, Any]], options: LoadOptions, source: str) -> Corpus:
    records = []
    for id, data in nodes.items():
        record = {"id": id, **data} | {"id": id}  # The key comes first, and beats an attribute.
        if _is_exported(data):
            # Its fields are exact paths already, so they bypass the choice of text columns.
            for name in "fields", "elements", "aliases", "title", "stub":
                record.pop(name, None)
            if options.text is not None or options.label in (data["fields"] or ()):
                record = {"id": id, **(data["fields"] or {}), **record}
            if options.label not in (None, "label"):
                record.pop("label", None)
        records.append(record)
    table = Table.of_records(source, records, range(1, len(records) + 1), "node")
    corpus = read_documents(table, options, id=0)
    for document in corpus.documents:
        if _is_exported(data := nodes[document.id]):
            _restore(document, data, options)
    return corpus


def _is_exported(data: Mapping[str, Any]) -> bool:
    return "stub" in data and isinstance(data.get("fields", ""), dict | None)


def _restore(document: Document, data: Mapping[str, Any], options: LoadOptions) -> None:
    document.title = data.get("title", "")
    document.aliases = tuple(data.get("aliases", ()))
    if options.text is None and data["fields"] is not None:
        fields = {**(document.fields or {}), **data["fields"]}
        document.fields = {path: text for path, text in fields.items() if path != options.label}
        document.elements = data.get("elements")
    if options.label is None and isinstance(data.get("label"), str):
        document.labels = (data["label"],)  # Exactly as exported, even with a ";" in it.
    # Its fields are paths, such as "@author", that no column could give.
    [row] = document.records
    reading = Reading(document.fields, document.elements, document.labels)
    values = {**row, **(data["fields"] or {})}
    document.records = (Record(values, row.source._replace(format=TREE), reading),)
