"""One bad record or file stops a load, unless it may be skipped."""

import gzip

import pytest

import evipath
from evipath import InputError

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
