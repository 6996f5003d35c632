import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evipath.loaders import LoadOptions, delimited, files
from evipath.support.errors import InputError
from evipath.support.records import Document

ROWS = [["id", "label", "title"], ["007", "Bio", 'Café, "cells"'], ["NA", "", "Über; quarks"]]
EXPECTED = [
    Document("007", {"title": 'Café, "cells"'}, ("Bio",), title='Café, "cells"'),
    Document("NA", {"title": "Über; quarks"}, title="Über; quarks"),
]


def saved(rows=ROWS, separator=",", end="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=end).writerows(rows)
    return out.getvalue()


VARIANTS = {
    "clean": saved(),
    "semicolons": saved(separator=";"),
    "tabs": saved(separator="\t"),
    "pipes": saved(separator="|"),
    "crlf": saved(end="\r\n"),
    "cr": saved(end="\r"),
    "bom": saved().encode("utf-8-sig"),
    "utf-16": saved(separator="\t").encode("utf-16"),
    "windows-1252": saved().encode("cp1252"),
    "gzip": gzip.compress(saved().encode()),
    "sep line": "sep=;\n" + saved(separator=";"),
    "header names": saved([[" Paper ID ", "CLASS", " Title"], *ROWS[1:]]),
    "empty rows": saved([[], ROWS[0], [], ROWS[1], ["", "", ""], [" "], ROWS[2], []]),
    "title rows": "Papers, by class, 2024\nTitle,Export,\n\n" + saved(),
    "empty columns": saved([[*row, "", ""] for row in ROWS]),
    "row numbers": saved([[number or "", *row] for number, row in enumerate(ROWS)]),
    "spaces": 'id, label, title\n007, Bio, "Café, ""cells"""\nNA, , Über; quarks',
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_saved_forms_give_the_clean_result(variant, write, load):
    assert load(write("a.csv", VARIANTS[variant])).documents == EXPECTED


@pytest.mark.parametrize("text", ["Polymerase φ29", "<meta charset=windows-1252> é", "图论"])
def test_valid_utf8_is_never_taken_for_another_encoding(text, write, load):
    assert load(write("a.csv", f"id,title\n1,{text}\n")).documents[0].title == text


def test_very_long_cell(write, load):
    text = "word, " * 400_000 + "end"
    [document] = load(write("a.csv", saved([["id", "text"], ["a", text]]))).documents
    assert document.fields == {"text": text}


def test_origin_is_the_spreadsheet_row(write, load):
    path = write("a.csv", 'Report\nid,text\na,"two\nlines"\n\n \nb,x\n')
    assert [d.origin for d in load(path).documents] == [f"{path}, row 3", f"{path}, row 6"]


def test_plain_tsv_keeps_its_quotes(write, load):
    corpus = load(write("a.tsv", 'id\ttitle\na\t"Big" data\nb\t"open\n'))
    assert [d.title for d in corpus.documents] == ['"Big" data', '"open']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,label,text\na,x,one\nb,x", "row 3: 2 cells"),
        ("id,label,text\na,x,one, two\n", "row 2: 4 cells"),
        ('id,text\na,"one\ntwo"\nb,"cut sh', "row 3: a quoted cell"),
        ('id,text\na,"open\nb,"closed"\n', "row 2: a quoted cell"),
        ("a,x,one\nb,y,two\n", "no id column"),
        ("id,text,Text\na,b,c\n", "several columns"),
        ("", "empty"),
        (gzip.compress(saved().encode())[:-12], "truncated"),
    ],
)
def test_bad_files_name_the_cause(content, message, write, load):
    with pytest.raises(InputError, match=f"a.csv.*{message}"):
        load(write("a.csv", content))


def test_unpacked_size_is_limited(write, load, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        load(write("a.csv.gz", gzip.compress(b"id,text\n" + b"a,b\n" * 100)))


def parse(data):
    return delimited.read(files.InputFile("a.csv", lambda: io.BytesIO(data)), LoadOptions())


@given(st.lists(st.text('ab ,;\t"\né'), max_size=5), st.sampled_from(",;\t"))
def test_reads_what_the_csv_module_writes(texts, separator):
    corpus = parse(saved([["id", "text"], *enumerate(texts)], separator).encode())
    assert [d.fields.get("text", "") for d in corpus.documents] == [t.strip() for t in texts]


@given(st.sampled_from([b"", b"id,label\n", b"source,target\n"]), st.binary())
def test_any_bytes_give_a_corpus_or_one_line(start, data):
    try:
        assert all(document.id for document in parse(start + data).documents)
    except InputError as error:
        assert str(error).startswith("a.csv") and "\n" not in str(error)
