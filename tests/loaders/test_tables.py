import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evipath.support.errors import InputError
from evipath.support.records import Document

RECORDS = [
    {"id": 1, "label": ["a", "b"], "text": "one", "year": 1999, "references": [2, 9]},
    {"id": 2, "label": None, "text": None, "year": 2001, "references": []},
]
EXPECTED = [Document("1", {"text": "one"}, ("a", "b"), ("2", "9")), Document("2", {}, (), ())]


def test_typed_formats_agree(write, load, tmp_path):
    table = pa.Table.from_pylist(RECORDS)
    pq.write_table(table, tmp_path / "a.parquet")
    lines = write("a.jsonl", "\n\n".join(map(json.dumps, RECORDS)))
    for source in table, tmp_path / "a.parquet", lines:
        assert load(source).documents == EXPECTED


def test_damaged_typed_files(write, load):
    with pytest.raises(InputError, match="a.jsonl, line 2"):
        load(write("a.jsonl", '{"id": 1}\n{"id": '))
    with pytest.raises(InputError, match="a.parquet.*truncated"):
        load(write("a.parquet", b"PAR1 cut"))


def test_pandas(write, load):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(RECORDS)
    for source in frame, frame.set_index("id"), write("a.csv", frame.to_csv()):
        assert load(source).documents == EXPECTED
    frame = pd.DataFrame({"id": ["007", 7], "label": [1.0, None]})
    for source in frame, write("a.csv", frame.to_csv()):
        assert load(source).documents == [Document("007", None, ("1",)), Document("7")]
    links = pd.DataFrame({"cited": [1, None], "citing": pd.Categorical(["a", "b"])})
    for source in links, write("b.csv", links.to_csv()):
        corpus = load(links=source)
        assert (list(corpus.links), corpus.links.ids) == ([("a", "1")], ["a", "1"])
        assert corpus.skipped == {"links without a target": 1}


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["a; b", "a|a", "c, d"], [("a", "b"), ("a",), ("c, d",)]),
        (["a", "NA"], [("a",), ()]),
        (["EU", "NA", ""], [("EU",), ("NA",), ()]),
    ],
)
def test_labels(cells, labels, load):
    corpus = load(pa.table({"id": range(len(cells)), "label": cells}))
    assert [document.labels for document in corpus.documents] == labels


@pytest.mark.parametrize(
    ("cell", "references"),
    [
        ("a; b|c", ("a", "b", "c")),
        ("a, b", ("a", "b")),
        ("12 13", ("12", "13")),
        ("paper 1", ("paper 1",)),
        ("paper 1,paper 2", ("paper 1", "paper 2")),
        ("Author A, 2001; Some Book", ("Author A, 2001", "Some Book")),
    ],
)
def test_references(cell, references, load):
    [document] = load(pa.table({"id": ["paper 1"], "references": [cell]})).documents
    assert document.references == references


def test_the_label_never_becomes_text(load):
    table = pa.table(
        {
            "id": list("abcd"),
            "label": list("xxyy"),
            "shelf": ["left", "left", "right", "right"],
            "label_name": ["ex", "", "", ""],
            "@Aims/Scope": ["p", "q", "r", "s"],
        }
    )
    corpus = load(table)
    assert corpus.documents[0].fields == {"aims_scope": "p"}
    assert "'shelf' (restates the label)" in corpus.notes[-1]
    assert load(table, text=["LABEL", "shelf"]).documents[0].fields == {"shelf": "left"}


def test_column_choice(load):
    table = pa.table({"id": ["a", ""], "class": ["x", "x"], "category": ["y", "y"]})
    with pytest.raises(InputError, match="'class', 'category'.*--label"):
        load(table)
    with pytest.raises(InputError, match="no column 'kind'"):
        load(table, label="kind")
    corpus = load(table, label="Category")
    assert [document.labels for document in corpus.documents] == [("y",)]
    assert corpus.skipped == {"rows without an id": 1}
    assert "no label column" in load(table.select(["id"])).notes[0]


def test_letters_are_not_links(write, load):
    corpus = load(write("a.csv", "id,from,to,body\n1,a,b,hello\n"))
    assert (len(corpus.documents), len(corpus.links)) == (1, 0)


@pytest.mark.parametrize(
    "content",
    [
        "source,target\n1,2\n",
        "Cited;Citing;Weight\n2;1;0.5\n",
        "to_id\tfrom_id\n2\t1\n",
        "paper_id,cited_paper_id\n1,2\n",
        "id,references\n1,2\n",
        "1,2\n",
        '{"source": 1, "target": [2]}\n',
    ],
)
def test_link_tables(content, write, load):
    assert list(load(links=write("x.csv", content)).links) == [("1", "2")]


def test_links_of_unknown_direction(write, load):
    with pytest.raises(InputError, match="which way"):
        load(links=write("x.csv", "left,right\n1,2\n"))
