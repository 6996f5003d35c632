from dataclasses import replace

import pytest

import evipath
from tests.conftest import DEMO

MARKUP = '</script><img src=x onerror="window.ran=1"> <b>&amp;'


@pytest.fixture
def marked(tmp_path):
    """The demo, with markup in every title and class."""
    plain, collection = evipath.open(tmp_path / "plain"), evipath.open(tmp_path / "marked")
    plain.load(DEMO)
    documents = [
        replace(
            each,
            title=MARKUP + each.title,
            fields=each.fields | {"title": MARKUP + each.title},
            labels=tuple(f"<i>{label}" for label in each.labels),
        )
        for each in map(plain.document, plain.ids())
    ]
    collection.load(documents, links=list(plain.to_networkx().edges))
    return collection


def visit(page, path):
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    page.on("request", lambda asked: asked.url != path.as_uri() and problems.append(asked.url))
    page.goto(path.as_uri())
    assert not problems
    assert page.locator("img, i").count() == 0


@pytest.mark.parametrize("method", ["fused", "rules", "scanb"])
def test_an_explanation(method, marked, page, shell, tmp_path):
    path, why = tmp_path / "why.html", marked.explain("p07", method)
    assert shell("explain", marked.store.name, "p07", "-m", method, "--html", path)[0] == 0
    visit(page, path)
    assert page.inner_text("h1").startswith(MARKUP)
    groups = {frozenset(node[:2] for node in each.nodes) or each.text for each in why.evidence}
    assert page.locator("#contributions tr").count() == min(len(groups), 40)
    words = {node.caption for each in why.evidence for node in each.nodes if node.kind == "term"}
    marks = {text.lower() for text in page.locator("mark").all_inner_texts()}
    assert marks & words
    drawn = page.evaluate("graph.nodes().map(node => node.data('whole'))")
    hops = {hop.id for each in why.evidence[:40] for node in each.nodes for hop in node.route}
    assert all(any(f"[{id}]" in text or text == id for text in drawn) for id in hops)
    page.click("#contributions tr")
    assert 0 < page.evaluate("graph.nodes('.faded').length") < len(drawn)
    assert page.inner_text("#detail") == page.inner_text("#contributions button")


@pytest.mark.parametrize("method", ["fused", "rules", "scanb"])
def test_an_evaluation(method, marked, page, shell, tmp_path):
    path = tmp_path / "report.html"
    marked.label("p01", "<i>wrong")
    assert shell("evaluate", marked.store.name, "-m", method, "--html", path)[0] == 0
    visit(page, path)
    result = marked.evaluate(method)
    counts = [int(text or 0) for text in page.locator("#confusion td").all_inner_texts()]
    assert sum(counts) == result.documents
    assert sum(counts[:: len(result.diagnosis.classes) + 1]) / sum(counts) == result.micro_f1
    assert page.locator("svg:has(circle)").count() == 2
    assert "links" in page.inner_text("#gains")
    assert MARKUP in page.inner_text("#mistakes")


def test_both_show_in_a_notebook(marked, page, tmp_path):
    path = tmp_path / "notebook.html"
    new = evipath.Document("new", {"title": "A cold planet"})
    path.write_text(marked.explain(new)._repr_html_() + marked.evaluate()._repr_html_(), "utf-8")
    visit(page, path)
    page.frames[1].wait_for_selector("#graph canvas")
    assert "Confusion matrix" in page.frames[2].inner_text("body")


def test_a_page_never_replaces_the_store_nor_comes_back_as_a_document(marked, tmp_path):
    with pytest.raises(evipath.InputError, match="the store itself"):
        marked.explain("p07").to_html(marked.store.name)
    (tmp_path / "more.csv").write_text("id,text\nnew,a planet\n")
    marked.explain("p07").to_html(tmp_path / "why.html")
    assert marked.load(tmp_path).added == 1
