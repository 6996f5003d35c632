"""Lost classes, precision for each class, chosen labels and the random check."""

import csv
import json
import warnings

import numpy as np
import pytest
from scipy.stats import binomtest

import evipath
from evipath import Document, InputError
from evipath.engine.evaluation import HeldOut
from evipath.engine.outlook import Outlook
from evipath.engine.samples import wilson_interval
from evipath.engine.thresholds import precise_thresholds
from evipath.support.errors import Notice
from tests.test_confidence import noisy

KNOWN = noisy(2000)


def loaded(path, known, labelled):
    collection = evipath.open(path / "papers.evipath")
    collection.load(
        Document(id, {"text": text}, (label,) if id in labelled else ())
        for id, (text, label) in known.items()
    )
    return collection


def first_of_each(count):
    return {id for c in "abc" for id in [id for id in KNOWN if KNOWN[id][1] == c][:count]}


def accuracy(predictions, known=KNOWN):
    return np.mean([each.label == known[each.id][1] for each in predictions])


@pytest.fixture
def review(tmp_path):
    """Three in a hundred are included, and their words hardly tell."""
    random, known = np.random.default_rng(0), {}
    for n in range(6000):
        included = random.random() < 0.03
        words = random.normal(0.5 * included, 1, 4) * 3
        text = " ".join(f"w{int(word + 50)}" for word in words)
        known[f"d{n}"] = text, "include" if included else "exclude"
    with loaded(tmp_path, known, set(list(known)[:3000])) as papers:
        yield papers, known


def test_a_lost_class_leads_the_text_the_json_and_the_page(review):
    result = review[0].evaluate()
    assert result.micro_f1 > 0.95 and not result.chosen
    assert "include (recall 0.0" in repr(result).splitlines()[0]
    assert list(json.loads(json.dumps(result.to_dict()))["lost"]) == ["include"]
    page = result._repr_html_()
    assert page.index("include (recall") < page.index("Micro-F1")


def test_a_precision_does_not_exclude_the_rare_class(review):
    papers, known = review
    predictions = papers.classify(precision=0.95)
    wanted = [each.label for each in predictions if known[each.id][1] == "include"]
    assert wanted.count("exclude") <= 0.12 * len(wanted)
    assert sum(each.label == "exclude" for each in predictions) > 300


def plain_threshold(confidences, truth, label, precision):
    given, sizes = confidences.argmax(axis=1) == label, truth.sum(axis=0)
    levels = sorted(confidences[given, label])
    for level in levels:
        taken = truth[given & (confidences[:, label] >= level)].sum(axis=0)
        wrong, others = taken.sum() - taken[label], np.arange(len(sizes)) != label
        allowed = (1 - precision) * min(taken.sum(), sizes[others].sum())
        if wrong <= allowed and (taken <= sizes / 2)[others].all():
            return min(level, precision) if level == levels[0] else level
    return np.inf if levels else precision


@pytest.mark.parametrize("seed", range(8))
def test_thresholds_are_those_of_a_plain_search(seed):
    random = np.random.default_rng(seed)
    confidences = random.dirichlet([1.5, 0.3, 0.1], 400)
    nothing = HeldOut(np.empty(0), np.empty((0, 3)), np.empty((0, 3), bool))
    outlook = Outlook(nothing, confidences, np.zeros(400, bool), confidences, False, True)
    precision = random.uniform(0.6, 0.95)
    plain = [plain_threshold(confidences, confidences, label, precision) for label in range(3)]
    assert precise_thresholds(outlook, precision).tolist() == plain


def test_random_labels_are_a_sample_and_each_class_has_the_precision(tmp_path):
    known = noisy(6000)
    with loaded(tmp_path, known, set(list(known)[:3000])) as papers, warnings.catch_warnings():
        warnings.simplefilter("error", Notice)
        result, predictions = papers.evaluate(), papers.classify(precision=0.85, save=True)
        saved = papers.store.saved_predictions()
    assert (result.chosen, result.estimate, result.check, result.lost) == (False, None, None, {})
    for label in "abc":
        given = [each for each in predictions if each.label == label]
        assert accuracy(given, known) == pytest.approx(0.85, abs=0.06)
    assert all(json.loads(saved[each.id])["label"] == each.label for each in predictions)


def test_close_calls_give_an_estimate_that_beats_cross_validation(tmp_path):
    with loaded(tmp_path, KNOWN, first_of_each(20)) as papers:
        for _ in range(6):
            for each in sorted(papers.classify(), key=lambda each: each.confidence)[:30]:
                papers.label(each.id, KNOWN[each.id][1])
        result, true = papers.evaluate(), accuracy(papers.classify())
        with pytest.warns(Notice, match="estimate from chosen labels"):
            given = [each for each in papers.classify(precision=0.8) if each.labels]
    assert result.chosen and "Estimate from chosen labels" in repr(result)
    assert abs(result.estimate.micro_f1 - true) < abs(result.micro_f1 - true)
    assert len(given) > 50 and accuracy(given) > 0.74


@pytest.mark.parametrize("count", [1, 2, 10])
def test_so_many_of_each_class_give_an_estimate(tmp_path, count):
    with loaded(tmp_path, KNOWN, first_of_each(count)) as papers:
        result = papers.evaluate()
    assert result.chosen and 0.3 < result.to_dict()["estimate"]["micro_f1"] < 0.95
    assert result.estimate.documents == len(KNOWN) - 3 * count
    assert "Estimate from chosen labels" in result.to_html()


def test_with_no_labels_evaluate_says_what_to_do(tmp_path):
    with loaded(tmp_path, KNOWN, set()) as papers, pytest.raises(InputError, match="--check"):
        papers.evaluate()


@pytest.mark.filterwarnings("ignore::evipath.support.errors.Notice")
def test_documents_of_another_field_get_no_label(tmp_path):
    random = np.random.default_rng(0)

    def text(topic):
        own, common = random.integers(60, size=12), random.integers(200, size=20)
        return " ".join([*(f"{topic}x{n}" for n in own), *(f"w{n}" for n in common)])

    known = {f"{c}{n}": (text(c), c) for c in "abcd" for n in range(200)}
    known |= {f"z{n}": (text("z"), "z") for n in range(500)}
    with loaded(tmp_path, known, {f"{c}{n}" for c in "abcd" for n in range(50)}) as papers:
        given = [each.id[0] for each in papers.classify(precision=0.9) if each.labels]
    assert given.count("z") <= 25 and len(given) - given.count("z") >= 480


def test_a_check_counts_only_its_own_documents(tmp_path):
    with loaded(tmp_path, KNOWN, set(list(KNOWN)[:400])) as papers:
        for each in sorted(papers.classify(), key=lambda each: each.confidence)[:100]:
            papers.label(each.id, KNOWN[each.id][1])
        assert papers.evaluate().check is None
        before, listed = papers.classify(), papers.suggest(120, check=True)
        assert {each.predicted for each in listed} == {""}
        ids = [each.id for each in listed]
        blank = ids[5::20]
        for id in ids:
            if id not in blank:
                papers.label(id, KNOWN[id][1])
        for each in sorted(papers.classify(), key=lambda each: each.confidence)[:20]:
            if each.id not in blank:
                papers.label(each.id, KNOWN[each.id][1])
        check, again = papers.evaluate().check, papers.suggest(10, check=True)
    assert check.documents == 114
    assert check.low < accuracy(before[id] for id in ids if id not in blank) < check.high
    assert str(check) in again.notes and [each.id for each in again][:6] == blank


def test_the_intervals_of_many_checks_cover_the_accuracy(tmp_path):
    covered = 0
    for draw in range(10):
        known = {f"{draw}{id}": each for id, each in KNOWN.items()}
        (folder := tmp_path / str(draw)).mkdir()
        with loaded(folder, known, set(list(known)[:400])) as papers:
            true = accuracy(papers.classify(), known)
            for each in papers.suggest(60, check=True):
                papers.label(each.id, known[each.id][1])
            check = papers.suggest(1, check=True).estimate
        covered += check.low < true < check.high
    assert covered >= 8


def test_a_check_does_not_see_its_own_labels(tmp_path):
    with loaded(tmp_path, KNOWN, set(list(KNOWN)[:400])) as papers:
        for each in papers.suggest(40, check=True):
            papers.label(each.id, "abc"["abc".index(papers.classify(each.id)[0].label) - 1])
        assert papers.evaluate().check.accuracy < 0.3


def test_a_check_table_loads_back_even_as_the_first_labels(tmp_path):
    with loaded(tmp_path, KNOWN, set()) as papers:
        header, *rows = csv.reader(papers.suggest(100, check=True).to_csv().splitlines())
        filled = [[*row[:-1], KNOWN[row[0]][1] * (n % 25 != 3)] for n, row in enumerate(rows)]
        with (tmp_path / "check.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header, *sorted(filled)])
        papers.load(tmp_path / "check.csv")
        result = papers.evaluate()
    assert result.check.documents == 96 and not result.chosen


@pytest.mark.parametrize(("right", "count"), [(0, 5), (81, 100), (30, 30)])
def test_the_interval_is_wilsons(right, count):
    expected = binomtest(right, count).proportion_ci(method="wilson")
    assert wilson_interval(right, count) == pytest.approx(tuple(expected), abs=1e-6)
