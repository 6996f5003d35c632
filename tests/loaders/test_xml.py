import socket

import pytest
from lxml import etree

from evipath.loaders import xml_file
from evipath.loaders.xpaths import rename, selector
from evipath.support.errors import InputError

PAPERS = """<papers>
<paper id="a" lang="en">Loose <title>On <i>red</i> stars</title>
  <meta><kinds><kind>astro</kind><kind>optics</kind></kinds><year>1999</year></meta>
  <section kind="intro">One</section><section kind="end">Two</section><cites to="b c"/></paper>
<paper id="b"><title>Cells</title><meta><kinds><kind>bio</kind></kinds></meta></paper>
</papers>"""


@pytest.mark.parametrize("record", [None, "paper"])
@pytest.mark.parametrize("root", ["<papers>", '<papers xmlns="urn:a">'])
def test_records_become_paths(load, write, record, root):
    path = write("a.xml", PAPERS.replace("<papers>", root))
    first, second = load(path, record=record, label="meta/kinds", references="cites/@to").documents
    assert (first.id, first.labels, first.title) == ("a", ("astro", "optics"), "On red stars")
    assert first.fields == {
        "@lang": "en",
        "#text": "Loose",
        "title": "On stars",
        "title/i": "red",
        "meta/year": "1999",
        "section": "One\nTwo",
        "section/@kind": "intro\nend",
    }
    assert (first.elements["section"], first.elements["meta"]) == (2, 1)
    assert second.elements == {"title": 1}


@pytest.mark.parametrize("label", ["meta/kinds", "meta/kinds/kind", "//kind", ".//kind/text()"])
@pytest.mark.parametrize("text", [None, ["meta"], ["kind", "title"], ["."], [".//text()"]])
def test_the_label_is_never_evidence(load, write, label, text):
    first = load(write("a.xml", PAPERS), record="paper", label=label, text=text).documents[0]
    assert first.labels == ("astro", "optics")
    assert "astro" not in str(first.fields)
    assert not [path for path in first.elements if "kinds" in path]


def test_a_name_beside_the_code_is_not_text(load, write):
    rows = "".join(
        f'<r id="{n}"><c code="{n % 2}">Name {n % 2}</c><t>word{n}</t></r>' for n in range(6)
    )
    corpus = load(write("a.xml", f"<all>{rows}</all>"), label="c/@code")
    assert corpus.documents[0].fields == {"t": "word0"}


def test_prefixes_and_references(load, write):
    rows = '<r id="1"><t>x</t></r><r id="2" xmlns:dc="urn:d"><dc:s>A</dc:s><to>p1 p2</to></r>'
    path = write("a.xml", f"<all>{rows}</all>")
    first, second = load(path, record="r", label="dc:s", references="to").documents
    assert (first.labels, second.labels, second.references) == ((), ("A",), ("p1", "p2"))


def test_operators_and_functions_are_not_names():
    assert rename("a[@b='c d' and div]/text()|x:y|child::e", str.upper) == (
        "A[@B='c d' and DIV]/text()|x:y|child::E"
    )


def test_records_stream_across_chunks(load, write, monkeypatch):
    monkeypatch.setattr(xml_file, "_CHUNK_BYTES", 7)
    monkeypatch.setattr(xml_file, "MAX_RECORD_BYTES", 100)
    rows = "".join(f'<r id="{n}"><t>w{n}</t></r>\n' for n in range(50))
    path = write("a.xml", f"<all>{rows}</all>")
    assert [d.fields["t"] for d in load(path, record="r").documents] == [f"w{n}" for n in range(50)]
    with pytest.raises(InputError, match="--record"):
        load(path)


def test_a_file_of_sections_is_one_document_named_by_its_stem(load, write):
    text = '<?xml version="1.0" encoding="ISO-8859-1"?><doc><sec n="1">é</sec><sec n="2"/></doc>'
    (document,) = load(write("one.xml", text.encode("latin-1"))).documents
    assert (document.id, document.fields["sec"]) == ("one", "é")


def test_entities_come_from_the_folder_only(load, write, tmp_path):
    (tmp_path / "in/docs").mkdir(parents=True)
    outside = write("outside.ent", "PRIVATE")
    (tmp_path / "in/docs/link.ent").symlink_to(outside)
    write("in/a.dtd", '<!ENTITY % more SYSTEM "b.ent">%more;')
    write("in/b.ent", '<!ENTITY who "Author A">')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        places = [outside, outside.as_uri(), "../../outside.ent", "link.ent", url]
        entities = "".join(f'<!ENTITY e{n} SYSTEM "{at}">' for n, at in enumerate(places))
        body = "<d>&who;&e0;&e1;&e2;&e3;&e4;</d>"
        write("in/docs/d.xml", f'<!DOCTYPE d SYSTEM "../a.dtd" [{entities}]>{body}')
        corpus = load(tmp_path / "in")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert corpus.documents[0].fields == {"#text": "Author A"}
    assert "outside.ent" in corpus.notes[-1]


NESTED = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (f'<!DOCTYPE d [<!ENTITY e0 "ha">{NESTED}]><d>&e9;</d>', {}, "entities expand"),
        ("<d>" * 300 + "</d>" * 300, {}, "256"),
        ('<!DOCTYPE d SYSTEM "gone.dtd"><d>&who;</d>', {}, "gone.dtd"),
        (PAPERS[:-20], {}, "not well-formed"),
        (PAPERS[:-9], {"record": "paper"}, "not well-formed"),
        ("", {}, "not well-formed"),
        (PAPERS, {"record": "Paper"}, "no element"),
        (PAPERS, {"label": "kind"}, "meta/kinds/kind"),
        (PAPERS, {"label": "a["}, "not an XPath"),
        (PAPERS, {"label": "string(meta)"}, "must select"),
        (PAPERS.replace(" id=", " n="), {}, "--id"),
    ],
    ids=range(11),
)
def test_bad_input_is_named(load, write, text, options, message):
    with pytest.raises(InputError, match=message):
        load(write("a.xml", text), **options)


def test_xeps(load, data):
    documents = load(data("corpora/xeps"), label="header/type").documents
    assert len(documents) == 517
    assert len({label for document in documents for label in document.labels}) == 7
    assert not any("header/type" in document.elements for document in documents)


@pytest.mark.parametrize("path", ["a", "a/b", "b/a/b", ".//b", ".//b|.//a", ".//r", "a/@k", "c"])
def test_walking_selects_what_xpath_does(path):
    root = etree.fromstring("<r><a k='1'><b/><a><b/></a><b/></a><b><a><b/></a></b><a><b/></a></r>")
    assert selector(path, ())(root) == root.xpath(path)
