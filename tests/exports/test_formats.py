import gzip

import pytest

import evipath
from tests.exports import papers
from tests.exports.papers import HAMMING, HUFFMAN, PAPERS, SHANNON, WRITERS

XML = papers.pubmed, papers.jats, papers.tei


def everything(collection):
    return [collection.document(id) for id in collection.ids()]


@pytest.mark.parametrize("writer", WRITERS)
def test_every_format_gives_the_same_papers_and_citations(writer, export, fresh):
    collection = fresh()
    report = collection.load(export(writer))
    assert collection.ids() == sorted(paper.doi.lower() for paper in PAPERS)
    hamming = collection.document(HAMMING.doi)
    assert hamming.title == hamming.fields["title"] == HAMMING.title
    assert hamming.fields["abstract"] == HAMMING.abstract
    assert hamming.fields["@author"] == "Hamming R"
    assert hamming.fields["@venue"].lower() == HAMMING.venue.lower()
    if writer is papers.medline:
        assert "has no references" in str(report)
    else:
        assert collection.neighbourhood(SHANNON.doi, 1, "in") == [HAMMING.doi, HUFFMAN.doi.lower()]
        assert (report.info.links, report.info.outside_links, report.info.stubs) == (2, 2, 1)
        assert "Matched 2 of 4 references (50.0%)" in str(report)


@pytest.mark.parametrize("writer", [each for each in WRITERS if each not in XML])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_as_windows_saves_it(writer, encoding, export, fresh):
    clean, saved = fresh(), fresh()
    clean.load(export(writer))
    saved.load(export(writer, encoding=encoding, newline="\r\n"))
    assert everything(saved) == everything(clean)


def test_a_gzipped_snapshot_with_its_manifest(tmp_path, fresh):
    folder = tmp_path / "works" / "updated_date=2024-01-01"
    folder.mkdir(parents=True)
    (folder / "part_000.gz").write_bytes(gzip.compress(papers.openalex(PAPERS).encode()))
    (folder.parent / "manifest").write_text('{"entries": []}')
    assert fresh().load(folder.parent).info.links == 2


@pytest.mark.parametrize("writer", WRITERS)
def test_a_cut_file_names_the_record_and_changes_nothing(writer, export, fresh):
    collection = fresh()
    collection.load(export(papers.wos, [SHANNON]))
    before, path = everything(collection), export(writer)
    text = path.read_text()
    path.write_text(text[: text.rindex("longer")])
    with pytest.raises(evipath.InputError, match=rf"{path.name}, ((record|entry) 3|row 4)"):
        collection.load(path)
    assert everything(collection) == before


@pytest.mark.parametrize(
    ("writer", "field", "gone"),
    [
        (papers.wos, "category", {"@category", "@venue"}),
        (papers.wos, "WC", {"@category", "@venue"}),
        (papers.wos_tab, "research area", {"@category", "@venue"}),
        (papers.pubmed, "MeSH", {"@mesh"}),
        (papers.medline, "major mesh", {"@mesh"}),
        (papers.openalex, "topic", {"@topic", "index keywords"}),
    ],
)
def test_a_label_field_and_its_restatements_are_not_evidence(writer, field, gone, export, fresh):
    collection, path = fresh(), export(writer)
    collection.load(path)
    assert gone <= collection.document(HAMMING.doi).fields.keys()
    collection.load(path, label=field)
    collection.load(path)  # the labels stay, so the fields must stay away
    hamming = collection.document(HAMMING.doi)
    assert hamming.labels == ("Codes",)
    assert not gone & hamming.fields.keys()


def test_a_withheld_field_stays_so_in_a_copy_and_in_other_formats(export, fresh):
    first, copy = fresh(), fresh()
    first.load(export(papers.wos), label="journal")
    copy.load(first)
    copy.load(export(papers.ris))
    assert not any("@venue" in document.fields for document in everything(copy))
    assert copy.info().classes == 2


def test_an_unknown_label_field_lists_the_fields(export, fresh):
    with pytest.raises(evipath.InputError, match="no record has 'mesh'.*category"):
        fresh().load(export(papers.wos), label="mesh")


def test_the_options_choose_the_id_and_the_text(export, fresh):
    collection = fresh()
    collection.load(export(papers.wos), id="UT", text=["title"])
    assert collection.ids() == ["WOS:001", "WOS:002", "WOS:003"]
    assert collection.document(HAMMING.doi).fields == {"title": HAMMING.title}
    assert collection.info().links == 2


def test_xpath_options_read_an_export_as_plain_xml(export, fresh):
    collection = fresh()
    collection.load(export(papers.pubmed), record="PubmedArticle", id="MedlineCitation/PMID")
    assert collection.ids() == ["901", "902", "903"]


def test_graphml_tells_captions_from_classes(tmp_path, fresh):
    import networkx as nx

    graph = nx.DiGraph([(n, n + 1) for n in range(5)])
    for name, values in ("captions", [f"book {n}" for n in graph]), ("classes", "aabbab"):
        nx.set_node_attributes(graph, dict(enumerate(values)), "label")
        nx.write_graphml(graph, tmp_path / name)
    captions, classes = fresh(), fresh()
    assert captions.load(tmp_path / "captions").info.classes == 0
    assert captions.document("1").title == "book 1"
    assert (classes.load(tmp_path / "classes").info.classes, classes.info().links) == (2, 5)


@pytest.mark.parametrize(
    ("name", "documents", "least_links"),
    [
        ("wos_plaintext/bit-pattern-savedrecs.txt", 500, 862),
        ("wos_plaintext/wos_plaintext.txt", 50, 6),
        ("wos_tab", 50, 6),
        ("scopus_csv", 580, 300),
        ("ris/scopus.ris", 833, 2500),
        ("ris/example.ris", 25, 0),
        ("bibtex/scopus.bib", 263, 1000),
        ("bibtex/wos_m.bib", 29, 46),
        ("medline_text", 335, 0),
        ("pubmed_xml/pubmed_result.xml", 214, 77),
        ("pubmed_xml/pubmed1.xml.gz", 5, 0),
        ("openalex", 51, 4),
        ("jats", 2, 0),
        ("grobid_tei", 2, 1),
        ("graphml", 105, 882),
    ],
)
def test_real_exports(name, documents, least_links, data, fresh):
    collection, path = fresh(), data(f"formats/{name}")
    info = collection.load(path).info
    assert info.documents == documents
    assert info.links >= least_links
    again = collection.load(path)
    assert (again.added, again.replaced) == (0, 0)
