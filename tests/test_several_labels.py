import csv
import json
from itertools import combinations

import pytest

import evipath
from evipath import Collection, Document, InputError, Rules, Scanb
from evipath.engine.evaluation import splits
from evipath.engine.trials import Trial

WORDS = {"a": "apple pear", "b": "barley wheat", "c": "copper zinc"}
LABEL_SETS = [*combinations(WORDS, 1), *combinations(WORDS, 2)]
METHODS = {"lazy": Rules(), "eager": Rules(eager=True), "learned": Scanb(), "split": Scanb("split")}


def about(id, topics, labels=()):
    """Two topics together have a word of their own, as well as those of each."""
    together = [f"{''.join(topics)}{n}" for n in range(2)] if len(topics) > 1 else []
    return Document(id, {"text": " ".join([*map(WORDS.get, topics), *together])}, labels)


DOCUMENTS = [
    *(about(f"d{n}", labels, labels) for n, labels in enumerate(LABEL_SETS * 10)),
    about("both", "ab"),
    about("one", "c"),
]


@pytest.fixture
def path(tmp_path):
    with evipath.open(tmp_path / "several.evipath") as collection:
        collection.load(DOCUMENTS)
    return tmp_path / "several.evipath"


def test_the_store_keeps_several_labels(store):
    collection = Collection(store)
    collection.load(DOCUMENTS)
    assert collection.document("d3").labels == ("a", "b")
    collection.label("one", "c", "a")
    assert set(Collection(store).document("one").labels) == {"a", "c"}
    assert collection.info().class_sizes == {"a": 31, "b": 30, "c": 31}
    for method in ("rules", "scanb"):
        assert set(collection.classify("both", method, feed="live")[0].labels) == {"a", "b"}


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_every_method_gives_as_many_labels_as_fit(path, method):
    with evipath.open(path) as collection:
        predictions = collection.classify(method=method)
        assert set(predictions["both"].labels) == {"a", "b"}
        assert predictions["one"].labels == ("c",)
        assert collection.explain("both", method).labels == predictions["both"].labels
        # These are six texts, ten times each, and `evaluate` keeps copies in one fold.
        graph, training = collection.workspace.snapshot()
        trial = Trial.of(method, graph, training, splits(graph, training))
        scores = collection.evaluate(method)
    micro_f1, _, per_class = trial.f1_scores(training.classes)
    assert micro_f1 == 1
    assert scores.documents == 60
    assert all(each["precision"] == 1 for each in per_class.values())
    assert [each["support"] for each in scores.per_class.values()] == [30, 30, 30]


@pytest.mark.parametrize("method", ["scanb", "rules"])
def test_separate_evidence_for_two_classes_gives_both(path, method):
    document = Document("new", {"text": f"{WORDS['a']} {WORDS['b']}"})
    with evipath.open(path) as collection:
        assert set(collection.classify(document, method)[0].labels) == {"a", "b"}


@pytest.mark.parametrize("method", ["rules", "scanb"])
def test_outputs_hold_every_label_and_the_csv_loads_again(shell, path, tmp_path, method):
    explanation = json.loads(shell("explain", path, "both", "--method", method, "--json")[1])
    assert set(explanation["label"].split(";")) == set(explanation["confidences"]) == {"a", "b"}
    output = tmp_path / "labels.csv"
    assert shell("classify", path, "--method", method, "-o", output)[0] == 0
    written = {row["id"]: row["label"] for row in csv.DictReader(output.read_text().splitlines())}
    assert written == {"both": explanation["label"], "one": "c"}
    assert shell("load", path, output)[0] == 0
    with evipath.open(path) as collection:
        reloaded = collection.document("both")
    assert set(reloaded.labels) == {"a", "b"} and reloaded.fields == DOCUMENTS[-2].fields


@pytest.mark.parametrize("method", ["rules", "scanb"])
def test_classes_keeps_to_those_classes_and_their_documents(shell, path, method):
    options = "--method", method, "--classes", "a,c"
    scores = json.loads(shell("evaluate", path, *options, "--json")[1])
    assert (scores["documents"], list(scores["per_class"])) == (50, ["a", "c"])
    rows = csv.DictReader(shell("classify", path, *options)[1].splitlines())
    assert {row["id"]: row["label"] for row in rows} == {"both": "a", "one": "c"}


def test_an_unknown_class_is_named(path):
    with evipath.open(path) as collection, pytest.raises(InputError, match="class 'z'"):
        collection.evaluate(classes=["a", "z"])


@pytest.mark.parametrize("eager", [False, True])
@pytest.mark.parametrize(
    ("first", "second", "item"),
    [
        ({"R/HEAD": "zinc", "R/BODY": "pear"}, {"R/HEAD": "pear", "R/BODY": "zinc"}, "term"),
        ({"R/BODY": "zinc", "R/TABLE": ""}, {"R/BODY": "zinc", "R/FIGURE": ""}, "path"),
    ],
)
def test_rules_use_a_path_or_a_term_in_a_path(tmp_path, first, second, item, eager):
    def tree(id, fields, *labels):
        return Document(id, fields, labels, elements=dict.fromkeys(fields, 1))

    documents = [tree(f"a{n}", first, "a") for n in range(6)]
    documents += [tree(f"b{n}", second, "b") for n in range(8)]
    with evipath.open(tmp_path / "trees.evipath") as collection:
        collection.load([*documents, tree("asked", first)])
        explanation = collection.explain("asked", Rules(eager=eager))
    nodes = {(n.kind, n.name, n.path) for each in explanation.evidence for n in each.nodes}
    assert explanation.labels == ("a",)
    assert {"term": ("term", "zinc", "R/HEAD"), "path": ("path", "R/TABLE", "")}[item] in nodes


def test_reuters_reaches_its_target(data, shell, tmp_path):
    store = tmp_path / "reuters.evipath"
    loaded = shell("load", store, data("corpora/reuters"), "--text", "TITLE,DATELINE,BODY")
    assert "21,578 documents" in loaded[1]
    classes = "acq,corn,crude,earn,grain,interest,money-fx,ship,trade,wheat"
    scores = shell("evaluate", store, "--method", "scanb", "--classes", classes, "--json")[1]
    assert json.loads(scores)["micro_f1"] >= 0.93
