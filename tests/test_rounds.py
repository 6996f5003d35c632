"""Rounds of labelling: tables to fill in, marks, and search."""

import json
import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import evipath
from evipath.answers import Predictions, Review
from evipath.results.predictions import Scores
from evipath.support.marks import own_table
from evipath.verbs.review import candidates
from tests.conftest import DEMO


def table_of(papers, ids):
    graph, training = papers.workspace.snapshot()
    rows = np.array([graph.row(id) for id in ids])
    return Review(candidates(papers.store, graph, training, rows, np.empty((len(ids), 0)), True))


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("as_labels", [False, True])
def test_a_filled_table_loads_in_its_order(demo, tmp_path, ending, as_labels):
    ids, path = ["p45", "p07", "p37", "p04", "p15"], tmp_path / f"round.{ending}"
    review, text = table_of(demo, ids), demo.document("p07").fields
    assert review.table()[1][1][-2:] == (text["abstract"], "") and "abstract" not in repr(review)
    review.to_file(path)
    frame = pd.read_csv(path) if ending == "csv" else pd.read_excel(path)
    frame["label"] = ["None of these", "Astronomy", "SKIP", "ecology", ""]
    getattr(frame, "to_csv" if ending == "csv" else "to_excel")(path, index=False)
    for _ in range(2):
        demo.load(labels=path) if as_labels else demo.load(path)
    stored = [demo.store.labellings(ids)[id] for id in ids]
    assert [of.mark or of.labels for of in stored] == [
        "none", ("astronomy",), "skipped", ("ecology",), (),
    ]  # fmt: skip
    assert np.diff([of.turn for of in stored[:4]]).tolist() == [1, 1, 1]
    assert demo.document("p07").fields == text


def test_a_class_may_be_called_none(demo):
    demo.label("p04", "None")
    demo.load(table_of(demo, ["p45"]).to_frame().assign(label="none"))
    assert demo.document("p45").labels == ("None",)


def test_a_column_of_the_users_own_still_counts(demo):
    demo.load(table_of(demo, ["p45"]).to_frame().assign(category="genetics"))
    assert demo.document("p45").labels == ("genetics",)


def test_marks(demo, shell, address):
    assert shell("label", *address, "p45", "--none")[1] == "p45: none of these\n"
    assert shell("label", *address, "p37", "--skip")[1] == "p37: skipped\n"
    assert shell("label", *address, "p37", "ecology", "--skip")[0] == 1
    assert demo.label("p01", skip=True) == demo.document("p01").labels == ("ecology",)
    demo.label("p45", skip=True)
    demo.load(DEMO)
    assert (demo.info().none, demo.info().skipped) == (1, 1)
    assert {"p37", "p45"} & set(demo.classify().ids) == {"p37"}
    (entry,) = [each for each in demo.export() if each.id == "p45"]
    assert (entry.labels, entry.origin) == ((), "person")


def test_the_note_shows_only_where_it_is_needed(demo):
    given = ["a", "b"], ["x"], Scores(np.zeros((2, 1), int), *np.ones((2, 2, 1)))
    assert "note" not in Predictions(*given, unlike=[False, False]).table()[0]
    header, rows = Predictions(*given, unlike=[False, True]).table()
    assert [row[-1] for row in rows] == ["", "none of these"] and own_table(header) == "predictions"
    why = demo.explain("p07")
    why = replace(why, summary=why.summary | {"unlike": True})
    assert "resembles no class" in repr(why) and "resembles no class" in why.to_html()


@pytest.mark.parametrize("words", ["galaxies", "neural networks learning", "forest species zzz"])
def test_search_ranks_as_plain_bm25_does(demo, words):
    analyser = demo.workspace.analyser()
    counts = {
        id: Counter(t for path, text in of.fields.items() for t, _ in analyser.terms(path, text))
        for id, of in demo.store.documents().items()
    }
    terms = {term for term, _ in analyser.terms("", words)}
    found = {id: of for id, of in counts.items() if terms & of.keys()}
    mean = sum(of.total() for of in found.values()) / len(found)

    def merit(id):
        score, of = 0, found[id]
        for term in terms & of.keys():
            holders = sum(term in each for each in found.values())
            rarity = math.log(1 + (len(counts) - holders + 0.5) / (holders + 0.5))
            score += rarity * of[term] / (of[term] + 1.2 * (0.25 + 0.75 * of.total() / mean))
        return -len(terms & of.keys()), -round(score, 9), id

    assert [each.id for each in demo.search(words, 100)] == sorted(found, key=merit)
    assert demo.workspace.edition.contents.held is None


def test_search_as_a_command(demo, shell, address, tmp_path):
    (match,) = json.loads(shell("search", *address, "reed", "soil", "-n", 1, "--json")[1])[
        "matches"
    ]
    assert (match["id"], match["stored"]) == ("p01", "ecology") and "reed" in match["snippet"]
    assert "No document" in shell("search", *address, "zzz")[2]
    with pytest.raises(evipath.InputError, match="no word"):
        demo.search("the")
    shell("search", *address, "soil", "-o", tmp_path / "found.csv")
    assert demo.load(tmp_path / "found.csv").replaced == 0
