"""Thousands of classes: the kernels beside their plain twins, and what users can rely on."""

import random
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

import evipath
from evipath import Collection, Document
from evipath.engine.fused.settings import FusedSettings
from evipath.engine.fused.wide import shortlists as m
from evipath.engine.fused.wide import texts
from evipath.engine.fused.wide.measures import Measurer

CLASSES = 260


def word(kind, number):
    return kind + "".join("bcdfghkmpx"[int(digit)] for digit in f"{number:03}") + "o"


def paper(id, topics, labelled=True, draw=random, cites=()):
    """Its words tell its topics, and half of the time so do their names."""
    body = [word(kind, topic) for topic in topics for kind in ("wa", "wi")]
    body += [word("usu", draw.randrange(40)) for _ in range(5)]
    title = [word("na", topic) for topic in topics if draw.random() < 0.5]
    labels = tuple(f"c{topic}" for topic in topics if labelled)
    return Document(id, {"title": " ".join(title), "body": " ".join(body)}, labels, cites)


def papers(count=110):
    draw = random.Random(0)
    return [
        paper(
            f"d{at}",
            [at % 3, *draw.sample(range(3, 90), 2)],
            at < 100,
            draw,
            (f"d{draw.randrange(count)}", f"outside{draw.randrange(30)}"),
        )
        for at in range(count)
    ]


@pytest.fixture
def vocabulary(tmp_path):
    rows = [f"c{at},{word('na', at)},{f'c{at - 200}' * (at >= 200)}\n" for at in range(CLASSES)]
    (tmp_path / "classes.csv").write_text("id,name,broader\n" + "".join(rows))
    return tmp_path / "classes.csv"


@pytest.fixture
def wide(tmp_path, vocabulary):
    with evipath.open(tmp_path / "wide.db") as collection:
        collection.load(papers(), vocabulary=vocabulary)
        yield collection


def plain_rows(graph):
    weighting, rows = texts.Weighting.of(graph), np.zeros((len(graph.ids), len(graph.terms)))
    features = graph.features
    for row, feature, count in zip(features.owners(), features.items, features.values, strict=True):
        rows[row, graph.feature_terms[feature]] += count * weighting.worth[feature]
    rows = np.where(rows, 1 + np.log(rows.clip(1)), 0) * weighting.idf
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


def test_the_measures_agree_with_plain_matrices(wide):
    graph, training = wide.workspace.snapshot()
    measurer, rows = Measurer(FusedSettings(), graph, training, {}), plain_rows(graph)
    assert_allclose(measurer.index.texts.matrix(len(graph.terms)).toarray(), rows, atol=1e-6)
    truth = training.labels.matrix(len(training.classes)).toarray() > 0
    names = [graph.terms.index(n) if n in graph.terms else -1 for (n,) in training.names.terms]
    named = np.append(rows, np.zeros((len(rows), 1)), axis=1)[:, names] > 0
    broader = training.names.broader().matrix(len(training.classes)).toarray()
    asked = np.flatnonzero(graph.is_document)[::7]
    lists = measurer.measure(graph.queries(asked)).lists
    for own, classes, measures in zip(asked, *lists[:2], strict=True):
        others = truth.any(axis=1) & (np.arange(len(rows)) != own)
        near = np.flatnonzero(others & (rows @ rows[own] > 0))
        cosines, labels = rows[near] @ rows[own], truth[near]
        gram = rows[near] @ rows[near].T + texts.RIDGE * np.eye(len(near))
        lengths = np.linalg.norm(truth[others].T @ rows[others], axis=1)
        right = (named & truth)[others].sum(axis=0)
        sharp = cosines**6 @ labels / (cosines**6).sum()
        expected = {
            m.BROAD: cosines**2 @ labels / (1e-3 + cosines @ cosines),
            m.SHARP: sharp,
            m.REBUILT: np.linalg.solve(gram, cosines) @ labels,
            m.CLOSEST: (cosines[:, None] * labels).max(axis=0),
            m.CENTRE: cosines @ labels / lengths.clip(1),
            m.NAMED: named[own],
            m.NAME_RIGHT: named[own] * (right + 0.2) / (named[others].sum(axis=0) + 1.5),
            m.BROADER: (broader * sharp).max(axis=1),
            m.NARROWER: (broader.T * sharp).max(axis=1),
            m.SIZE: truth[others].sum(axis=0),
        }
        listed = classes[classes >= 0]
        assert set(listed) >= set(np.flatnonzero(labels.any(axis=0) | named[own]))
        for measure, values in expected.items():
            assert_allclose(measures[: len(listed), measure], values[listed], atol=2e-3)


def test_documents_get_their_subjects_on_either_store(store, wide, vocabulary):
    other = Collection(store)
    other.load(papers()[::-1], vocabulary=vocabulary)
    found = {each.id: each.labels for each in wide.classify()}
    assert found == {each.id: each.labels for each in other.classify()}
    counts = Counter()
    for id, labels in found.items():
        title, body = (wide.document(id).fields.get(name, "") for name in ("title", "body"))
        assert {f"c{at}" for at in range(90) if word("na", at) in title} <= set(labels)
        counts.update(word("wa", int(label[1:])) in body for label in labels)
    assert counts[True] >= 2 * len(found) and counts[False] <= 2


def test_a_documents_own_labels_play_no_part(wide):
    wide.label("d5", "c150", "c151")
    assert not {"c150", "c151"} & set(wide.explain("d5").confidences)


def test_a_new_class_counts_at_once(wide):
    wide.classify()
    wide.load([paper("example", [300, 301]), paper("like it", [300, 301], labelled=False)])
    assert set(wide.classify(["like it"])[0].labels) == {"c300", "c301"}


def test_a_name_alone_is_evidence_also_in_a_document_that_is_not_stored(wide):
    new = Document("new", {"title": word("na", 170)})
    explanation = wide.explain(new)
    assert explanation.label == "c170"
    assert f'the name "{word("na", 170)}" in its title' in explanation.evidence[0].text


def test_names_classify_with_no_label_at_all(tmp_path, vocabulary):
    collection = evipath.open(tmp_path / "names.db")
    titles = {f"d{at}": f"{word('na', at)} and {word('na', at + 1)}" for at in range(20)}
    collection.load([Document(id, {"title": t}) for id, t in titles.items()], vocabulary=vocabulary)
    for each in collection.classify():
        assert set(each.labels) == {f"c{int(each.id[1:]) + step}" for step in (0, 1)}


def test_each_account_sums_to_its_log_odds(wide):
    for prediction in wide.classify():
        explanation = wide.explain(prediction.id)
        assert explanation.labels == prediction.labels
        for account in explanation.accounts:
            summary, share = account.summary, account.confidence
            listed = sum(each.contribution for each in account.evidence)
            total = listed + summary["baseline"] + summary["remainder"]
            assert total == pytest.approx(summary["margin"], abs=1e-5)
            assert share == pytest.approx(1 / (1 + np.exp(-total)), abs=1e-4)


def test_a_broader_class_is_evidence(wide):
    explanation = wide.explain(paper("new", [1], labelled=False), for_="c201")
    assert any("broader" in each.text and each.contribution for each in explanation.evidence)
