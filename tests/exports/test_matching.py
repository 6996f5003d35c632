import itertools

import pytest

import evipath
from benchmarks.references import score
from evipath.ingest.references import match
from evipath.support.records import Citation
from evipath.text.citations import parsed
from evipath.text.identifiers import identifier
from evipath.text.names import author
from tests.exports import papers
from tests.exports.papers import HAMMING, HUFFMAN, NYQUIST, PAPERS, SHANNON


@pytest.mark.parametrize(
    "spelling",
    [
        "10.1109/JRPROC.1952.273898",
        "https://doi.org/10.1109/jrproc.1952.273898",
        "http://dx.doi.org/10.1109%2FJRPROC.1952.273898",
        "DOI: 10.1109/JRPROC.1952.273898.",
        " doi:10.1109/JRPROC.1952.273898] ",
    ],
)
def test_a_doi_in_any_spelling(spelling):
    assert identifier(spelling) == "10.1109/jrproc.1952.273898"


@pytest.mark.parametrize(
    "name", ["Erdős, Paul", "ERDOS P", "Erdos P.", "P. Erdős", "Paul Erdős", "Erdos, P. (123)"]
)
def test_a_name_in_any_spelling(name):
    assert author(name) == "Erdos P"


@pytest.mark.parametrize(
    "reference",
    [
        "Shannon CE, 1948, BELL SYST TECH J, V27, P379, DOI DOI 10.1002/x",
        "Shannon, C.E., (1948) Bell Syst. Tech. J., 27, p. 379. , Jul",
        "Shannon, C.E., A theory, in two parts (1948) Bell Syst. Tech. J., 27 (3), pp. 379-423",
        "Shannon C.E., A theory, Bell Syst. Tech. J., 27, 3, pp. 379-423, (1948)",
        "Shannon CE. A theory. Bell Syst Tech J. 1948 Jul;27(3):379-423.",
        "Shannon, C. E. (1948). A theory. Bell System Technical Journal, 27(3), 379-423.",
    ],
)
def test_printed_references(reference):
    assert parsed(reference)[1:5] == (("Shannon C",), 1948, "27", "379")


def test_an_ambiguous_reference_stays_unmatched():
    own = Citation((), ("Shannon C",), 1948, "27", source="Bell System Technical Journal")
    vague = parsed("Shannon CE, 1948, BELL SYST TECH J, V27")
    one, both = {"a": own._replace(article="1")}, {"a": own, "b": own._replace(article="2")}
    assert match({"c": [vague]}, one).ids[vague] == "a"
    for matches in match({"c": [vague]}, both), match({"c": [vague, vague]}, one):
        assert matches.ambiguous == {vague}
        assert matches.ids[vague] not in both


def test_a_shared_title_does_not_join_two_versions():
    journal = Citation(("10.1000/a",), ("Hamming R",), 1950, "29", "147", HAMMING.title, "Bell")
    for other in journal._replace(ids=(), volume="3"), journal._replace(ids=("10.1000/b",)):
        assert match({"c": [other]}, {"a": journal}).ids[other] != "a"


def links(collection):
    return sorted(collection.to_networkx().edges)


@pytest.mark.parametrize("pair", list(itertools.combinations(papers.WITH_REFERENCES, 2))[::3])
def test_one_paper_in_two_exports_has_the_references_of_both(pair, export, fresh):
    files = [
        export(pair[0], [SHANNON, HUFFMAN._replace(cites=(SHANNON,))]),
        export(pair[1], [HAMMING, HUFFMAN._replace(cites=(HAMMING, NYQUIST))]),
    ]
    forward, backward, together = fresh(), fresh(), fresh()
    for one, other in zip(files, reversed(files), strict=True):
        forward.load(one)
        backward.load(other)
    together.load(*files)
    assert forward.info().documents == 3
    assert {SHANNON.doi, HAMMING.doi} < set(forward.neighbourhood(HUFFMAN.doi.lower()))
    assert links(forward) == links(backward) == links(together)
    assert forward.document(HUFFMAN.doi) == backward.document(HUFFMAN.doi)


def test_a_stub_becomes_the_paper_that_arrives(store, export):
    collection = evipath.Collection(store)
    assert collection.load(export(papers.wos, [HAMMING])).info.stubs == 1
    collection.load(export(papers.medline, [SHANNON]))
    assert links(collection) == [(HAMMING.doi, SHANNON.doi)]
    assert collection.info().stubs == 0


def test_a_record_without_a_doi_joins_by_its_title(export, fresh):
    collection = fresh()
    collection.load(export(papers.wos, [HAMMING._replace(doi="")]))
    collection.load(export(papers.scopus))
    assert collection.info().documents == 3
    assert collection.document(HAMMING.doi).id == "WOS:002"


def test_a_third_record_joins_two_documents_and_keeps_the_correction(store, export):
    collection = evipath.Collection(store)
    collection.load(export(papers.ris, [HAMMING, SHANNON._replace(title="Mitteilung", volume=1)]))
    collection.load(export(papers.wos, [SHANNON._replace(doi="")]), links=[("x", "WOS:001")])
    collection.label("WOS:001", "mine")
    assert collection.info().documents == 3
    collection.load(export(papers.wos, [SHANNON]))
    assert collection.ids() == [SHANNON.doi, HAMMING.doi]
    assert collection.document("WOS:001").labels == ("mine",)
    assert collection.neighbourhood(SHANNON.doi, 1, "in") == [HAMMING.doi, "x"]


def test_different_papers_may_share_a_doi_or_a_key(export, fresh):
    shared, keyed = fresh(), fresh()
    shared.load(export(papers.wos, [p._replace(doi="10.1000/supplement") for p in PAPERS]))
    for paper in PAPERS:
        keyed.load(export(papers.bibtex, [paper._replace(doi="", number=1)]))
    assert shared.info().documents == keyed.info().documents == 3


def test_plain_tables_may_use_any_identifier(export, fresh):
    collection = fresh()
    note = evipath.Document("note", {"text": "x"}, references=("PMID: 902",))
    collection.load([note], links=[("note", f"https://doi.org/{HUFFMAN.doi}")])
    collection.load(export(papers.medline))
    collection.load([evipath.Document("901", labels=("a",))])
    assert links(collection) == [("note", HAMMING.doi), ("note", HUFFMAN.doi.lower())]
    assert (collection.info().documents, collection.document(SHANNON.title).labels) == (4, ("a",))


def test_web_of_science_without_its_dois(data):
    found = score(data("formats/wos_plaintext/bit-pattern-savedrecs.txt"))
    assert found.citations > found.by_doi == 861
    assert found.recall >= 0.9
    assert found.precision >= 0.99


def test_a_row_with_a_doi_and_a_record_are_one_document_in_any_order(export, fresh):
    row = [evipath.Document(f"doi:{HAMMING.doi}", {"title": "Codes", "notes": "Read it."}, ("a",))]
    record = export(papers.wos)
    for loads in [(row, record)], [(row,), (record,)], [(record,), (row,)]:
        collection = fresh()
        for sources in loads:
            collection.load(*sources)
        found = collection.document(HAMMING.doi)
        assert (collection.info().documents, collection.info().links) == (3, 2)
        assert (found.fields["title"], found.fields["notes"]) == (HAMMING.title, "Read it.")
        assert found.labels == ("a",)
