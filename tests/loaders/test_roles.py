import networkx as nx
import pytest

from evipath.loaders.networks import from_networkx
from evipath.loaders.roles import implied_record, is_label_field, paths_covered, reread
from evipath.support.records import TABLE, TREE, Source
from tests.exports import papers

SHELVES = """ID,Label,Journal,Code,Title,Year,References
a,sky,Nature,N,Red stars,1999,b
b,sky,Cell,C,Blue stars,,
c,sea,Nature,N,Deep water,2001,a;b
d,,Cell,C,,2002,
"""
STORIES = """<all>
<r id="a" lang="en"><class>sky</class><m><J>Nature</J></m><t>Red
  stars</t><k>x</k><k>y</k><to>b</to></r>
<r id="b"><class>sea</class><m><J>Cell</J></m><t>Deep <i>cold</i> water</t><k>x</k></r>
</all>"""


def records(corpus):
    return [document.records[0] for document in corpus.documents]


def loaded(corpus):
    return [record.loaded for record in records(corpus)]


def test_a_row_is_kept_whole(load, write):
    first, second, *_ = records(load(write("a.csv", SHELVES), text=["title"]))
    assert second == {
        "ID": "b", "Label": "sky", "Journal": "Cell", "Code": "C", "Title": "Blue stars",
        "Year": "", "References": "",
    }  # fmt: skip
    assert first.source is second.source
    assert first.source == Source("a.csv", TABLE, "Label", ("Title",), ("ID", "References"))
    assert paths_covered(first) == {name.lower() for name in first}
    assert is_label_field(first.source, "label") and not is_label_field(first.source, "journal")


def test_a_repeated_column_has_several_lines(load, write):
    [record] = records(load(write("a.csv", "id,label,n,n\na,x,1,2\n")))
    assert (record["n"], record.loaded.fields) == ("1\n2", None)


@pytest.mark.parametrize("first", [None, ["title"]])
@pytest.mark.parametrize("label", [None, "", "journal", "year"])
@pytest.mark.parametrize("text", [None, [], ["Journal", "title"]])
def test_a_table_is_reread_as_it_would_load(first, label, text, load, write):
    path = write("a.csv", SHELVES)
    again = reread(records(load(path, text=first)), label, text)
    assert again.readings == loaded(load(path, label=label, text=first if text is None else text))
    assert (again.label_found, again.missing_text) == (True, [])


@pytest.mark.parametrize("label", [None, "", "m/J", "k"])
@pytest.mark.parametrize("text", [None, [], ["t", "J"]])
def test_xml_is_reread_as_it_would_load(label, text, load, write):
    path, fixed = write("a.xml", STORIES), {"record": "r", "references": "to"}
    again = reread(records(load(path, **fixed)), label, text).readings
    fresh = loaded(load(path, label=label, text=text, **fixed))
    assert [(r.fields, r.labels) for r in again] == [(r.fields, r.labels) for r in fresh]
    assert again[0].elements.get("k") == fresh[0].elements.get("k")


def test_a_path_is_named_by_its_ending_in_any_case(load, write):
    given = records(load(write("a.xml", STORIES), record="r", text=["t"]))
    assert (given[0]["@id"], given[0]["k"], given[0]["class"]) == ("a", "x\ny", "sky")
    assert [r.labels for r in reread(given, "j", None).readings] == [("Nature",), ("Cell",)]
    lacking = reread(given, "shelf", ["t", "colour"])
    assert (lacking.label_found, lacking.missing_text) == (False, ["colour"])
    assert "m/J" in lacking.fields and not lacking.readings[0].labels


def test_a_label_chosen_by_a_condition_never_becomes_evidence(load, write):
    path = write("a.xml", '<r id="a"><f n="class">sky</f><t>stars</t></r>')
    given = records(load(path, record="r", label="f[@n='class']"))
    assert reread(given, None, ["f", "t"]).readings[0].fields == {"t": "stars"}


@pytest.mark.parametrize("writer", papers.WRITERS)
@pytest.mark.parametrize(
    ("label", "text"), [("journal", None), (None, ["title", "year"]), ("year", ["authors"])]
)
def test_an_export_is_reread_as_it_would_load(writer, label, text, load, write):
    path = write("a.txt", writer(papers.PAPERS))
    given = records(load(path))
    assert given[0].file == "a.txt" and papers.SHANNON.abstract in "".join(given[0].values())
    assert given[2].meanings["doi"][0].endswith("JRPROC.1952.273898")
    fresh = load(path, label=label, text=text)
    assert reread(given, label, text).readings == loaded(fresh)
    assert is_label_field(records(fresh)[0].source, "Source title") == (label == "journal")


def test_pages_and_word_counts_and_graphs_have_records(load, write, tmp_path):
    for name in "sky", "sea":
        (tmp_path / "site" / name).mkdir(parents=True)
        write(f"site/{name}/{name}1.html", "<html><title>One</title><p>Two</p></html>")
    pages = records(load(tmp_path / "site", text=["title"]))
    assert (len(pages[0]), pages[0]["body"], pages[0]["folder"]) == (7, "Two", "sea")
    assert reread(pages, "", ["body", "folder"]).readings[0][:3] == (
        {"body": "Two"},
        {"body": 1},
        (),
    )
    [counts] = records(load(write("a.content", "p\t0\t1\tsky\n")))
    assert (counts, counts.source.format) == ({"id": "p", "words": "w2", "label": "sky"}, TREE)
    graph = nx.DiGraph()
    graph.add_node("a", text="stars", year=1999)
    assert records(from_networkx(graph)) == [{"id": "a", "text": "stars", "year": "1999"}]


def test_a_document_without_a_record_implies_one(load, write):
    path = write("a.txt", papers.wos(papers.PAPERS))
    implied = [implied_record(document) for document in load(path).documents]
    assert reread(implied, "journal", None).readings == loaded(load(path, label="journal"))
    row = implied_record(load(write("a.csv", SHELVES)).documents[0])
    [switched] = reread([row], "journal", None).readings
    assert (switched.labels, set(switched.fields)) == (("Nature",), {"code", "title"})
    assert reread([row], "label", None).readings[0] is row.loaded


@pytest.mark.parametrize("cell", ["p1,p2", "p1, p2", "p1 p2", "p1;p2"])
def test_tables_and_xml_split_references_alike(cell, load, write):
    table = load(write("a.csv", f'id,text,references\na,x,"{cell}"\n'))
    tree = load(write("a.xml", f'<r id="a"><to>{cell}</to></r>'), record="r", references="to")
    assert table.documents[0].references == tree.documents[0].references == ("p1", "p2")
