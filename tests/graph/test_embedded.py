"""What is particular to the store in one SQLite file."""

import sqlite3
from contextlib import closing

import pytest

from evipath.graph.sqlite import EmbeddedStore
from evipath.graph.sqlite.cells import BLOCK_BITS
from evipath.graph.sqlite.database import APPLICATION_ID, FORMAT_VERSION
from evipath.ingest import edits, loads
from evipath.support.errors import InputError, StoreError
from evipath.support.records import Corpus, Document

FIRST = Document("a", {"title": "graphs"}, references=("b",))


def load(path, *documents):
    with closing(EmbeddedStore(path)) as store:
        loads.load(store, Corpus(list(documents)))


def totals(path):
    with closing(EmbeddedStore(path)) as store:
        return store.totals()


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def assert_refused_untouched(path, message):
    before = path.read_bytes()
    with pytest.raises(StoreError, match=message):
        totals(path)
    with pytest.raises(StoreError, match=message):
        load(path, FIRST)
    assert path.read_bytes() == before


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my store?#%20é.evipath"


def test_a_closed_store_is_one_file_with_a_format_version(path):
    load(path, FIRST)
    assert list(path.parent.iterdir()) == [path]
    assert path in EmbeddedStore(path).files()
    assert sql(path, "PRAGMA user_version") == [(FORMAT_VERSION,)]
    assert sql(path, "PRAGMA application_id") == [(APPLICATION_ID,)]
    assert totals(path).documents == 1


@pytest.mark.parametrize("earlier", [True, False])
def test_an_interrupted_load_leaves_nothing(path, monkeypatch, assert_holds, earlier):
    def interrupt(*progress):
        raise KeyboardInterrupt

    if earlier:
        load(path, FIRST)
    corpus = Corpus([Document("a", {"body": "trees"}), Document("b", {"body": "rules"})])
    with closing(EmbeddedStore(path)) as store:
        # Progress is first reported once terms, edges and documents have been written.
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("evipath.graph.sqlite.writer.advance", interrupt)
            loads.load(store, corpus)
        if earlier:
            assert_holds(store, [FIRST], [("a", "b")])
        else:
            with pytest.raises(StoreError, match="no store"):
                store.totals()
        loads.load(store, corpus)
        assert_holds(store, corpus.documents, [("a", "b")] if earlier else [])


def test_a_reader_keeps_its_view_and_then_sees_the_other_writer(path):
    load(path, FIRST)
    with closing(EmbeddedStore(path)) as reader:
        with reader.reading():
            before = reader.version()
            load(path, Document("b"))
            assert (reader.version(), reader.totals().documents) == (before, 1)
        assert reader.version().graph != before.graph
        assert reader.totals().documents == 2


def test_a_newer_format_is_refused(path):
    load(path, FIRST)
    sql(path, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    assert_refused_untouched(path, "upgrade evipath")


def test_a_foreign_database_is_refused(path):
    sql(path, "CREATE TABLE books (title)")
    assert_refused_untouched(path, "not an evipath store")


@pytest.mark.parametrize("content", [b"\n", b"id,label\na,b\n", b"x" * 1024])
def test_a_file_of_another_type_is_refused(path, content):
    path.write_bytes(content)
    assert_refused_untouched(path, "not an evipath store")


def test_an_empty_file_is_no_store_until_loaded(path):
    path.touch()
    with pytest.raises(StoreError, match="no store"):
        totals(path)
    load(path, FIRST)
    assert totals(path).documents == 1


def test_a_mistyped_path_or_a_bad_load_creates_nothing(path, tmp_path):
    with pytest.raises(StoreError, match="no store"):
        totals(path)
    with pytest.raises(StoreError, match="folder does not exist"):
        load(tmp_path / "absent" / "store", FIRST)
    with pytest.raises(StoreError, match="is a folder"):
        load(tmp_path, FIRST)
    with pytest.raises(InputError):
        load(path, Document(""))
    assert not list(tmp_path.iterdir())


def test_edits_across_cells_and_blocks(path, assert_holds):
    block = 1 << BLOCK_BITS
    size = block + 300

    def document(n, word):
        cited = (f"d{n + 1 + n * 7 % 500}",)
        return Document(f"d{n}", {f"p{n % 3}": f"{word} w{n % 97}"}, references=cited)

    held = {n: document(n, "common") for n in range(size)}
    load(path, *held.values())
    changed = {n: document(n + 1, "later") for n in [*range(size + 40, 0, -53), block - 1, block]}
    for n, replacement in changed.items():
        replacement.id = f"d{n}"
    load(path, *changed.values())
    held |= changed
    gone = {*range(256), *range(5, size, 97), *range(block - 20, block + 20)}
    with closing(EmbeddedStore(path)) as store:
        edits.delete(store, [held.pop(n).id for n in sorted(gone)])
        assert_holds(store, held.values(), [(d.id, d.references[0]) for d in held.values()])
