"""Links, the style and the saved queries, against the real server and the real Browser."""

import json
import os
import re
import zipfile
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from neo4j.graph import Node
from neo4j.graph import Path as GraphPath

import evipath
from evipath import Document, browser
from evipath.browser.queries import literal
from evipath.results import explanation as results
from evipath.verbs.explain import for_saving

DEMO = Path(evipath.__file__).with_name("demo")
ODD_ID = "a\"b'c\\d&e#f \\u0022 %26+;`$id é😀\\"
# The user's own nodes, with our plain labels, our collection's name and our relationship types.
INTRUDERS = """
MATCH (n:EvipathNode|EvipathRule|EvipathPath|EvipathClass {collection: $c})
CREATE (u:Document:Rule:Term:Path {collection: $c, id: n.id, name: n.name, mine: true}),
  (n)-[:CITES]->(u), (n)-[:SUPPORTED_BY {rank: 1}]->(u), (n)-[:REQUIRES]->(u),
  (n)-[:PREDICTED]->(u), (n)-[:CHILD_OF]->(u), (u)-[:IMPLIES]->(n), (u)-[:HAS_PATH]->(n)
"""

ARROWS = """() => [...document.querySelectorAll("g.relationship")]
    .map(each => [each.__data__.type, each.__data__.source.propertyMap.id])"""
# Where a user would drag them: the document and its class, the evidence, and what that rests on.
PIN_IN_COLUMNS = """() => {
    const edges = [...document.querySelectorAll("g.relationship")].map(each => each.__data__);
    const pin = (node, x, y) => Object.assign(node, {fx: x, fy: y, x, y});
    const supports = edges.filter(edge => edge.type == "SUPPORTED_BY")
        .sort((a, b) => a.propertyMap.rank - b.propertyMap.rank);
    const predicted = edges.find(edge => edge.type == "EXPLAINED_BY");
    const evidence = [...new Set(supports.map(edge => edge.target))];
    const placed = [predicted.source, predicted.target, ...evidence];
    evidence.forEach((node, row) => pin(node, 130 * (row % 2), 98 * row));
    [...new Set(edges.flatMap(edge => [edge.source, edge.target]))]
        .filter(node => !placed.includes(node))
        .forEach((node, row) => pin(node, 330, 100 + 150 * row));
    pin(predicted.source, -420, 180);
    pin(predicted.target, -420, 480);
}"""


@pytest.fixture
def papers(neo4j_store):
    collection = evipath.Collection(neo4j_store)
    collection.load(DEMO)
    return collection


@pytest.fixture
def address(neo4j_store):
    return neo4j_store.server.url, "--collection", neo4j_store.cypher.collection


def answer(collection, query, **values):
    return collection.store.server.read(browser.saved_queries(collection, **values)[query], {})


def nodes_in(value):
    if isinstance(value, Node):
        return {value}
    if isinstance(value, GraphPath):
        return set(value.nodes)
    return set().union(*map(nodes_in, value)) if isinstance(value, list | tuple) else set()


def names_in(rows):
    return {node.get("name") or node["id"] for node in nodes_in(rows)}


def test_any_text_is_a_literal(neo4j_store):
    @given(st.text() | st.text("\\\"'u0022&#"))
    @example(ODD_ID)
    def check(text):
        assert neo4j_store.server.read(f"RETURN {literal(text)}", {})[0][0] == text

    check()


def test_why_draws_the_default_methods_words_and_routes(papers, slow_fits):
    papers.classify(save=True)
    kinds, routes = set(), set()
    for id in papers.store.saved_predictions():
        drawable = [each for each in papers.explain(id).evidence[:10] if each.nodes]
        rows = answer(papers, "why", id=id)
        assert [row["evidence"] for row in rows] == [each.text for each in drawable]
        assert len(nodes_in(rows)) <= 25
        for row, evidence in zip(rows, drawable, strict=True):
            assert row["weight"] == pytest.approx(evidence.contribution)
            kinds.add(evidence.kind)
            drawn = {tuple(n["id"] for n in hop.relationships[0].nodes) for hop in row["hops"]}
            here, route = id, evidence.nodes[0].route
            routes.add(tuple(hop.link for hop in route))
            for hop in route:
                assert ((here, hop.id) if hop.link == "cites" else (hop.id, here)) in drawn
                here = hop.id
    assert {"term", "rule", "document"} <= kinds
    assert {("cites",), ("cited by",), ("cites", "cited by")} <= routes


def test_why_draws_the_rules(papers):
    explanation = papers.explain("p07", "rules", save=True)
    rows = answer(papers, "why", id="p07")
    assert [row["evidence"] for row in rows] == [each.text for each in explanation.evidence[:10]]
    assert {"p07", "astronomy", "star", "p49", "ext:principia"} <= names_in(rows)
    assert len(nodes_in(rows)) <= 25
    assert "Nothing is saved" in answer(papers, "why", id="p08")[0]["evidence"]


def test_a_favourite_says_why_it_is_empty_and_whose_it_is(papers, tmp_path):
    for query in ("why", "rules", "disagreements", "unsure"):
        (row,) = answer(papers, query)
        assert " with --" in str(row) and not nodes_in(row)
    name = papers.store.cypher.collection
    with zipfile.ZipFile(browser.write_files(papers, tmp_path)[1]) as archive:
        text = archive.read(f"evipath {name}/why.cypher").decode()
    assert text.startswith(f"// Why this label ({name})\n")


def test_deleting_and_dropping_leave_no_prediction_node(papers):
    def predicted():
        query = "MATCH (x:EvipathPrediction {collection: $c}) RETURN collect(x.id)"
        return papers.store.server.read(query, {"c": papers.store.cypher.collection})[0][0]

    papers.classify(["p07", "p08"], save=True)
    papers.delete("p07")
    assert predicted() == ["p08"]
    papers.store.drop()
    assert predicted() == []


def test_why_suits_other_evidence_and_stops_at_25_nodes(papers):
    def evidence(kind, name, weight, *hops):
        route = tuple(results.Hop("cites", hop, hop) for hop in hops)
        node = results.Node(kind, name, name, route=route)
        return results.Evidence(kind, name, "ecology", weight, [node], {})

    chain = [f"c{n}" for n in range(24)]
    papers.load(links=list(zip(["p07", *chain], chain, strict=False)))
    path = next(iter(papers.store.names("path").values()))
    found = [
        evidence("term", "star", -3.0),
        evidence("document", "c2", 2.0, *chain[:3]),
        evidence("path", path, -1.0),
        evidence("document", "c23", 0.5, *chain),
    ]
    explanation = results.Explanation("p07", "", {"ecology": 0.6}, "other", found, {}, None)
    papers.store.save_predictions(for_saving([explanation]))
    rows = answer(papers, "why", id="p07")
    assert [row["weight"] for row in rows] == [-3, 2, -1]
    assert rows[0]["support"].relationships[0]["caption"] == "-3 ecology"
    assert names_in(rows) == {"p07", "ecology", "star", path, *chain[:3]}
    assert len({hop.relationships[0].element_id for hop in rows[1]["hops"]}) == 3


@pytest.mark.parametrize("method", ["fused", "rules"])
def test_the_other_queries_answer_rightly_and_leave_the_users_nodes_out(papers, method, slow_fits):
    papers.label("p01", "astronomy")
    ids = [f"p{n:02}" for n in range(1, 61)]
    papers.classify(ids, method, save=True)
    saved = {id: json.loads(text) for id, text in papers.store.saved_predictions().items()}
    name = papers.store.cypher.collection
    papers.store.server.write(lambda transaction: transaction.run(INTRUDERS, c=name).consume())
    rows = {
        query: answer(papers, query, id="p07", label="ecology")
        for query in browser.saved_queries(papers)
    }
    assert len(rows) == 6
    for query, found in rows.items():
        # In a table, Browser prints all the properties of a node.
        assert bool(nodes_in(found)) == (query not in ("disagreements", "unsure"))
        assert not any(node.get("mine") for node in nodes_in(found))

    links = nx.Graph(line.split(",") for line in (DEMO / "links.csv").read_text().split()[1:])
    near = sorted((hops, id) for id, hops in nx.shortest_path_length(links, "p07").items())
    within_two = [each for each in near if each[0] in (1, 2)][:24]
    assert [(row["hops"], row["id"]) for row in rows["neighbourhood"]] == within_two

    totals = {}
    for each in (each for one in saved.values() for each in one["evidence"]):
        if (each["kind"], each["label"]) == ("rule", "ecology"):
            rule = (
                str([(n["name"], n.get("path")) for n in each["nodes"]]),
                re.sub('".*?"', "", each["text"]),
            )
            totals[rule] = totals.get(rule, 0) + abs(each["contribution"])
    strongest = sorted(totals.values(), reverse=True)[:10]
    assert [row["weight"] for row in rows["rules"]] == pytest.approx(strongest)

    assert len({row["rule"] for row in rows["rules"]}) == len(strongest)

    labels = {id: set(papers.document(id).labels) for id in ids}
    wrong = {id for id in ids if labels[id] and labels[id] != set(saved[id]["confidences"])}
    assert {row["id"] for row in rows["disagreements"]} == wrong and "p01" in wrong
    by_doubt = sorted(ids, key=lambda id: saved[id]["confidence"])
    assert [row["id"] for row in rows["unsure"]] == by_doubt[:20]
    assert [row["documents"] for row in rows["paths"]] == [60, 60]


def test_the_tree_of_paths(neo4j_store):
    collection = evipath.Collection(neo4j_store)
    collection.load([Document("d", fields={"book": "x", "book/part": "y"})])
    edges = [edge for row in answer(collection, "paths") for edge in row["parent"]]
    assert [[node["name"] for node in edge.nodes] for edge in edges] == [["book/part", "book"]]


def test_addresses(papers, neo4j_server, shell, address, monkeypatch):
    def link(*options):
        return json.loads(shell("explain", *address, "p07", "--browser", "--json", *options)[1])

    monkeypatch.delenv("EVIPATH_BROWSER_URL", raising=False)
    found = link()["browser"]
    assert found.startswith(f"{neo4j_server.http_url}/browser/?")
    assert neo4j_server.password not in found
    with evipath.open(driver=papers.store.server.driver, collection=address[2]) as through_driver:
        assert browser.link(through_driver, "p07") == found
    monkeypatch.setenv("EVIPATH_BROWSER_URL", "https://a.example/neo4j/browser/")
    assert link()["browser"].startswith("https://a.example/neo4j/browser/?dbms=")
    assert link("--browser-url", "http://b.example")["browser"].startswith("http://b.example/b")
    code, _, error = shell("browser", *address, "--browser-url", "http://u:secret@b.example")
    assert code == 1 and "no user or password" in error and "secret" not in error


def test_a_file_store_is_told_how_to_get_to_neo4j(shell, tmp_path):
    file = tmp_path / "s.evipath"
    shell("load", file, DEMO)
    code, out, error = shell("explain", file, "p07", "--browser")
    assert (code, out) == (1, "") and f"evipath load neo4j://HOST:7687 {file}" in error
    with evipath.open(file) as collection:
        assert not collection.store.saved_predictions()


def log_in(page, link, password):
    page.set_default_timeout(60_000)
    page.goto(link)
    page.fill("[data-testid=password]", password)
    page.click("[data-testid=connect]")
    page.wait_for_selector("[data-testid=password]", state="detached")


def run(page, link=None):
    if link:
        page.goto(link)
    page.get_by_text("You are connected as user").wait_for()
    page.click("[data-testid=editor-Run]")


def wait_until_kept(page, key, text):
    for _ in range(100):
        if text in page.evaluate("key => localStorage[key] || ''", key):
            return
        page.wait_for_timeout(100)
    pytest.fail(f"Browser kept no {text} in {key}")


def captions(page):
    page.wait_for_selector("g.node text")
    return ["".join(text.split()) for text in page.locator("g.node").all_text_contents()]


def test_an_odd_id_in_the_real_browser(papers, neo4j_server, shell, address, page, tmp_path):
    papers.load([Document(ODD_ID, {"abstract": "star telescope"}, title="Odd star")])
    link = shell("explain", *address, ODD_ID, "--browser")[1].split()[-1]
    log_in(page, link, neo4j_server.password)
    run(page)
    rows = answer(papers, "why", id=ODD_ID)
    assert len(captions(page)) == len(nodes_in(rows)) > 3
    assert {"Oddstar", "star"} <= set(captions(page))

    assert shell("browser", *address, "-o", tmp_path / "files")[0] == 0
    favourites = tmp_path / "files/evipath-queries.zip"
    assert len(zipfile.ZipFile(favourites).namelist()) == 6
    dropped = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "evipath-queries.zip"));
            return transfer;
        }""",
        list(favourites.read_bytes()),
    )
    page.dispatch_event("[data-testid=editor-Run]", "drop", {"dataTransfer": dropped})
    wait_until_kept(page, "neo4j.documents", "The least sure predictions")


def test_the_style_and_the_screenshot(papers, neo4j_server, page):
    """EVIPATH_SCREENSHOT=docs/images/browser.png retakes the manual's picture."""
    log_in(page, browser.Browser(papers).style(), neo4j_server.password)
    run(page)
    wait_until_kept(page, "neo4j.grass", "EvipathRule")
    papers.classify([f"p{n:02}" for n in range(1, 61)], save=True)
    run(page, browser.link(papers, "p07"))
    shown = captions(page)
    page.wait_for_function(f"({ARROWS})().some(([type]) => type == 'CONTAINS')")  # Browser's own
    arrows = {(type, id) for type, id in page.evaluate(ARROWS)}
    assert {id for type, id in arrows if type in ("SUPPORTED_BY", "EXPLAINED_BY", "PREDICTED")} == {
        "p07"
    }
    if file := os.environ.get("EVIPATH_SCREENSHOT"):
        photograph(page, file)
    assert {"telescope", "astronomy", "stars"} <= set(shown)
    assert any(caption.startswith("Tworockyplanets") for caption in shown)  # cut by the font
    run(page, browser.link(papers, "p07", "rules"))
    assert {'11/11"star"', "ext:principia"} <= set(captions(page))


def photograph(page, file):
    page.set_viewport_size({"width": 1400, "height": 1050})
    page.locator("[data-testid=frame]").first.get_by_title("Fullscreen").click()
    page.wait_for_timeout(1500)
    page.get_by_title("Collapse the node properties display").click()
    page.evaluate(PIN_IN_COLUMNS)
    page.locator("g.node", has_text="astronomy").hover(force=True)
    page.mouse.down()  # a drag wakes the layout, which moves the nodes to their pins
    page.mouse.move(700, 500, steps=5)
    page.mouse.up()
    page.evaluate(PIN_IN_COLUMNS)
    page.wait_for_timeout(3000)
    page.get_by_label("zoom-to-fit").click()
    page.wait_for_timeout(1500)
    page.screenshot(path=file, clip={"x": 170, "y": 70, "width": 1130, "height": 975})
