"""An explanation adds up to the margin, and the margin is that of `classify`."""

from dataclasses import replace

import numpy as np
import pytest

from evipath import Document
from evipath.engine.fused.method import Fused
from evipath.engine.fused.settings import CHANNELS
from tests.fused.samples import papers

SHAPES = {
    "paths": {},
    "one path": {"paths": ("body",), "classes": 2},
    "many classes": {"classes": 18},
    "several labels": {"several": True, "classes": 5},
    "no links": {"links": False},
    "no text": {"paths": ()},
}


def targets(documents):
    return [
        *(each.id for each in documents[:15]),
        replace(documents[3], id="new", labels=()),
        replace(documents[5], references=(documents[8].id, documents[5].id)),
        Document("stub01", {"body": "w0x1 w0x1 w1x2"}, references=("d004", "stub00", "nowhere")),
        Document("odd", {"unknown": "w1x1 w1x3 unheard", "title": "w1x1"}),
        Document("empty"),
    ]


def check(collection, documents, method, monkeypatch):
    asked = targets(documents)
    predictions = collection.classify(asked, method)
    several = any(len(each.labels) > 1 for each in documents)
    for target, shares in zip(asked, predictions.confidences, strict=True):
        short = collection.explain(target, method)
        with monkeypatch.context() as patch:
            patch.setattr("evipath.engine.sums.EVIDENCE_LISTED", 10**9)
            whole = collection.explain(target, method)
        for explanation in (short, whole):
            told = explanation.to_dict()
            listed = sum(each["contribution"] for each in told["evidence"])
            total = listed + told["baseline"] + told["remainder"]
            assert total == pytest.approx(told["margin"], abs=1e-4)
        assert short.evidence[:20] == whole.evidence[:20]
        assert all(
            e.kind == "similar" and (e in whole.evidence or abs(e.contribution) < 1e-8)
            for e in short.evidence[20:]
        )

        odds = np.log(shares) - (np.log1p(-shares) if several else 0)
        odds = dict(zip(predictions.classes, odds, strict=True)) | {None: 0}
        assert whole.labels[0] == predictions.classes[shares.argmax()]
        lead = odds[whole.labels[0]] - odds[told["runner_up"]]
        assert told["margin"] == pytest.approx(lead, abs=1e-3)

        # The rules' share for a class with no rule is all that has no item of its own.
        rules = [each for each in whole.evidence if each.kind == "rule"]
        unlisted = told["channels"].get("rules", 0) - sum(each.contribution for each in rules)
        assert told["remainder"] == pytest.approx(unlisted, abs=1e-4)
        if {whole.labels[0], told["runner_up"]} <= {each.label for each in rules}:
            assert unlisted == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_explanations_are_exact(holding, monkeypatch, shape):
    documents = papers(len(shape), **SHAPES[shape])
    check(holding(documents), documents, "fused", monkeypatch)


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("left_out", CHANNELS)
def test_explanations_are_exact_without_a_channel(holding, monkeypatch, left_out, several):
    documents = papers(2, 80, several=several)
    method = Fused(tuple(each for each in CHANNELS if each != left_out))
    check(holding(documents), documents, method, monkeypatch)


def test_every_route_is_made_of_real_links(holding, monkeypatch):
    monkeypatch.setattr("evipath.engine.sums.EVIDENCE_LISTED", 10**9)
    documents = papers()
    collection, ways = holding(documents), set()
    links = {(each.id, cited) for each in documents for cited in each.references}
    for document in documents[:20]:
        for evidence in collection.explain(document.id).evidence:
            if evidence.kind == "document":
                here, route = document.id, evidence.nodes[0].route
                ways.add(tuple(hop.link for hop in route))
                for hop in route:
                    assert ((here, hop.id) if hop.link == "cites" else (hop.id, here)) in links
                    here = hop.id
                assert here == evidence.nodes[0].name != document.id
    assert len(ways) == 6
