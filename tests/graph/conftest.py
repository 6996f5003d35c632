from collections import Counter, defaultdict

import numpy as np
import pytest

from evipath.graph.store import Relation, Totals
from evipath.text.analyser import Analyser

COLUMNS = {
    Relation.CITES: ("node", "node"),
    Relation.CONTAINS: ("node", "term", "path", None),
    Relation.HAS_PATH: ("node", "path", None, None),
}


@pytest.fixture(scope="session")
def assert_holds():
    """Check that a store holds just these documents and links, whichever way it is read."""
    return _assert_holds


def _assert_holds(store, documents, links):
    rows = _plain_edges(documents, links)
    ids = {document.id for document in documents}
    expected = {
        "node": ids | {end for link in links for end in link},
        "term": {row[1] for row in rows[Relation.CONTAINS]},
        "path": {row[1] for row in rows[Relation.HAS_PATH]},
    }
    names = {kind: store.names(kind) for kind in expected}
    for kind in expected:
        assert sorted(names[kind].values()) == sorted(expected[kind])
    assert sorted(names["node"][n] for n in store.document_numbers().tolist()) == sorted(ids)
    for relation, kinds in COLUMNS.items():
        assert _named(store.edges(relation), kinds, names) == sorted(rows[relation])
        for column, direction in enumerate(["out", "in"]):
            known = names[kinds[column]]
            for ends in (list(known), list(known)[::-3]):
                found = store.edges(relation, np.array(ends, np.int32), direction)
                asked = {known[end] for end in ends}
                wanted = sorted(row for row in rows[relation] if row[column] in asked)
                assert _named(found, kinds, names) == wanted
    vocabulary = defaultdict(set)
    for _, term, path, _ in rows[Relation.CONTAINS]:
        vocabulary[path].add(term)
    sizes = {names["path"][path]: size for path, size in store.vocabulary_sizes().items()}
    assert sizes == {path: len(terms) for path, terms in vocabulary.items()}
    inside = sum(source in ids and target in ids for source, target in links)
    assert store.totals() == Totals(
        documents=len(ids),
        links=inside,
        outside_links=len(links) - inside,
        stubs=len(expected["node"] - ids),
        terms=len(expected["term"]),
        paths=len(expected["path"]),
    )


def _plain_edges(documents, links):
    analyser = Analyser()
    contains, has_path = [], []
    for document in documents:
        fields = document.fields or {}
        elements = {path: 1 for path in fields if fields[path].strip()} | (document.elements or {})
        for path, occurrences in elements.items():
            terms = Counter(term for term, _ in analyser.terms(path, fields.get(path, "")))
            contains += [(document.id, term, path, count) for term, count in terms.items()]
            has_path.append((document.id, path, occurrences, terms.total()))
    return {Relation.CITES: links, Relation.CONTAINS: contains, Relation.HAS_PATH: has_path}


def _named(edges, kinds, names):
    assert edges.dtype == np.int32 and edges.shape[1] == len(kinds)
    columns = [
        [names[kind][number] for number in column] if kind else column
        for kind, column in zip(kinds, edges.T.tolist(), strict=True)
    ]
    return sorted(zip(*columns, strict=True))
