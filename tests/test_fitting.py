import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest
from numpy.testing import assert_allclose

import evipath
from evipath import Collection, Scanb
from tests.conftest import reopened
from tests.scanb.trees import forest

DOCUMENTS = forest(0, count=120)  # 100 are labelled


@pytest.fixture
def fits(monkeypatch):
    """The number of labelled documents at each fit."""
    learn, totals = Scanb.learn, []

    def counted(scanb, graph, training):
        totals.append(training.total)
        return learn(scanb, graph, training)

    monkeypatch.setattr(Scanb, "learn", counted)
    return totals


@pytest.fixture
def collection(store):
    collection = Collection(store)
    collection.load(DOCUMENTS)
    return collection


def classified(collection, **options):
    return collection.classify("d005", "scanb", **options).confidences


def test_a_second_handle_reuses_the_stored_fit(collection, fits):
    assert_allclose(classified(collection), classified(Collection(collection.store)))
    assert fits == [100]


def test_each_subset_and_setting_has_its_own_fit(collection, fits):
    for handle in (collection, Collection(collection.store)):
        classified(handle)
        classified(handle, classes=["a", "b"])
        handle.classify("d005", Scanb(smoothing=2))
        handle.classify("d005", Scanb("split"))
    assert fits == [100, 80, 100]


def test_a_quick_fit_follows_any_change(collection, fits):
    classified(collection)
    collection.label("d011", "a")
    classified(collection)
    collection.load([replace(DOCUMENTS[0], fields={"title": "other"})])
    assert_allclose(classified(collection), classified(Collection(collection.store)))
    assert fits == [100, 101, 101]


def test_a_slow_fit_waits_until_a_share_of_one_class_has_changed(collection, fits, slow_fits):
    before = classified(collection)
    smallest = min((sizes := collection.info().class_sizes), key=sizes.get)
    for count, id in enumerate(collection.classify(method="rules").ids[1:], 1):
        collection.label(id, smallest)
        assert (classified(collection) != before).any()  # the counts do not wait for a fit
        if count > 0.15 * (sizes[smallest] + count):
            break
        assert len(fits) == 1
    assert len(fits) == 2 and count < 5


def test_a_slow_fit_does_not_outlast_the_text(collection, fits, slow_fits):
    classified(collection)
    collection.load([replace(each, fields={"title": each.id}) for each in DOCUMENTS[:30]])
    classified(collection)
    assert len(fits) == 2


def test_a_new_class_is_fitted_at_once(collection, fits):
    classified(collection)
    collection.label("d011", "d")
    assert classified(collection).shape == (1, 4)
    assert fits == [100, 101]


@pytest.mark.parametrize("feed", ["live", "snapshot"])
def test_refit_fits_now_and_replaces_the_stored_fit(collection, fits, feed, slow_fits):
    other = Collection(reopened(collection.store))
    collection.label("d011", "a")
    classified(collection, feed=feed)
    collection.label("d017", "a")
    waiting = classified(other, feed=feed)
    refitted = classified(collection, refit=True, feed=feed)
    assert (waiting != refitted).any()
    assert_allclose(classified(Collection(collection.store), feed=feed), refitted)
    assert_allclose(classified(other, feed=feed), refitted)
    assert fits == [101, 102]


def test_a_busy_store_does_not_block_classifying(tmp_path, fits):
    opened = partial(evipath.open, tmp_path / "busy.evipath")
    with opened() as writer, opened() as reader, ThreadPoolExecutor(1) as pool:
        writer.load(DOCUMENTS)
        with writer.store.writing():
            meanwhile = pool.submit(classified, reader).result()
        assert_allclose(classified(writer), meanwhile)
    assert fits == [100, 100]


def test_a_read_only_store_does_not_block_classifying(tmp_path, fits):
    path = tmp_path / "fixed.evipath"
    with evipath.open(path) as collection:
        collection.load(DOCUMENTS)
    path.chmod(0o444)
    if os.access(path, os.W_OK):
        pytest.skip("this user may write to a read-only file")
    with evipath.open(path) as one, evipath.open(path) as other:
        assert_allclose(classified(one), classified(other))
    assert fits == [100, 100]
