"""The scikit-learn estimator; frames and numbers as arguments of a collection."""

import pickle
import subprocess
import sys
import tempfile

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks

import evipath
from evipath import Classifier
from tests.conftest import DEMO

FRAME = pd.read_csv(DEMO / "documents.csv")
LINKS = pd.read_csv(DEMO / "links.csv")
KNOWN = FRAME.dropna(subset="label")
TEXTS = ["stars and planets", "genes and cells", "planets and moons", "cells and proteins"]
NEW = ["a cold planet", "a gene in a cell"]


@pytest.mark.parametrize(
    "name",
    [
        "estimator_cloneable",
        "estimator_repr",
        "estimator_tags_renamed",
        "valid_tag_types",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
        "mixin_order",
        "do_not_raise_errors_in_init_or_set_params",
        "estimators_unfitted",
    ],
)
def test_the_checks_that_fit_no_numbers(name):
    getattr(estimator_checks, f"check_{name}")("Classifier", Classifier())


@pytest.mark.parametrize(
    "pair", [[-1, 1], [True, False], ["IT", "it"], [10.0, 2.0], np.array([3, 1], np.uint8)]
)
def test_labels_keep_their_type(pair):
    y = np.tile(pair, 2)
    predicted = Classifier().fit(TEXTS, y).predict(NEW)
    assert predicted.dtype == y.dtype and predicted.tolist() == list(pair)


@pytest.mark.parametrize("method", ["fused", "rules", "scanb"])
def test_a_pickle_predicts_the_same_and_no_file_is_made(method, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    model = Classifier(method, links=LINKS).fit(FRAME, FRAME.label)
    shares = model.predict_proba(FRAME)
    assert np.allclose(shares.sum(axis=1), 1)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(FRAME), shares)
    assert np.allclose(model.predict_proba(FRAME[::-1][:5]), shares[::-1][:5])
    assert model.explain(FRAME[:1])[0].label == model.predict(FRAME[:1])[0]
    assert not list(tmp_path.iterdir())


def test_it_agrees_with_a_collection(tmp_path):
    papers = evipath.open(tmp_path / "store")
    papers.load(FRAME, links=LINKS)
    shares = Classifier().fit(FRAME, FRAME.label, links=LINKS).predict_proba(FRAME)
    own = papers.classify(FRAME).confidences
    assert np.allclose(shares, own + (1 - own.sum(axis=1, keepdims=True)) / 4)
    assert np.array_equal(shares.argmax(1), papers.classify(FRAME.id).confidences.argmax(1))


def test_a_fitted_row_is_kept_from_its_own_label():
    frame = pd.DataFrame({"id": ["odd"], "title": ["A planet of zyxt qwop vlim"]})
    frame = pd.concat([frame, KNOWN.drop(columns="label")])
    for X in frame, list(frame.title):
        model = Classifier().fit(X, ["genetics", *KNOWN.label])
        assert model.predict(X[:1])[0] == "astronomy"


def test_pipeline_and_cross_validation():
    steps = make_pipeline(FunctionTransformer(pd.DataFrame.copy), Classifier(links=LINKS))
    assert cross_val_score(steps, KNOWN, KNOWN.label, cv=3, error_score="raise").mean() > 0.7


def test_a_column_of_answers_is_not_read():
    frame = FRAME.assign(verdict=FRAME.label)
    model = Classifier().fit(frame, frame.label)
    lied = frame.assign(label="genetics", verdict="genetics")
    assert np.array_equal(model.predict_proba(lied), model.predict_proba(frame))


def test_unlabelled_rows_and_several_labels():
    model = Classifier(unlabelled=-1).fit(TEXTS, [0, 1, -1, -1])
    assert model.classes_.tolist() == [0, 1] and model.score(NEW, [0, -1]) == 1
    matrix = np.array([[1, 0, 1], [0, 1, 0], [1, 0, 1], [0, 1, 0], [0, 0, 0]])
    predicted = Classifier().fit([*TEXTS, "tax law"], matrix).predict(NEW)
    assert predicted.shape == (2, 3) and predicted[:, 1].tolist() == [0, 1]
    assert Classifier().fit(TEXTS, [["a", "c"], ["b"]] * 2).predict(NEW)[1] == ("b",)


def test_bad_input_is_named():
    with pytest.raises(NotFittedError):
        Classifier().explain(NEW)
    for X, y, links, message in [
        (TEXTS, [1], None, "4 rows"),
        (TEXTS, [None] * 4, None, "no labelled row"),
        (TEXTS, [0.5, 1, 2, 3], None, "continuous"),
        (np.eye(2), [0, 1], None, "expected a text"),
        (TEXTS, [0, 1, 0, 1], [(0, 2)], "links need ids"),
    ]:
        with pytest.raises(evipath.InputError, match=message):
            Classifier(links=links).fit(X, y)


def test_the_package_needs_no_scikit_learn():
    code = "import sys; sys.modules['sklearn'] = None; from evipath import *; import evipath\n"
    ran = subprocess.run([sys.executable, "-c", code + "evipath.Classifier"], capture_output=True)
    assert b"evipath[sklearn]" in ran.stderr.splitlines()[-1]


def test_a_collection_takes_frames_and_numbers(tmp_path):
    frame = pd.DataFrame({"no": [1, 2, 3, 4], "text": TEXTS, "shelf": ["star", "gene", None, None]})
    papers = evipath.open(tmp_path / "store")
    papers.load(frame, id="no", label="shelf", links=[(3, 1)])
    stored, rows = papers.classify(frame.no), papers.classify(frame.assign(shelf="gene"))
    assert rows.ids == stored.ids == papers.classify(frame[["no"]]).ids == ["1", "2", "3", "4"]
    assert np.allclose(rows.confidences, stored.confidences, atol=1e-4)
    assert [of.label for of in papers.classify(pd.DataFrame({"text": NEW}))] == ["star", "gene"]
    assert papers.explain(np.int64(3)).id == papers.document(3).id == "3"
    assert papers.neighbourhood(3) == ["1"] and papers.label(4, 9) == ("9",)
    papers.delete(4)
    assert papers.ids() == ["1", "2", "3"]
