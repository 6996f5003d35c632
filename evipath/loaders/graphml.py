"""GraphML, as Gephi, yEd, igraph and networkx write it."""

from __future__ import annotations

import warnings

from lxml import etree

from evipath.loaders.files import InputFile
from evipath.loaders.networks import from_networkx
from evipath.loaders.options import LoadOptions
from evipath.loaders.xml_file import XmlFile
from evipath.support.errors import InputError
from evipath.support.records import Corpus

_DRAWING = ("x", "y", "r", "g", "b", "size", "shape_type")


def read(file: InputFile, options: LoadOptions) -> Corpus:
    import networkx as nx

    root = XmlFile(file).root()  # our parser, which guards against entities as for any XML
    for key in root.iterfind("{*}key"):
        # networkx keeps only the defaults of keys "for" nodes, and reads an empty one as "None".
        if key.get("for", "all") == "all":
            key.set("for", "node")
        for default in key.findall("{*}default"):
            if not (default.text or "").strip():
                key.remove(default)
    try:
        with warnings.catch_warnings(action="ignore"):
            graph = nx.parse_graphml(etree.tostring(root, encoding="unicode"))
    except (nx.NetworkXError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"{file.name}: not sound GraphML: {error}") from error
    nodes = [data for _, data in graph.nodes(data=True)]
    for data in nodes:
        for name, default in graph.graph.get("node_default", {}).items():
            data.setdefault(name, default)
    captions = [data["label"] for data in nodes if "label" in data]
    # To a drawing program, "label" is what a node is called. A class has several members.
    is_caption = options.label != "label" and len(set(captions)) > max(2, 0.8 * len(captions))
    for data in nodes:
        if is_caption and "label" in data:
            data.setdefault("title", data.pop("label"))
        for name in {*_DRAWING} - {options.label, *(options.text or ())}:
            data.pop(name, None)
    return from_networkx(graph, label=options.label, text=options.text, name=file.name)
