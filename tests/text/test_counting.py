"""count_terms against its plain twin, Analyser.terms."""

from collections import Counter
from unittest.mock import patch

from hypothesis import example, given
from hypothesis import strategies as st

from evipath.support.records import Document
from evipath.text.analyser import Analyser
from evipath.text.counts import BATCH_CHARACTERS, count_terms

ANALYSER = Analyser()
PIECES = ["graph", "Graphs", "the", "é", "e\u0301", "机器学习", " ", "\n", "-", "\u00a0", "—", "\0"]

paths = st.sampled_from(["title", "doc/p", "doc/@by", "@by"])
texts = st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
documents = st.builds(
    Document,
    st.just("id"),
    fields=st.none() | st.dictionaries(paths, texts),
    elements=st.none() | st.dictionaries(paths, st.integers(1, 4)),
)


@given(st.lists(documents, max_size=6), st.sampled_from([1, 15, BATCH_CHARACTERS]))
@example([], 1)
@example([Document("a"), Document("b", {"title": "", "@by": " "})], 1)
@example([Document("a", {"title": "the"}), Document("b", {"title": "--"})], 1)
@example([Document("a", {"@by": "Author A"}, elements={"doc": 2})], 1)
@example([Document("a", {"title": "graph"}), Document("b", {"title": "graph"})], 100)
def test_counts_agree_with_the_analyser(documents, batch):
    contains, has_path, spellings = [], [], set()
    for position, document in enumerate(documents):
        fields, elements = document.fields or {}, document.elements or {}
        for path in {path for path in fields if fields[path].strip()} | set(elements):
            pairs = ANALYSER.terms(path, fields.get(path, ""))
            tally = Counter(term for term, _ in pairs)
            contains += [(position, term, path, count) for term, count in tally.items()]
            has_path.append((position, path, elements.get(path, 1), len(pairs)))
            spellings.update(pairs)

    with patch("evipath.text.counts.BATCH_CHARACTERS", batch):
        counts = count_terms(documents, ANALYSER)

    found = [(d, counts.terms[t], counts.paths[p], n) for d, t, p, n in counts.contains.tolist()]
    assert sorted(found) == sorted(contains)
    found = [(d, counts.paths[p], *sizes) for d, p, *sizes in counts.has_path.tolist()]
    assert sorted(found) == sorted(has_path)
    assert sorted(counts.terms) == sorted({term for term, _ in spellings})
    assert set(zip(counts.terms, counts.words, strict=True)) <= spellings
    for table in (counts.contains, counts.has_path):
        assert table[:, 0].tolist() == sorted(table[:, 0])


def test_a_term_is_shown_by_its_commonest_word(monkeypatch):
    monkeypatch.setattr("evipath.text.counts.BATCH_CHARACTERS", 10)
    texts = ["informal", "information Information", "informed informal", "information"]
    for order in (texts, texts[::-1]):
        documents = [Document(str(n), {"title": text}) for n, text in enumerate(order)]
        assert count_terms(documents, ANALYSER).words == ["information"]


def test_of_equally_common_words_the_shortest_is_shown():
    counts = count_terms([Document("a", {"title": "Libraries library"})], ANALYSER)
    assert (counts.terms, counts.words) == (["librari"], ["library"])
