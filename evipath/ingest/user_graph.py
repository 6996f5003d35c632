"""Read a graph that the user already has in Neo4j, and write predictions back to its nodes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from evipath.graph.neo4j.server import Server
from evipath.loaders.cells import Table, to_text
from evipath.loaders.columns import find_roles, key, listing
from evipath.loaders.options import LoadOptions
from evipath.loaders.tables import read_documents
from evipath.support.errors import InputError
from evipath.support.limits import check_name
from evipath.support.records import Corpus
from evipath.support.statements import named_queries

if TYPE_CHECKING:
    import neo4j

    from evipath.results.predictions import Prediction

WRITTEN_BACK = ("evipath_label", "evipath_confidence")
NODES_A_BATCH = 10_000
NAMES_SHOWN = 20


class _Node(NamedTuple):
    element: str
    id: Any
    """As the user stored it, such as a number."""
    values: list[Any]


def read_graph(
    server: Server, node_label: str, link_type: str | None, options: LoadOptions
) -> tuple[Corpus, str]:
    """The nodes as documents, and their id property. Properties are read as columns are."""
    check_name(node_label, "the node label")
    table = _columns(server, node_label, options)
    id = table.headers[0]
    nodes = _by_id(node_label, id, _nodes(server, node_label, id, table.headers))
    ids = sorted(nodes)
    table.columns = [list(cells) for cells in zip(*(nodes[at].values for at in ids), strict=True)]
    table.numbers = cast(Any, ids)
    corpus = read_documents(table, replace(options, id=id), id=0)
    if link_type:
        cited = _links(server, node_label, link_type, id)
        # As references, so that the next load also drops the links that the user has removed.
        for document in corpus.documents:
            document.references = (*(document.references or ()), *cited.get(document.id, ()))
    elif link_type is None and (types := _names(server, "link_types", label=node_label)):
        corpus.notes.append(
            f"{table.name}: no relationships were read; name one of {_listing(types)} "
            "with --link-type"
        )
    return corpus, id


def write_back(
    server: Server, id_properties: Mapping[str, str], predictions: Iterable[Prediction]
) -> int:
    """Set the two properties on the predicted documents' nodes; returns how many there were."""
    predicted = {each.id: each for each in predictions}
    found: dict[str, str] = {}
    jobs = []
    for label, id in id_properties.items():
        nodes = (node for node in _nodes(server, label, id) if to_text(node.id) in predicted)
        rows = []
        for name, node in _by_id(label, id, nodes).items():
            if name not in found:
                found[name] = node.element
                prediction = predicted[name]
                given = prediction.label or None  # an unsure node loses its earlier label
                rows.append([node.element, node.id, given, prediction.confidence])
            elif found[name] != node.element:
                raise InputError(f"nodes of {_listing(list(id_properties))} share the id {name!r}")
        for at in range(0, len(rows), NODES_A_BATCH):
            jobs.append({"label": label, "id": id, "rows": rows[at : at + NODES_A_BATCH]})
    if predicted and not found:
        raise InputError(
            f"{server.name}: no node labelled {_listing(list(id_properties))} has the id of a "
            "classified document; is this the graph that was loaded?"
        )
    return sum(server.write(partial(_set_properties, job)) for job in jobs)


def _set_properties(parameters: dict[str, Any], transaction: neo4j.Transaction) -> int:
    return transaction.run(_query("write_back"), parameters).single(strict=True)[0]


def _columns(server: Server, label: str, options: LoadOptions) -> Table:
    """An empty table of the properties that have a role, the id first. Others are not fetched."""
    properties = _names(server, "properties", label=label)
    if not properties:
        labels = _listing(_names(server, "node_labels"))
        raise InputError(
            f"{server.name}: no node labelled {label!r} has properties; the labels are {labels}"
        )
    named = {key(name) for name in (options.label or "", *(options.text or ()))}
    headers = [name for name in properties if name not in WRITTEN_BACK or key(name) in named]
    table = Table(f"the {label!r} nodes", headers, [], [], "id")
    roles = find_roles(table, options)
    if roles.id is None:
        raise InputError(f"{table.name}: no id among {listing(table)}; name the property with --id")
    text = range(len(headers)) if roles.text is None else roles.text
    used = dict.fromkeys([roles.id, roles.label, roles.references, roles.title, *text])
    table.headers = [headers[at] for at in used if at is not None]
    return table


def _nodes(server: Server, label: str, id: str, keys: Sequence[str] = ()) -> list[_Node]:
    rows = server.read(_query("nodes"), {"label": label, "id": id, "keys": list(keys)})
    return [_Node(*row) for row in rows]


def _by_id(label: str, id: str, nodes: Iterable[_Node]) -> dict[str, _Node]:
    by_id: dict[str, _Node] = {}
    for node in nodes:
        name = to_text(node.id)
        if not name:
            raise InputError(f"the {label!r} node with elementId {node.element!r} has no {id!r}")
        if name in by_id:
            raise InputError(f"several {label!r} nodes have the {id!r} {name!r}; ids must differ")
        by_id[name] = node
    return by_id


def _links(server: Server, label: str, type: str, id: str) -> dict[str, list[str]]:
    check_name(type, "the link type")
    rows = server.read(_query("links"), {"label": label, "type": type, "id": id})
    if not rows:
        types = _listing(_names(server, "link_types", label=label))
        raise InputError(f"no {type!r} link joins two {label!r} nodes; the types are {types}")
    return {to_text(citing): sorted(map(to_text, cited)) for citing, cited in rows}


def _names(server: Server, query: str, **parameters: str) -> list[str]:
    return [name for (name,) in server.read(_query(query), parameters)]


def _listing(names: Sequence[str]) -> str:
    shown = ", ".join(map(repr, names[:NAMES_SHOWN])) or "none"
    return shown + ", ..." * (len(names) > NAMES_SHOWN)


def _query(name: str) -> str:
    return named_queries(Path(__file__).with_suffix(".cypher"))[name]
