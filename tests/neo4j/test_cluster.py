"""On a real local Dask cluster, whose workers are processes."""

import os
import signal

import numpy as np
import pytest

import evipath
from evipath.verbs import cluster
from tests.faults.writer import batch


@pytest.fixture
def collection(neo4j_store, monkeypatch):
    monkeypatch.setattr(cluster, "BATCH", 8)
    collection = evipath.Collection(neo4j_store)
    collection.load([each for step in range(4) for each in batch(step)])
    return collection


@pytest.mark.parametrize("method", ["rules", "scanb"])
def test_the_answers_equal_those_of_one_process(method, collection, client):
    asked = [*collection.ids()[:50], evipath.Document("new", {"title": "kind1"}), "3-3"]
    spread, alone = (collection.classify(asked, method, client=of) for of in (client, None))
    assert spread.ids == alone.ids
    assert np.array_equal(spread.confidences, alone.confidences)
    store = collection.store
    address = cluster.Address(store.server.url, None, store.cypher.collection)
    held = client.run(lambda: cluster._workspace(address).edition.contents.held is not None)
    assert not any(held.values())


def test_a_worker_killed_midway_loses_nothing(collection, client, monkeypatch):
    victims = list(client.run(os.getpid).values())[:1]

    def kill(task, done, total):
        if victims and done < total / 2:
            os.kill(victims.pop(), signal.SIGKILL)

    monkeypatch.setattr(cluster, "advance", kill)
    spread = collection.classify(collection.ids(), "rules", client=client)
    assert not victims
    assert list(spread) == list(collection.classify(collection.ids(), "rules"))


def test_from_the_shell_with_saving(collection, client, shell):
    store = collection.store
    line = "classify", store.server.url, "--collection", store.cypher.collection, "--save"
    scheduler = "--scheduler", client.scheduler.address
    code, spread, _ = shell(*line, "-m", "scanb", *scheduler)
    saved = store.saved_predictions()
    assert (code, len(saved)) == (0, 40)
    assert spread == shell(*line, "-m", "scanb")[1]
    assert "choose --method rules or scanb" in shell(*line, *scheduler)[2]


def test_a_store_file_is_refused(client, tmp_path):
    collection = evipath.open(tmp_path / "store")
    collection.load(batch(0))
    with pytest.raises(evipath.InputError, match="need a Neo4j store"):
        collection.classify(method="rules", client=client)
