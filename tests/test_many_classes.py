import csv
import json
import math
import random

import numpy as np
import pytest

import evipath
from evipath import Collection, Document, InputError
from evipath.engine.choices import Choice
from evipath.engine.evaluation import Split
from evipath.engine.ranks import Cut, Ranked
from evipath.engine.trials import Trial, enough_of
from evipath.support.lists import Lists
from evipath.support.marks import own_table

METHODS = ["fused", "rules", "scanb"]


def about(id, topics, labelled=True):
    text = " ".join(f"word{topic}x term{topic}x" for topic in topics)
    return Document(id, {"text": text}, tuple(f"c{topic}" for topic in topics if labelled))


def documents():
    """Two common classes each, and a rare one that no other document has."""
    draw = random.Random(0)
    known = [about(f"d{n}", [*draw.sample(range(8), 2), 100 + n]) for n in range(240)]
    return [*known, *(about(f"new{n}", [n, n + 1], False) for n in range(6))]


@pytest.fixture
def papers(tmp_path):
    with evipath.open(tmp_path / "wide.evipath") as collection:
        collection.load(documents())
        assert collection.workspace.snapshot()[1].is_wide
        yield collection


def test_the_best_classes_are_those_of_a_stable_sort():
    shares = np.random.default_rng(0).integers(0, 30, (50, 400)) / 30
    for depth in (1, 7, 399, 500):
        expected = np.argsort(-shares, axis=1, kind="stable")[:, :depth]
        assert (Ranked.of(shares, depth).classes == expected).all()


def test_scores_of_the_top_five_match_their_definitions():
    draw = np.random.default_rng(1)
    shares = draw.random((60, 12)) * (draw.random((60, 12)) < 0.5)
    truths = [set(draw.choice(12, draw.integers(1, 9), False).tolist()) for _ in shares]
    labels = Lists.from_dicts([dict.fromkeys(truth, 1) for truth in truths])
    choice = Choice.among(shares, Cut(3, 0.5), 12)
    found = Trial(np.arange(60), choice, labels, choice.ranked.hits(labels)).top_five()
    plain = []
    for row, truth in zip(shares, truths, strict=True):
        right = [c in truth for c in np.argsort(-row)[:5] if row[c] > 0]
        gain = sum(hit / math.log2(rank + 2) for rank, hit in enumerate(right))
        ideal = sum(1 / math.log2(rank + 2) for rank in range(min(5, len(truth))))
        plain.append((2 * sum(right) / (len(right) + len(truth)), gain / ideal, any(right[:1])))
    assert [*found.values()][:3] == pytest.approx(np.mean(plain, axis=0))


def test_only_enough_folds_are_tested():
    parts = [Split(np.arange(5), np.arange(400))] * 10
    assert [len(part.test) for part in enough_of(parts, 1_000)] == [400] * 3
    assert [len(set(part.test)) for part in enough_of(parts, 100)] == [100]


@pytest.mark.parametrize("method", METHODS)
def test_each_label_has_its_confidence_and_explanations_agree(papers, method):
    found = papers.classify(method=method, top=3, save=True)
    assert found.confidences.nnz < 50 * len(found)
    for n, each in enumerate(found):
        assert set(each.labels) == {f"c{n}", f"c{n + 1}"}
        assert len(each.runners_up) == 2
    assert papers.explain("new0", method).confidences == pytest.approx(found[0].confidences)
    mixed = papers.classify([about("unstored", [4, 7], False), "new0"], method)
    assert [set(each.labels) for each in mixed] == [{"c4", "c7"}, {"c0", "c1"}]


def test_the_live_feed_gives_the_snapshots_labels(store):
    Collection(store).load(documents())
    live, whole = (Collection(store).classify(None, "rules", feed=f) for f in ("live", "snapshot"))
    assert list(live) == list(whole)


def test_workers_give_the_same_labels(neo4j_store, client):
    papers = Collection(neo4j_store)
    papers.load(documents())
    for asked in ({}, {"limit": 4, "save": True}):
        spread = papers.classify(None, "rules", client=client, **asked)
        assert list(spread) == list(papers.classify(None, "rules", **asked))


def test_a_limit_and_a_threshold_override_the_cut(papers, demo):
    for collection in (papers, demo):

        def counts(collection=collection, **asked):
            return {len(each.labels) for each in collection.classify(None, "rules", **asked)}

        assert counts(limit=1) == {1} and counts(limit=2) == {2}
        assert counts(threshold=1.0, save=True) == {0}
        assert counts(threshold=0.0) == {len(collection.info().class_sizes)}
        assert counts(threshold=0.0, limit=2) == {2}
    with pytest.raises(InputError, match="limit must be"):
        papers.classify(limit=0)


def test_a_precision_withholds_the_doubtful_labels(papers):
    found = papers.classify(None, "rules", limit=6, precision=0.99)
    assert {len(each.labels) for each in found} == {2} and 0 < found.threshold < 1


def test_tables_with_confidences_load_again(papers, tmp_path):
    found = papers.classify(None, "rules")
    header, rows = found.table()
    assert header == ["id", "label", "confidence", "confidences"] and own_table(header)
    shares = [*map(float, rows[0][3].split(";"))]
    assert shares == pytest.approx([*found[0].confidences.values()], abs=1e-4)
    papers.export(tmp_path / "all.csv", method="rules", limit=3)
    with open(tmp_path / "all.csv", encoding="utf-8-sig") as file:
        cells = {row["id"]: row["confidences"] for row in csv.DictReader(file)}
    assert (cells["d0"], cells["new0"].count(";")) == ("", 2)
    with evipath.open(tmp_path / "again.evipath") as again:
        again.load(tmp_path / "all.csv")
        assert "confidences" not in dict(again.document("new0").record)


@pytest.mark.parametrize("method", METHODS)
def test_an_evaluation_fits_on_a_screen(papers, method):
    result = papers.evaluate(method, folds=3)
    plain = json.loads(json.dumps(result.to_dict()))
    assert plain["precision_at_1"] > 0.95 and plain["lost"] == {}
    assert plain["tested"] == {"documents": 240, "folds": 3, "of_folds": 3}
    assert [of["recall"] > 0.9 for of in plain["by_frequency"].values()] == [False, True]
    assert len(repr(result).splitlines()) < 24 < 248 < len(result.to_text(True).splitlines())
    assert "Rare against common" in result.to_html()


def test_an_audit_names_the_wrong_label_and_the_missing_one(papers):
    papers.load([about("wrong", [1, 2]), about("short", [3, 4])])
    papers.label("wrong", "c1", "c2", "c7")
    papers.label("short", "c3")
    review = papers.audit(2)
    assert [each.id for each in review.candidates] == ["wrong", "short"]
    assert review.faults == [("c7", ""), ("", "c4")]
    assert own_table(review.table()[0]) == "review"


def test_suggestions_need_no_label(tmp_path):
    with evipath.open(tmp_path / "names.evipath") as papers:
        names = {f"c{n}": f"word{n}x" for n in range(300)}
        papers.load([about(f"d{n}", [n, n + 1], False) for n in range(40)], vocabulary=names)
        listed = papers.suggest(5)
        assert len(listed) == len(papers.suggest(5, check=True)) == 5
        assert all(f"c{each.id[1:]}" in each.predicted.split(";") for each in listed.candidates)


@pytest.mark.filterwarnings("ignore:.*is a new class")
def test_a_check_counts_partly_right_documents(papers):
    papers.load([about(f"more{n}", [n % 7, n % 7 + 1], False) for n in range(200)])
    for each in papers.suggest(20, "rules", check=True).candidates:
        n = int(each.id.removeprefix("new").removeprefix("more")) % 7
        papers.label(each.id, f"c{n}", f"c{n + 1}", f"only{each.id}")
    check = papers.suggest(1, "rules", check=True).estimate
    assert (check.measure, check.accuracy) == ("f1", pytest.approx(0.8, abs=0.05))


@pytest.mark.parametrize("method", METHODS)
def test_papers_get_a_sensible_number_of_mesh_headings(data, tmp_path, method):
    files = "pubmed_xml/pubmed_result.xml", "wos_plaintext/wos_plaintext.txt"
    with evipath.open(tmp_path / "mesh.evipath") as papers:
        papers.load(*(data(f"formats/{name}") for name in files), label="mesh")
        most = max(len(papers.document(id).labels) for id in papers.ids())
        counts = [len(each.labels) for each in papers.classify(method=method)]
    assert 1 <= min(counts) <= max(counts) <= most and np.mean(counts) > 1
