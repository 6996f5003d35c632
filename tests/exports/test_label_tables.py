import openpyxl
import pytest

import evipath
from tests.exports import papers
from tests.exports.papers import HAMMING, HUFFMAN, PAPERS, SHANNON


def labels(collection):
    return [collection.document(paper.doi).labels for paper in PAPERS]


@pytest.mark.parametrize(
    ("header", "keys"),
    [
        ("ID", (SHANNON.doi, "pmid:902")),
        (" Doi ", (f"https://doi.org/{SHANNON.doi.upper()}", f"doi:{HAMMING.doi}")),
        ("PubMed ID", ("901", "902.0")),
        ("Article Title", (SHANNON.title.upper() + ".", HAMMING.title.replace(" ", "  "))),
    ],
)
def test_keys(header, keys, export, fresh, tmp_path):
    sheet, collection = tmp_path / "mine.csv", fresh()
    rows = f"{keys[0]};a\n\n{keys[1]};A\nnothing;b\n"
    sheet.write_text(f"My reading list\n{header};Verdict\n{rows}", "utf-16")
    report = collection.load(export(papers.medline), labels=sheet)
    assert labels(collection) == [("A",), ("A",), ()]
    assert report.unmatched_labels == [f"{sheet}, row 6: nothing"]
    assert "row 6: nothing" in str(report)
    assert report.info.documents == 3


def test_a_workbook_labels_stored_documents(store, address, export, shell, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes for the team"])
    sheet = book.create_sheet("labels")
    header = ["ID", "PMID", "Title", "Topic", "Mine"]
    for row in ["Spring"], [], header, [2, 901, None, "x", "a"], [1, None, HUFFMAN.title, "x", 7]:
        sheet.append(row)
    book.save(tmp_path / "mine.xlsx")
    shell("load", *address, export(papers.medline))
    code, _, _ = shell("load", *address, "--labels", tmp_path / "mine.xlsx", "--label", "mine")
    assert (code, labels(evipath.Collection(store))) == (0, [("a",), (), ("7",)])


def test_a_title_that_two_documents_have_matches_neither(fresh, tmp_path):
    (tmp_path / "mine.csv").write_text("title,class\nEditorial,a\n")
    documents = [evipath.Document(id, {"text": id}, title="Editorial") for id in "xy"]
    report = fresh().load(documents, labels=tmp_path / "mine.csv")
    assert (report.info.labelled, len(report.unmatched_labels)) == (0, 1)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "doi,first,second\nx,a,b\n", "which of 'first', 'second' holds the classes"),
        ("a.csv", "x,a\ny,b\n", "no id, DOI, PMID or title column"),
        ("a.xlsx", "PK\3\4 cut", "truncated or damaged"),
    ],
)
def test_a_bad_table_creates_no_store(name, text, message, export, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(evipath.InputError, match=message):
        evipath.open(tmp_path / "new").load(export(papers.wos), labels=tmp_path / name)
    assert not (tmp_path / "new").exists()


def test_our_own_table_can_be_corrected_and_loaded(fresh, tmp_path):
    collection = fresh()
    known = evipath.Document("a", {"text": "star"}, labels=("=sky",))
    collection.load([known, evipath.Document("-b", {"text": "star"}, title="=1+1")])
    text = collection.classify(titles=True).to_csv(tmp_path / "out.csv")
    assert text == "id,label,confidence,title\n'-b,'=sky,1.0,'=1+1\n"
    collection.load(labels=tmp_path / "out.csv")
    assert collection.document("-b").labels == ("=sky",)


def test_labels_beside_a_users_graph_are_refused_and_not_ignored(fresh, tmp_path):
    with pytest.raises(evipath.InputError, match="--labels in a load of its own"):
        fresh().load("bolt://127.0.0.1:1", node_label="Paper", labels=tmp_path / "mine.csv")
