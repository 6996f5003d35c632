"""Several processes and threads on one store, and stores that must not be touched."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import evipath
from tests.faults.checks import assert_whole
from tests.faults.writer import batch

METHODS = "fused", "rules", "scanb"


@pytest.fixture
def collection(store):
    collection = evipath.Collection(store)
    collection.load(batch(0))
    return collection


def test_two_writers_and_a_reader(collection, start_writer):
    writers = start_writer(1, 5), start_writer(11, 5)
    while any(writer.poll() is None for writer in writers):
        for method in METHODS:
            assert 0 < collection.classify("0-0", method)["0-0"].confidence <= 1
        # A file shows a load whole or not at all; Neo4j shows it batch by batch.
        assert not collection.store.files() or collection.info().documents % len(batch(0)) == 0
    assert [writer.returncode for writer in writers] == [0, 0]
    steps = [*range(1, 6), *range(11, 16)]
    assert_whole(collection, steps, steps)


def test_threads_share_one_classifier(collection):
    tasks = [(each.id, method) for each in batch(0)[:12] for method in METHODS]

    def answer(task):
        collection.label("0-39", "c0")  # as it is already, so that caches go but answers stay
        return collection.classify(*task).confidences, collection.explain(*task).confidence

    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(answer, tasks))
    for (shares, confidence), task in zip(together, tasks, strict=True):
        assert shares == pytest.approx(answer(task)[0])
        assert confidence == pytest.approx(shares.max())


def test_a_fork_goes_on_with_the_parents_handle(collection):
    before = collection.classify().confidences

    def child():
        assert np.array_equal(collection.classify().confidences, before)
        collection.load(batch(1))

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(60)
    assert process.exitcode == 0
    collection.load(batch(2))
    assert_whole(collection, [0, 1, 2])


def test_a_newer_format_on_neo4j_is_refused_untouched(neo4j_store):
    collection = evipath.Collection(neo4j_store)
    collection.load(batch(0))
    neo4j_store.cypher.write("update_collection", properties={"format": 99})
    for work in (
        collection.info,
        collection.classify,
        collection.drop,
        lambda: collection.load(batch(1)),
    ):
        with pytest.raises(evipath.StoreError, match="has format 99"):
            work()
    neo4j_store.cypher.write("update_collection", properties={"format": 1})
    assert collection.info().documents == len(batch(0))


@pytest.mark.parametrize("verb", ["info", "classify", "evaluate", "embed", "audit", "label"])
def test_a_mistyped_name_creates_nothing(verb, store, address, shell, tmp_path):
    code, _, error = shell(verb, *address, *(["x", "y"] if verb == "label" else []))
    assert (code, "there is no store" in error) == (1, True)
    assert not list(tmp_path.iterdir())
    assert store.files() or not store.state(required=False)


def test_output_never_replaces_a_source(store, address, shell, tmp_path):
    source = tmp_path / "labels.csv"
    source.write_text("id,class\n0-0,c0\n")
    evipath.Collection(store).load(batch(0), labels=source)
    for verb, option in ("classify", "-o"), ("evaluate", "--html"):
        for target in source, *store.files()[:1]:
            assert shell(verb, *address, option, target)[0] == 1
    assert source.read_text() == "id,class\n0-0,c0\n"
    assert store.totals().documents == len(batch(0))
