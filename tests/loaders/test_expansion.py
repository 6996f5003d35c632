import gzip
import shutil
import tracemalloc

import pytest

from evipath.loaders import archives
from evipath.support.errors import InputError

STARTS = {
    "csv": b"id,text\na,moss\n",
    "jsonl": b'{"id": "a", "text": "moss"}\n',
    "ris": b"TY  - JOUR\nTI  - Moss\nER  - \n",
    "bib": b"@article{a, title={Moss}}\n",
    "nbib": b"PMID- 1\nTI  - Moss\n",
    "html": b"<html><p>moss",
    "xml": b"<?xml version='1.0'?><a/>",
}


@pytest.mark.parametrize("filling", [b"\n", b" "])
@pytest.mark.parametrize("suffix", STARTS)
def test_a_file_that_expands_is_refused_early(suffix, filling, write, load):
    path = write(
        f"a.{suffix}.gz", gzip.compress(STARTS[suffix]) + gzip.compress(filling * 2**20) * 256
    )
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"a.{suffix}.gz.*limit"):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 64 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_that_expands_is_refused(kind, write, load, tmp_path):
    (tmp_path / "in").mkdir()
    write("in/a.csv", STARTS["csv"] + b" " * (17 << 20))
    with pytest.raises(InputError, match="200 times its packed size"):
        load(shutil.make_archive(tmp_path / "in", kind, tmp_path / "in"))


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_members_past_the_memory_read_the_same(kind, write, load, tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    write("in/a.csv", STARTS["csv"])
    write("in/b.csv.gz", gzip.compress(b"id,text\nb,moths\n"))
    write("in/c.xml", "<doc><p>stars</p></doc>")
    monkeypatch.setattr(archives, "IN_MEMORY_BYTES", 0)
    packed = shutil.make_archive(tmp_path / "in", kind, tmp_path / "in")
    assert load(packed).documents == load(tmp_path / "in").documents
