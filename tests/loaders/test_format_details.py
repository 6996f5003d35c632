import pytest

from evipath import InputError
from evipath.loaders import refusals, sources
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions


@pytest.fixture
def read(tmp_path):
    def of(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return sources.read([path], LoadOptions(**options))

    return of


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("Record #1 of 1\nID: CN-1\nTI: Peat, and fire\n", "Cochrane"),
        ("__label__bog Peat fires\n", "fastText"),
        ("RT Journal Article\nSR Print(0)\nT1 Peat\n", "RefWorks"),
        ("Database: Embase\nSearch Strategy:\n1 peat (3)\n\n<1>\nTitle\n  Peat\n", "Ovid"),
        ("Scopus\nEXPORT DATE: 1 May 2020\n\nReed A.\nPeat\n", "Scopus"),
        ("1. Bog Notes. 2001;3:4.\n\nPeat.\n\nPMID: 77\n", "PubMed"),
        ("00714cam a2200205 a 4500001000900000\x1e", "binary MARC"),
        ("=LDR  00714cam\n=245  10$aPeat\n", "MarcEdit"),
        ('<?xml version="1.0"?><modsCollection><mods/></modsCollection>', "MODS"),
        ('<rdf:RDF xmlns:z="http://www.zotero.org/namespaces/export#"/>', "Zotero RDF"),
        ('{"search-results": {"entry": []}}', "Scopus"),
        ('[{"name": "Peat"}]', "JSON list"),
    ],
)
def test_other_formats_are_refused_by_name(content, name, read):
    with pytest.raises(InputError, match=f"this is .*{name}.*, which is not read; "):
        read("export.txt", content)


@pytest.mark.parametrize(
    ("file", "name"), [("a.enl", "EndNote library"), ("a.docx", "Word"), ("a.pdf", "PDF")]
)
def test_libraries_and_documents_have_names_too(file, name, tmp_path):
    (tmp_path / file).write_bytes(b"\1\2")
    with pytest.raises(InputError, match=f"{name}.*RIS"):
        refusals.refuse_by_name(InputFile.at(tmp_path / file))


def test_refused_xml_is_read_where_the_options_name_its_elements(read):
    mods = '<modsCollection><mods ID="a"><title>Peat</title></mods></modsCollection>'
    assert [each.id for each in read("a.xml", mods, record="mods").documents] == ["a"]


def feed(entry):
    classes = ["bog", "bog", "dune", "dune"]
    inner = (
        f"<entry><id>{at}</id><title>Paper {at}</title>{entry.format(name, at)}</entry>"
        for at, name in enumerate(classes)
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(inner)}</feed>'


@pytest.mark.parametrize(
    "other", ['<category term="x{1}"/>', "<shelves><on>{0}</on><on>x{1}</on></shelves>"]
)
def test_what_lists_the_label_is_not_evidence(other, read):
    text = feed('<primary_category term="{0}"/>' + other)
    first = read("a.xml", text, label="primary_category/@term").documents[0]
    assert (first.labels, first.fields) == (("bog",), {"title": "Paper 0"})


def test_no_labels_are_claimed_where_none_are_set(read):
    corpus = read("a.xml", feed('<category term="{0}"/>'))
    assert not any(each.labels for each in corpus.documents)
    assert "labels are from" not in str(corpus.notes)


@pytest.mark.parametrize("scope", ['for="node"', 'for="all"', ""])
def test_a_graphml_key_gives_its_default(scope, read):
    graph = (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        f'<key id="c" {scope} attr.name="class" attr.type="string"><default>bog</default></key>'
        '<graph><node id="a"/><node id="b"><data key="c">dune</data></node></graph></graphml>'
    )
    assert [each.labels for each in read("a.graphml", graph).documents] == [("bog",), ("dune",)]


@pytest.mark.parametrize(
    ("charset", "codec", "title"),
    [
        ("Windows-31J", "cp932", "泥炭①"),
        ("x-sjis", "cp932", "泥炭"),
        ("x-gbk", "gbk", "泥炭"),
        ("windows-874", "cp874", "พรุ"),
        ("ks_c_5601-1987", "cp949", "똠 이탄"),
        ("iso-8859-9", "cp1254", "“ağaç”"),
        ("x-mac-roman", "mac_roman", "tourbière"),
        ("utf-16le", "utf-8", "tourbière"),
    ],
)
def test_charsets_go_by_the_names_that_browsers_know(charset, codec, title, read):
    page = f'<meta charset="{charset}"><title>{title}</title>'.encode(codec)
    assert read("a.html", page).documents[0].title == title
