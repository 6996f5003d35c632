"""Whole records, roles, the origins of labels, and undo: on both stores."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import evipath
from evipath import Collection, Document, InputError
from evipath.ingest import history
from evipath.support.errors import Notice
from tests.conftest import reopened
from tests.exports import papers
from tests.neo4j.graphs import contents

TABLE = """ID,Title,Abstract,Journal,Year,label
a,Red stars,A survey of giants,Sky Letters,2001,sky
b,Blue stars,Hot and young,Sky Letters,2002,sky
c,Clay soils,Roots in clay,Soil Notes,2003,soil
d,Sandy soils,Roots in sand,Sky Letters,2004,soil
@carol,Green stars,Not seen yet,Soil Notes,2005,
"""


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def small(store, write):
    collection = Collection(store)
    collection.load(write("papers.csv", TABLE), links=[("a", "b"), ("out", "c"), ("later", "a")])
    return collection


def state(collection):
    records = [dict(collection.document(id).record) for id in collection.ids()]
    return contents(collection.store), records, collection.store.saved_predictions()


def test_a_record_is_whole(small):
    document = small.document("a")
    assert document.record == dict(
        zip(*(line.split(",") for line in TABLE.split("\n")[:2]), strict=True)
    )
    assert document.record.file == "papers.csv"
    assert set(document.fields) == {"title", "abstract", "journal"}


def test_text_is_stored_once_and_compressed(tmp_path, write):
    text = " ".join(f"word{n % 50}" for n in range(200_000))
    with evipath.open(tmp_path / "store") as collection:
        collection.load(write("long.csv", f"id,abstract\na,{text}\n"))
        assert collection.document("a").record["abstract"] == text
    assert (tmp_path / "store").stat().st_size < len(text) / 3


@pytest.mark.parametrize("roles", [{"label": "journal"}, {"text": ["title", "year"]}])
def test_a_switch_equals_a_fresh_load_and_can_be_switched_back(small, roles, tmp_path):
    before, answers = state(small), small.classify().confidences
    small.load(**roles)
    with evipath.open(tmp_path / "fresh") as fresh:
        fresh.load(tmp_path / "papers.csv", **roles)
        assert [*map(small.document, small.ids())] == [*map(fresh.document, fresh.ids())]
    small.load(label="label", text="auto")
    assert state(small) == before
    assert (small.classify().confidences == answers).all()


def test_a_later_load_follows_the_switched_roles(small, write):
    small.load(label="journal")
    small.load(write("more.csv", "id,title,journal\ne,Loam,Soil Notes\n"))
    assert small.document("e") == Document("e", {"title": "Loam"}, ("Soil Notes",), title="Loam")


def test_documents_from_python_switch_too(store):
    collection = Collection(store)
    collection.load([Document(id, {"title": "t", "shelf": id * 2}, (id,)) for id in "ab"])
    before = contents(store)
    collection.load(label="shelf")
    assert collection.document("a") == Document("a", {"title": "t"}, ("aa",))
    collection.load(label="label")
    assert contents(store) == before


def test_an_unknown_field_changes_nothing(small):
    with pytest.raises(InputError, match="no record has the field 'shelf'"):
        small.load(label="shelf")
    assert len(small.history()) == 1


def test_withheld_fields_come_back_and_survive_a_copy(store, write, tmp_path):
    collection, id = Collection(store), papers.SHANNON.doi
    collection.load(write("a.ris", papers.ris([papers.SHANNON])))
    whole = collection.document(id).fields
    collection.load(write("b.ris", papers.ris([papers.HAMMING])), label="journal")
    assert "@venue" in whole and "@venue" not in collection.document(id).fields
    with evipath.open(tmp_path / "plain") as plain:
        plain.load(tmp_path / "a.ris")
        collection.load(plain)
        assert "@venue" not in collection.document(id).fields
        plain.load(collection)
        assert "@venue" not in plain.document(id).fields
    collection.load(label="")
    assert collection.document(id).fields == whole


def test_a_table_of_labels_outranks_a_source_and_a_person_outranks_both(small, write, tmp_path):
    small.load(labels=write("mine.csv", "id,label\na,soil\nb,sky\n"))
    small.label("c", "sky")
    changed = write("papers.csv", TABLE.replace(",sky", ",other"))
    assert small.load(changed).kept_corrections == ["a", "b", "c"]
    assert small.load(write("mine.csv", "id,label\na,sky\nc,soil\n")).kept_corrections == ["c"]
    found = [small.document(id) for id in "acd"]
    assert [(each.labels[0], each.labelled_by) for each in found] == [
        ("sky", "table"),
        ("sky", "person"),
        ("soil", "source"),
    ]
    small.load(changed, overwrite_labels=True)
    assert small.document("a").labels == ("other",)


@pytest.mark.parametrize("options", [[], ["--titles"], ["--top", "2", "--titles"]])
def test_our_own_tables_erase_nothing(small, address, shell, tmp_path, options):
    small.label("a", "soil")
    before, out = [small.document(id) for id in small.ids()], tmp_path / "out.csv"
    assert shell("classify", *address, "--all", *options, "-o", out)[0] == 0
    assert "stored" in out.read_text("utf-8-sig").split("\n")[0].split(",")
    small.load(out)
    after = [small.document(id) for id in small.ids()]
    assert after[1:] == before[1:] and after[0].fields == before[0].fields
    assert (after[0].id, after[0].labelled_by) == ("@carol", "prediction")


def test_a_table_with_some_columns_keeps_the_others(small, write):
    small.load(write("titles.csv", "id,title,Pages\na,Redder stars,12\n"))
    document = small.document("a")
    assert (document.title, document.fields["abstract"]) == ("Redder stars", "A survey of giants")
    assert (document.record["Year"], document.record["Pages"]) == ("2001", "12")
    assert "Red stars" not in document.record.values()
    small.load(write("notes.csv", "id,note\na,worth reading\n"))
    assert small.document("a").title == "Redder stars"


def test_every_step_is_undone_exactly(small, write):
    small.classify(["a", "b"], "rules", save=True)
    more = "id,title,references\nlater,New stars,b\na,Other stars,c;far\n"
    steps = [
        lambda: small.load(write("more.csv", more), links=[("d", "a"), ("x", "y")]),
        lambda: small.label("@carol", "sky"),
        lambda: small.load(label="journal"),
        lambda: small.rename(["Sky Letters", "sky"], "above"),
        lambda: small.delete("a", "later"),
    ]
    states = []
    for step in steps:
        states.append(state(small))
        step()
    kinds = ["load", "load", "label", "change of roles", "renaming", "deletion"]
    assert [step.kind for step in small.history().steps] == kinds
    for before in states[::-1]:
        small.undo()
        assert state(small) == before
    small.undo()
    assert (small.info().documents, small.info().stubs, small.info().terms) == (0, 0, 0)
    with pytest.raises(InputError, match="nothing to undo"):
        small.undo()
    assert small.load([Document("a", {"title": "Häuser"})], language="german").added == 1


def test_a_load_that_changes_nothing_is_no_step(small, write):
    assert small.load(write("same.csv", TABLE)).unchanged == 5
    assert len(small.history()) == 1


def test_the_history_keeps_its_latest_steps(small, monkeypatch):
    monkeypatch.setattr(history, "MOST_STEPS", 3)
    for label in ["soil", "sky"] * 2:
        small.label("a", label)
    assert [step.number for step in small.history().steps] == [3, 4, 5]


def test_a_renamed_class_stays_so_at_a_reload(small, tmp_path):
    assert small.rename("SOIL", "earth") == 2
    small.load(tmp_path / "papers.csv")
    assert small.info().class_sizes == {"earth": 2, "sky": 2}
    small.rename("earth", "sky")
    small.load(tmp_path / "papers.csv")
    assert small.info().class_sizes == {"sky": 4}


@pytest.mark.parametrize("typed", ["soyl", "soi", "soils", "siol"])
def test_a_class_one_letter_off_is_said_and_still_set(small, address, shell, typed):
    code, _, said = shell("label", *address, "a", typed)
    assert code == 0 and "one letter from 'soil'" in said
    assert small.document("a").labels == (typed,)
    assert "label" in shell("history", *address)[1]
    assert "a: " + typed in shell("undo", *address)[1]


def test_a_second_label_says_that_the_kind_has_changed(small):
    with pytest.warns(Notice, match="several"):
        small.label("a", "sky", "soil")


def test_saving_nothing_deletes_no_prediction(small):
    small.classify(["a"], save=True)
    small.label("@carol", "sky")
    assert not small.classify(save=True)
    assert list(small.store.saved_predictions()) == ["a"]


def test_an_open_handle_follows_a_drop_and_a_new_load(small):
    small.classify()
    with Collection(reopened(small.store)) as other:
        other.drop()
        other.load([Document(id, {"title": "Häuser"}, (id,)) for id in "ab"], language="german")
        assert small.dset("Haus") == ["a", "b"]
        small.label("a", "b")
        assert other.document("a").labels == ("b",)


def test_a_reader_waits_for_no_load(small):
    with ThreadPoolExecutor(1) as pool, small.store.writing():
        assert pool.submit(small.document, "a").result(20).title == "Red stars"


def test_a_label_waits_for_no_fit(small, monkeypatch):
    fitting, labelled, learn = threading.Event(), threading.Event(), evipath.Fused.learn

    def slow(*arguments):
        fitting.set()
        assert labelled.wait(20)
        return learn(*arguments)

    monkeypatch.setattr(evipath.Fused, "learn", slow)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(small.classify)
        fitting.wait(20)
        small.label("@carol", "third")
        labelled.set()
        running.result()
    assert "third" in small.classify("a").classes


def test_a_reader_who_cannot_write_the_folder_sees_later_writes(tmp_path, monkeypatch):
    with evipath.open(tmp_path / "store") as writer:
        writer.load([Document("a")])
    reader = evipath.open(tmp_path / "store")
    for count in 1, 2, 3:
        with monkeypatch.context() as patch:
            patch.setattr("os.access", lambda *_: False)  # root may write anywhere
            assert reader.info().documents == count
        with evipath.open(tmp_path / "store") as writer:
            writer.load([Document(f"new{count}")])
