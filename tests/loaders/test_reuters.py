import pytest

from evipath.support.errors import InputError

STORIES = b"""<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" NEWID="1"><TOPICS><D>corn</D><D>grain</D></TOPICS>
<PLACES><D>usa</D></PLACES><UNKNOWN>&#5;C</UNKNOWN>
<TEXT>&#2;<TITLE>CORN &lt;X></TITLE><BODY>Caf\xe9&#3;</BODY></TEXT></REUTERS>
<REUTERS TOPICS="NO" NEWID="2"><TOPICS></TOPICS><TEXT TYPE="UNPROC">&#2;Raw</TEXT></REUTERS>
"""


def test_the_distribution_loads(load, write, tmp_path):
    write("reut2-000.sgm", STORIES)
    write("lewis.dtd", "<!ELEMENT LEWIS O O (REUTERS+)>")
    write("all-topics-strings.lc.txt", "corn\ngrain\n")
    first, second = load(tmp_path).documents
    assert (first.id, first.labels, first.title) == ("1", ("corn", "grain"), "CORN <X>")
    assert first.fields == {"TEXT/TITLE": "CORN <X>", "TEXT/BODY": "Café"}
    assert (second.labels, second.fields["TEXT"]) == ((), "Raw")


@pytest.mark.parametrize("text", [["."], ["TOPICS", "@TOPICS", "D", "body"]])
def test_topics_are_never_evidence(load, write, text):
    first = load(write("a.sgm", STORIES), label="PLACES", text=text).documents[0]
    assert first.labels == ("usa",)
    assert "TEXT/BODY" in first.fields
    assert not [path for path in first.elements if "TOPICS" in path or "PLACES" in path]


def test_a_cut_file_is_refused(load, write):
    with pytest.raises(InputError, match="truncated"):
        load(write("a.sgm", STORIES[:-30]))


def test_every_story_is_read(load, data):
    documents = load(data("corpora/reuters"), text=["TITLE", "DATELINE", "BODY"]).documents
    assert len({document.id for document in documents}) == 21_578
    assert len({label for document in documents for label in document.labels}) == 120
