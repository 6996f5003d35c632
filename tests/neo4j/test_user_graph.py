import json
import uuid

import pytest

import evipath
from evipath import InputError
from tests.neo4j.graphs import confidences, connect, contents, cypher, papers

TYPE = "REFERS `TO`"
ROLES = {"id": "pid", "label": "topic", "text": ["title", "abstract"]}


class UserGraph:
    def __init__(self, url):
        self.url = url
        self.label = f"Paper`) \\u0060 {uuid.uuid4().hex}"
        self.options = {"node_label": self.label, "link_type": TYPE, **ROLES}
        rows = [
            {"pid": at, "topic": next(iter(paper.labels), None), "year": 2000, **paper.fields}
            for at, paper in enumerate(papers())
        ]
        self.run("UNWIND $rows AS row CREATE (n:$($label)) SET n = row", rows=rows)
        self.run(
            "MATCH (a:$($label)), (b:$($label)) WHERE b.pid = a.pid + 2 "
            "CREATE (a)-[:$($type)]->(b), (b)-[:OTHER]->(a)",
            type=TYPE,
        )

    def run(self, query, **parameters):
        return cypher(self.url, query, label=self.label, **parameters)

    def nodes(self):
        return self.run(
            "MATCH (n:$($label)) RETURN properties(n), labels(n), COUNT { (n)--() } ORDER BY n.pid"
        )


@pytest.fixture
def graph(neo4j_url):
    return UserGraph(neo4j_url)


@pytest.fixture
def collection(tmp_path):
    with evipath.open(tmp_path / "papers.evipath") as collection:
        yield collection


def test_a_graph_loads_as_the_same_table_does(graph, store, collection, tmp_path):
    rows = [
        ",".join([str(at), "".join(paper.labels), *paper.fields.values(), str(at + 2) * (at < 10)])
        for at, paper in enumerate(papers())
    ]
    (tmp_path / "p.csv").write_text("\n".join(["pid,topic,title,abstract,references", *rows]))
    collection.load(tmp_path / "p.csv", **ROLES)
    from_graph = evipath.Collection(store)
    from_graph.load(graph.url, **graph.options)
    assert contents(store) == contents(collection.store)
    assert confidences(from_graph) == confidences(collection)
    assert store.settings()["user_nodes"] == {graph.label: "pid"}
    assert "127.0.0.1" not in json.dumps(store.settings())


def test_the_commands_write_back_two_properties_and_nothing_else(graph, shell, tmp_path):
    store, before = tmp_path / "s.evipath", graph.nodes()
    names = ["--node-label", graph.label, "--link-type", TYPE, "--id", "pid", "--label", "topic"]
    assert shell("load", store, graph.url, *names, "--text", "title,abstract")[0] == 0
    assert graph.nodes() == before
    code, _, err = shell("classify", store, "--write-back", graph.url)
    assert code == 0 and "Wrote back 2 nodes" in err
    with evipath.open(store) as collection:
        predictions = collection.classify()
    for at, label in (10, "sky"), (11, "soil"):
        confidence = predictions[str(at)].confidence
        before[at][0] |= {"evipath_label": label, "evipath_confidence": confidence}
    assert graph.nodes() == before


def test_written_properties_are_not_loaded_back_and_the_driver_stays_open(graph, collection):
    with connect(graph.url) as driver:
        collection.load(driver, node_label=graph.label, id="pid")
        before = contents(collection.store)
        graph.run("MATCH (n:$($label) {pid: 11}) SET n.topic = null")
        assert collection.write_back(collection.classify(["0", "11"]), driver) == 2
        graph.run("MATCH (n:$($label) {pid: 0}) SET n.evipath_label = 'other words'")
        report = collection.load(driver, node_label=graph.label, id="pid")
        assert driver.execute_query("RETURN 1").records[0][0] == 1
    assert contents(collection.store) == before
    assert report.info.labelled == 10 and any("--link-type" in note for note in report.notes)


def test_a_reload_drops_a_link_that_the_user_removed(graph, collection):
    assert collection.load(graph.url, **graph.options).info.links == 10
    graph.run("MATCH (:$($label) {pid: 0})-[r]->() DELETE r")
    assert collection.load(graph.url, **graph.options).info.links == 9


def test_our_own_nodes_are_neither_read_nor_written_as_theirs(graph, neo4j_store, collection):
    evipath.Collection(neo4j_store).load(papers())
    graph.run(
        "MATCH (n:EvipathDocument {collection: $name}), (their:$($label) {pid: 0}) "
        "SET n:$($label), n.pid = 10 CREATE (their)-[:$($type)]->(n)",
        name=neo4j_store.cypher.collection,
        type=TYPE,
    )
    info = collection.load(graph.url, **graph.options).info
    assert (info.documents, info.links, info.stubs) == (12, 10, 0)
    assert collection.write_back(collection.classify(), graph.url) == 2
    assert sum("evipath_label" in node[0] for node in graph.nodes()) == 2


@pytest.mark.parametrize(
    "edit, options, message",
    [
        ("REMOVE n.pid", {}, "elementId .* has no 'pid'"),
        ("SET n.pid = '4'", {}, "several .* the 'pid' '4'"),
        ("SET n.pid = [1, 2]", {}, "id is a list"),
        ("", {"node_label": "Absent"}, "no node labelled 'Absent'.*Paper"),
        ("", {"link_type": "CITES"}, "no 'CITES' link.*'OTHER'"),
        ("", {"text": ["body"]}, "'body' for --text.*'abstract'"),
        ("", {"id": None}, "--id"),
        ("", {"node_label": None}, "needs --node-label"),
        ("", {"node_label": None, "link_type": None}, "needs --node-label"),
    ],
)
def test_a_bad_graph_is_refused_before_any_write(graph, collection, edit, options, message):
    graph.run(f"MATCH (n:$($label) {{pid: 3}}) {edit} RETURN 1")
    with pytest.raises(InputError, match=message):
        collection.load(graph.url, **graph.options | options)
    assert not any(file.exists() for file in collection.store.files())


def test_writing_back_needs_a_mapping_and_one_node_for_an_id(graph, collection):
    collection.load(papers())
    with pytest.raises(InputError, match="not loaded with --node-label"):
        collection.write_back(collection.classify(), graph.url)
    collection.load(graph.url, **graph.options)
    with pytest.raises(InputError, match="is this the graph"):
        collection.write_back(collection.classify("p10"), graph.url)
    graph.run("CREATE (:$($label) {pid: 11})")
    before = graph.nodes()
    with pytest.raises(InputError, match="several"):
        collection.write_back(collection.classify(), graph.url)
    assert graph.nodes() == before


def test_a_copy_can_write_back(graph, collection, neo4j_store):
    collection.load(graph.url, **graph.options)
    copy = evipath.Collection(neo4j_store)
    copy.load(collection)
    assert copy.write_back(copy.classify(), graph.url) == 2
