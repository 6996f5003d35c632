import networkx as nx
import pytest

from evipath.loaders.networks import from_networkx
from evipath.render.networks import to_networkx
from evipath.support.errors import InputError
from evipath.support.records import Document, Links


def test_round_trip():
    documents = [
        Document("a", {"head/@by": "Author A", "id": "12"}, ("x; y",), None, "T", {"head": 2}),
        Document("b", {}, ("x", "y"), aliases=("10.1/b",)),
        Document("c"),
    ]
    pairs = [("a", "b"), ("a", "out"), ("in", "c")]
    graph = to_networkx(documents, Links.from_pairs(pairs))
    assert {node for node, stub in graph.nodes(data="stub") if stub} == {"in", "out"}
    corpus = from_networkx(graph)
    assert (corpus.documents, sorted(corpus.links)) == (documents, pairs)


def test_references_become_edges():
    assert list(to_networkx([Document("a", references=("b",))], Links()).edges) == [("a", "b")]


def test_a_field_chosen_as_label_is_no_longer_text():
    graph = to_networkx([Document("a", {"kind": "x", "text": "one"})], Links())
    assert from_networkx(graph, label="kind").documents == [Document("a", {"text": "one"}, ("x",))]


def test_undirected_graph_with_its_own_attributes():
    graph = nx.Graph([(1, 2)])
    graph.add_node(1, club="x", title="One", size=3)
    corpus = from_networkx(graph, label="club")
    assert corpus.documents == [
        Document("1", {"title": "One"}, ("x",), title="One"),
        Document("2", {}),
    ]
    assert sorted(corpus.links) == [("1", "2"), ("2", "1")]


def test_clashing_keys():
    with pytest.raises(InputError, match="both give the id '1'"):
        from_networkx(nx.DiGraph([(1, "1")]))
