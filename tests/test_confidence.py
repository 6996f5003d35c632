import csv
import json

import numpy as np
import pytest

import evipath
from evipath import Document, InputError
from evipath.engine.evaluation import HeldOut, calibration_error, folds_of


def noisy(count, seed=0):
    """Three classes whose words overlap, so that some documents are clear and some are not."""
    random = np.random.default_rng(seed)
    truth = random.integers(3, size=count)
    words = (truth[:, None] * 20 + random.normal(0, 14, (count, 5)).astype(int)) % 60
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    return {f"d{n}": (text, "abc"[truth[n]]) for n, text in enumerate(texts)}


KNOWN = noisy(6000)
HIDDEN = set(list(KNOWN)[3000:])


@pytest.fixture
def papers(tmp_path):
    with evipath.open(tmp_path / "noisy.evipath") as collection:
        collection.load(
            Document(id, {"text": text}, () if id in HIDDEN else (label,))
            for id, (text, label) in KNOWN.items()
        )
        yield collection


def test_calibration_error_is_the_mean_gap_in_each_band():
    confidences = np.array([[0.9, 0.1]] * 3 + [[0.45, 0.55]])
    truth = np.array([[1, 0], [1, 0], [0, 1], [0, 1]], bool)
    error = calibration_error(HeldOut(np.arange(4), confidences, truth))
    assert error == pytest.approx((3 * (0.9 - 2 / 3) + 0.45) / 4)


@pytest.mark.parametrize("method", ["fused", "rules", "scanb"])
def test_a_precision_leaves_the_rest_unsure(papers, method):
    given = [each for each in papers.classify(method=method, precision=0.8) if each.labels]
    assert 100 < len(given) < 2900
    right = np.mean([each.label == KNOWN[each.id][1] for each in given])
    assert right == pytest.approx(0.8, abs=3 * np.sqrt(2 * 0.16 / len(given)))


def test_a_low_precision_labels_everything(papers):
    assert all(each.labels for each in papers.classify(precision=0.3))


def test_the_threshold_does_not_depend_on_what_is_asked(papers):
    everything = papers.classify(precision=0.8)
    for id in ("d3000", "d3001", "d3002"):
        assert papers.classify(id, precision=0.8)[0].labels == everything[id].labels


def test_unsure_documents_have_an_empty_label_and_runners_up(papers, shell):
    code, out, err = shell("classify", papers.store.name, "--precision", 0.9, "--top", 5)
    rows = list(csv.DictReader(out.splitlines()))
    assert code == 0 and "unsure, of 3,000" in err
    assert list(rows[0])[3:] == ["label_2", "confidence_2", "label_3", "confidence_3"]
    assert {row["label"] for row in rows} == {"", "a", "b", "c"}
    for row in rows:
        shares = [float(row[name]) for name in ("confidence", "confidence_2", "confidence_3")]
        assert shares == sorted(shares, reverse=True) and sum(shares) == pytest.approx(1, abs=1e-5)


def test_saving_an_unsure_document_replaces_its_earlier_label(papers):
    unsure = next(each.id for each in papers.classify(precision=0.9) if not each.labels)
    papers.classify(unsure, save=True)
    papers.classify(unsure, save=True, precision=0.9)
    assert json.loads(papers.store.saved_predictions()[unsure])["label"] == ""


@pytest.mark.parametrize("option", [{"precision": 95}, {"precision": float("nan")}, {"top": 0}])
def test_bad_numbers_are_refused(papers, option):
    with pytest.raises(InputError, match=next(iter(option))):
        papers.classify(**option)


def test_audit_finds_a_wrong_label(demo, shell, address):
    right = demo.document("p01").labels[0]
    wrong = next(label for label in demo.info().class_sizes if label != right)
    demo.label("p01", wrong)
    first = next(csv.DictReader(shell("audit", *address)[1].splitlines()))
    assert (first["id"], first["stored"], first["predicted"]) == ("p01", wrong, right)
    assert first["title"]


def test_suggest_lists_close_calls_among_the_unlabelled(papers, shell, tmp_path):
    suggested = papers.suggest(30)
    assert len(suggested) == 30 and {each.id for each in suggested} <= HIDDEN
    assert max(each.confidence for each in suggested) <= 0.51
    assert shell("suggest", papers.store.name, "-n", 3, "-o", tmp_path / "next.csv")[0] == 0
    rows = csv.DictReader((tmp_path / "next.csv").read_text().splitlines())
    assert [row["id"] for row in rows] == [each.id for each in suggested][:3]


def test_on_cora_audit_finds_planted_errors_and_suggestions_beat_chance(data, tmp_path):
    with evipath.open(tmp_path / "cora.evipath") as cora:
        cora.load(data("corpora/cora"))
        truth = {id: cora.document(id).labels for id in cora.ids()}
        links, classes = list(cora.to_networkx().edges), list(cora.info().class_sizes)
        documents = [cora.document(id) for id in truth]
        planted = cora.ids()[::54]
        for id in planted:
            cora.label(id, classes[classes.index(truth[id][0]) - 3])
        assert len({each.id for each in cora.audit(100)} & set(planted)) >= 0.8 * len(planted)

    def accuracy(name, choose):
        folds = folds_of(list(truth), 20)
        with evipath.open(tmp_path / name) as few:
            few.load(
                [
                    Document(d.id, d.fields, () if f else d.labels)
                    for d, f in zip(documents, folds, strict=True)
                ],
                links=links,
            )
            for _ in range(4):
                for id in choose(few):
                    few.label(id, *truth[id])
            return np.mean([each.labels == truth[each.id] for each in few.classify()])

    random = np.random.default_rng(0)
    guided = accuracy("guided", lambda few: [each.id for each in few.suggest(30)])
    blind = accuracy("blind", lambda few: random.choice(few.classify().ids, 30, False).tolist())
    assert guided > blind + 0.01
