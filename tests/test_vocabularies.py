import openpyxl
import pandas as pd
import pytest

import evipath
from evipath.ingest.vocabularies import stored_vocabulary
from evipath.loaders.vocabularies import read_vocabulary
from evipath.support.records import Concept
from tests.conftest import DEMO

NAMED = {"AST": "Astronomy", "ECO": "Ecology", "GEO": "Geology"}
PHYSICS = "Physics, Applied"


@pytest.mark.parametrize(
    "file, text",
    [
        ("a.txt", f"Art\n\n{PHYSICS}\n"),
        ("a.csv", f'\ufeffArt\r\n"{PHYSICS}"\r\n'),
        ("a.csv", f"Name\nArt\n{PHYSICS}"),
        ("a.csv", f"Class;Keywords\nArt;\n{PHYSICS};\n;\n"),
        ("a.tsv", f"name\tcolour\nArt\tred\n{PHYSICS}\tblue\n"),
        ("a.jsonl", f'{{"name": "Art"}}\n{{"name": "{PHYSICS}"}}\n'),
    ],
)
def test_a_list_of_names_as_people_save_it(tmp_path, file, text):
    (tmp_path / file).write_bytes(text.encode())
    assert read_vocabulary(tmp_path / file) == [Concept("Art", "Art"), Concept(PHYSICS, PHYSICS)]


def test_every_form_of_table_says_the_same(tmp_path):
    frame = pd.DataFrame({"ID": [1, 2], "Name": ["Art", PHYSICS], "Keywords": ["oil", None]})
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    dicts = {1: ("Art", "oil"), 2: PHYSICS}, {1: {"name": "Art", "keywords": ["oil"]}, 2: PHYSICS}
    for source in frame, *tmp_path.iterdir(), *dicts:
        assert read_vocabulary(source) == [Concept("1", "Art", "oil"), Concept("2", PHYSICS)]


def test_a_workbook_of_names_keeps_its_first(tmp_path):
    book = openpyxl.Workbook()
    for name in "Art", PHYSICS:
        book.active.append([name])
    book.save(tmp_path / "a.xlsx")
    assert [each.id for each in read_vocabulary(tmp_path / "a.xlsx")] == ["Art", PHYSICS]


@pytest.mark.parametrize(
    "text, cause",
    [("", "no class"), ("a,Art\nb,Law\n", "header"), ("id,name\na,Art\na,Law\n", "row 3.*twice")],
)
def test_a_bad_vocabulary_makes_no_store(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(evipath.InputError, match=cause):
        evipath.open(tmp_path / "s").load(vocabulary=tmp_path / "a.csv")
    assert not (tmp_path / "s").exists()


def test_it_loads_alone_grows_and_is_undone(store):
    papers = evipath.Collection(store)
    papers.load(vocabulary=["Astronomy", "Law"])
    assert papers.info().class_sizes == {"Astronomy": 0, "Law": 0}
    papers.load(vocabulary={"AST": ("Astronomy", "stars")})
    papers.load(vocabulary=["astronomy"])  # nothing new, so no step
    papers.load(vocabulary={"AST": "Sky"})
    assert stored_vocabulary(store)["AST"] == Concept("AST", "Sky", "stars")
    papers.undo()
    assert papers.info().class_names == {"AST": "Astronomy", "Law": "Law"}
    papers.undo()
    papers.undo()
    assert not stored_vocabulary(store) and not store.settings()["vocabulary"]


def test_labels_become_ids_before_and_after(demo):
    before = demo.info().class_sizes
    demo.load(vocabulary=NAMED)
    after = demo.info().class_sizes
    assert (after["AST"], after["GEO"]) == (before["astronomy"], 0) and "astronomy" not in after
    assert demo.load(DEMO).relabelled == 0
    assert demo.label("p07", "geology") == demo.label("p20", "geo") == ("GEO",)
    for _ in range(3):
        demo.undo()
    assert demo.info().class_sizes == before


def test_a_shared_name_is_no_label(demo):
    demo.load(vocabulary={"a": "Other", "b": "Other"})
    with pytest.raises(evipath.InputError, match="give the id"):
        demo.label("p07", "other")


def test_renamings_outlast_a_reload_and_a_copy(demo, tmp_path):
    demo.load(vocabulary=NAMED)
    demo.rename("AST", "SKY")
    demo.rename("GEO", "Ecology")
    demo.load(DEMO, vocabulary=NAMED)
    assert demo.rename("ecology", "Nature") == 0
    assert demo.load(DEMO).relabelled == 0
    assert demo.info().class_names == {"SKY": "Astronomy", "ECO": "Nature"}
    copy = evipath.open(tmp_path / "copy")
    copy.load(demo)
    assert copy.info() == demo.info()
    assert copy.store.settings()["vocabulary"] == demo.store.settings()["vocabulary"]


def test_each_class_is_a_node(neo4j_store):
    def titles():
        query = "MATCH (c:Class {collection: $of}) RETURN c.name, c.title"
        with neo4j_store.server.session() as session:
            return dict(session.run(query, of=neo4j_store.cypher.collection).values())

    papers = evipath.Collection(neo4j_store)
    papers.load(DEMO)
    before = titles()
    papers.load(vocabulary=NAMED)
    papers.label("p07", "AST")
    assert titles() == NAMED | {name: name for name in ("genetics", "machine learning")}
    papers.undo()
    papers.undo()
    assert titles() == before


def test_names_are_shown_and_never_come_back_as_text(tmp_path):
    papers = evipath.open(tmp_path / "s")
    papers.load(DEMO, vocabulary=NAMED)
    header, (row,) = papers.classify("p07", titles=True).table()
    assert header == ["id", "label", "confidence", "title", "name"]
    assert (row[1], row[4]) == ("AST", "Astronomy")
    why = papers.explain("p07")
    assert "AST (Astronomy)" in repr(why) and "AST (Astronomy)" in why.to_html()
    assert "labelled Astronomy" in why.to_html()
    text = papers.document("p07").fields
    papers.classify("p07").to_file(tmp_path / "p.csv")
    papers.load(tmp_path / "p.csv")
    again = papers.document("p07")
    assert (again.fields, again.labelled_by) == (text, "prediction")
    assert papers.export(tmp_path / "all.csv").table()[0][-1] == "name"
    other = evipath.open(tmp_path / "t")
    other.load(tmp_path / "all.csv")
    assert other.document("p07").fields == text
