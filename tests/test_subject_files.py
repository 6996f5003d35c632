"""Published vocabularies, their broader classes, and the corpus files that go with them."""

import gzip
import json
import random

import pyoxigraph
import pytest

import evipath
from evipath.ingest.labels import class_spellings
from evipath.ingest.vocabularies import stored_vocabulary
from evipath.loaders.vocabularies import read_vocabulary
from evipath.support.hierarchy import ancestors_at
from evipath.support.records import Concept, Document
from evipath.verbs.vocabulary import Level

X = "http://example.org/"
TURTLE = f"""@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <{X}> .
:all a s:ConceptScheme; s:prefLabel "Everything" .
:a a s:Concept; s:prefLabel "kasvit"@fi, "plants"@en-GB; s:notation "58"; s:narrower :b .
:b a s:Concept; s:prefLabel "mosses"@en; s:altLabel "peat"@en; s:hiddenLabel "moses"@en .
:c s:prefLabel "musci"@en; <http://www.w3.org/2002/07/owl#deprecated> true;
   <http://purl.org/dc/terms/isReplacedBy> :b .
"""
TREE = [
    Concept("life", "Life"),
    Concept("plant", "Plants", broader=("life", "nowhere")),
    Concept("moss", "Mosses", "", ("peat",), ("Plants",), "588"),
    Concept("rock", "Rocks", broader=("slate",)),
    Concept("slate", "Slate", broader=("rock", "slate")),
    Concept("musci", "Musci", deprecated=True, replaced_by=("moss",)),
    Concept("aether", "Aether", deprecated=True),
]
PAPERS = [
    Document(f"{label}{n}", {"text": f"{words} study"}, (label,))
    for label, words in [
        ("moss", "green damp"),
        ("musci", "spore"),
        ("slate", "grey"),
        ("aether", "air"),
    ]
    for n in range(4)
]


def saved(folder, name, text):
    (folder / name).write_bytes(gzip.compress(text.encode()) if ".gz" in name else text.encode())
    return folder / name


def loaded(folder, *sources, **options):
    papers = evipath.open(folder / "store.evipath")
    papers.load(*sources, **options)
    return papers


def contents(papers):
    return {(d.fields["text"].strip(), d.labels) for d in map(papers.document, papers.ids())}


@pytest.mark.parametrize("ending", ["ttl", "nt", "rdf"])
@pytest.mark.parametrize("name", ["v.{}", "v.{}.gz", "v.txt"])
def test_skos_in_each_syntax(tmp_path, ending, name):
    quads = pyoxigraph.parse(TURTLE, pyoxigraph.RdfFormat.TURTLE)
    text = pyoxigraph.serialize(quads, format=pyoxigraph.RdfFormat.from_extension(ending)).decode()
    assert read_vocabulary(saved(tmp_path, name.format(ending), f"\ufeff{text}")) == [
        Concept(f"{X}a", "plants", "", ("kasvit",), notation="58"),
        Concept(f"{X}b", "mosses", "", ("moses", "peat"), (f"{X}a",)),
        Concept(f"{X}c", "musci", deprecated=True, replaced_by=(f"{X}b",)),
    ]


def test_broken_skos_names_its_line(tmp_path):
    with pytest.raises(evipath.InputError, match=r"v\.ttl: not valid Turtle.*line 3"):
        read_vocabulary(saved(tmp_path, "v.ttl", TURTLE.replace('"58";', '"58" "59"')))


def test_names_are_in_the_language_of_the_collection(tmp_path):
    papers = loaded(tmp_path, [Document("d", {"text": "sammal"}, ("plants",))], language="finnish")
    papers.load(vocabulary=saved(tmp_path, "v.ttl", TURTLE))
    assert papers.info().class_names[f"{X}a"] == "kasvit"
    assert papers.document("d").labels == (f"{X}a",)


def test_the_finnish_libraries_classification(data):
    concepts = read_vocabulary(data("formats/skos/ykl.ttl.gz"), "finnish")
    (dogs,) = (each for each in concepts if each.notation == "67.451")
    assert "koira" in dogs.name.lower() and dogs.broader[0].endswith("ykl:67.45")


def test_mesh_descriptors(tmp_path):
    def record(id, name, numbers, terms=""):
        trees = "".join(f"<TreeNumber>{number}</TreeNumber>" for number in numbers)
        return (
            f"<DescriptorRecord><DescriptorUI>{id}</DescriptorUI><DescriptorName><String>{name}"
            f"</String></DescriptorName><TreeNumberList>{trees}</TreeNumberList><ConceptList>"
            f"<Concept><TermList>{terms}</TermList></Concept></ConceptList></DescriptorRecord>"
        )

    terms = '<Term><String>Moss</String></Term><Term IsPermutedTermYN="Y"><String>X</String></Term>'
    records = record("D2", "Bryophyta", ["B01.1", "Z9.9"], terms) + record("D1", "Plants", ["B01"])
    file = saved(tmp_path, "desc.gz", f"<DescriptorRecordSet>{records}</DescriptorRecordSet>")
    assert read_vocabulary(file) == [
        Concept("D2", "Bryophyta", "", ("Moss",), ("D1",), "B01.1"),
        Concept("D1", "Plants", notation="B01"),
    ]


def test_annifs_vocabularies(tmp_path):
    retired = Concept(f"{X}b", f"{X}b", deprecated=True)
    tsv = saved(tmp_path, "v.tsv", f'<{X}a>\t"wild" plants\t58\r\n<{X}b>\t\r\n')
    assert read_vocabulary(tsv) == [Concept(f"{X}a", '"wild" plants', notation="58"), retired]
    csv = saved(
        tmp_path, "v.csv", f"uri,notation,label_en,label_fi\n{X}a,58,plants,kasvit\n{X}b,,,\n"
    )
    plants = Concept(f"{X}a", "kasvit", "", ("plants",), notation="58")
    assert read_vocabulary(csv, "finnish") == [plants, retired]


def test_a_row_for_each_broader_class(tmp_path):
    file = saved(tmp_path, "v.csv", "id,name,parent\na,A,b;c\na,A,d\n")
    assert read_vocabulary(file) == [Concept("a", "A", broader=("b", "c", "d"))]


def test_what_a_label_may_be():
    concepts = (
        Concept(f"{X}p1", "Mosses", "", ("peat", "bog"), (), "588"),
        Concept("D2", "Fens", "", ("bog",)),
    )
    vocabulary = {each.id: each for each in concepts}
    labels = f"<{X}p1>", "https://example.org/p1", "p1", "(FI)p1", "MOSSES", "588", "Peat"
    assert set(class_spellings(labels, [], None, vocabulary).values()) == {f"{X}p1"}
    others = {f"{X}mesh/D2": "D2", "<http://other.org/p1>": "http://other.org/p1"}
    assert class_spellings(list(others), [], None, vocabulary) == others
    with pytest.raises(evipath.InputError, match="name of both"):
        class_spellings(["bog"], [], None, vocabulary)


@pytest.mark.parametrize("seed", range(20))
def test_levels_agree_with_a_plain_walk(seed):
    draw, ids = random.Random(seed), list("abcdefghijkl")
    parents = {id: set(draw.sample(ids, draw.choice([0, 1, 1, 2]))) for id in ids}
    above = {id: {id} for id in ids}
    for _ in ids:
        above = {id: of.union(*(parents[c] for c in of)) for id, of in above.items()}
    depth = {id: 1 if all(id in above[c] for c in above[id]) else 99 for id in ids}
    for _ in ids:
        depth = {id: min([depth[id], *(depth[c] + 1 for c in parents[id])]) for id in ids}
    vocabulary = {id: Concept(id, id, broader=(*parents[id], "?")) for id in ids}
    for level in 1, 2, 3:
        expected = {}
        for id in (id for id in ids if depth[id] > level):
            reached = {id}
            for _ in ids:
                reached |= {p for c in reached if depth[c] > level for p in parents[c]}
            expected[id] = sorted(c for c in reached if depth[c] == level)
        assert ancestors_at(vocabulary, level) == expected


def test_deprecated_classes_and_levels(tmp_path):
    papers = loaded(tmp_path, PAPERS, vocabulary=TREE)

    def sizes(scope):
        labels = papers.workspace.read(lambda edition: edition.labels(scope))
        return dict(zip(labels.classes, labels.sizes.tolist(), strict=True))

    assert sizes(None) == {"life": 0, "moss": 8, "plant": 0, "rock": 0, "slate": 4}
    assert sizes(Level(1)) == {"life": 8, "rock": 0, "slate": 4}
    assert sizes(Level(2, ("Plants", "slate"))) == {"plant": 8, "slate": 4}
    new = Document("new", {"text": "spore air"})
    for level, label in (None, "moss"), (1, "life"), (2, "plant"), (9, "moss"):
        assert papers.classify(new, "scanb", level=level)[0].labels == (label,)
    assert set(papers.evaluate("scanb", level=1, folds=2).per_class) <= {"life", "rock", "slate"}
    for options, cause in ({"level": 0}, "from 1"), ({"classes": ["aether"]}, "deprecated"):
        with pytest.raises(evipath.InputError, match=cause):
            papers.classify(new, **options)


def test_broader_classes_follow_renaming_undo_and_copying(store, tmp_path):
    def broader(of):
        vocabulary = stored_vocabulary(of)
        pairs = {(id, b) for id, c in vocabulary.items() for b in c.broader if b in vocabulary}
        pairs = {(id, b) for id, b in pairs if id != b}
        if not of.files():
            assert sorted(map(tuple, of.cypher.read("broader_classes")[0][0])) == sorted(pairs)
        return pairs

    papers = evipath.Collection(store)
    papers.load(PAPERS)
    papers.load(vocabulary=TREE)
    first = {("plant", "life"), ("moss", "plant"), ("rock", "slate"), ("slate", "rock")}
    (tmp_path / "copy").mkdir()
    assert broader(store) == first == broader(loaded(tmp_path / "copy", papers).store)
    papers.load(vocabulary={"moss": "True mosses"})
    papers.rename("plant", "flora")
    assert broader(store) - first == {("flora", "life"), ("moss", "flora")}
    papers.undo()
    assert broader(store) == first
    papers.undo(), papers.undo()
    assert broader(store) == set()


TEXTS = {'"Moss" on roofs': (f"{X}a", f"{X}b"), "Moths, lamps": (f"{X}b",), "Tidal mills": ()}


def uris(labels):
    return " ".join(f"<{label}>" for label in labels)


def as_json(text, **options):
    return json.dumps(
        {"text": text, "subjects": [{"uri": c, "label": "x"} for c in TEXTS[text]]}, **options
    )


def test_annifs_short_texts_have_the_same_ids_in_each_form(tmp_path):
    rows = (f'"{text.replace(chr(34), 2 * chr(34))}",{uris(of)}\n' for text, of in TEXTS.items())
    files = {
        "a.tsv.gz": "".join(f"{text}\t{uris(of)}\n" for text, of in reversed(TEXTS.items())),
        "a.csv": "text,subject_uris\n" + "".join(rows),
        "a.jsonl": "\n".join(map(as_json, TEXTS)),
    }
    for name, text in files.items():
        papers = loaded(tmp_path, saved(tmp_path, name, text))
        assert contents(papers) == set(TEXTS.items()) and len(papers.ids()) == 3


def test_annifs_folder_of_full_texts(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    one, two, three = TEXTS
    files = {"1.txt": one, "1.tsv": f"<{X}a>\tx\n<{X}b>\ty\n", "2.txt": two, "2.key": "mosses\n"}
    for name, text in (files | {"3.txt": three, "4.json": as_json(one, indent=1)}).items():
        saved(folder, name, text)
    papers = loaded(tmp_path, folder, vocabulary=saved(tmp_path, "v.ttl", TURTLE))
    assert papers.ids() == ["1", "2", "3", "4"] and contents(papers) == set(TEXTS.items())


MARC = f"""<record xmlns="http://www.loc.gov/MARC21/slim"><controlfield tag="001">m1</controlfield>
<datafield tag="082"><subfield code="a">588/.2</subfield></datafield>
<datafield tag="245"><subfield code="a">Roofs :</subfield><subfield code="b">a survey /</subfield>
</datafield><datafield tag="520"><subfield code="a">We weighed it.</subfield></datafield>
<datafield tag="650"><subfield code="a">Mosses.</subfield><subfield code="0">(X)b</subfield>
<subfield code="0">{X}b</subfield></datafield>
<datafield tag="651"><subfield code="a">Wales</subfield></datafield></record>"""


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize(
    "field, labels",
    [
        ("650", ("Mosses",)),
        ("650$0", (f"{X}b",)),
        ("subject", ("Mosses", "Wales")),
        ("082", ("588.2",)),
    ],
)
def test_marc_labels_are_not_evidence(tmp_path, field, labels, at_once):
    papers = loaded(tmp_path, saved(tmp_path, "a.xml", MARC), label=field if at_once else None)
    if not at_once:
        papers.load(label=field)
    headings = {"index keywords": "Mosses\nWales"} if field == "082" else {}
    assert papers.document("m1").labels == labels
    assert (
        papers.document("m1").fields
        == {"title": "Roofs: a survey", "abstract": "We weighed it."} | headings
    )


def test_a_split_is_never_evidence(tmp_path):
    file = saved(tmp_path, "a.csv", "id,label,text,split,set\n1,a,moss,A,train\n2,a,moth,B,dev\n")
    assert loaded(tmp_path, file).document("1").fields == {"text": "moss"}


def test_info_fits_on_a_screen(tmp_path, shell):
    papers = loaded(tmp_path, PAPERS, vocabulary=[f"class {n}" for n in range(500)])
    short = shell("info", papers.store.name)[1]
    assert short.count("\n") < 24 and "slate" in short and "500 with no document" in short
    assert shell("info", papers.store.name, "--all-classes")[1].count("class ") > 500
    assert len(papers.info().to_frame()) == 504


def test_too_many_classes_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("evipath.support.limits.MOST_CLASSES", 3)
    for sources, vocabulary in ([PAPERS], None), ([], TREE), ([PAPERS[:1]], ["a", "b", "c"]):
        with pytest.raises(evipath.InputError, match="limit of 3 classes"):
            loaded(tmp_path, *sources, vocabulary=vocabulary)
