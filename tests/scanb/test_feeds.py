import pytest
from numpy.testing import assert_allclose

from evipath import Collection, Document, Scanb
from tests.scanb.trees import FIXED, forest

WEIGHTINGS = (*FIXED, "learned")
NEW = Document("new", {"R/HEAD": "w0 w1 unheard", "R/BODY/P/NEW": "w3", "R/BODY/@kind": "x"})


@pytest.mark.parametrize("several", [False, True])
def test_live_equals_snapshot(store, several):
    collection = Collection(store)
    collection.load([*forest(6, several), Document("empty", {})])
    asked = ["d000", "d005", "d007", "empty", NEW]
    for scanb in map(Scanb, WEIGHTINGS):
        expected = collection.classify(asked, scanb, feed="snapshot").confidences
        for target, row in zip(asked, expected, strict=True):
            found = Collection(store).classify(target, scanb, feed="live").confidences[0]
            assert_allclose(found, row, rtol=1e-9, err_msg=f"{scanb}, {target}")


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_an_explanation_adds_up(holding, weighting, several):
    long = Document("long", {"R/BODY": " ".join(f"w{n}" for n in range(12))})
    long.fields |= {"R/HEAD": long.fields["R/BODY"], "R/NOTE": long.fields["R/BODY"]}
    collection, scanb = holding([*forest(7, several), long]), Scanb(weighting)
    for target in ("d000", "d005", NEW, "long"):
        explanation = collection.explain(target, scanb)
        summary, evidence = explanation.summary, explanation.evidence
        by_path = sum(path["share"] for path in summary["paths"].values())
        by_word = sum(each.details["share"] for each in evidence) + summary["unlisted_share"]
        leads = sum(each.contribution for each in evidence) + summary["remainder"]
        assert evidence
        assert by_path + summary["prior"] == pytest.approx(summary["score"])
        assert by_word + summary["prior"] == pytest.approx(summary["score"])
        assert leads + summary["baseline"] == pytest.approx(summary["margin"])
        prediction = collection.classify(target, scanb)[0]
        assert explanation.labels == prediction.labels
        assert explanation.confidence == pytest.approx(prediction.confidence)
    assert summary["unlisted_share"] != 0
