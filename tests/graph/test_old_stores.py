"""A store of each released format opens whole. Add a file for a new format; change none."""

import gzip
import json
import signal
import sqlite3
import subprocess
import sys
from base64 import b64decode
from contextlib import closing
from pathlib import Path

import pytest

import evipath
from evipath.graph.address import open_store
from evipath.queries import lookup
from tests.exports import papers
from tests.neo4j.graphs import contents, cypher

RESTORE = """
UNWIND $nodes AS node CREATE (n:$(node[0])) SET n = node[1], n.collection = $name
WITH collect(n) AS nodes UNWIND $relationships AS edge
WITH nodes[edge[0]] AS one, nodes[edge[2]] AS other, edge
CREATE (one)-[r:$(edge[1])]->(other) SET r = edge[3]
"""
KILLED_MIGRATION = """
import os, signal, sys, evipath
from evipath.graph.sqlite import writer
writer._write_history = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
from evipath.graph.neo4j.cypher import Cypher
run = Cypher.run
def die_before_the_commit(self, transaction, query, /, **values):
    rows = run(self, transaction, query, **values)
    return os.kill(os.getpid(), signal.SIGKILL) if query == "update_collection" else rows
Cypher.run = die_before_the_commit
evipath.open(sys.argv[1], collection=sys.argv[3] if sys.argv[2:] else None).label("c", "sky")
"""


def restored(store, format):
    """The store as that format's release left it: its file, or its nodes and relationships."""
    kind = "evipath" if store.files() else "neo4j.json"
    data = gzip.decompress(Path(__file__).with_name(f"format{format}.{kind}.gz").read_bytes())
    if store.files():
        store.files()[0].write_bytes(data)
    else:
        graph = json.loads(
            data, object_hook=lambda o: b64decode(o["base64"]) if "base64" in o else o
        )
        cypher(store.server.url, RESTORE, name=store.cypher.collection, **graph)
    return evipath.Collection(store)


def format_of(store):
    if not store.files():
        return store.state()["format"]
    with closing(sqlite3.connect(store.name)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture
def first(store):
    return restored(store, 1)


def test_format_1_has_all_that_was_stored(first):
    assert first.ids() == [papers.HAMMING.doi, "a", "b", "c"]
    assert first.document("a") == evipath.Document(
        "a",
        {"title": "Naïve stars", "part/@kind": "x y"},
        ("sky",),
        ("b", "out"),
        "Stars",
        {"part": 2},
    )
    assert first.document("WOS:002").labels == ("Codes",)
    assert first.info().class_sizes == {"Codes": 1, "sky": 1, "soil": 1}
    assert (first.info().links, first.info().stubs, first.dset("star")) == (2, 2, ["a", "c"])
    assert first.store.labellings(["b"])["b"].origin == "person"
    assert list(first.store.saved_predictions()) == ["c"]
    assert first.classify(method="rules")["c"].label == "sky"
    assert first.explain("c").label == "sky"


def test_format_1_takes_more(first, tmp_path):
    (tmp_path / "more.ris").write_text(papers.ris([papers.SHANNON]), "utf-8")
    first.load(tmp_path / "more.ris")
    assert (papers.HAMMING.doi, papers.SHANNON.doi) in set(lookup.links(first.store))
    assert "@venue" not in first.document(papers.SHANNON.doi).fields


def test_a_kill_in_the_migration_leaves_format_1_whole(first, address):
    before = contents(first.store)
    killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION, *address])
    assert killed.returncode == -signal.SIGKILL
    assert (format_of(first.store), contents(first.store), len(first.history())) == (1, before, 0)
    first.label("c", "sky")
    first.load(label="title")
    first.undo()
    first.undo()
    assert (format_of(first.store), contents(first.store)) == (2, before)


def test_a_read_only_file_of_format_1_is_read_as_it_is(tmp_path, monkeypatch):
    first = restored(open_store(tmp_path / "first"), 1)
    before = (tmp_path / "first").read_bytes()
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write anywhere
    assert first.classify()["c"].label == "sky" and len(first.export()) == 4
    assert (tmp_path / "first").read_bytes() == before


def test_format_2_has_its_records_and_its_history(store):
    second = restored(store, 2)
    assert second.document("d").record == {
        "id": "d",
        "title": "Clay",
        "year": "2001",
        "label": "soil",
    }
    assert (second.document("d").labels, second.document("d").labelled_by) == (("sky",), "person")
    assert second.explain("c").label == "sky"
    second.undo()
    assert second.document("d").labels == ("soil",)
    second.undo()
    assert second.ids() == [papers.HAMMING.doi, "a", "b", "c"]
