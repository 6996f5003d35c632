import csv
import io

import bibtexparser
import openpyxl
import pyarrow.parquet as pq
import pytest
import rispy
from openpyxl.utils.escape import unescape

import evipath
from evipath.render import workbooks
from evipath.support.marks import EXPORT_COLUMNS as COLUMNS
from tests.conftest import DEMO

ENDINGS = [".csv", ".tsv", ".xlsx", ".parquet", ".ris", ".bib"]
TITLE = "50% of R&D } in {C:\\temp_1, naïve"
ABSTRACT = "Stars shine.\nER  - \n@book{x,\rcomets"
TABLE = [
    ["ID", "Title", "Abstract", "Label", "Authors", "Journal", "Year", "DOI", "Origin", "Shelf"],
    ["007", TITLE, ABSTRACT, "Physics, Applied", "Gong B.; Béron, F.", "Icarus", "2019-03"]
    + ["10.1000/Ab_C", "Chile", "=1+1"],
    ["@carol", "Cells divide", "Genes and cells", "biology", "", "", "", "", "", "#N/A"],
    ["carol", "Stars shine", "Comets and stars", "", "", "", "", "", "", "a\x0bb_x0041_"],
]


def loaded(folder, rows=TABLE):
    with open(folder / "in.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    collection = evipath.open(folder / "in.evipath")
    collection.load(folder / "in.csv")
    return collection


@pytest.fixture
def awkward(tmp_path):
    return loaded(tmp_path)


def rows_of(path):
    """As a program other than ours reads them."""
    if path.suffix.lower() == ".parquet":
        return pq.read_table(path).to_pylist()
    if path.suffix.lower() == ".xlsx":
        header, *rows = openpyxl.load_workbook(path, data_only=True).active.values
        cells = [[unescape(c) if isinstance(c, str) else c for c in row] for row in rows]
        return [dict(zip(header, row, strict=True)) for row in cells]
    text = io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")
    return list(csv.DictReader(text, delimiter="\t" if path.suffix == ".tsv" else ","))


def test_a_label_is_the_stored_one_or_else_the_predicted(demo):
    corrected = demo.classify()[0]
    demo.label(corrected.id, corrected.label)
    guesses = {each.id: each for each in demo.classify()}
    entries = list(demo.export())
    assert guesses and [each.id for each in entries] == demo.ids()
    for entry in entries:
        if guess := guesses.get(entry.id):
            assert entry[1:4] == (guess.labels, "predicted", guess.confidence)
        else:
            origin = "person" if entry.id == corrected.id else "source"
            assert entry[1:4] == (demo.document(entry.id).labels, origin, None)


def test_classes_choose_rows_and_leave_the_model_alone(demo):
    everything = list(demo.export())
    label = demo.classify()[0].label
    assert list(demo.export(classes=[label.upper()])) == [
        each for each in everything if each.labels == (label,)
    ]
    with pytest.raises(evipath.InputError, match="no document has the class 'nonesuch'"):
        demo.export(classes=["nonesuch"])


def test_the_command_finds_a_class_with_a_comma(awkward, shell, tmp_path):
    out = tmp_path / "out.csv"
    assert shell("export", awkward.store.name, "-o", out, "--classes", "physics, applied")[0] == 0
    assert {row["label"] for row in rows_of(out)} == {"Physics, Applied"}


def test_the_last_load_alone(demo):
    demo.load(evipath.Document("new", {"text": "stars"}))
    assert [each.id for each in demo.export(last_load=True)] == ["new"]


def test_a_collection_without_labels(tmp_path):
    entries = loaded(tmp_path, [["id", "title"], ["a", "Stars shine"]]).export()
    assert entries.table() == (list(COLUMNS), [("a", "", "", None, "Stars shine", "", "", "", "")])


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".XLSX", ".parquet"])
def test_a_table_holds_our_columns_and_the_originals(awkward, tmp_path, ending):
    awkward.export(out := tmp_path / f"out{ending}")
    first, second, third = rows_of(out)
    originals = ["Abstract", "Journal", "Year (original)", "Origin (original)", "Shelf"]
    assert list(first) == [*COLUMNS, *originals]
    assert [first[name] for name in COLUMNS if name != "confidence"] == [
        *("007", "Physics, Applied", "source", TITLE, "2019"),
        *("Gong B.; Béron, F.", "Icarus", "10.1000/Ab_C"),
    ]
    assert first["Shelf"] == ("'=1+1" if ending.endswith("sv") else "=1+1")
    assert (second["Shelf"], third["Shelf"]) == ("#N/A", TABLE[3][-1])
    assert not first["confidence"] and 0 < float(third["confidence"]) <= 1
    assert out.read_bytes().startswith(b"\xef\xbb\xbf") == ending.endswith("sv")


def test_excels_limits_lose_nothing(tmp_path, monkeypatch):
    text = "stars 🔭 " * 9_000 + "end"
    collection = loaded(tmp_path, [["id", "text"], ["a", text], ["b", "short"]])
    collection.export(out := tmp_path / "out.xlsx")
    parts = [rows_of(out)[0][f"text{more}"] for more in ("", " (continued 2)", " (continued 3)")]
    assert "".join(parts) == text
    assert max(len(part.encode("utf-16-le")) for part in parts) <= 2 * 32_767
    monkeypatch.setattr(workbooks, "MAX_ROWS", 1)
    with pytest.raises(evipath.InputError, match="write a .csv or .parquet"):
        collection.export(out)
    assert len(rows_of(out)) == 2


def test_ris_as_another_program_reads_it(awkward, tmp_path):
    awkward.export(out := tmp_path / "out.ris")
    first, _, third = rispy.loads(out.read_text("utf-8"))
    assert (first["type_of_reference"], first["id"], first["title"]) == ("JOUR", "007", TITLE)
    assert first["abstract"] == " ".join(ABSTRACT.split())
    assert first["authors"] == ["Gong, B.", "Béron, F."]
    assert first["keywords"] == ["evipath:Physics, Applied", "evipath-origin:source"]
    assert {"evipath id: 007", "Shelf: =1+1"} <= set(first["notes"])
    assert third["keywords"][-1] == "evipath-origin:predicted"


def test_bibtex_as_another_program_reads_it(awkward, tmp_path):
    awkward.export(out := tmp_path / "out.bib")
    library = bibtexparser.parse_string(out.read_text("utf-8"))
    assert not library.failed_blocks
    assert [each.key for each in library.entries] == ["007", "carol", "carol-2"]
    assert [each["evipathid"] for each in library.entries] == ["007", "@carol", "carol"]
    first = library.entries[0]
    assert (first.entry_type, first["doi"]) == ("article", "10.1000/Ab_C")
    assert first["title"] == (
        r"50\% of R\&D {\textbraceright} in {\textbraceleft}C:{\textbackslash}temp\_1, naïve"
    )
    assert first["keywords"] == "evipath:Physics\ufe50 Applied; evipath-origin:source"


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_export_loads_again(demo, tmp_path, ending):
    before = [demo.document(id) for id in demo.ids()]
    out = tmp_path / f"out{ending}"
    labels = {each.id: each.labels for each in demo.export(out)}
    other = evipath.open(tmp_path / "other.evipath")
    other.load(out)
    assert {id: other.document(id).labels for id in other.ids()} == labels
    demo.load(out)
    assert [demo.document(id).fields for id in demo.ids()] == [each.fields for each in before]


@pytest.mark.parametrize("verb", ["classify", "audit", "suggest"])
def test_every_output_honours_its_ending_or_refuses_it(awkward, shell, tmp_path, verb):
    for name in "out.xlsx", "out.parquet", "out.tsv", "out.txt", "out":
        assert shell(verb, awkward.store.name, "-o", tmp_path / name)[0] == 0
        assert all("id" in row for row in rows_of(tmp_path / name))
    code, _, error = shell(verb, awkward.store.name, "-m", "nonesuch", "-o", tmp_path / "out.ris")
    assert code == 1 and ".xlsx or .parquet" in error and not (tmp_path / "out.ris").exists()


def test_csv_and_pages_refuse_other_endings(awkward, shell, tmp_path):
    with pytest.raises(evipath.InputError, match="must end in .csv or .txt"):
        awkward.classify().to_csv(tmp_path / "out.xlsx")
    for command in ("explain", awkward.store.name, "007"), ("evaluate", awkward.store.name):
        code, out, error = shell(*command, "--html", tmp_path / "out.xlsx")
        assert (code, out) == (1, "") and ".html or .htm" in error


@pytest.mark.parametrize("ending", ENDINGS)
def test_only_our_own_file_is_replaced_among_the_sources(tmp_path, ending):
    (folder := tmp_path / "sources").mkdir()
    (folder / "documents.csv").write_bytes((DEMO / "documents.csv").read_bytes())
    collection = evipath.open(tmp_path / "papers.evipath")
    collection.load(folder)
    collection.export(out := folder / f"out{ending}")
    collection.export(out)
    out.write_text("the user's own")
    with pytest.raises(evipath.InputError, match="is an input of this store"):
        collection.export(out)
    assert out.read_text() == "the user's own"


def test_a_journals_report_of_a_conference_is_an_article(tmp_path):
    types = ["Consensus Development Conference; Journal Article", "Conference Paper", "Book"]
    rows = [["id", "title", "Document Type"], *zip("abc", "xyz", types, strict=True)]
    kinds = [each.description.kind for each in loaded(tmp_path, rows).export()]
    assert kinds == ["article", "conference", "book"]


def loaded_again(collection, out):
    collection.export(out)
    other = evipath.open(out.with_name("other.evipath"))
    other.load(out)
    return other


def test_a_class_keeps_its_comma_through_bibtex_and_a_reference_manager(awkward, tmp_path):
    other = loaded_again(awkward, tmp_path / "out.bib")
    (ris := tmp_path / "saved.ris").write_text(
        "TY  - JOUR\nID  - x\nTI  - Moons\nKW  - evipath:a\ufe50 b\ufe54 c\nER  - \n", "utf-8"
    )
    other.load(ris)
    assert other.document("007").labels == ("Physics, Applied",)
    assert other.document("x").labels == ("a, b; c",)


@pytest.mark.parametrize("ending", ENDINGS)
def test_documents_with_different_ids_stay_apart(tmp_path, ending):
    paper = ["On the orbits of distant comets", "Gong B.", "2019", "10.1000/a", "Icarus"]
    header = ["id", "title", "authors", "year", "doi", "TY"]
    collection = loaded(tmp_path, [header, ["a", *paper], ["b", *paper]])
    assert loaded_again(collection, tmp_path / f"out{ending}").ids() == ["a", "b"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_references_in_a_note_stay_links(tmp_path, ending):
    (ris := tmp_path / "in.ris").write_text(
        "TY  - JOUR\nTI  - Comets\nDO  - 10.1000/a\nER  - \n"
        "TY  - JOUR\nTI  - Moons\nDO  - 10.1000/b\nN1  - Cited By :2\n"
        "N1  - References: Gong, B., Comets (2019) Icarus, 3, p. 1, DOI 10.1000/a\nER  - \n"
    )
    collection = evipath.open(tmp_path / "in.evipath")
    collection.load(ris)
    other = loaded_again(collection, tmp_path / f"out{ending}")
    assert other.document("10.1000/b").references == ("10.1000/a",)


def test_bibtex_keeps_escaped_signs(tmp_path):
    title = TITLE + " ~x^2 #$"
    other = loaded_again(loaded(tmp_path, [["id", "title"], ["{a}", title]]), tmp_path / "out.bib")
    (bib := tmp_path / "in.bib").write_text(r"@misc{b, title = {The {S}et \{\'{e}\}}}")
    other.load(bib)
    assert [other.document(id).title for id in ("{a}", "b")] == [title, "The Set {é}"]


def test_a_workbook_gives_back_long_and_escaped_text(tmp_path):
    rows = [["a", "stars " * 12_000 + "end", "x"], ["b", "a\x0bb_x0041_ _x000B_", "y"]]
    other = loaded_again(loaded(tmp_path, [["id", "text", "shelf"], *rows]), tmp_path / "out.xlsx")
    for id, text, shelf in rows:
        assert other.document(id).fields == {"text": text, "shelf": shelf}


@pytest.mark.parametrize("ending", ENDINGS)
def test_switching_roles_back_makes_no_prediction_a_sources_label(awkward, tmp_path, ending):
    other = loaded_again(awkward, tmp_path / f"out{ending}")
    assert other.document("carol").labelled_by == "prediction"
    assert other.document("carol").record.loaded.labels == ()
    other.load(label="year")
    other.load(label="auto")
    assert other.document("carol").labelled_by != "source" or not other.document("carol").labels
    assert other.document("007").labels == ("Physics, Applied",)


def test_a_table_keeps_what_references_find_a_paper_by(tmp_path):
    (ris := tmp_path / "in.ris").write_text(
        "TY  - JOUR\nTI  - Comets\nDO  - 10.1000/a\nC7  - 7908\n"
        "UR  - https://www.scopus.com/inward/record.uri?eid=2-s2.0-123\nER  - \n"
    )
    collection = evipath.open(tmp_path / "in.evipath")
    collection.load(ris)
    own = loaded_again(collection, tmp_path / "out.csv").document("10.1000/a").work.own
    assert (own.article, own.ids) == ("7908", ("10.1000/a", "2-s2.0-123"))
