import uuid

import numpy as np
import pytest

import evipath
from evipath import Document, InputError
from tests.neo4j.graphs import confidences, connect, contents, papers

ODD = Document('a "\\ & #', {"book/title": "Häuser", "book/@by": "Author A"}, ("sky", "soil"))


@pytest.fixture
def original(tmp_path):
    with evipath.open(tmp_path / "original.evipath") as collection:
        collection.load([*papers(), ODD], links=[(ODD.id, "p1")], language="german")
        collection.label("p0", "soil")
        collection.label("p1")
        collection.classify(save=True)
        collection.store.write_arrays("weights", {"w": np.arange(6.0).reshape(2, 3)})
        yield collection


def assert_same(copy, original):
    assert contents(copy.store)[:2] == contents(original.store)[:2]
    assert copy.info() == original.info()
    assert copy.store.settings()["analyser"] == original.store.settings()["analyser"]
    assert copy.store.saved_predictions() == original.store.saved_predictions() != {}
    assert copy.store.read_arrays("weights")["w"].tolist() == [[0, 1, 2], [3, 4, 5]]
    assert confidences(copy) == confidences(original)
    assert copy.load(papers()).kept_corrections == ["p0", "p1"]


def test_a_copy_is_whole_in_both_directions(original, neo4j_url, shell, tmp_path):
    name, back = uuid.uuid4().hex, tmp_path / "back.evipath"
    assert shell("load", neo4j_url, tmp_path / "original.evipath", "--collection", name)[0] == 0
    assert shell("load", back, neo4j_url, "--collection", name)[0] == 0
    for address, collection in (neo4j_url, name), (back, None):
        with evipath.open(address, collection=collection) as copy:
            assert_same(copy, original)


def test_corrections_reach_a_store_that_has_the_documents(original, store):
    copy = evipath.Collection(store)
    copy.load(papers(), language="german")
    copy.load(original)
    assert_same(copy, original)


def test_a_callers_driver_stays_open(original, neo4j_url, tmp_path):
    name = uuid.uuid4().hex
    with connect(neo4j_url) as driver:
        with evipath.open(driver=driver, collection=name) as there:
            there.load(original)
        with evipath.open(tmp_path / "back.evipath") as back:
            back.load(driver, source_collection=name)
            assert_same(back, original)
        assert driver.execute_query("RETURN 1").records[0][0] == 1


def test_a_store_is_copied_alone(original, neo4j_store):
    with pytest.raises(InputError, match="copied whole"):
        evipath.Collection(neo4j_store).load(original, papers())
