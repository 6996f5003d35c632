"""The web app, used in Chromium against a real server."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import evipath

DEMO = Path(evipath.__file__).with_name("demo")
expect.set_options(timeout=30_000)


@pytest.fixture
def papers(tmp_path):
    return evipath.open(tmp_path / "papers.db")


@pytest.fixture
def demo(papers):
    papers.load(DEMO)
    return papers


@pytest.fixture
def app(page):
    """The page, which must end with no error of a script and no breach of the content policy."""
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    yield page
    assert faults == []


def shown_id(page):
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    return page.locator("article").get_attribute("data-id")


def answer(page, *keys):
    """Press the keys, wait for the next paper, and give the id of the one that was answered."""
    id = shown_id(page)
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator(f"article[data-id='{id}']")).to_have_count(0)
    return id


def labels_of(papers, id):
    return sorted(papers.document(id).labels)


def test_from_nothing_to_a_download(app, served, papers, tmp_path):
    export = tmp_path / "export.csv"
    rows = "".join(f"p{n},<b>Paper</b> {n},On <i>bees</i> {n}\n" for n in range(6))
    export.write_text(f"id,title,abstract\n{rows}")
    app.goto(served(papers))
    app.locator("input[type=file]").set_input_files(export)
    expect(app.locator("#report")).to_contain_text("6")
    app.get_by_label("New classes").fill("ants\n<u>bees</u>")
    app.get_by_role("button", name="Add classes").click()
    app.get_by_role("link", name="Start labelling").click()
    expect(app.locator("article h1")).to_contain_text("<b>Paper</b>")
    expect(app.locator(".choice .name")).to_have_text(["<u>bees</u>", "ants"])

    first = answer(app, "2")
    assert labels_of(papers, first) == ["ants"]
    second = answer(app, "1")
    assert labels_of(papers, second) == ["<u>bees</u>"]
    answer(app, "u")
    assert labels_of(papers, second) == []
    answer(app, "s")
    answer(app, "n")
    expect(app.locator("#collection")).to_contain_text("2 of 6 papers")

    app.get_by_role("link", name="Download").click()
    with app.expect_download() as download:
        app.get_by_role("button", name="CSV").click()
    lines = download.value.path().read_text().splitlines()
    assert any(line.startswith(first) and "ants" in line for line in lines)


def test_several_labels_with_type_ahead(app, served, demo):
    demo.load(vocabulary=[*(f"topic {n}" for n in range(60)), "zoology"])
    app.goto(served(demo))
    app.get_by_label("Several labels").check()
    first = app.locator(".choice .name").first.inner_text()
    app.keyboard.press("1")
    app.keyboard.press("/")
    app.keyboard.type("zool")
    app.keyboard.press("Enter")
    expect(app.locator("[aria-pressed=true]")).to_have_count(2)
    assert labels_of(demo, answer(app, "Enter")) == [first, "zoology"]


def test_undo_asks_before_it_takes_back_a_load(app, served, demo):
    questions = []
    app.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    app.goto(served(demo))
    app.get_by_role("button", name="Undo").click()
    assert "60 added" in questions[0]
    assert len(demo.ids()) == 60


def test_screening(app, served, demo):
    app.goto(served(demo))
    app.get_by_label("Task").select_option("ecology")
    before = int(app.locator("#progress b").inner_text().split()[0])
    assert labels_of(demo, answer(app, "y")) == ["ecology"]
    assert labels_of(demo, answer(app, "n")) == []
    expect(app.locator("#progress b")).to_have_text(f"{before + 1} found")
    expect(app.get_by_role("img", name="Papers found against papers read")).to_be_visible()


def test_no_gives_the_other_of_two_classes(app, served, demo):
    demo.rename(["astronomy", "genetics", "machine learning"], "other")
    app.goto(served(demo))
    app.get_by_label("Task").select_option("ecology")
    expect(app.get_by_role("button", name="No: other")).to_be_visible()
    assert labels_of(demo, answer(app, "n")) == ["other"]


def test_search_explain_and_standing_on_a_phone(app, served, demo):
    def fits():
        return app.evaluate("document.documentElement.scrollWidth") <= 400

    app.set_viewport_size({"width": 400, "height": 800})
    app.goto(f"{served(demo)}/#/papers")
    app.get_by_role("searchbox").fill("xylophone")
    expect(app.get_by_text("No paper matches")).to_be_visible()
    app.get_by_role("searchbox").fill("beetles")
    app.get_by_role("link", name="Beetles at the forest edge").click()
    expect(app.locator(".abstract mark.for").first).to_be_visible()
    expect(app.frame_locator("iframe").locator("body")).to_contain_text("Beetles")
    assert fits()
    app.go_back()
    expect(app.get_by_role("searchbox")).to_have_value("beetles")
    expect(app.locator(".result").first).to_be_visible()
    assert fits()
    app.get_by_role("link", name="Standing").click()
    expect(app.locator("#accuracy")).to_contain_text("likely between")
    assert fits()


def test_failures_are_shown_and_never_called_saved(app, served, demo, tmp_path):
    (export := tmp_path / "export.jsonl").write_text('{"id": "a", "title": "Bees"}\n{"id": \n')
    app.goto(f"{served(demo)}/#/start")
    app.locator("input[type=file]").set_input_files(export)
    expect(app.get_by_role("alert")).to_contain_text("export.jsonl")
    app.get_by_role("button", name="without the faulty records").click()
    expect(app.locator("#report")).to_be_visible()

    app.get_by_role("link", name="Start labelling").click()
    id = shown_id(app)
    app.context.set_offline(True)
    app.keyboard.press("1")
    expect(app.locator("#notice")).to_contain_text("Not saved")
    assert shown_id(app) == id
    assert labels_of(demo, id) == []
