import csv
import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evipath.loaders.label_tables import LabelTable
from evipath.render.delimited import as_csv
from evipath.support.records import Corpus, Document

OURS = ["id", "label", "origin", "confidence", "title", "year", "authors", "venue", "doi"]
PREDICTIONS = [
    ["id", "label", "confidence", "label_2", "confidence_2", "stored", "title"],
    ["@carol", "=sky", "0.9", "sea", "0.1", "sea", "Red stars"],
]
RIS = """TY  - JOUR
ID  - my_7
TI  - Red stars
DO  - 10.1000/abc
KW  - giants
KW  - evipath:Physics, Applied
KW  - evipath-origin:predicted
N1  - evipath id: my_7
ER  -
"""
BIBTEX = r"""@article{k1,
  title = {Red stars},
  doi = {10.1000/abc},
  keywords = {giants; evipath:Physics﹐ Applied; evipath-origin:predicted},
  evipathid = {my\_7},
}
"""


@pytest.fixture(params=["csv", "resaved", "xlsx", "parquet"])
def save(request, tmp_path):
    def save(table):
        text = as_csv(table[0], table[1:])
        rows = list(csv.reader(io.StringIO(text)))
        path = tmp_path / f"out.{request.param.replace('resaved', 'csv')}"
        if request.param == "csv":
            path.write_text(text)
        elif request.param == "resaved":
            with path.open("w", encoding="utf-16", newline="") as file:
                csv.writer(file, delimiter=";", quoting=csv.QUOTE_ALL).writerows(rows)
        elif request.param == "xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(path)
        else:
            pq.write_table(pa.table({c[0]: c[1:] for c in zip(*table, strict=True)}), path)
        return path

    return save


def test_predictions_bring_only_labels(save, load):
    [document] = load(save(PREDICTIONS)).documents
    assert document == Document("@carol", None, ("=sky",))
    assert (document.labelled_by, document.records) == ("prediction", ())


def test_a_review_has_only_the_labels_that_its_user_added(save, load):
    header, row = ["id", "stored", "predicted", "confidence", "title"], ["a", "x", "y", "1", "Red"]
    assert load(save([header, row])).documents == [Document("a")]
    [document] = load(save([[*header, "Label"], [*row, "z"]])).documents
    assert (document, document.labelled_by) == (Document("a", None, ("z",)), "table")


def test_a_users_table_with_a_confidence_keeps_its_text(load, write):
    [document] = load(write("a.csv", "id,label,confidence,title,text\na,x,1,Red,stars\n")).documents
    assert document.fields == {"title": "Red", "text": "stars"}


def test_an_exported_table_loads_without_its_labels_as_text(save, load):
    def row(id, label, origin, shelf):
        return [id, label, origin, "0.5", "Red", "", "", "", "", id, "Red", shelf, "-b;=c"]

    header = [*OURS, "id (original)", "title (original)", "shelf", "text"]
    rows = [
        row("@a", "x", "source", "x"),
        row("b", "y", "predicted", ""),
        row("c", "y", "person", "x"),
    ]
    documents = load(save([header, *rows])).documents
    assert [(d.id, d.labels, d.labelled_by, d.echo) for d in documents] == [
        ("@a", ("x",), "source", True),
        ("b", ("y",), "prediction", True),
        ("c", ("y",), "table", True),
    ]
    assert all(d.fields == {"title": "Red", "text": "-b;=c"} for d in documents)


def test_exported_papers_load_as_papers(save, load):
    ours = ["7", "Cell", "source", "", "Red", "1999", "Ode, A; Ray, B", "Cell", "10.1000/ABC"]
    corpus = load(save([[*OURS, "TI", "AB", "SO", "JI"], [*ours, "Red", "Stars.", "Cell", "Cell"]]))
    [paper] = corpus.documents
    assert (paper.id, paper.aliases, paper.labels) == ("7", ("10.1000/abc",), ("Cell",))
    assert {path: text for path, text in paper.fields.items() if path not in corpus.withheld} == {
        "title": "Red", "abstract": "Stars.", "@author": "Ode A\nRay B",
    }  # fmt: skip


@pytest.mark.parametrize(("name", "text"), [("out.ris", RIS), ("out.bib", BIBTEX)])
def test_our_keywords_are_labels_and_never_evidence(name, text, load, write):
    [paper] = load(write(name, text)).documents
    assert (paper.id, paper.labels, paper.echo) == ("my_7", ("Physics, Applied",), True)
    assert paper.fields == {"title": "Red stars", "keywords": "giants"}
    assert paper.labelled_by == "prediction"


def test_our_files_in_a_folder_are_skipped(save, load, write, tmp_path):
    save(PREDICTIONS), write("out.ris", RIS), write("out.bib", BIBTEX)
    write("data.csv", "id,text\na,stars\n")
    corpus = load(tmp_path)
    assert ([d.id for d in corpus.documents], corpus.skipped) == (
        ["a"],
        {"files of predictions": 3},
    )


def test_a_table_of_labels_adds_documents_of_its_own(save, write):
    given = [Document("@carol", {"text": "stars"}, ("sea",)), Document("b", {"text": "water"})]
    corpus = Corpus(list(given))
    LabelTable(save(PREDICTIONS), None).apply(corpus, {})
    LabelTable(write("mine.csv", "id,verdict\nb,x\n@carol,y\n"), None).apply(corpus, {})
    assert [(d.id, d.fields, d.labels, d.labelled_by) for d in corpus.documents] == [
        ("@carol", {"text": "stars"}, ("sea",), None),
        ("b", {"text": "water"}, (), None),
        ("@carol", None, ("=sky",), "prediction"),
        ("b", None, ("x",), "table"),
        ("@carol", None, ("y",), "table"),
    ]
