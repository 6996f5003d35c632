import io
import shutil

import pytest

from evipath.loaders import archives, formats
from evipath.loaders.files import InputFile
from evipath.support.errors import InputError

KINDS = ["zip", "tar", "gztar", "bztar", "xztar"]


@pytest.fixture
def pack(write, tmp_path):
    (tmp_path / "plain/docs").mkdir(parents=True)
    write("plain/README.md", "About")
    write("plain/t.csv", "id,text\na,red stars\n")
    write("plain/d.dtd", '<!ENTITY who "Author A">')
    write("plain/docs/b.xml", '<!DOCTYPE d SYSTEM "../d.dtd"><d><by>&who;</by></d>')
    return lambda kind: shutil.make_archive(tmp_path / "packed/all", kind, tmp_path / "plain")


@pytest.mark.parametrize("kind", KINDS)
def test_an_archive_reads_like_its_folder(load, pack, tmp_path, kind):
    expected = load(tmp_path / "plain").documents
    assert [document.id for document in expected] == ["a", "b"]
    assert load(pack(kind)).documents == expected
    assert load(tmp_path / "packed").documents == expected


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_archive_is_refused(load, pack, kind):
    with open(pack(kind), "r+b") as file:
        file.truncate(3072 if kind == "tar" else len(file.read()) // 2)
    with pytest.raises(InputError, match="archive"):
        load(file.name)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("limit", ["MAX_ARCHIVE_BYTES", "MAX_MEMBERS"])
def test_limits(load, pack, monkeypatch, kind, limit):
    monkeypatch.setattr(archives, limit, 3)
    with pytest.raises(InputError, match="over the limit"):
        load(pack(kind))


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("http:^^example.org^a.csv", b"anything", "html"),
        ("page", b"Date: today\nContent-Type: text/html\n\nHello", "html"),
        ("page.xml", b'<?xml version="1.0"?>\n<!DOCTYPE html>', "html"),
        ("a.csv", b"Date: today\nid,text\na,<html>", "csv"),
        ("export", b'<?xml version="1.0"?><a/>', "xml"),
    ],
)
def test_formats_are_told(name, content, format):
    assert formats.detect(InputFile(name, lambda: io.BytesIO(content))).name == format
