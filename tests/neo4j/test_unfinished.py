"""No answer comes from a write that is half done."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import evipath
from evipath import Collection, StoreError
from evipath.graph.neo4j import evidence, writer
from tests.conftest import DEMO, reopened
from tests.neo4j.graphs import contents, cypher, papers


@contextmanager
def cut_off(owner, name, after=1):
    """The process stops at the call after so many."""
    real, calls = getattr(owner, name), itertools.count()

    def failing(*arguments):
        if next(calls) >= after:
            raise KeyboardInterrupt
        return real(*arguments)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writer, "EDGES_A_BATCH", 400)
        patch.setattr(evidence, "DOCUMENTS_A_BATCH", 1)
        patch.setattr(owner, name, failing)
        yield


def assert_refuses(collection):
    assert collection.info().unfinished
    for verb in collection.classify, collection.evaluate, collection.audit, collection.suggest:
        with pytest.raises(StoreError, match="unfinished.*again.*undo"):
            verb()


@pytest.fixture
def collection(neo4j_store):
    collection = Collection(neo4j_store)
    collection.load(papers())
    return collection


@pytest.mark.parametrize("finish", [False, True])
def test_a_cut_off_load_is_finished_under_any_name_or_undone(collection, tmp_path, finish):
    before = contents(collection.store)
    with cut_off(writer._Writer, "put_documents"):
        collection.load(DEMO / "documents.csv")
    assert_refuses(collection)
    if finish:
        (tmp_path / "other.csv").write_bytes((DEMO / "documents.csv").read_bytes())
        assert collection.load(tmp_path / "other.csv").info.documents == 70
        assert collection.classify()
    collection.undo()
    assert contents(collection.store) == before and len(collection.history()) == 1


def test_a_copy_is_unfinished_until_its_last_part(collection, tmp_path):
    with evipath.open(tmp_path / "demo") as demo:
        demo.load(DEMO)
        demo.classify(save=True)
        with cut_off(evidence, "_save"):
            collection.load(demo)
        assert_refuses(collection)
        assert not collection.load(demo).info.unfinished


def test_a_cut_off_save_is_finished_by_saving(collection):
    with cut_off(evidence, "_save"):
        collection.classify(save=True)
    assert_refuses(collection)
    collection.classify(save=True)
    assert not collection.info().unfinished and len(collection.store.saved_predictions()) == 2


def test_an_answer_waits_for_a_load_that_is_running(collection, monkeypatch):
    begun, asked, put = threading.Event(), threading.Event(), writer._Writer.put_documents

    def slow(*arguments):
        begun.set()
        asked.wait(0.5)
        put(*arguments)

    monkeypatch.setattr(writer._Writer, "put_documents", slow)
    with ThreadPoolExecutor(1) as pool, Collection(reopened(collection.store)) as reader:
        loading = pool.submit(collection.load, papers(20))
        begun.wait(20)
        assert reader.classify().ids == ["p18", "p19"]
        loading.result()


def test_a_second_label_added_in_cypher_is_pointed_out(collection, neo4j_url, shell):
    name = collection.store.cypher.collection
    cypher(
        neo4j_url,
        "MATCH (d:Document {collection: $name, id: 'p0'}), "
        "(c:Class {collection: $name, name: 'soil'}) CREATE (d)-[:LABELLED]->(c)",
        name=name,
    )
    for verb in "info", "classify":
        assert "p0 was given a second label" in shell(verb, neo4j_url, "--collection", name)[2]
    collection.label("p0", "soil")
    assert not shell("info", neo4j_url, "--collection", name)[2]
