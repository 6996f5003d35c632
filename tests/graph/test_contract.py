"""What every Store must do. Nothing here depends on the numbers that a store gives."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from evipath.graph.codec import PIECE_BYTES
from evipath.graph.store import Change, Labelling
from evipath.ingest import edits, loads
from evipath.queries import lookup
from evipath.support.errors import InputError, StoreError
from evipath.support.limits import LONGEST_NAME
from evipath.support.records import Corpus, Document, Links

A = Document("a", {"title": "Graphs of graphs", "body": "mining"}, ("Data",), ("b", "out"))
B = Document("b", {"title": "Mining rules"}, ("Rules",))
C = Document("c", {"note": "zebra"})
LINKS = [("a", "b"), ("a", "out"), ("c", "a"), ("in", "b")]


def load(store, *documents, links=(), **options):
    return loads.load(
        store, Corpus(list(documents), Links.from_pairs(links)), loads.Order(**options)
    )


def numbers(store, *ids):
    found = store.numbers("node", ids)
    return np.array([found[id] for id in ids], np.int32)


def classes(store):
    dsets = store.class_dsets()
    return {label: sorted(store.names("node", dsets[label]).values()) for label in dsets}


@pytest.fixture
def small(store):
    load(store, A, B, C, links=LINKS[2:])
    return store


def test_there_is_no_collection_before_a_load(store):
    with pytest.raises(StoreError), store.reading():
        store.totals()
    with pytest.raises(StoreError):
        edits.delete(store, ["a"])


def test_an_empty_load_makes_an_empty_collection(store, assert_holds):
    load(store)
    assert_holds(store, [], [])
    assert store.documents() == store.labellings() == store.class_dsets() == {}


def test_add(small, assert_holds):
    assert_holds(small, [A, B, C], LINKS)
    new = Document("d", {"title": "rules for zebras"}, ("Data",))
    assert load(small, new).added == 1
    assert_holds(small, [A, B, C, new], LINKS)
    assert classes(small) == {"Data": ["a", "d"], "Rules": ["b"]}


def test_lookups_leave_out_what_is_absent(small):
    asked = ["a", "out", "absent"]
    assert set(small.numbers("node", asked)) == {"a", "out"}
    assert set(small.numbers("term", ["graph", "graphs"])) == {"graph"}
    assert set(small.numbers("path", ["title", "Title"])) == {"title"}
    assert small.documents(asked) == {"a": replace(A, labels=())}
    assert small.titles(asked) == {"a": "Graphs of graphs"}
    assert small.labellings(asked) == {"a": Labelling(("Data",), "source")}
    among = small.document_numbers(numbers(small, "a", "out"))
    assert list(small.names("node", among).values()) == ["a"]


def test_asking_for_none_is_not_asking_for_all(small):
    assert small.documents([]) == small.labellings([]) == small.titles([]) == {}
    assert small.names("node", numbers(small)) == small.numbers("node", []) == {}
    assert len(small.document_numbers(numbers(small))) == 0
    assert len(small.neighbourhood(numbers(small), "out", 2)) == 0


def test_dsets(small):
    assert lookup.dset(small, ["mine"]) == ["a", "b"]
    assert lookup.dset(small, ["mine", "rule"]) == ["b"]
    assert lookup.dset(small, ["mine", "absent"]) == []
    assert lookup.unlabelled_ids(small) == ["c"]


def test_replace_drops_old_terms_paths_references_and_stubs(small, assert_holds):
    new = Document("a", {"title": "Trees"}, references=("c",))
    before = small.version()
    assert load(small, new).replaced == 1
    assert_holds(small, [new, B, C], [("a", "c"), *LINKS[2:]])
    assert small.version().graph != before.graph


def test_a_source_that_does_not_say_keeps_what_is_stored(small, assert_holds):
    load(small, Document("a"), Document("c", labels=("Data",)))
    assert_holds(small, [A, B, C], LINKS)
    assert classes(small) == {"Data": ["a", "c"], "Rules": ["b"]}


def test_delete_leaves_a_stub_only_while_it_is_cited(small, assert_holds):
    before = small.version()
    edits.delete(small, ["a", "a"])
    assert_holds(small, [B, C], LINKS[2:])
    assert classes(small) == {"Rules": ["b"]}
    assert small.version().graph != before.graph and small.version().labels != before.labels
    edits.delete(small, ["c"])
    assert_holds(small, [B], [("in", "b")])


def test_stubs_at_either_end_join_up(small, assert_holds):
    arrived = [Document("in", {"title": "citing"}), Document("out", {"title": "cited"})]
    assert (small.totals().documents, small.totals().links) == (3, 2)
    assert load(small, *arrived).added == 2
    assert_holds(small, [A, B, C, *arrived], LINKS)
    assert (small.totals().documents, small.totals().links) == (5, 4)


def test_links_are_distinct_and_may_come_alone(small, assert_holds):
    before = small.version()
    loaded = load(small, links=[("b", "a"), ("b", "a"), ("z", "z"), ("a", "b"), ("x", "y")])
    assert loaded.skipped == {"repeated links": 1, "links from a document to itself": 1}
    assert_holds(small, [A, B, C], [*LINKS, ("b", "a"), ("x", "y")])
    assert small.version().graph != before.graph


@pytest.mark.parametrize("direction", ["out", "in"])
@pytest.mark.parametrize("hub", [None, 0, 2])
def test_neighbourhoods_agree_with_networkx(store, direction, hub):
    graph = nx.relabel_nodes(nx.gnm_random_graph(30, 65, seed=1, directed=True), str)
    load(store, *(Document(id) for id in list(graph)[:20]), links=graph.edges)
    graph = graph.reverse() if direction == "in" else graph
    linked = sorted(id for id in graph if graph.degree(id))
    for starts in [linked[:1], linked[5:6], linked[-1:], linked[8:12]]:
        walked = graph.copy()
        hubs = [id for id in graph if hub is not None and graph.out_degree(id) > hub]
        walked.remove_edges_from(graph.out_edges(set(hubs) - set(starts)))
        distances = nx.multi_source_dijkstra_path_length(walked, starts)
        for hops in (0, 1, 2, 3, 30):
            expected = {end for id, far in distances.items() if far < hops for end in walked[id]}
            found = store.neighbourhood(numbers(store, *starts), direction, hops, hub)
            assert found.tolist() == sorted(numbers(store, *expected).tolist())


def test_loading_twice_changes_nothing(small, assert_holds):
    before = small.version(), small.settings(), small.documents(), small.labellings()
    loaded = load(small, C, B, A, links=LINKS[2:])
    assert (loaded.added, loaded.replaced, loaded.relabelled, loaded.unchanged) == (0, 0, 0, 3)
    assert (small.version(), small.settings(), small.documents(), small.labellings()) == before
    assert_holds(small, [A, B, C], LINKS)


def test_an_empty_label_erases_nothing_and_a_new_one_replaces(small):
    load(small, replace(A, labels=()), overwrite_labels=True)
    assert load(small, replace(B, labels=("Other",))).relabelled == 1
    assert classes(small) == {"Data": ["a"], "Other": ["b"]}


def test_relabelling_changes_only_the_version_of_labels(small):
    before = small.version()
    edits.relabel(small, {"a": ["rules", "New"], "b": []}, list(small.class_dsets()))
    assert classes(small) == {"New": ["a"], "Rules": ["a"]}
    assert small.version().graph == before.graph and small.version().labels != before.labels


@pytest.mark.parametrize("correction", [("Rules",), ()])
def test_a_correction_outlasts_reloads_until_overwritten(small, correction):
    edits.relabel(small, {"a": correction}, [])
    load(small, replace(A, labels=correction))
    for document in (A, replace(A, fields={"title": "other"}, labels=("Third",))):
        assert load(small, document).kept_corrections == ["a"]
        assert small.labellings(["a"])["a"].labels == correction
    assert load(small, A, overwrite_labels=True).relabelled == 1
    assert small.labellings(["a"]) == {"a": Labelling(("Data",), "source")}


def test_a_class_spelt_in_two_cases_is_one(store):
    spellings = {"a": "data", "b": "Data", "c": "Data"}
    loaded = load(store, *(Document(id, labels=(label,)) for id, label in spellings.items()))
    assert loaded.notes == ["read the class 'data' as 'Data'"]
    load(store, Document("d", labels=(" DATA",)))
    assert classes(store) == {"Data": ["a", "b", "c", "d"]}


@pytest.mark.parametrize(
    "bad",
    [
        Document(" "),
        Document(7),
        Document("x" * (LONGEST_NAME + 1)),
        Document("nul\0"),
        Document("x", {"title": 7}),
        Document("x", {"title": "half \ud800"}),
        Document("x", {"": "text"}),
        Document("x", labels=("",)),
        Document("x", labels="Data"),
        Document("x", references=("",)),
        Document("new", {"title": "contradiction"}),
    ],
)
def test_one_bad_document_stops_the_load_before_any_write(small, bad, assert_holds):
    before = small.version()
    with pytest.raises(InputError):
        load(small, Document("new", {"title": "sound"}), bad)
    assert small.version() == before
    assert_holds(small, [A, B, C], LINKS)


@pytest.mark.parametrize(("id", "message"), [("out", "end of a link"), ("absent", "no document")])
def test_only_documents_are_relabelled_or_deleted(small, id, message):
    before = small.version()
    with pytest.raises(InputError, match=message):
        edits.relabel(small, {"a": ["New"], id: ["New"]}, [])
    with pytest.raises(InputError, match=message):
        edits.delete(small, ["a", id])
    assert small.version() == before


def test_a_document_comes_back_as_it_was_written(store, assert_holds):
    document = Document(
        "full",
        {"doc/p": ' Größe\n"漢字" \\ 🙂\0 ', "doc/@by": "Author A\nAuthor\0B", "blank": ""},
        labels=("One", "Two"),
        references=("z", "y"),
        title="A title",
        elements={"doc": 1, "doc/p": 3},
        aliases=("10.1000/x", "pmid:1"),
    )
    twin = replace(document, id="twin")
    load(store, document)
    load(store, twin)
    assert lookup.labelled_documents(store) == [document, twin]
    assert store.titles(["full"]) == {"full": "A title"}
    assert classes(store) == {"One": ["full", "twin"], "Two": ["full", "twin"]}
    assert_holds(store, [document, twin], [(id, end) for id in ("full", "twin") for end in "yz"])
    assert load(store, document).unchanged == 1
    load(store, Document("full", aliases=("other",)))
    assert store.documents(["full"])["full"].aliases == (*document.aliases, "other")


def test_awkward_names_stay_text(store, assert_holds):
    ids = ["007", "7", "7.0", "null", "a", "A", " a", "o'x", '"', "\\", "`", "$x", "{kind}", "%"]
    ids += ["a\nb", "é", "e\u0301", "🙂" * LONGEST_NAME]
    documents = [Document(id, {id: "word"}, (f"{n}:{id[:9]}",)) for n, id in enumerate(ids)]
    links = list(zip(ids, ids[1:], strict=False))
    load(store, *documents, links=links)
    assert lookup.labelled_documents(store, ids) == documents
    assert_holds(store, documents, links)


def test_settings_are_kept_and_the_language_is_fixed(store):
    load(store, Document("a", {"title": "Häuser"}), language="german")
    with store.writing():
        store.write(Change(settings={"extra": {"list": [1, "é", None]}}))
    load(store, Document("b", {"title": "das Haus"}))
    assert store.settings()["extra"] == {"list": [1, "é", None]}
    assert list(store.names("term").values()) == ["haus"]
    with pytest.raises(InputError, match="german"):
        load(store, C, language="french")


def test_named_arrays(small):
    before = small.version()
    arrays = {"big": np.arange(PIECE_BYTES // 8 + 9), "none": np.empty((0, 3), np.float32)}
    small.write_arrays("m_1", arrays)
    small.write_arrays("mx1", {"names": np.array(["é", "b"])})
    found = small.read_arrays("m_1")
    assert found.keys() == arrays.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(found[name], array, strict=True)
    assert (small.array_names(), small.array_names("m_")) == (["m_1", "mx1"], ["m_1"])
    small.write_arrays("m_1", {"small": np.ones(2)})
    assert list(small.read_arrays("m_1")) == ["small"]
    small.write_arrays("m_1", None)
    assert small.read_arrays("m_1") is None
    assert small.read_arrays("mx1")["names"].tolist() == ["é", "b"]
    assert small.version()[:2] == before[:2]


def test_threads_share_a_store(small, assert_holds):
    documents = [Document(f"t{n}", {"title": f"shared own{n}"}) for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda document: load(small, document), documents))
    assert_holds(small, [A, B, C, *documents], LINKS)


def test_random_edits_agree_with_a_plain_model(store, assert_holds):
    rng = random.Random(0)
    ids, words = list("abcdefgh"), ["ant", "bees", "bee", "cat", "dog", "the"]
    held = {}
    for _ in range(40):
        if held and rng.random() < 0.35:
            edits.delete(store, [held.pop(rng.choice(sorted(held))).id])
        else:
            batch = {}
            for id in rng.sample(ids, 2):
                fields = {p: " ".join(rng.choices(words, k=2)) for p in rng.sample("pqrst", 2)}
                batch[id] = Document(id, fields, references=(*rng.sample(ids, rng.randrange(3)),))
            load(store, *batch.values())
            held |= batch
        links = [(id, end) for id in held for end in held[id].references if end != id]
        assert_holds(store, held.values(), links)
