import json
import uuid
from dataclasses import replace
from pathlib import Path

import evipath
from evipath import Document

DEMO = Path(evipath.__file__).with_name("demo")
PICTURE = """
MATCH (a {collection: $c})-[r:PREDICTED|SUPPORTED_BY|REQUIRES|IMPLIES]->(b)
RETURN coalesce(a.id, a.key), type(r), coalesce(b.id, b.key, b.name), properties(r)
"""


def saved(collection):
    return {id: json.loads(text) for id, text in collection.store.saved_predictions().items()}


def picture(store):
    rows = store.server.read(PICTURE, {"c": store.cypher.collection})
    return sorted(json.dumps(list(row), sort_keys=True) for row in rows)


def test_saving_keeps_what_was_predicted_and_replaces_the_earlier(demo):
    explanation = demo.explain("p01", save=True)
    assert saved(demo)["p01"]["evidence"] == explanation.to_dict()["evidence"][:10]
    demo.classify(["p07"], "rules-paper", save=True)
    earlier = saved(demo)
    assert set(earlier) == {"p01", "p07"}
    rows = demo.classify(save=True).to_csv().splitlines()[1:]
    assert {id: each["label"] for id, each in saved(demo).items()} == dict(
        row.split(",")[:2] for row in rows
    )
    assert "p01" not in saved(demo) and saved(demo)["p07"] != earlier["p07"]


def test_saved_predictions_are_never_labels(demo):
    before = demo.classify().to_csv(), demo.info().to_dict()
    demo.classify(save=True)
    fresh = evipath.Collection(demo.store)
    assert (fresh.classify().to_csv(), fresh.info().to_dict()) == before
    assert not fresh.document("p07").labels


def test_a_prediction_outlives_a_reload_but_not_its_document(demo):
    demo.classify(save=True)
    before, document = saved(demo), demo.document("p07")
    demo.load([replace(demo.document("p26"), fields={"title": "Another title"})])
    demo.delete("p07", "p60")
    demo.load([document])
    assert saved(demo) == {id: each for id, each in before.items() if id != "p07"}
    demo.classify(save=True)
    assert set(saved(demo)) == set(before)
    assert "[p60]" in json.dumps(before["p26"]) and "Bird species" not in json.dumps(
        saved(demo)["p26"]
    )


def test_saving_again_leaves_nothing_of_the_earlier_picture(neo4j_store):
    collection = evipath.Collection(neo4j_store)
    collection.load(DEMO)
    collection.classify(save=True)
    first = picture(neo4j_store)
    collection.classify(["p01", "p07"], "rules-paper", save=True)
    assert picture(neo4j_store) != first
    collection.classify(save=True)
    assert picture(neo4j_store) == first


def test_a_rule_finds_its_term_again_after_a_reload(neo4j_store):
    collection = evipath.Collection(neo4j_store)
    stars = [Document(f"s{n}", {"text": "star"}, labels=("sky",) * bool(n)) for n in range(5)]
    collection.load(
        stars + [Document(f"f{n}", {"text": "fish"}, labels=("sea",)) for n in range(4)]
    )
    collection.classify(method="rules", save=True)
    first = picture(neo4j_store)
    assert any('"REQUIRES", "star"' in row for row in first)
    collection.delete(*(each.id for each in stars))
    collection.load(stars)
    collection.classify(method="rules", save=True)
    assert picture(neo4j_store) == first


def test_a_copy_carries_the_evidence_both_ways(neo4j_store, shell, tmp_path):
    source, url, name = evipath.Collection(neo4j_store), neo4j_store.server.url, uuid.uuid4().hex
    source.load(DEMO)
    source.classify(save=True)
    file = tmp_path / "copy.evipath"
    assert shell("load", file, url, "--collection", neo4j_store.cypher.collection)[0] == 0
    assert shell("load", url, file, "--collection", name)[0] == 0
    with evipath.open(file) as embedded, evipath.open(url, collection=name) as back:
        assert saved(embedded) == saved(back) == saved(source) != {}
        assert picture(back.store) == picture(neo4j_store)
