"""The page of an evaluation, where documents have several labels."""

import random

import pytest

import evipath
from evipath.engine.trials import Trial
from evipath.render.pages import evaluation


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """An evaluation, and each document's stored labels and held-out (class, confidence, given)."""
    chance, classes = random.Random(0), [f"a subject with a long name {n:02}" for n in range(30)]
    documents = []
    for n in range(400):
        topics = chance.sample(range(30), 3)
        stored = topics[: chance.choice([2, 3, 3, 3])] + [chance.randrange(30)] * (n % 3 == 0)
        text = " ".join([*(f"topic{t}x" for t in topics), f"own{n}x"])
        labels = tuple({classes[t] for t in stored})
        documents.append(evipath.Document(f"d{n}", {"title": text}, labels=labels))
    collection, held_out, run = evipath.open(tmp_path_factory.mktemp("several") / "s"), [], Trial.of
    collection.load(documents)

    def watched(method, graph, training, parts):
        trial = run(method, graph, training, parts)
        for at, ranks in enumerate(zip(*trial.choice.ranked, trial.choice.given, strict=True)):
            names = training.classes
            ranked = [(names[c], p, given) for c, p, given in zip(*ranks, strict=True) if c >= 0]
            held_out.append(({names[c] for c in trial.labels.row(at)}, ranked))
        return trial

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Trial, "of", watched)
        return collection.evaluate(folds=2), held_out


def test_the_figures_cover_every_label(judged):
    result, held_out = judged
    found = result.diagnosis
    wrong = [[p for c, p, given in of if given and c not in stored] for stored, of in held_out]
    surest = sorted(map(max, filter(None, wrong)), reverse=True)[:20]
    assert len(surest) == 20
    assert [each.confidence for each in found.mistakes] == pytest.approx(surest)

    pairs = [(stored, {c for c, _, given in of if given}) for stored, of in held_out]
    missed = [sum(c in has - got for has, got in pairs if got <= has) for c in found.classes]
    added = [sum(c in got - has for has, got in pairs if has <= got) for c in found.classes]
    assert (found.only_missed, found.only_added) == (missed, added) and sum(missed) and sum(added)

    labels = sum(given or rank < 5 for _, of in held_out for rank, (*_, given) in enumerate(of))
    assert sum(size for size, _, _ in found.calibration) == labels


def test_it_fits_a_phone_and_the_matrix_keeps_its_names(judged, page, tmp_path):
    (tmp_path / "report.html").write_text(evaluation.page(judged[0], None), "utf-8")
    page.set_viewport_size({"width": 400, "height": 700})
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    assert page.inner_text("#confusion").count("none of these") == 2
    box = page.locator(".scroll:has(#confusion)")
    assert box.evaluate("box => (box.scrollTo(9999, 9999), box.scrollLeft && box.scrollTop)")
    frame = box.bounding_box()
    row, column = (page.locator(f"#confusion {part} th").last for part in ("tbody", "thead"))
    assert row.bounding_box()["x"] == pytest.approx(frame["x"], abs=1)
    assert column.bounding_box()["y"] == pytest.approx(frame["y"], abs=1)
