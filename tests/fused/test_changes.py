"""What changes an answer at once, what waits for a fit, and what changes nothing."""

import random

import pytest
from numpy.testing import assert_allclose, assert_array_equal

from evipath import Collection, Document
from evipath.engine.fused.method import Fused
from tests.fused.samples import accuracy, papers

DOCUMENTS = papers()
IDS = [each.id for each in DOCUMENTS]


@pytest.fixture
def fits(monkeypatch):
    learn, graphs = Fused.learn, []

    def noted(fused, graph, training):
        graphs.append(graph)
        return learn(fused, graph, training)

    monkeypatch.setattr(Fused, "learn", noted)
    return graphs


def test_a_label_counts_at_once(holding, fits, slow_fits):
    pair = [Document("a", {}, references=("b",)), Document("b", {})]
    collection = holding(DOCUMENTS + pair)
    before = collection.classify("a").confidences
    for place, label in enumerate(("c0", "c1", "c2")):
        collection.label("b", label)
        assert collection.classify("a").confidences[0, place] > before[0, place]
        linked = [each for each in collection.explain("a").evidence if each.kind == "document"]
        assert linked[0].details["labelled"] == [label]
    collection.label("b")
    assert_allclose(collection.classify("a").confidences, before)
    assert len(fits) == 1


def test_a_few_more_documents_use_the_fit_and_many_more_refit(holding, fits, slow_fits):
    collection = holding(DOCUMENTS)
    before = collection.classify(IDS)
    # These names sort first, so every row, term and path moves.
    fields = {"aside": "aardvark", "body": "aardvark w1x1 w1x2 w1x3 w1x4"}
    collection.load([Document(id, fields, references=("d001", "a stub")) for id in ("a1", "a2")])
    assert [each.label for each in collection.classify(["a1", "a2"])] == ["c1", "c1"]
    assert abs(collection.classify(IDS).confidences - before.confidences).mean() < 0.005
    assert len(fits) == 1
    collection.load([Document(e.id, e.fields, (), e.references) for e in papers(1, 200)[150:]])
    assert accuracy(collection.classify(IDS)) > 0.8
    assert len(fits) == 2


def test_each_store_gives_the_same_answers_and_keeps_the_fit(store, holding, fits):
    reference, first = holding(DOCUMENTS), Collection(store)
    first.load(DOCUMENTS)
    for handle in (first, Collection(store)):
        assert_array_equal(handle.classify(IDS).confidences, reference.classify(IDS).confidences)
        assert handle.explain("d004").to_dict() == reference.explain("d004").to_dict()
    assert len(fits) == 2  # one for each store


def test_load_order_and_threads_change_nothing(holding, monkeypatch):
    documents = papers(count=200, classes=20)
    monkeypatch.setenv("EVIPATH_THREADS", "1")
    plain = holding(documents)
    expected = plain.classify().confidences, plain.explain("d004").to_dict()
    scores = plain.evaluate(folds=3)
    monkeypatch.setenv("EVIPATH_THREADS", "4")
    random.Random(0).shuffle(documents)
    shuffled = holding(documents[:70])
    shuffled.load(documents[70:])
    assert_array_equal(shuffled.classify().confidences, expected[0])
    assert shuffled.explain("d004").to_dict() == expected[1]
    again = shuffled.evaluate(folds=3)
    assert (again.per_class, again.ece) == (scores.per_class, scores.ece)
