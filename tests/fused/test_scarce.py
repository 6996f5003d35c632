"""Few labels or none: the atlas, names, suggestions, and documents that belong to no class."""

import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import random_array

import evipath
from evipath import Collection, Document, Fused
from evipath.engine.algebra import main_axes, unit
from evipath.engine.atlas import nearest, places
from evipath.engine.fused import strangers
from evipath.support.lists import Lists

TOPICS = {
    "stars": "star galaxy orbit comet nebula telescope planet quasar",
    "soils": "soil root clay loam seed compost worm humus",
    "music": "music violin chord melody tempo choir opera rhythm",
    "ships": "ship harbour sail anchor keel cargo mast deck",
}
COMMON = [f"usual{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]


def papers(topics=("stars", "soils", "music"), each=60, labels=0):
    rng, made = random.Random(0), []
    for topic in topics:
        for at in range(each):
            words = rng.choices(TOPICS[topic].split(), k=4) + rng.choices(COMMON, k=5)
            fields = {"title": " ".join(words[::2]), "body": " ".join(words[1::2])}
            cited = f"{topic}{rng.randrange(each)}", f"outside {topic}{rng.randrange(20)}"
            made.append(Document(f"{topic}{at}", fields, (topic,) * (at < labels), cited))
    return made


def accuracy(predictions):
    return np.mean([each.id.startswith(each.label) for each in predictions])


def test_one_label_a_class_is_enough_only_with_the_unlabelled(holding):
    collection = holding(papers(labels=1))
    without = Fused(tuple(set(Fused().channels) - {"unlabelled"}))
    assert accuracy(collection.classify()) > 0.98 > accuracy(collection.classify(method=without))


def test_a_snapshot_outlives_its_store(tmp_path):
    with evipath.open(tmp_path / "gone") as collection:
        collection.load(papers(labels=1))
        graph, training = collection.workspace.snapshot()
        collection.drop()
    best = Fused().fit(graph, training).confidences(graph.queries(np.array([graph.row("stars9")])))
    assert training.classes[best.argmax()] == "stars"
    assert not (tmp_path / "gone").exists()


def test_names_alone_classify(store):
    collection = Collection(store)
    collection.load(papers(), vocabulary={"stars": "Galaxies", "soils": "Clay", "music": "Opera"})
    assert accuracy(collection.classify()) > 0.98


@pytest.mark.parametrize("labels", [3, 150])
def test_a_class_with_a_name_and_no_document_can_win(holding, labels):
    collection = holding(papers(each=labels + 10, labels=labels))
    collection.load([Document("new", {"title": "Volcano lava"})], vocabulary=["volcanoes"])
    found = collection.classify()
    assert found["new"].label == "volcanoes" and not found["new"].unlike
    assert sum(each.label == "volcanoes" for each in found) == 1


@pytest.mark.parametrize("labels", [0, 1, 5])
def test_the_evidence_sums_to_the_margin(holding, labels):
    collection = holding(papers(("stars", "soils", "music", "ships"), labels=labels)[:200])
    collection.load(vocabulary={"stars": "star", "soils": "soil", "music": "music", "wax": "wax"})
    new = Document("new", {"title": "comet choir star"}, references=("stars3", "outside stars1"))
    for document in "stars0", "soils30", new:
        why = collection.explain(document).to_dict()
        listed = sum(each["contribution"] for each in why["evidence"])
        assert why["baseline"] + listed + why["remainder"] == pytest.approx(why["margin"], abs=1e-5)
        assert {"term", "document", "similar"} <= {each["kind"] for each in why["evidence"]}
        shares = collection.classify(document).confidences[0]
        assert np.log(np.divide(*np.sort(shares)[:-3:-1])) == pytest.approx(why["margin"], abs=1e-4)


def test_a_place_splits_exactly(holding):
    graph, _ = holding(papers()).workspace.snapshot()
    atlas, query = places.atlas_of(graph, False), graph.queries(np.array([graph.row("soils7")]))
    found = atlas.places(query)
    weights = np.random.default_rng(0).normal(size=found.points[:, 0].shape)
    shares = atlas.shares(query, found, weights)
    whole = shares.row.sum() + shares.links.sum() + shares.nearest.sum()
    assert whole == pytest.approx((found.points[:, 0] * weights).sum(), abs=1e-4)


def test_a_wrong_label_does_not_speak_for_itself(holding):
    collection = holding(papers(labels=4))
    collection.label("stars30", "soils")
    assert collection.classify("stars30")[0].label == "stars"
    assert collection.audit(1)[0].id == "stars30"


def test_the_atlas_is_made_once_and_kept(store, monkeypatch):
    first = Collection(store)
    first.load(papers(labels=2))
    first.label("stars9", "stars")
    before = first.classify().confidences
    with monkeypatch.context() as patch:
        patch.setattr(places.Atlas, "_survey", None)
        assert_array_equal(Collection(store).classify(refit=True).confidences, before)
    first.load(papers(("ships",), labels=2))
    assert accuracy(Collection(store).classify()) > 0.98


def test_suggest_starts_from_nothing_and_finds_each_class(holding):
    collection = holding(papers(tuple(TOPICS)))
    first = collection.suggest(4).candidates
    assert {each.id[:5] for each in first} == set(TOPICS)
    for each in first[:3]:
        collection.label(each.id, each.id[:5])
    collection.label(first[3].id, skip=True)
    (then,) = collection.suggest(1).candidates
    assert then.id != first[3].id and then.id[:5] == first[3].id[:5]
    assert len(collection.suggest(1000)) == 240 - 4


@pytest.mark.parametrize("labels", [20, 150])
def test_documents_of_another_field_resemble_no_class(holding, labels):
    collection = holding(papers(each=labels + 60, labels=labels) + papers(("ships",)))
    found = collection.classify()
    own, foreign = (
        [p for p in found if p.id.startswith("ships") is kind] for kind in (False, True)
    )
    assert np.mean([p.unlike for p in own]) < 0.1 and np.mean([p.unlike for p in foreign]) > 0.9
    assert all(p.label and p.confidence < 0.5 for p in foreign if p.unlike)


def test_none_of_these_is_a_background(holding):
    collection = holding(papers(labels=1) + papers(("ships",)))
    for id in "ships0", "ships1":
        collection.label(id, none=True)
    found = collection.classify()
    assert found.classes == ["music", "soils", "stars"]
    assert all(each.unlike == each.id.startswith("ships") for each in found)


def test_the_main_axes_are_those_of_a_full_decomposition():
    scales = 0.7 ** np.arange(40)
    matrix = random_array((200, 40), density=0.3, rng=0).multiply(scales).tocsr().astype("f4")
    exact = np.linalg.svd(matrix.toarray())[2][:5]
    assert_allclose(abs(exact @ main_axes(matrix, 5)), np.eye(5), atol=1e-2)


def test_nearest_points_against_sorting(monkeypatch):
    rng = np.random.default_rng(0)
    points = unit(rng.normal(size=(30, 12)).repeat(20, axis=0) + rng.normal(size=(600, 12)) / 5)
    points = points.astype(np.float32)
    exact = np.argsort(-(points @ points.T - 9 * np.eye(600)), axis=1)[:, :5]
    assert_array_equal(nearest.nearest_of_each(points, 5), exact)
    for name, value in ("MOST_EXACT", 0), ("CELL", 30), ("COMPARED", 150):
        monkeypatch.setattr(nearest, name, value)
    assert (nearest.nearest_of_each(points, 5) == exact).mean() > 0.95


def test_the_small_kernels_against_matrices():
    rng = np.random.default_rng(0)
    matrix = random_array((9, 7), density=0.5, rng=0, dtype=np.float32).tocsr()
    lists, dense, rows = Lists.of(matrix), matrix.toarray(), np.arange(7, dtype=np.int32)
    table, sums = rng.random((7, 3), np.float32), np.zeros((9, 3), np.float32)
    places.add_rows(lists, rows, table, sums)
    assert_allclose(sums, dense @ table, rtol=1e-5)
    counted = rng.random(7) < 0.5
    assert_array_equal(strangers.count_holders(lists, counted), (dense > 0) @ (counted * 1))
    own, used, expected = rng.random(9) < 0.5, rng.random(7) + 1, rng.random(7) + 1
    plain = (dense * np.minimum((used - own[:, None]) / expected, 1)).sum(axis=1) / dense.sum(
        axis=1
    )
    assert_allclose(
        strangers.familiarity(lists, lists, rows, own, used, expected), plain, rtol=1e-5
    )
