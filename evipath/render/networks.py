"""A collection as a networkx graph."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from evipath.support.records import Document, Links

if TYPE_CHECKING:
    import networkx as nx


def to_networkx(documents: Iterable[Document], links: Links) -> nx.DiGraph:
    """A node for each document, and an edge from citing to cited for each link and reference.

    A document has the attributes `stub` (False), `label` (a name, or a list of several; absent
    if unknown) and, where it has them, `title`, `fields`, `elements` and `aliases`. An end that
    is outside the collection has only `stub` (True).
    """
    import networkx as nx

    graph = nx.DiGraph()
    edges = list(links)
    for document in documents:
        labels = document.labels
        attributes = {
            "label": labels[0] if len(labels) == 1 else list(labels),
            "title": document.title,
            "elements": dict(document.elements or {}),
            "aliases": list(document.aliases),
        }
        graph.add_node(document.id, stub=False, **{k: v for k, v in attributes.items() if v})
        graph.nodes[document.id]["fields"] = document.fields and dict(document.fields)
        edges += [(document.id, cited) for cited in document.references or ()]
    graph.add_nodes_from([end for edge in edges for end in edge if end not in graph], stub=True)
    graph.add_edges_from(edges)
    return graph
