"""Any class against any rival, and each of several labels on its own."""

import json
from math import log

import pytest

import evipath
from evipath import Collection, Document, InputError
from tests.conftest import DEMO
from tests.test_pages import visit
from tests.test_several_labels import DOCUMENTS, WORDS, about

METHODS = ["fused", "scanb", "rules"]


@pytest.fixture
def several(tmp_path):
    with evipath.open(tmp_path / "several") as collection:
        collection.load(DOCUMENTS)
        yield collection


@pytest.fixture
def single(tmp_path):
    with evipath.open(tmp_path / "single") as collection:
        collection.load(DEMO)
        yield collection


def total(account):
    listed = sum(each["contribution"] for each in account["evidence"])
    return account["baseline"] + account["remainder"] + listed


def log_odds(confidence):
    return log(confidence / (1 - confidence))


@pytest.mark.parametrize("method", METHODS)
def test_each_label_has_its_own_account(several, method):
    why = several.explain("both", method)
    accounts = why.to_dict()["accounts"]
    assert [each["label"] for each in accounts] == list(why.labels) and len(accounts) == 2
    for account in accounts:
        label = account["label"]
        alone = several.explain("both", method, for_=label).to_dict()
        assert account["evidence"] == alone["evidence"]
        assert f"{label}: confidence {account['confidence']:.3f}" in repr(why)
        frame = why.to_frame().query("explains == @label")
        assert list(frame.text) == [each["text"] for each in account["evidence"]]
        if method == "rules":
            assert frame.contribution.sum() == account["votes"][label] > 0
        else:
            assert total(account) == pytest.approx(account["margin"], abs=1e-4)
            assert account["margin"] == pytest.approx(log_odds(account["confidence"]), abs=1e-4)


@pytest.mark.parametrize("method", ["fused", "scanb"])
def test_a_class_that_is_not_given_and_a_rival(several, single, method):
    absent = several.explain("both", method, for_="C")
    assert absent.label == "c" and set(absent.given) == {"a", "b"} and "Not given" in repr(absent)
    assert total(absent.to_dict()) == pytest.approx(log_odds(absent.confidence), abs=1e-4)
    for account in several.explain("both", method, against="c").to_dict()["accounts"]:
        lead = log_odds(account["confidence"]) - log_odds(absent.confidence)
        assert total(account) == pytest.approx(lead, abs=1e-4)

    best = single.explain("p07", method)
    for label in set(single.info().class_sizes) - {best.label}:
        other = single.explain("p07", method, for_=label.upper())
        assert other.summary["runner_up"] == best.label
        lead = log(best.confidence / other.confidence)
        assert total(other.to_dict()) == pytest.approx(-lead, abs=1e-4)
        assert total(single.explain("p07", method, against=label).to_dict()) == pytest.approx(
            lead, abs=1e-4
        )


def test_the_command_takes_names_and_refuses_what_it_cannot_answer(several, shell, tmp_path):
    (tmp_path / "names.csv").write_text("id,name\na,Fruit\nb,Grain\nc,Base metals\n")
    path = several.store.name
    assert shell("load", path, "--vocabulary", tmp_path / "names.csv")[0] == 0
    asked = "--for", "base METALS", "--against", "fruit", "--json"
    found = json.loads(shell("explain", path, "both", *asked)[1])
    assert (found["label"], found["name"], found["runner_up"]) == ("c", "Base metals", "a")
    with pytest.raises(InputError, match="no class 'wool'"):
        several.explain("both", for_="wool")
    with pytest.raises(InputError, match="name another"):
        several.explain("one", against="c")


@pytest.mark.parametrize("method", METHODS)
def test_one_class_is_judged_against_the_documents_that_lack_it(several, method):
    for document, label in ("both", "a"), (about("new", "bc"), "not a"):
        why = several.explain(document, method, classes=["a"])
        assert why.label == label and why.confidence < 1 and why.evidence


def test_saving_keeps_each_label_and_never_predicts_a_class_for_being_asked(store):
    collection = Collection(store)
    collection.load(DOCUMENTS)
    for asked, explained in (None, {"a", "b"}), ("c", {"c"}):
        collection.explain("both", "scanb", for_=asked, save=True)
        saved = json.loads(store.saved_predictions()["both"])
        assert set(saved["confidences"]) == {"a", "b"}
        assert {each["label"] for each in saved["accounts"] if each["evidence"]} == explained
        if hasattr(store, "cypher"):
            query = "MATCH ({collection: $c})-[s:SUPPORTED_BY]->() RETURN s.explains"
            rows = store.server.read(query, {"c": store.cypher.collection})
            assert {row[0] for row in rows} == explained


@pytest.mark.parametrize("width", [1400, 400])
def test_the_page_shows_the_chosen_label(several, page, tmp_path, width):
    filler = " lorem ipsum" * 400
    document = Document("new", {"text": filler.join([WORDS["a"], f" {WORDS['b']} ab0 ab1"])})
    why = several.explain(document, "scanb")
    why.to_html(tmp_path / "why.html")
    page.set_viewport_size({"width": width, "height": 600})
    visit(page, tmp_path / "why.html")
    assert len(why.accounts) == 2 and len(page.inner_text(".text")) < 500
    for at, account in enumerate(why.accounts):
        page.locator("#labels input").nth(at).check()
        assert f"{account.label} with confidence {account.confidence:.3f}" in page.inner_text(
            "#verdict"
        )
        marked = page.locator("mark.for:visible").all_inner_texts()
        assert set(WORDS[account.label].split()) <= set(marked)
        page.locator("#contributions button").first.press("Enter")
        assert page.inner_text(".chosen .number") == f"{account.evidence[0].contribution:+.3f}"
        box = page.locator("#graph").bounding_box()
        assert box["y"] >= 0 and box["y"] + box["height"] <= 601
        assert page.evaluate("graph.zoom()") == 1


@pytest.mark.parametrize("method", METHODS)
def test_hundreds_of_classes_are_explained_as_they_are_given(tmp_path, method):
    def on(id, topics, labelled=True):
        text = " ".join(f"word{topic}x" for topic in topics)
        return Document(id, {"text": text}, tuple(f"c{t}" for t in topics if labelled))

    with evipath.open(tmp_path / "wide") as collection:
        collection.load([on(f"d{n}", {n % 250, n * 7 % 249, n // 3}) for n in range(750)])
        new = on("new", [3, 77, 140], labelled=False)
        why, absent = collection.explain(new, method), collection.explain(new, method, for_="C9")
        assert why.labels == collection.classify(new, method)[0].labels == tuple(absent.given)
    assert len(why.accounts) > 1 and absent.confidence < min(why.confidences.values())
    for account in [] if method == "rules" else why.to_dict()["accounts"] + [absent.to_dict()]:
        assert total(account) == pytest.approx(account["margin"], abs=1e-3)
