import itertools

import pytest
from typer.testing import CliRunner

import evipath
from evipath.cli import app
from evipath.text.identifiers import identifier
from tests.exports import papers
from tests.exports.papers import HAMMING, SHANNON

FERNS = "Fern spores in the dust of old libraries"
SNAILS = "Snail trails across a heated greenhouse floor"
DOI = "10.5555/a"


def record(title=FERNS, **tags):
    tags = {"TY": "JOUR", "TI": title, "AU": "Rowan, R.", "PY": 2011} | tags
    return "".join(f"{tag}  - {text}\n" for tag, text in tags.items() if text) + "ER  - \n\n"


@pytest.fixture
def ris(export):
    return lambda *records: export("".join, records)


PAGE = {"T2": "Dust", "VL": 3, "SP": "S7"}
KINDS = {
    "chapters": (2, record(DO=DOI, SP=1), record(SNAILS, DO=DOI, SP=30)),
    "chapters without pages": (2, record(DO=DOI), record(SNAILS, DO=DOI)),
    "no authors": (2, record(DO=DOI, AU="", **PAGE), record(SNAILS, DO=DOI, AU="", **PAGE)),
    "parts": (2, record(f"{FERNS}: part I", **PAGE), record(f"{FERNS}: part II", **PAGE)),
    "parts under one DOI": (2, record(f"{FERNS} 1", DO=DOI), record(f"{FERNS} 2", DO=DOI)),
    "a reply": (2, record(**PAGE), record(f"{FERNS}: reply", **PAGE)),
    "bridged DOIs": (2, record(), record(DO=DOI), record(DO="10.5555/b")),
    "bridged volumes": (2, record(), record(VL=1), record(VL=2)),
    "bridged chapters": (2, record("", DO=DOI), record(DO=DOI), record(SNAILS, DO=DOI)),
    "two slashes": (1, record(DO=DOI), record(DO="10.5555//A")),
    "numerals": (1, record(f"{FERNS}: part 2", **PAGE), record(f"{FERNS}: part II", **PAGE)),
    "a subtitle": (1, record("Ferns", DO=DOI), record(f"Ferns: {SNAILS}", DO=DOI)),
    "a translation": (1, record(DO=DOI, SP=5), record("Farnsporen im Staub", DO=DOI, SP=5)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_how_many_papers_in_any_order(kind, ris, fresh):
    count, *records = KINDS[kind]
    for order in itertools.permutations(records):
        together, separately = fresh(), fresh()
        assert together.load(ris(*order)).info.documents == count
        for each in order:
            separately.load(ris(each))
        assert separately.info().documents == count
        for collection in together, separately:
            again = collection.load(ris(*order))
            assert (again.added, again.info.documents) == (0, count)


@pytest.mark.parametrize(
    "spelling", ["10.5555//A", "urn:doi:10.5555/a", "https://doi-org.proxy.example.edu/10.5555/a"]
)
def test_more_spellings_of_a_doi(spelling):
    assert identifier(spelling) == DOI


def test_a_split_outlasts_a_reload_and_can_be_undone(store, ris):
    collection = evipath.Collection(store)
    files = (
        ris(record(DO=DOI, AB="Spores.", LB="a")),
        ris(record(AB="Shelves.", N1=f"References: {HAMMING.doi}")),
        ris(record(SNAILS, DO=HAMMING.doi)),
    )
    for file in files:
        collection.load(file, label="LB" if file == files[0] else None)
    whole = collection.document(DOI)
    listed = [(each.id, each.file) for each in collection.merges()]
    assert listed == [(DOI, files[0].name), (DOI, files[1].name)]
    first, second = collection.split(DOI)
    assert collection.history()[-1].kind == "split"
    for _ in range(2):
        one, other = collection.document(first), collection.document(second)
        assert (one.id, one.fields["abstract"], one.labels) == (DOI, "Spores.", ("a",))
        assert (other.fields["abstract"], other.labels) == ("Shelves.", ())
        assert list(collection.to_networkx().edges) == [(second, HAMMING.doi)]
        assert (collection.info().documents, len(collection.merges())) == (3, 0)
        collection.load(*files[::-1])
    with pytest.raises(evipath.InputError, match="not merged"):
        collection.split(DOI)
    while collection.undo().kind != "split":
        pass
    assert collection.document(DOI) == whole
    assert list(collection.to_networkx().edges) == [(DOI, HAMMING.doi)]
    assert (collection.info().documents, len(collection.merges())) == (2, 2)


def test_a_reload_is_no_merge_and_no_step(export, fresh):
    collection, files = fresh(), [export(papers.wos), export(papers.scopus, [SHANNON])]
    for _ in range(2):
        collection.load(*files)
    assert [each.id for each in collection.merges()] == [SHANNON.doi] * 2
    assert len(collection.history()) == 1


@pytest.mark.parametrize("together", [True, False])
def test_conflicting_labels_are_shown_and_neither_is_taken(together, store, ris):
    collection = evipath.Collection(store)
    records = record(DO=DOI, LB="include"), record(DO=DOI, VL=3, LB="exclude")
    files = [ris(*records)] if together else list(map(ris, records))
    for file in files:
        report = collection.load(file, label="LB")
    assert f"{DOI} (exclude or include)" in repr(report)
    assert collection.document(DOI).labels == ()
    listed = [(each.labels, each.conflict) for each in collection.merges()]
    assert listed == [("include", "yes"), ("exclude", "yes")]
    ids = collection.split(DOI)
    collection.load(*files, label="LB")
    assert [collection.document(id).labels for id in ids] == [("include",), ("exclude",)]


def test_a_label_that_another_file_replaces_is_shown(ris, fresh):
    collection = fresh()
    collection.load(ris(record(DO=DOI, LB="include")), label="LB")
    report = collection.load(ris(record(DO=DOI, LB="exclude")), label="LB")
    assert f"{DOI} (exclude or include)" in repr(report)


@pytest.mark.parametrize("steps", ["te", "et", "b"])
def test_rows_with_their_own_ids_never_merge(steps, ris, fresh):
    rows = [evipath.Document(id, {"notes": id}, aliases=(DOI,)) for id in ("r1", "r2")]
    collection, file = fresh(), ris(record(DO=DOI))
    for step in steps * 2:
        collection.load(*{"t": [rows], "e": [file], "b": [file, rows]}[step])
    assert collection.info().documents == 2
    assert [collection.document(id).fields["notes"] for id in ("r1", "r2")] == ["r1", "r2"]
    assert steps == "et" or collection.ids() == ["r1", "r2"]


def test_references_that_are_shredded_or_match_nothing(ris, export, fresh):
    scraps = fresh().load(ris(record(N1="References: Rowan R.; Ash A.; Dust, 3, (2001)")))
    assert "look shredded: 2 of 3" in repr(scraps)
    assert "no reference matches" in repr(scraps)
    rows = [evipath.Document(id, {"text": id}, references=("elsewhere",)) for id in "ab"]
    assert "no reference matches" in repr(fresh().load(rows))
    assert not fresh().load(export(papers.wos)).notes


def test_the_commands(ris, tmp_path):
    def run(command, *words):
        return CliRunner().invoke(app, [command, str(tmp_path / "s.evipath"), *words]).output

    assert "`merges`" in run("load", str(ris(record(DO=DOI), record())))
    assert run("merges").count(FERNS) == 2
    assert "Split into 2 documents" in run("split", DOI)
    assert "No records" in run("merges")
