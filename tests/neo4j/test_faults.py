"""Bad input, loads that are cut off, rival loaders, and servers that refuse or go away."""

import itertools
import os
import signal
import socket
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

import evipath
from evipath import Document, InputError
from evipath.graph.neo4j import writer
from evipath.graph.neo4j.server import Server
from evipath.support.errors import StoreError
from tests.neo4j.graphs import confidences, contents, cypher, papers, whole_documents

KILLED_LOADER = """
import os, signal, sys
import evipath
from evipath.graph.neo4j import writer
from tests.neo4j.graphs import papers

def die_before_the_commit(self, documents, batch, transaction):
    put(self, documents, batch, transaction)
    if batch.start:
        os.kill(os.getpid(), signal.SIGKILL)

put, writer._Writer.put_documents = writer._Writer.put_documents, die_before_the_commit
writer.EDGES_A_BATCH = 40
evipath.open(sys.argv[1], collection=sys.argv[2]).load(papers())
"""


class CutOff(Exception):
    pass


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(writer, "EDGES_A_BATCH", 40)
    monkeypatch.setattr(writer, "NODES_A_BATCH", 8)


@pytest.fixture
def fresh(tmp_path):
    with evipath.open(tmp_path / "fresh.evipath") as collection:
        collection.load(papers())
        yield collection


def before_each_write(patch, hook):
    write, turns = Server.write, itertools.count()

    def hooked(server, work):
        hook(next(turns))
        return write(server, work)

    patch.setattr(Server, "write", hooked)


def assert_one_line(result, cause, password=None):
    code, out, err = result
    assert (code, out, len(err.splitlines())) == (1, "", 1) and cause in err
    assert (password or os.environ["NEO4J_PASSWORD"]) not in err


@pytest.mark.parametrize(
    "bad",
    [
        Document("x" * 9_000, {"title": "long id"}),
        Document("x", {"title": "long class"}, ("c" * 9_000,)),
        Document("x", {"title": "long reference"}, (), ("r" * 9_000,)),
        Document("x", {"title": "\ud800"}),
        Document("p0", {"title": "another text"}),
    ],
)
def test_bad_input_is_found_before_the_first_write(bad, neo4j_store, neo4j_url, small_batches):
    with pytest.raises(InputError):
        evipath.Collection(neo4j_store).load([*papers(), bad])
    name = neo4j_store.cypher.collection
    assert cypher(neo4j_url, "MATCH (n {collection: $name}) RETURN n", name=name) == []


def test_a_value_too_long_for_an_index_does_not_fail_a_load(neo4j_store):
    long = Document("x", {"title": "w" * 9_000, "a/@b": "\U00020000" * 3_000})
    assert evipath.Collection(neo4j_store).load([long]).added == 1


@pytest.mark.parametrize("earlier", [[], papers(8, "draft")], ids=["new", "replacing"])
def test_a_load_cut_off_at_any_batch_is_finished_by_the_next(
    earlier, neo4j_url, small_batches, monkeypatch, tmp_path
):
    with evipath.open(tmp_path / "uncut.evipath") as uncut:
        uncut.load(earlier or [papers()[0]])
        old = whole_documents(uncut.store) if earlier else {}
        uncut.load(papers())
        expected = contents(uncut.store)
    partial = 0
    for last in itertools.count(1):

        def cut(turn, last=last):
            if turn >= last:
                raise CutOff

        with evipath.open(neo4j_url, collection=uuid.uuid4().hex) as collection:
            before = collection.load(earlier).info if earlier else None
            try:
                with monkeypatch.context() as patch:
                    before_each_write(patch, cut)
                    collection.load(papers())
                break
            except CutOff:
                left, info = whole_documents(collection.store), collection.info()
            assert all(each in (expected[0][id], old.get(id)) for id, each in left.items())
            untouched = info == before if earlier else not (info.documents or info.stubs)
            assert "unfinished" in str(info) or (untouched and left == old)
            partial += left not in (old, expected[0])
            collection.load(papers())
            assert contents(collection.store) == expected
    assert partial >= 2


def test_a_killed_loader_leaves_whole_documents_and_no_lock(neo4j_store, neo4j_url, fresh, shell):
    name = neo4j_store.cypher.collection
    environment = os.environ | {"EVIPATH_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    loader = subprocess.run([sys.executable, "-c", KILLED_LOADER, neo4j_url, name], env=environment)
    assert loader.returncode == -signal.SIGKILL
    left, expected = whole_documents(neo4j_store), whole_documents(fresh.store)
    assert 0 < len(left) < 12 and left == {id: expected[id] for id in left}
    assert "unfinished" in shell("info", neo4j_url, "--collection", name)[1]
    with pytest.raises(StoreError, match="unfinished"):
        fresh.load(evipath.Collection(neo4j_store))
    evipath.Collection(neo4j_store).load(papers())
    assert contents(neo4j_store) == contents(fresh.store)


def test_two_loaders_at_once_make_no_duplicates(neo4j_store, neo4j_url, fresh, small_batches):
    name, together = neo4j_store.cypher.collection, threading.Barrier(2)

    def load(_):
        with evipath.open(neo4j_url, collection=name) as collection:
            together.wait()
            return collection.load(papers()).added

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(load, range(2))) == [0, 12]
    assert contents(neo4j_store) == contents(fresh.store)
    repeated = "MATCH ({collection: $name})-[r:CITES|LABELLED]->() RETURN count(r)"
    assert cypher(neo4j_url, repeated, name=name) == [[12 + 10]]


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_server_that_is_down_gets_one_line(scheme, shell, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-to-be-shown")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert_one_line(shell("info", f"{scheme}://{address}"), "does not answer")
        with_password = f"{scheme}://neo4j:not-to-be-shown@{address}"
        assert_one_line(shell("info", with_password), "NEO4J_PASSWORD")


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_wrong_password_gets_one_line(scheme, neo4j_url, shell, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("NEO4J_PASSWORD", "not-to-be-shown")
        assert_one_line(shell("info", neo4j_url.replace("bolt", scheme)), "password is wrong")
    cypher(neo4j_url, "RETURN 1")  # Failures in a row would lock the user out.


def test_a_crash_loses_nothing_acknowledged_and_read_only_still_classifies(
    start_neo4j, fresh, small_batches, monkeypatch, shell
):
    server = start_neo4j()
    monkeypatch.setenv("EVIPATH_THREADS", "1")
    acknowledged = {}
    with evipath.open(server.url) as collection:

        def crash(_):
            if collection.store.state(required=False) and collection.info().documents > 3:
                acknowledged.update(whole_documents(collection.store))
                server.kill()

        with monkeypatch.context() as patch, pytest.raises(StoreError, match="does not answer"):
            before_each_write(patch, crash)
            collection.load(papers())
        server.start()
        assert whole_documents(collection.store) == acknowledged and 3 < len(acknowledged) < 12
        assert collection.info().unfinished
        collection.load(papers())
        assert contents(collection.store) == contents(fresh.store)

        server.kill()
        server.read_only = True
        server.start()
        for feed in "live", "snapshot":
            assert confidences(collection, feed=feed) == confidences(fresh, feed=feed)
    for url in server.url, server.url.replace("bolt", "neo4j"):
        assert shell("classify", url)[0] == 0
        for command, *rest in (
            ("load", *fresh.store.files()[:1]),
            ("label", "p0", "soil"),
            ("classify", "--save"),
            ("drop", "--yes"),
        ):
            assert_one_line(shell(command, url, *rest), "read-only")
