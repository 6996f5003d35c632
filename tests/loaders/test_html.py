import itertools
import shutil
from urllib.parse import urljoin

import pytest

from evipath.loaders.urls import Url, plain_id
from evipath.support.errors import InputError

ROOT = Url("", "", "/")


@pytest.fixture
def site(tmp_path, write):
    def site(pages):
        for name, content in pages.items():
            (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            write(f"site/{name}", content)
        return tmp_path / "site"

    return site


def by_id(corpus):
    return {document.id: document for document in corpus.documents}


def test_paths_are_folded(site, load):
    page = """HTTP/1.0 200 OK\r\nServer: x\r\n\r\n<title>A  title</title><style>p {}</style>
    <h1>Top <a href="b.html">one</a></h1><p><b>Y</b>ou<br>see<!-- no --><script>no()</script>
    <td>cell</td><a href="b.html"><h2>two</h2></a></body></html>late"""
    a, b = load(site({"a.html": page, "b.html": ""})).documents
    assert a.fields.pop("body").split() == ["You", "see", "cell", "late"]
    assert a.fields == {
        "title": "A title",
        "headings": "Top one\ntwo",
        "anchors": "one\ntwo",
        "url": "a.html",
    }
    assert a.elements == {"title": 1, "headings": 2, "anchors": 2, "body": 1, "url": 1}
    assert (a.title, b.fields) == ("A title", {"url": "b.html", "linked as": "one\ntwo"})


@pytest.mark.parametrize("packed", [False, True])
def test_classes_and_links_without_folder_names(site, load, tmp_path, packed):
    hrefs = ["../dogs/b%20c.html#x", "../dogs/gone.html", "/all/dogs/sub/", "mailto:a@example.org"]
    page = "".join(f'<a href="{href}">x</a>' for href in [*hrefs, "a.html", "//example.org/"])
    others = ["dogs/b c.html", "dogs/sub/index.html", "Unknown/d.html", "e.html"]
    source = site({"all/cats/a.html": page} | {f"all/{name}": "<p>x" for name in others})
    if packed:
        source = shutil.make_archive(tmp_path / "packed", "zip", source)
    found = by_id(load(source))
    assert {id: document.labels for id, document in found.items()} == {
        "a.html": ("cats",),
        "b c.html": ("dogs",),
        "sub": ("dogs",),
        "d.html": (),
        "e.html": (),
    }
    assert found["a.html"].references == ("b c.html", "gone.html", "sub", "http://example.org")
    assert not any(name in str([d.fields for d in found.values()]) for name in ("cats", "dogs"))
    unlabelled = by_id(load(source, label=""))
    assert unlabelled.keys() == found.keys()
    assert not any(document.labels for document in unlabelled.values())


def test_saved_urls_and_pages_in_two_classes(site, load):
    page = '<base href="/x/"><frameset><frame src="y.html"><frame src="http://u:secret@b.example">'
    pages = {"a/http:^^A.example:80^p^index.html": page, "b/http_^^a.example^p^": "other"}
    corpus = load(site(pages))
    (document,) = corpus.documents
    assert (document.id, document.labels) == ("http://a.example/p", ("a",))
    assert document.references == ("http://a.example/x/y.html", "http://b.example")
    assert corpus.skipped == {"pages found in two class folders": 1}
    assert "http://a.example/p" in corpus.notes[0]


def test_a_single_folder_is_a_class_only_when_asked(site, load):
    source = site({"cats/a.html": "x"})
    corpus = load(source)
    assert corpus.documents[0].labels == () and "--label folder" in corpus.notes[0]
    assert load(source, label="folder").documents[0].labels == ("cats",)


@pytest.mark.parametrize(
    ("data", "body"),
    [
        ("<p>café".encode(), "café"),
        ("<p>café".encode("cp1252"), "café"),
        ("<p>café".encode("utf-16"), "café"),
        ('<meta charset="koi8-r"><p>мир'.encode("koi8-r"), "мир"),
        ("Content-Type: text/html; charset=cp1251\n\nмир".encode("cp1251"), "мир"),
        ('<meta charset="nonsense"><p>café'.encode(), "café"),
        (b"<meta charset=utf-8><p>caf\xc3\xa9 \xff", "café \ufffd"),
        (b"<p>stray \x81", "stray \ufffd"),
        (b"Note: not a header\n\n", "Note: not a header"),
        (b"<font>" * 1000 + b"deep", "deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_body_is_read(write, load, data, body):
    assert load(write("a.html", data)).documents[0].fields["body"] == body


def test_a_page_nested_too_deep_is_reported(write, load):
    corpus = load(write("a.html", "early" + "<div>" * 5000 + "late"))
    assert corpus.documents[0].fields["body"] == "early"
    assert corpus.skipped == {"ends of pages with tags nested over 2,048 deep": 1}


def test_text_keeps_some_paths(write, load):
    path = write("a.html", "<title>t</title>b")
    assert load(path, text=["TITLE"]).documents[0].fields == {"title": "t"}
    with pytest.raises(InputError, match="no path 'h1'"):
        load(path, text=["h1"])


def test_joining_agrees_with_the_standard_library():
    starts = ["", "/", "./", "../", "../../../", "//b.example/", "https://c.example:8/"]
    starts.append("http://d.example/")
    ends = ["", "x", "x/", "x/../y.html", "..", "?q=1", "x/index.html", "x/./y?a#b"]
    for base, start, end in itertools.product(["/", "/p/q", "/p/q/?z"], starts, ends):
        base, href = "http://a.example" + base, start + end
        url = ROOT.join(base).join(href)
        # In two steps, since urljoin leaves ".." in an href that names a host. Browsers do not.
        expected = urljoin(urljoin(base, start), end).partition("#")[0]
        assert f"{url.scheme}://{url.host}{url.path}{url.query}" == expected
        assert plain_id(href) in (None, url.normalised())


def test_webkb(data, load):
    found = by_id(load(data("corpora/webkb/webkb.tar.xz")))
    assert len(found) >= 8240
    assert len({document.labels for document in found.values()}) == 7
    assert sum(id in found for page in found.values() for id in page.references) >= 15_000
