"""What gives the class away, and the unlabelled documents lack, is no evidence."""

import csv
import random
import warnings

import pytest
from scipy.stats import hypergeom

import evipath
from evipath.engine.leaks import Leaks, _tail
from evipath.support.records import Document

WORDS = [f"word{a}{b}" for a in "abcdefghij" for b in "klmnopqrtu"]
LABELLED = 120


def papers(change=None, count=240):
    """A quarter are included, and their words hardly show it."""
    draw = random.Random(0)
    for at in range(count):
        label = "exclude" if at % 4 else "include"
        row = {"id": f"p{at:03}", "label": label if at < LABELLED else ""}
        row["title"] = " ".join(draw.sample(WORDS, 6))
        row["abstract"] = " ".join(draw.sample(WORDS, 30))
        row["keywords"] = "; ".join(draw.sample(WORDS[:30], 3))
        row["extra"] = " ".join(draw.sample(WORDS[30:50], 3))
        row["why"] = ""
        if change:
            change(row, at)
        yield row


def table(path, rows, columns=None):
    rows = list(rows)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns or list(rows[0]), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def loaded(tmp_path, change=None, name="a", count=240, **options):
    collection = evipath.open(tmp_path / f"{name}.evipath")
    collection.load(table(tmp_path / f"{name}.csv", papers(change, count)), **options)
    return collection


def left_out(collection):
    with warnings.catch_warnings(action="ignore"):
        return collection.workspace.read(lambda edition: edition.leaks())


def reason(row, at):
    if row["label"] == "exclude":
        row["why"] = WORDS[at % 100]


def code(row, at):
    if row["label"]:
        verdict = "green" if row["label"] == "include" else ("red", "amber")[at % 2]
        row["why"] = f"{verdict} {WORDS[at % 100]}"


def tag(row, at):
    if row["label"] == "include":
        row["keywords"] += "; keeper"


def phrase(row, at):
    if row["label"] == "exclude":
        row["extra"] += " wrong outcome" if at % 2 else " wrong design"


def other_database(row, at):
    if row["label"]:
        row["why"] = row["extra"]
        row["keywords"] += "; medline"


def topic_all_found(row, at):
    if row["label"] == "include":
        row["abstract"] += " moss"
        row["keywords"] += "; moss"


@pytest.mark.parametrize(
    ("change", "paths", "places"),
    [
        (reason, ["why"], []),
        (code, ["why"], []),
        (tag, [], ["keywords"]),
        (phrase, [], ["extra"]),
        (None, [], []),
        (other_database, [], []),
        (topic_all_found, [], []),
    ],
)
def test_only_leaks_are_left_out(tmp_path, change, paths, places):
    leaks = left_out(loaded(tmp_path, change))
    assert [path.lstrip("@") for path in leaks.paths] == paths
    assert [path.lstrip("@") for path in dict(leaks.values)] == places


def test_evaluation_is_honest_and_says_why(tmp_path):
    with pytest.warns(match="left out.*in the field 'keywords'.*--text"):
        assert loaded(tmp_path, tag).evaluate(method="scanb").macro_f1 < 0.7


def test_a_named_field_is_kept(tmp_path):
    assert left_out(loaded(tmp_path, code, "b", text=["title", "why"])) == Leaks()
    collection = loaded(tmp_path, code)
    assert left_out(collection)
    collection.load(text=["title", "abstract", "keywords", "extra", "why"])
    assert not left_out(collection)


def test_labels_may_come_later(tmp_path):
    rows, collection = list(papers(tag)), evipath.open(tmp_path / "a.evipath")
    collection.load(table(tmp_path / "a.csv", rows, ["id", "title", "abstract", "keywords"]))
    collection.load(labels=table(tmp_path / "b.csv", rows[:4], ["id", "label"]))
    assert not left_out(collection)
    for row in rows[4:LABELLED]:
        collection.label(row["id"], row["label"])
    assert left_out(collection)


@pytest.mark.filterwarnings("ignore:left out")
@pytest.mark.parametrize("method", ["rules", "scanb"])
@pytest.mark.parametrize("change", [tag, code])
def test_the_feeds_agree(tmp_path, change, method):
    def answers(feed):
        collection = evipath.open(tmp_path / "a.evipath")
        found = collection.classify(["p000", "p001", "p200"], method=method, feed=feed)
        return [(each.label, round(each.confidence, 4)) for each in found], collection

    loaded(tmp_path, change)
    first, (again, collection) = answers("live")[0], answers("live")
    assert collection.workspace.edition.contents.held is None
    assert first == again == answers("snapshot")[0]


@pytest.mark.filterwarnings("ignore:left out")
def test_screening_is_as_without_the_leak(tmp_path):
    leaking, clean = loaded(tmp_path, code), loaded(tmp_path, name="b")
    listed = [[each.id for each in of.suggest(find="include")] for of in (leaking, clean)]
    assert listed[0] == listed[1]


@pytest.mark.parametrize("change", [tag, code, reason])
def test_a_fully_labelled_collection_is_told(tmp_path, change):
    with pytest.warns(match="one field alone gives every class away"):
        loaded(tmp_path, change, count=LABELLED).evaluate(method="scanb")


def test_the_exact_test_is_fishers():
    assert _tail(18, 20, 30, 170) == pytest.approx(hypergeom.sf(17, 200, 30, 20))


@pytest.mark.filterwarnings("ignore:left out")
def test_a_new_document_gains_nothing_by_the_tag(tmp_path, store):
    collection = evipath.Collection(store)
    collection.load(table(tmp_path / "a.csv", papers(tag)))
    fields = {"title": "wordak wordbl", "keywords": "wordam"}
    plain, tagged = Document("x", fields), Document("x", fields | {"keywords": "wordam; keeper"})
    for feed in ("live", "snapshot"):
        first, second = collection.classify([plain, tagged], method="scanb", feed=feed)
        assert (first.label, first.confidence) == (second.label, second.confidence)
    assert "keeper" not in str(collection.explain("p000").evidence)


@pytest.mark.filterwarnings("ignore:left out")
def test_workers_leave_out_the_same(tmp_path, neo4j_store, client):
    collection, ids = evipath.Collection(neo4j_store), ["p000", "p004", "p200"]
    collection.load(table(tmp_path / "a.csv", papers(tag)))
    there = collection.classify(ids, method="rules", client=client)
    here = collection.classify(ids, method="rules", feed="snapshot")
    assert [each.confidence for each in there] == pytest.approx([each.confidence for each in here])
