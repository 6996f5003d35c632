"""An answer depends on the collection and the settings, and on nothing else."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import evipath
from evipath import Document, Rules
from evipath.engine import evaluation
from evipath.engine.rules.items import items_held
from tests.rules.samples import WORDS, random_documents, random_rules

DOCUMENTS = random_documents(Random(5), 60, words=6, links=5)
IDS = [document.id for document in DOCUMENTS]
SETTINGS = {
    "defaults": Rules(),
    "paper": Rules.paper(),
    "tight budget": Rules(k=40, budget=150, degree=2),
    "tight limits": Rules(k=30, budget=400, degree=3, hub=2, max_items=3),
}
each_setting = pytest.mark.parametrize("rules", SETTINGS.values(), ids=SETTINGS)
each_feed = pytest.mark.parametrize("feed", ["live", "snapshot"])


@pytest.fixture
def collection(store):
    collection = evipath.Collection(store)
    collection.load(DOCUMENTS)
    return collection


def answers(collection, rules=None, feed="snapshot", ids=IDS):
    return collection.classify(ids, rules or Rules(), feed=feed).confidences


def account(collection, target, rules, feed):
    told = collection.explain(target, rules, feed=feed).to_dict()
    del told["cache"]
    return told


def cache_after(collection, word, rules):
    return collection.explain(Document("new", {"title": word}), rules).summary["cache"]


@each_setting
def test_the_feeds_agree(collection, rules):
    rules = replace(rules, cache_size=0)  # or one feed would answer from the other's counts
    assert_array_equal(answers(collection, rules, "live"), answers(collection, rules))
    for target in [*IDS[:12], *(replace(each, id="new") for each in DOCUMENTS[:6])]:
        live = account(collection, target, rules, "live")
        assert live == account(collection, target, rules, "snapshot")


def test_the_feeds_agree_under_random_limits(collection):
    random = Random(0)
    for id in IDS:
        limits = {"budget": random.choice([0, 60, 300]), "max_items": random.choice([1, 3, 8])}
        rules = random_rules(random, cache_size=0, **limits)
        for target in (id, replace(random.choice(DOCUMENTS), id="new")):
            live = account(collection, target, rules, "live")
            assert live == account(collection, target, rules, "snapshot"), rules


@each_feed
def test_storing_a_document_does_not_change_its_answer(collection, feed):
    settings = [*SETTINGS.values(), *(Rules(k=60, budget=budget) for budget in range(50, 500, 50))]
    for document in DOCUMENTS[:5]:
        new = replace(document, id="new", labels=())
        before = [account(collection, new, rules, feed) for rules in settings]
        collection.load([new])
        assert [account(collection, "new", rules, feed) for rules in settings] == before
        collection.delete("new")


@each_setting
def test_load_order_changes_nothing(collection, tmp_path, rules):
    shuffled = Random(1).sample(DOCUMENTS, len(DOCUMENTS))
    with evipath.open(tmp_path / "shuffled.evipath") as other:
        other.load(shuffled[:25])
        other.load(shuffled[25:])
        for feed in ("live", "snapshot"):
            assert_array_equal(answers(other, rules, feed), answers(collection, rules))
            for id in IDS[:5]:
                assert account(other, id, rules, feed) == account(collection, id, rules, feed)


def test_threads_change_nothing(collection, monkeypatch):
    monkeypatch.setenv("EVIPATH_THREADS", "1")
    expected, scores = answers(collection), collection.evaluate(Rules()).per_class
    monkeypatch.setenv("EVIPATH_THREADS", "4")
    monkeypatch.setattr("evipath.engine.method.BATCH", 7)
    assert_array_equal(answers(collection), expected)
    assert collection.evaluate(Rules()).per_class == scores


@pytest.mark.parametrize(
    ("rules", "feed"),
    [(rules, feed) for rules in SETTINGS.values() for feed in ("live", "snapshot")]
    + [(Rules(eager=True, max_size=1), "snapshot")],
)
def test_a_documents_own_label_plays_no_part(collection, rules, feed):
    for id in IDS[:4]:
        expected = account(collection, id, rules, feed)
        for labels in [(), ("A",), ("B", "C")]:
            collection.label(id, *labels)
            assert account(collection, id, rules, feed) == expected


@pytest.mark.parametrize("rules", [Rules(), Rules(eager=True, max_size=1)], ids=["lazy", "eager"])
def test_cross_validation_hides_the_labels_of_a_fold(collection, rules):
    def held_out():
        graph, training = collection.workspace.snapshot()
        parts = evaluation.splits(graph, training, 3)
        found = evaluation.cross_validate(rules, graph, training, parts)
        return [graph.ids[row] for row in parts[0].test], found.confidences

    fold, before = held_out()
    for id in fold:
        collection.label(id, "A")
    _, after = held_out()
    assert_array_equal(after[: len(fold)], before[: len(fold)])
    assert not np.array_equal(after[len(fold) :], before[len(fold) :])


@pytest.mark.parametrize("size", [1, 7, 8, 20, 100_000])
def test_a_cache_of_any_size_is_bounded_and_gives_the_same_answers(collection, size):
    rules = Rules(k=40, cache_size=size)
    expected = answers(collection, replace(rules, cache_size=0))
    for feed in ("live", "snapshot", "live"):
        assert_array_equal(answers(collection, rules, feed), expected)
    assert 0 < cache_after(collection, "ant", rules)["entries"] <= size


def test_the_cache_counts_hits(collection):
    rules = Rules(evidence=("text",), max_size=1)
    assert cache_after(collection, "ant bat", rules) == {"hits": 0, "misses": 2, "entries": 2}
    assert cache_after(collection, "ant cat", rules) == {"hits": 1, "misses": 3, "entries": 3}


def test_the_cache_keeps_what_is_used_often(collection):
    rules = Rules(evidence=("text",), cache_size=4)
    for word in ["ant", "ant", *WORDS[1:]]:
        cache_after(collection, word, rules)
    assert cache_after(collection, "ant", rules) == {"hits": 2, "misses": 12, "entries": 4}


WRITES = {
    "label": lambda collection: collection.label("d0", "A", "B", "C"),
    "add": lambda collection: collection.load([replace(DOCUMENTS[0], id="x1")]),
    "replace": lambda collection: collection.load([replace(DOCUMENTS[9], id="d0", labels=())]),
    "delete": lambda collection: collection.delete("d0"),
}


@each_feed
@pytest.mark.parametrize("second_handle", [False, True])
@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_the_cache_is_never_stale(collection, write, second_handle, feed):
    before = answers(collection, feed=feed, ids=IDS[1:])
    write(evipath.Collection(collection.store) if second_handle else collection)
    after = answers(collection, feed=feed, ids=IDS[1:])
    assert not np.array_equal(after, before)
    fresh = evipath.Collection(collection.store)
    assert_array_equal(after, answers(fresh, Rules(cache_size=0), ids=IDS[1:]))


@each_feed
def test_a_write_through_another_connection_is_seen(tmp_path, feed):
    with evipath.open(tmp_path / "s.evipath") as one, evipath.open(tmp_path / "s.evipath") as other:
        one.load(DOCUMENTS)
        for write in WRITES.values():
            before = answers(one, feed=feed, ids=IDS[1:])
            write(other)
            after = answers(one, feed=feed, ids=IDS[1:])
            assert not np.array_equal(after, before)
            assert_array_equal(after, answers(other, Rules(cache_size=0), ids=IDS[1:]))


def items_of(collection, id, rules):
    graph, _ = collection.workspace.snapshot()
    return len(items_held(graph, graph.queries(np.array([graph.row(id)])), rules).table)


def test_a_very_long_document_keeps_its_commonest_words(collection):
    text = " ".join(f"w{number}x" for number in range(20_000)) + " yak yak"
    collection.load([Document("long", {"title": text})])
    assert items_of(collection, "long", Rules(evidence=("text",))) == Rules().max_items
    rules = Rules(evidence=("text",), max_items=1, min_confidence=0, min_weighted_confidence=0)
    assert {rule.text for rule in collection.explain("long", rules).evidence} == {'"yak"'}


def test_a_hub_gives_few_items_and_is_not_crossed(collection):
    ends = tuple(f"end{number}" for number in range(3_000))
    collection.load([Document("hub", {}, (), ends), Document("reader", {}, (), ("hub",))])
    rules = Rules(evidence=("out",), degree=3)
    assert items_of(collection, "hub", rules) == rules.max_items
    assert items_of(collection, "reader", rules) == 1
    assert items_of(collection, "reader", replace(rules, hub=3_000)) == rules.max_items
