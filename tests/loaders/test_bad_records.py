"""One bad record, input that expands, and paths that SQLite must understand."""

import gzip
import zipfile
from pathlib import PurePosixPath, PureWindowsPath

import pytest

import evipath
from evipath import InputError
from evipath.graph.sqlite.database import file_uri
from evipath.loaders import archives

RIS = "TY  - JOUR\nTI  - Moss on {0}\nDO  - 10.1234/{0}\nER  - \n\n"


@pytest.fixture
def papers(tmp_path):
    return evipath.open(tmp_path / "store")


@pytest.mark.parametrize(
    "text, place",
    [
        ("id,title\na,Moss\nb,Ferns,and more\nc,Lichen\n", "row 3"),
        ('id,title\na,Moss\nb,"Ferns\nc,Lichen\n', "row 3"),
        ('{"id": "a", "title": "Moss"}\n{"id": "b", \n{"id": "c", "title": "Lichen"}\n', "line 2"),
    ],
)
def test_a_bad_record_stops_the_load_unless_it_may_be_skipped(papers, tmp_path, text, place):
    source = tmp_path / ("rows.jsonl" if text[0] == "{" else "rows.csv")
    source.write_text(text)
    with pytest.raises(InputError, match=f"{place}.*--skip-bad"):
        papers.load(source)
    assert place in str(papers.load(source, skip_bad=True))
    assert papers.ids() == ["a", "c"]


def test_a_bad_file_among_others(papers, tmp_path):
    (folder := tmp_path / "exports").mkdir()
    (folder / "good.ris").write_text(RIS.format("walls"))
    (folder / "cut.ris.gz").write_bytes(gzip.compress(RIS.format("roofs").encode())[:-20])
    with pytest.raises(InputError, match="cut.ris.gz.*--skip-bad"):
        papers.load(folder)
    assert "cut.ris.gz" in str(papers.load(folder, skip_bad=True))
    assert len(papers.ids()) == 1


def test_quotes_that_are_not_doubled(papers, tmp_path):
    (tmp_path / "t.csv").write_text('"id","title"\n"a","The "green" wall"\n"b","Ferns"\n')
    papers.load(tmp_path / "t.csv")
    assert papers.document("a").title == 'The "green" wall'


@pytest.mark.parametrize("name", ["blank.csv.gz", "blank.ris.gz", "blank.jsonl.gz"])
def test_endless_blank_lines_are_refused(papers, tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(b"\n" * (1 << 20)) * 256)
    with pytest.raises(InputError, match="limit"):
        papers.load(tmp_path / name)


def test_an_archive_too_large_for_memory_reads_the_same(papers, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "IN_MEMORY_BYTES", 60)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for place in "walls", "roofs", "trees":
            archive.writestr(f"{place}.ris", RIS.format(place))
    papers.load(tmp_path / "all.zip")
    assert [papers.document(id).title[8:] for id in papers.ids()] == ["roofs", "trees", "walls"]


@pytest.mark.parametrize(
    "path, uri",
    [
        (PureWindowsPath(r"\\server\share\a b.db"), "file:////server/share/a%20b.db"),
        (PureWindowsPath(r"\\?\UNC\server\share\a.db"), "file:////server/share/a.db"),
        (PureWindowsPath(r"C:\papers\a#1.db"), "file:///C:/papers/a%231.db"),
        (PurePosixPath("/papers/a?.db"), "file:///papers/a%3F.db"),
    ],
)
def test_a_stores_uri_never_has_a_host(path, uri):
    assert file_uri(path) == uri
