import csv
import io

import networkx as nx
import pandas as pd
import pytest

import evipath
from evipath import Document, InputError


def test_classify_defaults_to_the_unlabelled(demo):
    predictions = demo.classify()
    assert len(predictions) == 12
    assert predictions["p07"].label == "astronomy"
    assert predictions["p26"].label == "ecology"
    frame = predictions.to_frame()
    assert list(frame.columns) == ["id", "label", "confidence"]
    assert list(frame.id) == sorted(frame.id) == predictions.ids
    assert "p07" in repr(predictions)


def test_stored_and_new_documents_mix_in_the_order_given(demo):
    new = Document("new", {"title": "A telescope for distant stars"}, references=("p09",))
    before = demo.info()
    predictions = demo.classify([new, "p26", Document("blank")])
    assert [each.id for each in predictions] == ["new", "p26", "blank"]
    assert [each.label for each in predictions][:2] == ["astronomy", "ecology"]
    assert demo.info() == before


def test_explanations_use_words_and_titles(demo):
    explanation = demo.explain("p07", "rules")
    shown = repr(explanation)
    assert '"telescope"' in shown and '"telescop"' not in shown
    assert "Transits of a warm planet" in shown
    assert explanation.confidence == demo.classify("p07", "rules")[0].confidence
    assert len(explanation.to_frame()) == len(explanation.evidence)


def test_forwarded_links_show_their_route(store):
    papers = evipath.Collection(store)
    papers.load(
        [Document("a", labels=("x",), references=("far",)), Document("b", labels=("y",))],
        [Document("middle", title="The middle"), Document("asked")],
        links=[("asked", "middle"), ("middle", "far")],
    )
    (rule,) = papers.explain("asked", evipath.Rules(degree=2, evidence=("out",))).evidence
    assert rule.text == "cites The middle [middle], which cites [far]"


def test_a_label_counts_at_once(demo):
    new = Document("new", {"title": "quasar"})
    demo.load([Document("q", {"title": "quasar"})])
    demo.label("q", "Genetics")
    assert demo.document("q").labels == ("genetics",)
    assert demo.classify(new, "rules")[0].label == "genetics"
    demo.label("q", "ecology")
    assert demo.classify(new, "rules")[0].label == "ecology"


@pytest.mark.parametrize("feed", ["live", "snapshot"])
def test_only_documents_are_classified(demo, feed):
    with pytest.raises(InputError, match="only the end of a link"):
        demo.classify("ext:principia", "rules", feed=feed)
    with pytest.raises(InputError, match="no document 'p99'"):
        demo.explain("p99", "rules", feed=feed)
    with pytest.raises(InputError, match="must be text"):
        demo.classify([7.5], "rules", feed=feed)


def test_no_labels_is_a_clear_error(store):
    papers = evipath.Collection(store)
    papers.load([Document("a", {"text": "word"})])
    with pytest.raises(InputError, match="no labelled documents"):
        papers.classify()
    with pytest.raises(InputError, match="too few"):
        papers.evaluate()


def test_networkx_round_trip(demo, tmp_path):
    graph = demo.to_networkx()
    assert set(demo.neighbourhood("p07", 2)) == {
        *nx.single_source_shortest_path_length(graph, "p07", 2)
    } - {"p07"}
    copy = evipath.open(tmp_path / "copy.evipath")
    assert copy.load(graph).info == demo.info()
    assert list(copy.classify()) == list(demo.classify())


def test_data_frames_load(store):
    papers = evipath.Collection(store)
    frame = pd.DataFrame({"id": ["007", "7"], "label": ["a", None], "text": ["stars", "a star"]})
    papers.load(frame, links=pd.DataFrame({"source": ["7"], "target": ["007"]}))
    assert papers.dset("Stars") == ["007", "7"]
    assert papers.neighbourhood("007", direction="in") == ["7"]


def test_csv_cells_are_never_formulas(store):
    papers = evipath.Collection(store)
    ids = ["=1+1", "@cmd", "-5", "a;=2", " +x"]
    papers.load([Document("known", labels=("=SUM(A1)",)), *map(Document, ids)])
    rows = list(csv.reader(io.StringIO(papers.classify(ids).to_csv())))[1:]
    assert [row[0] for row in rows] == ["'=1+1", "'@cmd", "-5", "a;'=2", "' +x"]
    assert {row[1] for row in rows} == {"'=SUM(A1)"}


@pytest.mark.parametrize(
    ("corpus", "floor"), [("cora", 0.86), ("citeseer", 0.75), ("pubmed", 0.84), ("m10", 0.84)]
)
def test_rules_reach_their_targets(data, tmp_path, corpus, floor):
    papers = evipath.open(tmp_path / "store.evipath")
    papers.load(data(f"corpora/{corpus}"))
    assert papers.evaluate("rules").micro_f1 >= floor


@pytest.mark.parametrize("feed", ["live", "snapshot"])
def test_a_new_document_takes_the_links_of_its_id_but_never_its_label(demo, feed):
    for id in ("p09", "p26"):
        again = demo.classify([demo.document(id), id], "rules", feed=feed)
        assert again[0] == again[1]
    arrived = demo.classify(Document("ext:principia"), "rules", feed=feed)[0]
    assert arrived.label == "astronomy" and arrived.confidence > 0.9
