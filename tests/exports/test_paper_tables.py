"""Tables of papers, as databases, reference managers and screening tools write them."""

import csv
import json

import pytest

import evipath

TITLES = [
    "Otters prefer slow rivers in late autumn",
    "Salt marsh grasses under rising tides",
    "How kilns were fired with gorse and peat",
    "Owls hunt later beside lit motorways",
]
DOIS = ["10.7777/a", "10.7777/b", "", "10.7777/d"]
NAMES = ["Marl, Ines", "Tarn, Olu", "Weir, Pia", "Holt, Ren"]
YEARS = ["2018", "2019", "2020", "2021"]
VENUES = ["Field Notes"] * 4
KILNS = "weir-2020-how-kilns-were-fired"


@pytest.fixture
def table(tmp_path):
    def write(columns, name="table.csv"):
        with open(tmp_path / name, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=False)])
        return tmp_path / name

    return write


@pytest.fixture
def load(fresh):
    def loaded(*sources, **options):
        papers = fresh()
        papers.load(*sources, **options)
        return documents(papers)

    return loaded


@pytest.fixture
def ris(tmp_path):
    path = tmp_path / "same.ris"
    path.write_text(
        "".join(
            f"TY  - JOUR\nTI  - {title}\nAU  - {name}\nPY  - {year}\nDO  - {doi}\nER  - \n\n"
            for title, name, year, doi in zip(TITLES, NAMES, YEARS, DOIS, strict=True)
        )
    )
    return path


def documents(papers):
    nodes = papers.to_networkx().nodes(data=True)
    return {id: papers.document(id) for id, node in nodes if not node["stub"]}


def labels(found):
    by_title = {each.title: each.labels for each in found.values()}
    return [";".join(by_title[title]) for title in TITLES]


def evidence(found):
    return " ".join(text for each in found.values() for text in each.fields.values()).lower()


def papers(headers="title,authors,journal,year,doi", more=()):
    return dict(zip(headers.split(","), (TITLES, NAMES, VENUES, YEARS, DOIS), strict=True)) | dict(
        more
    )


@pytest.mark.parametrize(
    "headers",
    [
        "Title,Author/s,Source Title,Publication Year,DOI",
        "Title,Authors,Source title/Anthology title,PubYear,DOI",
        "Title,Authors,Journal/Book,Publication Year,DOI",
        "Title,Author Names,Source,Publication Year,DOI",
        "Article Title,Author,Journal Title,Publication Date,DOI",
        "Document Title,Authors,Publication Title,Publication Year,DOI",
        "Item Title,Authors,Publication Title,Publication Year,Item DOI",
        "Title,Authors,Journal,Published Year,DOI",
        "Title,Authors,Source,Year,ArticleURL",
    ],
)
def test_every_row_is_a_paper_that_merges_with_other_exports(headers, table, load, ris):
    path = table(papers(headers, {"ISBN": [""] * 4, "Subjects": ["OTTERS; RIVERS"] * 4}))
    found = load(path)
    assert set(found) == {*filter(None, DOIS), KILNS} == set(load(path, ris))
    assert found[KILNS].fields["@author"] == "Weir P"
    assert found[KILNS].fields["@venue"] == "Field Notes"
    assert found[KILNS].fields["index keywords"] == "OTTERS\nRIVERS"
    assert labels(found) == [""] * 4


@pytest.mark.parametrize(
    "cell",
    [
        "Marl I, Tarn O.",
        "Marl I., Tarn O.",
        "I Marl, O Tarn…",
        "Marl, Ines and Tarn, Olu",
        "Ines Marl|Olu Tarn",
        "['Marl, Ines', 'Tarn, Olu']",
        "Ines MarlOlu Tarn",
    ],
)
def test_lists_of_authors(cell, table, load):
    path = table({"Item Title": TITLES, "Item DOI": DOIS, "Authors": [cell]})
    assert load(path)[DOIS[0]].fields["@author"] == "Marl I\nTarn O"


LENS = [f"001-002-003-004-00{last}" for last in "123X"]
WORKS = [f"https://openalex.org/W7000{n}" for n in range(4)]


@pytest.mark.parametrize(
    ("more", "cited"),
    [
        ({"Lens ID": LENS}, f"{LENS[0]}; {LENS[2]}"),
        ({"Work ID": WORKS}, f"{WORKS[0]}|{WORKS[2]}"),
        (
            {"Publication ID": [f"pub.{n}" for n in range(4)], "PubYear": YEARS},
            "[A, B; C, D]|[]|[F]|[2018]|[]|[]|[]|[10.7777/a]|[]|[5];"
            "[]|[]|[]|[]|[]|[]|[]|[]|[pub.2]|[1]",
        ),
        (
            {"EID": [""] * 4},
            f"Marl I.; van Eck N.J.; Li X.-Y., {TITLES[0]}, Field Notes, (2018); "
            f"Weir P.; Holt R.; Et al., {TITLES[2]}, Field Notes, (2020)",
        ),
    ],
)
def test_references_in_each_vendors_way(more, cited, table, load):
    found = load(table(papers(more=more | {"References": ["", "", "", cited]})))
    assert sorted(found[id].title for id in found[DOIS[3]].references) == [TITLES[2], TITLES[0]]


@pytest.mark.parametrize("more", [{}, {"externalIds": {"DOI": None}}])
def test_references_that_are_objects(more, tmp_path, load):
    rows = [
        {"paperId": "f1", "title": TITLES[0], "references": []},
        {"paperId": "f2", "title": TITLES[1], "references": [{"paperId": "f1", "title": "Otters"}]},
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps(row | more) for row in rows))
    assert load(tmp_path / "a.jsonl")["f2"].references == ("f1",)


KEYS = [f"rayyan-{n}" for n in range(4)]
RAYYAN = [
    'RAYYAN-INCLUSION: {"A"=>"Included"} | RAYYAN-LABELS: rivers',
    'Cited By: 3; Export Date: 2020 | RAYYAN-INCLUSION: {"A"=>"Excluded", "B"=>"Excluded"}',
    'RAYYAN-INCLUSION: {"A"=>"Included", "B"=>"Excluded"}',
    'RAYYAN-INCLUSION: {"A"=>"Maybe"}',
]
TAGS = ["otters; include", "exclude", "maybe", "owls"]
DECIDED = [
    (papers(more={"key": KEYS, "notes": RAYYAN}), "notes", "Included", "Excluded"),
    ({"id": KEYS, "title": TITLES, "notes": RAYYAN}, "notes", "Included", "Excluded"),
    ({"id": KEYS, "title": TITLES, "tags": TAGS}, "tags", "include", "exclude"),
    (papers(more={"Key": KEYS, "Manual Tags": TAGS}), "Manual Tags", "include", "exclude"),
    (
        papers(more={"included": ["1", "0", "-1", ""], "asreview_ranking": "1234"}),
        "included",
        *"10",
    ),
    (papers(more={"Decision": ["yes", "no", "Maybe", ""]}), "Decision", "yes", "no"),
]


@pytest.mark.parametrize(("columns", "name", "yes", "no"), DECIDED)
def test_decisions_are_labels_and_never_evidence(columns, name, yes, no, table, load, fresh):
    path = table(columns)
    for found in load(path), load(path, label=name):
        assert labels(found) == [yes, no, "", ""]
        assert "clude" not in evidence(found)
    found = load(path, labels=table({"title": TITLES, "label": ["in"]}, "labels.csv"))
    assert labels(found) == ["in", "", "", ""]
    assert "clude" not in evidence(found)
    later = fresh()
    later.load(path, label="")
    assert labels(documents(later)) == [""] * 4
    later.load(label=name)
    assert labels(documents(later)) == [yes, no, "", ""]


def test_covidence_names_its_files_for_the_decision(table, load):
    columns = papers(more={"Covidence #": ["#1", "#2", "#3", "#4"], "Notes": ["good"] * 4})
    paths = [
        table(
            {name: cells[row:][:1] for name, cells in columns.items()}, f"review_7_{kind}_csv.csv"
        )
        for row, kind in enumerate(["included", "excluded", "irrelevant", "screen"])
    ]
    found = load(*paths)
    assert labels(found) == ["Included", "Excluded", "Excluded", ""]
    assert "good" not in evidence(found)


@pytest.mark.parametrize("columns", [papers(), {"id": KEYS, "title": TITLES}])
def test_notes_are_evidence_only_if_named(columns, table, load):
    path = table(columns | {"Notes": ["reread", "dull", "", ""]})
    assert "dull" not in evidence(load(path))
    assert "dull" in evidence(load(path, text=["title", "Notes"]))


@pytest.mark.parametrize("ids", [WORKS, KEYS])
def test_topics_are_classes_only_if_asked_and_then_no_evidence(ids, table, load):
    topics = {
        "topics.id": ["T1|T2"] * 4,
        "topics.display_name": ["Mammals|Water", "Coasts", "Crafts", "Birds"],
        "primary_topic.field.display_name": ["Life", "Earth", "Arts", "Life"],
    }
    path = table({"id": ids, "doi": DOIS, "display_name": TITLES} | topics)
    assert labels(load(path)) == [""] * 4
    found = load(path, label="primary_topic.field.display_name")
    assert labels(found) == ["Life", "Earth", "Arts", "Life"]
    assert "mammals" not in evidence(found)


@pytest.mark.parametrize("more", [{}, {"notes": [""] * 4}])
def test_own_ids_stay_and_never_merge(more, table, load, ris):
    columns = papers(more={"key": KEYS} | more)
    assert set(load(table(columns), ris)) >= set(KEYS)
    twice = {name: [*cells, cells[0]] for name, cells in columns.items()} | {"key": [*KEYS, "z"]}
    found = load(table(twice), labels=table({"doi": [DOIS[1]], "label": ["in"]}, "labels.csv"))
    assert set(found) == {*KEYS, "z"}
    assert found[KEYS[1]].labels == ("in",)


def test_a_plain_table_without_ids_keeps_those_that_it_gets(table, load):
    first = load(table({"title": TITLES, "label": ["a", "b", "", ""]}))
    again = load(table({"title": TITLES[::-1], "label": "abab", "place": "wxyz"}))
    assert len(first) == 4
    assert {id: each.title for id, each in first.items()} == {
        id: each.title for id, each in again.items()
    }
    assert len(load(table({"title": ["Editorial"] * 2, "place": ["Here", "There"]}))) == 2


def test_a_plain_row_needs_no_doi(table, load):
    assert len(load(table({"doi": DOIS, "title": TITLES}))) == 4
    found = load(table({"doi": DOIS, "pmid": ["1", "", "3", ""], "title": TITLES}))
    assert set(found) == {*filter(None, DOIS), "pmid:3"}


def test_a_row_of_totals_is_no_document(table, load):
    ids = ["a", "b", "Total"]
    assert set(load(table({"id": ids, "title": [*TITLES[:2], ""], "n": "123"}))) == {"a", "b"}
    assert set(load(table({"id": ids, "title": TITLES}))) == set(ids)


def test_the_labels_of_a_map_are_titles(table, load):
    found = load(table({"id": "1234", "label": TITLES, "x": "1234", "y": "4321"}))
    assert labels(found) == [""] * 4


def test_a_damaged_xls_is_named(tmp_path, load):
    (tmp_path / "a.xls").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))
    with pytest.raises(evipath.InputError, match="not an xls workbook"):
        load(tmp_path / "a.xls")


def test_web_of_sciences_xls(data, load):
    [paper] = load(data("cases/savedrecs.xls")).values()
    assert paper.title and paper.fields["@venue"]


def test_zotero_keeps_the_pmid_among_its_extras(table, load):
    path = table(papers(more={"Key": KEYS, "Manual Tags": [""], "Extra": ["PMID: 77\nPlace: X"]}))
    assert "pmid:77" in load(path)[KEYS[0]].aliases


@pytest.mark.parametrize("columns", [each[0] for each in DECIDED])
def test_decisions_stay_out_of_the_evidence_when_exported_and_loaded(columns, table, fresh, load):
    first, path = fresh(), table(columns)
    first.load(path)
    first.export(path.with_name("out.csv"))
    found = load(path.with_name("out.csv"))
    assert labels(found)[:2] == labels(documents(first))[:2]  # The other two are predictions.
    assert "clude" not in evidence(found)


def test_a_bare_name_in_an_older_scopus_list_is_a_reference(table, load):
    cited = f"Holt R.; Marl I., Tarn O., {TITLES[0]}, Field Notes, (2018)"
    found = load(table(papers(more={"EID": [""] * 4, "References": ["", "", "", cited]})))
    assert DOIS[0] in found[DOIS[3]].references
