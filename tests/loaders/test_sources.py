import subprocess
import sys

import pytest

from evipath.support.errors import InputError
from evipath.support.records import Document


def test_folder_skips_what_is_not_data(write, load, tmp_path):
    write("documents.csv", "id,text\na,one\n")
    links = write("citations.txt", "citing\tcited\na\tb\n")
    write("README.md", "id,text\nz,no\n")
    write(".hidden.csv", "id,text\nz,no\n")
    write("store", b"SQLite format 3\0")
    write("out.csv", "id,label,confidence\na,x,0.5\n")
    write("notes.txt", "Some notes.")
    for corpus in load(tmp_path), load(tmp_path, links=links):
        assert corpus.documents == [Document("a", {"text": "one"})]
        assert list(corpus.links) == [("a", "b")]
        assert corpus.skipped.total() == 5


def test_a_named_field_may_be_in_one_source_only(write, load):
    paths = write("a.csv", "id,body,topic\na,one,t\n"), write("b.csv", "id,shelf\na,x\n")
    corpus = load(*paths, label="shelf", text=["body"])
    assert corpus.documents == [Document("a", {"body": "one"}), Document("a", None, ("x",))]
    with pytest.raises(InputError, match="no column 'other'"):
        load(*paths, label="other")


def test_objects_in_memory(load):
    corpus = load(iter([Document("a")]), links=iter([("a", 7)]))
    assert (corpus.documents, list(corpus.links)) == ([Document("a")], [("a", "7")])
    with pytest.raises(InputError, match="link 1"):
        load(links=["ab"])
    with pytest.raises(InputError, match="item 1"):
        load([3])


def test_unreadable_sources(write, load, tmp_path):
    with pytest.raises(InputError, match="no file here"):
        load(tmp_path)
    with pytest.raises(InputError, match="absent.csv"):
        load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="unknown format"):
        load(write("a.docx", b"PK\3\4"))
    with pytest.raises(InputError, match="format must be one of"):
        load(tmp_path, format="doc")


def test_linqs(write, load):
    content = write("x.content", "007\t1\t0\t2\tA\r\nb 0.5 0 0 B\n\nc\t0\t10\t0\t\n")
    cites = write("x.cites", "007\tb\n")
    for corpus in load(content), load(content, links=cites), load(content.parent):
        assert corpus.documents == [
            Document("007", {"words": "w1 w3 w3"}, ("A",)),
            Document("b", {"words": "w1"}, ("B",)),
            Document("c", {"words": " ".join(["w2"] * 10)}),
        ]
        assert list(corpus.links) == [("b", "007")]


@pytest.mark.parametrize("line", ["b\t1\t0", "b\t1\tx\tA", "b\t1\t1e9\tA", "b"])
def test_bad_linqs_line(line, write, load):
    with pytest.raises(InputError, match="line 2"):
        load(write("x.content", f"a\t1\t0\tA\n{line}"))


def test_files_do_not_import_pandas(write, tmp_path):
    write("documents.csv", "id,text,\na,one,\n")
    write("links.csv", "source,target\na,b\n")
    script = (
        "import sys; from evipath.loaders import *;"
        "read(sys.argv[1:], LoadOptions()); print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path]).strip() == b"False"


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("cora", (2708, 5429, 7)),
        ("citeseer", (3312, 4732, 6)),
        ("pubmed", (19717, 44335, 3)),
        ("m10", (10310, 77218, 10)),
        ("debian", (63436, 247686, 58)),
    ],
)
def test_real_corpora(name, counts, data, load):
    corpus = load(data(f"corpora/{name}"))
    classes = {label for document in corpus.documents for label in document.labels}
    assert (len(corpus.documents), len(corpus.links), len(classes)) == counts
