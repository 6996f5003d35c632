import unicodedata

import pytest
import Stemmer

from evipath.support.errors import InputError
from evipath.text.analyser import LONGEST_VALUE, LONGEST_WORD, Analyser, is_verbatim


def terms(text, language="english", path="title"):
    return [term for term, _ in Analyser(language).terms(path, text)]


def test_terms_are_stems_beside_their_words():
    pairs = Analyser().terms("title", "The MINING of graphs, and graph_rules!")
    assert pairs == [("mine", "mining"), ("graph", "graphs"), ("graph", "graph"), ("rule", "rules")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" \n—…🙂", []),
        ("ÉCOLE e\u0301cole", ["école", "école"]),
        ("Straße STRASSE", ["strasse", "strasse"]),
        ("ﬁeld ＡＢＣ", ["field", "abc"]),
        ("one\u00a0two—“three”", ["one", "two", "three"]),
        ("clas\u00adsification", ["classification"]),
        ("İzmir izmir", ["izmir", "izmir"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("机器学习 字 x光", ["机器", "器学", "学习", "字", "x", "光"]),
        ("007 w12", ["007", "w12"]),
        ("x" * LONGEST_WORD + " " + "y" * (LONGEST_WORD + 1), ["x" * LONGEST_WORD]),
    ],
)
def test_words_in_any_script(text, expected):
    assert terms(text, "none") == expected


@pytest.mark.parametrize(
    ("language", "text", "stem"),
    [
        ("English", "the libraries of a library", "librari"),
        ("german", "die Häuser und das Haus", "haus"),
        ("french", "les chevaux et le cheval", "cheval"),
        ("spanish", "los libros y el libro", "libr"),
        ("russian", "Книги и книга", "книг"),
    ],
)
def test_each_language_has_its_stems_and_stop_words(language, text, stem):
    assert terms(text, language) == [stem, stem]


def test_every_stemmer_can_be_chosen_and_no_other():
    for language in Stemmer.algorithms():
        assert len(terms("xyzzy", language)) == 1
    with pytest.raises(InputError, match="english.*got 'klingon'"):
        Analyser("klingon")


def test_settings_carry_chosen_stop_words():
    again = Analyser(**Analyser("english", ["graphs"]).settings())
    assert again.terms("title", "the Graphs") == [("the", "the")]


def test_only_a_last_step_with_an_at_sign_is_verbatim():
    paths = ["@by", "doc/@by", "@doc/title", "e@mail", "title"]
    assert [path for path in paths if is_verbatim(path)] == ["@by", "doc/@by"]


def test_each_line_of_a_verbatim_path_is_one_value():
    pairs = Analyser().terms("doc/@by", " Author A \r\n\nThe Libraries")
    assert pairs == [("by=author a", "Author A"), ("by=the libraries", "The Libraries")]
    assert terms("x" * 999, path="@by") == ["by=" + "x" * LONGEST_VALUE]


def test_a_value_is_the_same_however_its_accents_are_encoded():
    assert terms(unicodedata.normalize("NFD", "Café"), path="@by") == ["by=café"]
