"""Copies never give each other's labels away; test sets, years and intervals."""

import csv
import random
from dataclasses import replace

import numpy as np
import pytest

import evipath
from evipath import Document, InputError
from evipath.engine import copies

WORDS = [f"w{a}{b}{c}o" for a in "bcdfghkmp" for b in "aiou" for c in "bcdfghkmpx"]


def papers(count=400, prefix="d", seed=0):
    """Two classes whose words overlap so much that some are got wrong."""
    draw, made = random.Random(seed), []
    for at in range(count):
        words = draw.sample(WORDS[60:], 24) + draw.sample(WORDS[at % 2 * 20 :][:40], 2)
        made.append(Document(f"{prefix}{at}", {"text": " ".join(words)}, ("ab"[at % 2],)))
    return made


def near_copy(paper):
    text = paper.fields["text"].split(maxsplit=1)[1] + " preprint"
    return replace(paper, id=f"copy of {paper.id}", fields={"text": text})


def holding(folder, name, documents):
    collection = evipath.open(folder / name)
    collection.load(documents)
    return collection


@pytest.fixture
def twice(tmp_path):
    unlabelled = [replace(each, labels=()) for each in papers(600, "u", 1)]
    return holding(tmp_path, "twice", [*papers(), *map(near_copy, papers()), *unlabelled])


def accuracy(predictions):
    given = [each for each in predictions if each.labels]
    return np.mean([each.label == "ab"[int(each.id[-1]) % 2] for each in given])


def test_copies_are_those_that_plain_sets_find(tmp_path):
    short = [Document(f"e{at}", {"text": "Editorial"}) for at in range(2)]
    documents = [*papers(60), *map(near_copy, papers(30)), *short]
    graph = holding(tmp_path, "store", documents).workspace.snapshot()[0]
    terms = [set(graph.feature_terms[graph.features.row(row)]) for row in range(graph.size)]

    def alike(one, other):
        return len(one) >= 2 and len(one & other) >= 0.75 * len(one | other)

    expected = [
        next(at for at, other in enumerate(terms) if at == row or alike(own, other))
        for row, own in enumerate(terms)
    ]
    assert copies.originals_of(graph).tolist() == expected
    assert len(set(expected)) == 62


@pytest.mark.parametrize("method", ["fused", "scanb", "rules"])
def test_copies_do_not_raise_the_figures(twice, method):
    doubled = twice.evaluate(method)
    assert doubled.copies == 400
    assert doubled.micro_f1 < accuracy(twice.classify(method=method)) + 0.04 < 0.95
    low, high = doubled.interval
    margin = 1.96 * (doubled.micro_f1 * (1 - doubled.micro_f1) / 400) ** 0.5
    assert low < doubled.micro_f1 < high and (high - low) / 2 == pytest.approx(margin, rel=0.15)


def test_copies_do_not_lower_the_precision(twice):
    beside = accuracy(twice.classify(precision=0.95))
    twice.delete(*(f"copy of d{at}" for at in range(400)))
    assert beside > accuracy(twice.classify(precision=0.95)) - 0.01


def test_a_labelled_copy_is_judged_without_its_original(twice):
    for prefix in "d", "copy of d":
        found = twice.classify([f"{prefix}{at}" for at in range(400)])
        assert accuracy(found) < accuracy(twice.classify()) + 0.04
        assert twice.explain(found[3].id).confidence == pytest.approx(found[3].confidence)


def table(path, documents, **columns):
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "label", "text", *columns])
        for at, each in enumerate(documents):
            more = (column(at) for column in columns.values())
            rows.writerow([each.id, each.labels[0], each.fields["text"], *more])
    return path


def test_a_test_set_of_ones_own(store, tmp_path):
    collection, tested = evipath.Collection(store), papers(50, "t", 2)
    collection.load(table(tmp_path / "train.csv", papers(100)))
    by_file = collection.evaluate(test=table(tmp_path / "test.csv", tested))
    assert (by_file.documents, by_file.learnt_from, len(collection.ids())) == (50, 100, 100)
    collection.load([replace(each, labels=()) for each in tested])
    assert by_file.micro_f1 == pytest.approx(accuracy(collection.classify()))
    (tmp_path / "truth.csv").write_text("id,label\nt0,a\nt1,b\nt2,a\n")
    assert collection.evaluate(test=tmp_path / "truth.csv").documents == 3
    assert collection.evaluate(test=["d1", "d2"]).learnt_from == 98
    with pytest.raises(InputError, match="not stored: nobody"):
        collection.evaluate(test=["nobody"])


def test_a_split_by_year(tmp_path, shell):
    source = table(tmp_path / "years.csv", papers(100), year=lambda at: 2000 + at // 10)
    collection = holding(tmp_path, "store", source)
    said = shell("evaluate", tmp_path / "store", "--since", "2007")[1]
    assert "on 30 labelled documents" in said and "from 70 other documents" in said
    with pytest.raises(InputError, match="from 2000 to 2009"):
        collection.evaluate(since=2015)
