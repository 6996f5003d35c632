"""`suggest(find=...)`, as a reviewer uses it."""

import json

import numpy as np
import pytest
from buscarpy import calculate_h0

import evipath
from evipath.verbs import screening

WANTED = [f"d{at:03}" for at in range(0, 300, 10)]
REST = [f"d{at:03}" for at in range(300) if at % 10]


def written(path, header, rows):
    path.write_text("\n".join([header, *map(",".join, rows)]) + "\n")
    return path


@pytest.fixture
def papers(tmp_path):
    random = np.random.default_rng(0)

    def text(id):
        topic = "otter river fish holt" if id in WANTED else "star orbit comet dust moon ring"
        filler = (f"w{number}" for number in random.integers(0, 80, 8))
        return " ".join([*random.choice(topic.split(), 4), *filler])

    rows = [(id, f"On {id}", text(id)) for id in sorted(WANTED + REST)] + [("blank", "", "")]
    with evipath.open(tmp_path / "papers.db") as collection:
        collection.load(written(tmp_path / "papers.csv", "id,title,abstract", rows))
        yield collection


def ids(review):
    return [each.id for each in review.candidates]


def test_one_find_is_enough_and_all_are_listed_but_the_skipped(papers):
    papers.label(WANTED[0], "include")
    assert set(ids(papers.suggest(10, find="include"))) <= set(WANTED)
    papers.label(REST[0], none=True)
    papers.label(REST[1], "exclude")
    papers.label(WANTED[1], skip=True)
    review = papers.suggest(1000, find="Include")
    assert set(ids(review)[:10]) <= set(WANTED[2:])
    assert set(ids(review)) == {*WANTED[2:], *REST[2:], "blank"}
    assert len(review) == 297 and ids(review)[-1] == "blank"
    assert [each.predicted for each in (review[0], review[-2])] == ["include", ""]
    assert review[0].abstract and review[-2].abstract
    assert (review.stopping.found, review.stopping.read, review.stopping.left) == (1, 3, 298)
    assert json.loads(json.dumps(review.stopping.to_dict()))["curve"] == [[0, 0], [1, 1], [3, 1]]


def test_before_any_find_the_name_leads(papers, tmp_path):
    assert set(ids(papers.suggest(30, find="river otters"))) == set(WANTED)
    assert len(papers.suggest(1000, find="unheard")) == 301
    names = [("K1", "Mustelids", "otters and their fish")]
    papers.load(vocabulary=written(tmp_path / "names.csv", "id,name,description", names))
    for find in ("K1", "mustelids"):
        review = papers.suggest(20, find=find)
        assert set(ids(review)) <= set(WANTED) and review.stopping.find == "K1"


@pytest.mark.parametrize("slip", ["inclde", "included", "incl"])
def test_a_slip_is_pointed_out(papers, slip):
    papers.label(WANTED[0], "include")
    assert "Did you mean 'include'?" in papers.suggest(find=slip).notes


def test_reading_from_the_top_ends_as_buscarpy_says(papers):
    papers.label(WANTED[0], "include")
    read = [1]
    while not (review := papers.suggest(25, find="include", recall=0.9)).stopping.stop:
        assert any("Keep reading" in note for note in review.notes)
        for id in ids(review):
            papers.label(id, "include" if id in WANTED else "exclude")
            read.append(int(id in WANTED))
    assert sum(read) == 30 and len(read) < 220
    assert review.stopping.p_value == pytest.approx(calculate_h0(np.array(read), 301, 0.9))
    assert any("You can stop" in note for note in review.notes)


@pytest.mark.parametrize("is_sorted", [False, True])
def test_a_sorted_table_does_not_stop_the_search(papers, tmp_path, is_sorted):
    order = [id for pair in zip(REST, WANTED[:20], strict=False) for id in pair] + REST[20:200]
    rows = [(id, "include" if id in WANTED else "exclude") for id in order]
    rows.sort(key=lambda row: is_sorted and row[1] == "exclude")
    papers.load(written(tmp_path / "labels.csv", "id,label", rows))
    review = papers.suggest(find="include", recall=0.8)
    assert review.stopping.stop != is_sorted
    assert any("sorted by decision" in note for note in review.notes) == is_sorted


def test_labels_of_a_source_have_no_order(papers, tmp_path):
    rows = [(f"a{at:03}", "otter" if at < 40 else "moon", "yn"[at >= 40]) for at in range(900)]
    papers.load(written(tmp_path / "old.csv", "id,abstract,label", rows))
    stopping = papers.suggest(find="y").stopping
    assert (stopping.found, stopping.unordered, stopping.p_value) == (40, 900, 1)


def test_the_space_is_kept_until_a_text_changes(papers, tmp_path, monkeypatch):
    made, make = [], screening.space_of
    monkeypatch.setattr(screening, "space_of", lambda *parts: made.append(1) or make(*parts))
    papers.suggest(find="include")
    papers.label(WANTED[0], "include")
    first = papers.suggest(find="include")
    with evipath.open(tmp_path / "papers.db") as again:
        assert again.suggest(find="include").candidates == first.candidates
    assert len(made) == 1
    papers.load(written(tmp_path / "more.csv", "id,abstract", [("blank", "otter river fish holt")]))
    assert "blank" in ids(papers.suggest(30, find="include")) and len(made) == 2


@pytest.mark.parametrize("texts", [["otter"], ["", ""], ["otter", "moon", "star"], ["a b"] * 3])
def test_tiny_collections(tmp_path, texts):
    rows = [(f"d{at}", text, "") for at, text in enumerate(texts)]
    with evipath.open(tmp_path / "tiny.db") as tiny:
        tiny.load(written(tmp_path / "tiny.csv", "id,title,abstract", rows))
        for at in range(len(texts)):
            review = tiny.suggest(find="yes")
            assert len(review) == len(texts) - at
            assert all(0 <= each.confidence <= 1 for each in review.candidates)
            tiny.label(f"d{at}", "no" if at else "yes")
        assert tiny.suggest(find="yes").stopping.stop


@pytest.mark.parametrize("options", [{"find": " "}, {"recall": 95}, {"confidence": 1}])
def test_bad_options_are_named(papers, options):
    with pytest.raises(evipath.InputError, match=next(iter(options))):
        papers.suggest(**{"find": "include"} | options)


def test_references_help_on_a_real_review(data):
    from benchmarks import screening as benchmark

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(benchmark, "STOPPING_DRAWS", 3)
        figures = benchmark.measured(data("corpora/reviews/Sep_2021"))
    assert figures["ours"] < 0.86 * figures["peer"]
    assert figures["interface"][0] == pytest.approx(figures["inner"])
    assert figures["recalls"].min() >= 0.95
