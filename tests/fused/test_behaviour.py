"""Scarce or missing evidence, leaks of labels, and accuracy on real data."""

import random
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from evipath import Document, Fused
from evipath.engine import evaluation
from tests.fused.samples import accuracy, keeping_labels, papers


@pytest.mark.parametrize(("each", "floor"), [(1, 0.5), (2, 0.6), (5, 0.8)])
def test_a_few_labels_a_class(holding, each, floor):
    documents = papers()
    labelled = [[d.id for d in documents if d.labels == (f"c{c}",)][:each] for c in range(3)]
    predictions = holding(keeping_labels(documents, sum(labelled, []))).classify()
    assert accuracy(predictions) >= floor
    # What is missing from 1 is the chance that it is none of these.
    assert predictions.confidences.sum(axis=1).max() <= 1 + 1e-5
    assert not any(each.unlike for each in predictions)


def test_a_class_of_one_is_given_to_its_like_and_not_to_itself(holding):
    rare = Document("rare", {"title": "comet tail orbit", "body": "comet ice dust"}, ("comets",))
    collection = holding([*papers(), rare, replace(rare, id="like", labels=())])
    assert collection.classify("like")[0].label == "comets"
    assert collection.classify("rare")[0].label != "comets"
    assert collection.evaluate(folds=3).micro_f1 > 0.8


def test_a_single_class(holding):
    collection = holding(papers(count=30, classes=1))
    assert {(each.label, each.confidence > 0.95) for each in collection.classify()} == {
        ("c0", True)
    }
    assert collection.explain("d004").summary["runner_up"] is None


@pytest.mark.parametrize("shape", [{"links": False}, {"paths": ()}], ids=["no links", "no text"])
def test_one_kind_of_evidence_is_enough(holding, shape):
    assert holding(papers(**shape)).evaluate(folds=5).micro_f1 > 0.7


def test_with_nothing_to_go_on_the_largest_class_wins(holding):
    labelled = [Document(f"d{n}", {}, ("small" if n % 4 == 0 else "large",)) for n in range(200)]
    collection = holding([*labelled, Document("blank", {})])
    (prediction,) = collection.classify()
    assert (prediction.label, prediction.confidence) == ("large", pytest.approx(0.75, abs=0.1))
    assert collection.explain("blank").evidence == []


def test_shuffled_labels_fall_to_chance(holding):
    documents, right = papers(count=600), []
    for seed in range(5):
        labels = random.Random(seed).sample([each.labels for each in documents], len(documents))
        shuffled = [replace(d, labels=of) for d, of in zip(documents, labels, strict=True)]
        collection = holding(shuffled)
        assert collection.evaluate(folds=5).micro_f1 == pytest.approx(1 / 3, abs=0.07)
        given = {d.id: d.labels for d in shuffled if d.labels}
        right += [each.labels == given[each.id] for each in collection.classify(given)]
    # The channels' weights fit a little noise. A document that heard its own label would do better.
    assert np.mean(right) < 0.42


@pytest.mark.parametrize("several", [False, True])
def test_a_stored_label_never_reaches_its_cross_validated_prediction(holding, several):
    collection = holding(papers(several=several))

    def held_out():
        graph, training = collection.workspace.snapshot()
        first = evaluation.splits(graph, training, 5)[:1]
        result = evaluation.cross_validate(Fused(), graph, training, first)
        return [graph.ids[row] for row in result.rows], result

    ids, before = held_out()
    for id in ids:
        collection.label(id, f"c{(int(id[1:]) + 1) % 3}")
    _, after = held_out()
    assert (before.truth != after.truth).any()
    assert_array_equal(before.confidences, after.confidences)


def test_a_fitted_label_does_not_come_back_once_cleared(holding):
    """Its twin shares its rare words and link, so the machines that saw it know it by heart."""
    odd = Document("odd", {"title": "comet tail", "body": "comet ice"}, references=("twin",))
    shares = []
    for label in ("c0", "c1"):
        twin = replace(odd, id="twin", references=())
        collection = holding([*papers(), replace(odd, labels=(label,)), twin])
        assert collection.classify("twin")[0].label == label
        collection.label("odd")
        shares.append(collection.classify("odd").confidences)
    assert_allclose(*shares, atol=0.1)


def test_random_links_do_no_harm_on_cora(holding, data):
    cora = holding(data("corpora/cora"))
    ids, rng = cora.ids(), random.Random(0)
    collection = holding([replace(cora.document(id), references=None) for id in ids])
    text_alone = collection.evaluate().micro_f1
    collection.load(links=[tuple(rng.sample(ids, 2)) for _ in cora.to_networkx().edges])
    assert collection.evaluate().micro_f1 >= text_alone - 0.005
