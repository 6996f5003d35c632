"""A store of each released format opens whole. Add a file for a new format; change none."""

import gzip
from pathlib import Path

import pytest

import evipath
from evipath.queries import lookup
from tests.exports import papers


@pytest.fixture
def first(tmp_path):
    packed = Path(__file__).with_name("format1.evipath.gz").read_bytes()
    (tmp_path / "first").write_bytes(gzip.decompress(packed))
    with evipath.open(tmp_path / "first") as collection:
        yield collection


def test_format_1_has_all_that_was_stored(first):
    assert first.ids() == [papers.HAMMING.doi, "a", "b", "c"]
    assert first.document("a") == evipath.Document(
        "a",
        {"title": "Naïve stars", "part/@kind": "x y"},
        ("sky",),
        ("b", "out"),
        "Stars",
        {"part": 2},
    )
    assert first.document("WOS:002").labels == ("Codes",)
    assert first.info().class_sizes == {"Codes": 1, "sky": 1, "soil": 1}
    assert (first.info().links, first.info().stubs, first.dset("star")) == (2, 2, ["a", "c"])
    assert first.store.labellings(["b"])["b"].origin == "person"
    assert list(first.store.saved_predictions()) == ["c"]
    assert first.classify(method="rules")["c"].label == "sky"
    assert first.explain("c").label == "sky"


def test_format_1_takes_more(first, tmp_path):
    (tmp_path / "more.ris").write_text(papers.ris([papers.SHANNON]), "utf-8")
    first.load(tmp_path / "more.ris")
    assert (papers.HAMMING.doi, papers.SHANNON.doi) in set(lookup.links(first.store))
    assert "@venue" not in first.document(papers.SHANNON.doi).fields
