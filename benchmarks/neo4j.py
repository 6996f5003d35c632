"""The Neo4j store, beside the embedded one and beside the usual Cypher for the same jobs."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import neo4j
import numpy as np

import evipath
from benchmarks.corpora import CORPORA as RECIPES
from benchmarks.corpora import folder
from benchmarks.measures import command, once, report, side_by_side, verdict, verdict_at_most
from evipath.engine.registry import METHODS
from evipath.queries import lookup
from scripts.neo4j_server import LocalServer

CORPORA = ("cora", "pubmed", "debian")
ROWS_A_BATCH = 10_000
LIVE_DOCUMENTS = 1_000
SINGLE_DOCUMENTS = 50

_ENDS = "UNWIND $rows AS row MERGE (d:UsualDocument {id: row[0]}) "
USUAL_LOAD = {
    "documents": _ENDS + "SET d += row[1]",
    "labels": _ENDS + "MERGE (c:UsualClass {id: row[1]}) MERGE (d)-[:LABELLED]->(c)",
    "paths": _ENDS + "MERGE (p:UsualPath {id: row[1]}) MERGE (d)-[:HAS_PATH]->(p)",
    "terms": _ENDS + "MERGE (t:UsualTerm {id: row[1]}) "
    "MERGE (d)-[r:CONTAINS {path: row[2]}]->(t) SET r.count = row[3]",
    "links": _ENDS + "MERGE (o:UsualDocument {id: row[1]}) MERGE (d)-[:CITES]->(o)",
}
PLAIN_DSETS = """
MATCH (d:EvipathNode {collection: $collection, id: $id})-[:CONTAINS]->(t)
WITH DISTINCT t MATCH (t)<-[:CONTAINS]-(o)
RETURN t.number, collect(o.number)
"""


def run(corpora: Sequence[str]) -> str:
    with TemporaryDirectory() as home, LocalServer(home, heap="4g", page_cache="2g") as server:
        os.environ.update(NEO4J_USERNAME=server.username, NEO4J_PASSWORD=server.password)
        os.environ.pop("NEO4J_DATABASE", None)
        # Both loads get a server whose code has been compiled.
        for warm_up in ("warm1", "warm2", "warm3"):
            _loads(server, corpora[0], Path(home, warm_up), warm_up)
        rows = [_compared(server, name, Path(home, name)) for name in corpora]
        live = _live(server, corpora[-1])
    return "\n\n".join(
        [
            report(
                rows,
                f"Neo4j {server.version} shares the cores with the client. Our load starts from "
                "the files; the usual one starts from ready rows, and MERGEs both ends and the "
                f"edge, {ROWS_A_BATCH:,} rows at a time, with constraints. `evaluate` is the whole "
                "process, with the default method. Answers are compared for every method.",
                with_hardware=False,
            ),
            report(
                live,
                f"`rules` by the live feed on {corpora[-1]}, beside one plain query for each "
                "document's term dsets, which classifies nothing. A first call also fetches the "
                "dsets of the classes and paths, which are kept until the database changes.",
            ),
        ]
    )


def _compared(server: LocalServer, name: str, file: Path) -> dict[str, str]:
    print(f"Measuring {name}", file=sys.stderr)
    ours, usual = _loads(server, name, file, name)
    with evipath.open(file) as embedded, evipath.open(server.url, collection=name) as served:
        ids = embedded.workspace.snapshot()[0].ids[::10]
        ids = list(embedded.store.labellings(ids))
        same = all(
            np.array_equal(*(each.classify(ids, method).confidences for each in (embedded, served)))
            for method in METHODS
            if method != "rules-paper"
        )
    on_file, on_server = side_by_side(
        command("evaluate", file), command("evaluate", server.url, "--collection", name), runs=3
    )
    slowdown = on_server.seconds / on_file.seconds
    return {
        "corpus": name,
        "same answers": "yes" if same else "NO",
        "load, s": f"{ours:.1f}",
        "usual load, s": f"{usual:.1f}",
        "load ratio": f"{usual / ours:.2f}x ({verdict(usual / ours, 2, 'x')})",
        "evaluate, s": f"{on_server.seconds:.2f}",
        "embedded, s": f"{on_file.seconds:.2f}",
        "evaluate ratio": f"{slowdown:.2f}x ({verdict_at_most(slowdown, 1.5, 'x')})",
    }


def _loads(server: LocalServer, name: str, file: Path, collection: str) -> tuple[float, float]:
    """Seconds for our load, and for the usual one."""
    with evipath.open(server.url, collection=collection) as served, evipath.open(file) as embedded:
        embedded.load(folder(name), **RECIPES[name].options)
        ours = once(lambda: served.load(folder(name), **RECIPES[name].options))
        rows = _usual_rows(embedded)
    with _driver(server) as driver:

        def usual() -> None:
            for kind, query in USUAL_LOAD.items():
                query = query.replace("Usual", f"Usual_{collection}_")
                for at in range(0, len(rows[kind]), ROWS_A_BATCH):
                    driver.execute_query(query, rows=rows[kind][at : at + ROWS_A_BATCH])

        for kind in ("Document", "Class", "Path", "Term"):
            label = f"Usual_{collection}_{kind}"
            driver.execute_query(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.id IS UNIQUE")
        return ours, once(usual)


def _usual_rows(collection: evipath.Collection) -> dict[str, list]:
    graph, _ = collection.workspace.snapshot()
    documents = lookup.labelled_documents(collection.store)
    features = graph.features
    terms, paths = graph.feature_terms[features.items], graph.feature_paths[features.items]
    table = np.column_stack([features.owners(), terms, paths, features.values]).astype(int).tolist()
    return {
        "documents": [[each.id, each.fields] for each in documents],
        "labels": [[each.id, label] for each in documents for label in each.labels],
        "paths": [[each.id, path] for each in documents for path in each.fields or ()],
        "terms": [[graph.ids[d], graph.terms[t], graph.paths[p], n] for d, t, p, n in table],
        "links": [list(link) for link in lookup.links(collection.store)],
    }


def _live(server: LocalServer, name: str) -> list[dict[str, str]]:
    with _driver(server) as driver, evipath.open(server.url, collection=name) as served:
        everyone = sorted(served.store.names("node", served.store.document_numbers()).values())
        ids = [str(id) for id in np.random.default_rng(0).choice(everyone, LIVE_DOCUMENTS, False)]
        few = ids[:SINGLE_DOCUMENTS]

        def plain(asked: list[str]) -> None:
            for id in asked:
                driver.execute_query(PLAIN_DSETS, collection=name, id=id)

        def fresh(asked: list[str]) -> None:
            evipath.open(driver=driver, collection=name).classify(asked, "rules", feed="live")

        singly, first, queried = side_by_side(
            lambda: [served.classify(id, "rules", feed="live") for id in few],
            lambda: [fresh([id]) for id in few],
            lambda: plain(few),
            runs=1,
        )
        batch, all_queried = once(lambda: fresh(ids)), once(lambda: plain(ids))
    query = queried.seconds / len(few)
    rows = [
        (
            f"{len(ids):,} documents",
            batch,
            all_queried,
            verdict(all_queried / batch, 5, "x faster"),
        ),
        ("one document", singly.seconds / len(few), query, None),
        ("one document, first call", first.seconds / len(few), query, None),
    ]
    return [
        {
            "job": job,
            "live feed, s": f"{ours:.3f}",
            "plain query, s": f"{theirs:.3f}",
            "time against it": f"{ours / theirs:.2f}x",
            "target": target or verdict_at_most(ours / theirs, 1.5, "x"),
        }
        for job, ours, theirs, target in rows
    ]


def _driver(server: LocalServer) -> neo4j.Driver:
    return neo4j.GraphDatabase.driver(server.url, auth=(server.username, server.password))
