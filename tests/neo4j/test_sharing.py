"""The user edits our graph in Cypher, and keeps nodes of their own beside it."""

import uuid
from dataclasses import replace

import pytest

import evipath
from tests.neo4j.graphs import confidences, contents, cypher, papers

ASKED = ["p8", "p10", "p11"]
OURS = "MATCH (d:EvipathDocument {collection: $name, id: $id}) "


@pytest.fixture
def collection(neo4j_store):
    collection = evipath.Collection(neo4j_store)
    collection.load(papers())
    return collection


@pytest.fixture
def edit(neo4j_url, neo4j_store):
    name = neo4j_store.cypher.collection
    return lambda id, query: cypher(neo4j_url, OURS + query, name=name, id=id)


@pytest.mark.parametrize("feed", ["live", "snapshot"])
def test_an_edit_counts_at_the_next_classification(collection, edit, feed, tmp_path):
    sky = "MATCH (c:Class {collection: $name, name: 'sky'}) CREATE (d)-[:LABELLED]->(c)"
    cite = "MATCH (o:Document {collection: $name, id: 'p3'}) CREATE (d)-[:CITES]->(o)"
    edits = [
        ("p6", "MATCH (d)-[r:LABELLED]->() DELETE r", {"labels": ()}),
        ("p6", sky, {"labels": ("sky",)}),
        ("p9", "CREATE (d)-[:LABELLED]->(:Class {name: 'sea'})", {"labels": ("sea", "soil")}),
        ("p9", "MATCH (d)-[r:LABELLED]->({name: 'sea'}) DELETE r", {"labels": ("soil",)}),
        ("p10", cite, {"references": ("p12", "p3")}),
        ("p10", "MATCH (d)-[r:CITES]->({id: 'p3'}) DELETE r", {"references": ("p12",)}),
    ]
    documents = {document.id: document for document in papers()}
    before = confidences(collection, ASKED, feed)
    for step, (id, query, change) in enumerate(edits):
        edit(id, query)
        documents[id] = replace(documents[id], **change)
        with evipath.open(tmp_path / f"{step}.evipath") as expected:
            expected.load(list(documents.values()))
            after = confidences(collection, ASKED, feed)
            assert after == confidences(expected, ASKED, feed)
        assert after != before, query
        before = after


def test_a_reload_keeps_labels_edited_in_cypher_and_says_so(collection, edit):
    edit("p0", "MATCH (d)-[r:LABELLED]->() DELETE r")
    for id in "p1", "p10":
        edit(id, "CREATE (d)-[:LABELLED]->(:Class {name: 'sea'})")
    assert collection.load(papers(extra="revised")).kept_corrections == ["p0", "p1"]
    labels = [collection.document(id).labels for id in ("p0", "p1", "p10")]
    assert labels == [(), ("sea", "soil"), ("sea",)]
    collection.load(papers(), overwrite_labels=True)
    assert [collection.document(id).labels for id in ("p0", "p1")] == [("sky",), ("soil",)]


@pytest.fixture(params=[False, True], ids=["unconstrained", "constrained"])
def constraints(request, neo4j_url):
    keys = {"Document": "id", "Class": "name", "Term": "name"} if request.param else {}
    cypher(neo4j_url, "MATCH (n:Document {mine: true}) DETACH DELETE n")  # others' planted twins
    for label, key in keys.items():
        unique = f"FOR (n:{label}) REQUIRE (n.collection, n.{key}) IS UNIQUE"
        cypher(neo4j_url, f"CREATE CONSTRAINT their_{label} {unique}")
    yield
    for label in keys:
        cypher(neo4j_url, f"DROP CONSTRAINT their_{label}")


def test_collections_and_the_users_nodes_leave_each_other_alone(constraints, neo4j_url, tmp_path):
    name = uuid.uuid4().hex
    cypher(
        neo4j_url,
        "CREATE (d:Document {collection: $name, id: 'p0', number: 0}), "
        "(d)-[:LABELLED]->(:Class {collection: $name, name: 'soil'}), "
        "(d)-[:CONTAINS]->(:Term {collection: $name, name: 'comet', number: 0}), "
        "(d)-[:CITES]->(:Document {collection: $name, id: 'theirs', number: 1})",
        name=name,
    )
    everything = (
        "MATCH (n {collection: $name}) RETURN elementId(n), labels(n), properties(n), "
        "COUNT { (n)--() } ORDER BY elementId(n)"
    )
    theirs = cypher(neo4j_url, everything, name=name)
    with (
        evipath.open(neo4j_url, collection=name) as ours,
        evipath.open(neo4j_url, collection=f"{name}-2") as other,
        evipath.open(tmp_path / "alone.evipath") as alone,
    ):
        other.load(papers(8, "different"))
        others = contents(other.store)
        for collection in ours, alone:
            collection.load(papers())
            collection.label("p1", "sky")
            collection.classify(save=True)
            collection.delete("p0")
        assert contents(ours.store) == contents(alone.store)
        for feed in "live", "snapshot":
            assert confidences(ours, feed=feed) == confidences(alone, feed=feed)
        ours.drop()
        assert cypher(neo4j_url, everything, name=name) == theirs
        assert contents(other.store) == others
        other.drop()
