"""Tagged exports as databases and reference managers really write them."""

import pytest

import evipath
from evipath.loaders.exports.prose import plain, without_notice
from evipath.loaders.options import LoadOptions
from evipath.loaders.sources import read

TITLES = ["Ferns of old walls", "Owls near motorways", "Salt in clay ovens", "Why kites hum"]


def ris(*records):
    return "".join(f"TY  - JOUR\n{lines}\nER  - \n\n" for lines in records)


def screened(*tags):
    return ris(*(f"TI  - {title}\n{tag}" for title, tag in zip(TITLES, tags, strict=False)))


@pytest.fixture
def saved(tmp_path):
    def save(text, name="a.ris"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def documents(saved):
    return lambda text, name="a.ris", **options: (
        read([saved(text, name)], LoadOptions(**options)).documents
    )


RAYYAN = 'N1  - Cited By: 2 | RAYYAN-INCLUSION: {"Kim"=>"%s"}'
DECISIONS = [
    ("N1", "N1  - Export Date: 2020\nN1  - ASReview_%s", "relevant irrelevant not_seen"),
    ("N1", "N1  - <p>ASReview_%s</p>", "relevant irrelevant not_seen"),
    ("N1", RAYYAN, "Included Excluded Maybe"),
    ("KW", "KW  - walls\nKW  - %s", "include exclude maybe"),
    ("keywords", "KW  - walls\n%s", "include exclude maybe"),
    ("LB", "LB  - %s", "Include Exclude Maybe"),
]


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(("field", "line", "words"), DECISIONS)
def test_decisions_are_labels_and_not_evidence(field, line, words, named, documents):
    words = words.split()
    text = screened(*(line % word for word in words), "N1  - Export Date: 2020")
    found = documents(text, label=field if named else None)
    assert [each.labels for each in found] == [(words[0],), (words[1],), (), ()]
    evidence = " ".join(text for each in found for text in each.fields.values())
    assert not any(word in evidence for word in words)


def test_decisions_are_not_evidence_under_other_labels(documents):
    found = documents(screened("KW  - include\nKW  - walls", "KW  - exclude"), label="")
    assert [(d.labels, d.fields.get("keywords")) for d in found] == [((), "walls"), ((), None)]


def test_a_subject_is_no_decision(documents):
    (found,) = documents(screened("KW  - conflict\nKW  - social inclusion"))
    assert (found.labels, found.fields["keywords"]) == ((), "conflict\nsocial inclusion")


def test_switching_to_a_note_reads_its_decisions(saved, fresh):
    collection = fresh()
    notes = RAYYAN % "Included", RAYYAN % "Excluded", "N1  - Cited By: 9"
    collection.load(saved(screened(*notes)), label="")
    collection.load(label="N1")
    labels = sorted(collection.document(id).labels for id in collection.ids())
    assert labels == [(), ("Excluded",), ("Included",)]


def test_decisions_in_bibtex(documents):
    text = "@misc{a, title={Ferns}, keywords={walls,include}}\n"
    text += "@misc{b, title={Owls}, keywords={exclude}}"
    assert [each.labels for each in documents(text, "a.bib")] == [("include",), ("exclude",)]


def test_one_keyword_a_line(documents):
    (found,) = documents(screened("KW  - ferns\nold walls\nlime\nAB  - We\nlooked."), label="KW")
    assert (found.labels, found.fields["abstract"]) == (
        ("ferns", "old walls", "lime"),
        "We looked.",
    )


@pytest.mark.parametrize(
    ("lines", "id"),
    [
        ("L3  - 10.5555/Fern.1", "10.5555/fern.1"),
        ("M3  - doi:10.5555/fern.1", "10.5555/fern.1"),
        ("DO  - 10.5555/fern.1\nL2  - https://doi.org/10.5555/erratum", "10.5555/fern.1"),
        ("DB  - Embase\nDB  - Medline\nAN  - 2001\nC5  - 700001", "pmid:700001"),
        ("PM  - 700001 [https://example.org/?term=700001]", "pmid:700001"),
        ("N1  - Publisher: Nobody\nPMID: 700001", "pmid:700001"),
        ("N1  - See also PMID: 700001\nC5  - 12", "ferns-of-old-walls"),
    ],
)
def test_an_identifier_in_any_tag(lines, id, documents):
    (found,) = documents(screened(lines))
    assert (found.id, found.aliases) == (id, ())


@pytest.mark.parametrize(
    ("name", "text"), [("ris", ris("TI  - %s\nID  - 1")), ("bib", "@misc{RN1, title={%s}}")]
)
@pytest.mark.parametrize("titles", [TITLES[:2], ["A study of the ferns", "A study of the owls"]])
def test_running_numbers_identify_nothing(name, text, titles, saved, fresh):
    collection = fresh()
    for number, title in enumerate(titles):
        collection.load(saved(text % title, f"{number}.{name}"))
    assert sorted(collection.document(id).title for id in collection.ids()) == titles


def test_ebscos_second_title_is_no_venue(documents):
    (found,) = documents(screened("T2  - Farne\nJO  - Wall Notes\nDP  - EBSCOhost"))
    assert found.fields["@venue"] == "Wall Notes"


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("CO<sub>2</sub> and PM<strong>10</strong>", "CO2 and PM10"),
        ("<jats:title>Aim</jats:title><jats:p>Ferns.</jats:p>", "Aim Ferns."),
        ('<h4>Aim</h4><AbstractText Label="A b">Ferns.</AbstractText><br />', "Aim Ferns."),
        ("&lt;p&gt;Ferns &amp; owls&lt;/p&gt;", "Ferns & owls"),
        ("if a<b and c>d, the mean <n> falls", "if a<b and c>d, the mean <n> falls"),
        ("NA", ""),
        ("No abstract available.", ""),
        ("Ferns. [ABSTRACT FROM AUTHOR] Copyright of Wall Notes is the property of X.", "Ferns."),
        ("Ferns. (PsycINFO Database Record (c) 2016 APA, all rights reserved)", "Ferns."),
    ],
)
def test_abstracts_lose_markup_and_notices(given, meant):
    assert without_notice(plain(given)) == meant


def test_bibtex_joins_repeats_and_inherits(documents):
    text = """@string{w = "Wall"}
@inbook{a, title={Ferns} # " in C#", author={Oak, Al AND {Fern and Owl Group}},
 keywords="ferns", keywords="lime", crossref={P}}
@book{p, title=w # { Notes}, year=2001, doi={10.5555/book}}"""
    found = documents(text, "a.bib")[0]
    assert (found.id, found.work.own.year) == ("a", 2001)
    assert found.fields == {
        "title": "Ferns in C#",
        "@author": "Oak A\nFern And Owl Group",
        "@venue": "Wall Notes",
        "keywords": "ferns\nlime",
    }


def test_bibtex_with_a_comma_in_a_key_and_an_at_in_an_abstract(documents):
    text = "@ARTICLE{Trust,T2001,\ntitle={Ferns},\nabstract={Recall\n@n{5} fell},\nyear={2001}}"
    (found,) = documents(text, "a.bib")
    assert (found.id, found.fields["abstract"]) == ("Trust,T2001", "Recall @n5 fell")


def test_bibtex_references_with_trailing_spaces(documents):
    cited = "Oak A, 2001, WALL NOTES, V1, P5. \n   Elm B, 2002, WALL NOTES, V2, P7."
    (found,) = documents(
        f"@article{{a, \nTitle = {{F}}, \nCited-References = {{{cited}}}}}", "a.bib"
    )
    assert sorted(each.year for each in found.work.cited) == [2001, 2002]


def test_eric(documents):
    text = "OWN - ERIC\nTI  - Ferns\nOID - EJ1\n\n"
    text += "OWN - ERIC\nTI  - Owls\nOID - EJ2\nAID - http://dx.doi.org/10.5555/owl\n"
    assert [each.id for each in documents(text, "a.nbib")] == ["EJ1", "10.5555/owl"]


def test_web_of_science_without_indents(documents):
    text = "FN x\nVR 1.0\nPT J\nAU Oak, A\nLI X\nTI Ferns of\nold walls\nSO WALL NOTES\n"
    text += "AB We took\nCT scans in the\nUK and of\nPD patients.\nPD JUN\nPY 2001\nER\n\nEF"
    (found,) = documents(text, "a.txt")
    assert (found.title, found.fields["@author"]) == (TITLES[0], "Oak A\nLi X")
    assert found.fields["abstract"] == "We took CT scans in the UK and of PD patients."


def test_endnotes_tagged_text(documents):
    text = "%0 Journal Article\n%T Ferns\n%J Wall Notes\n%X One.\n\nTwo.\n%K ferns\nlime\n"
    text += "%R 10.5555/fern\n%F walls\n\n%0 Book\n%T Owls\n%A Oak, Al\n%D 2001\n"
    ferns, owls = documents(text, "a.enw", label="%F")
    assert (ferns.id, ferns.labels, owls.id) == ("10.5555/fern", ("walls",), "oak-2001-owls")
    assert (ferns.fields["abstract"], ferns.fields["keywords"]) == ("One. Two.", "ferns\nlime")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.ris", "TY  - JOUR\nTI  - Cut\n" + ris("TI  - Ferns")),
        ("a.bib", "@misc{a, title={Cut,\n@misc{b, title={Ferns}}"),
        ("a.nbib", "PMID- 1\nTI  - Cut\nstray\n\nPMID- 2\nTI  - Ferns\n"),
        ("a.ciw", "PT J\nTI Cut\nPT J\nTI Ferns\nER\n"),
    ],
)
def test_one_bad_record(name, text, saved):

    with pytest.raises(evipath.InputError, match=r"(record|entry) 1\b.*--skip-bad"):
        read([saved(text, name)], LoadOptions())
    corpus = read([saved(text, name)], LoadOptions(skip_bad=True))
    assert [each.title for each in corpus.documents] == ["Ferns"]
