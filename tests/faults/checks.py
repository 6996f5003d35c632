from collections import Counter
from dataclasses import replace

from evipath.graph.store import Relation
from evipath.queries import lookup
from evipath.text.analyser import Analyser
from tests.faults.writer import batch


def assert_whole(collection, loaded=(), relabelled=()):
    """Each document has all its text, terms, links and labels, and these steps are there."""
    store, analyser = collection.store, Analyser()
    documents = {each.id: each for each in lookup.labelled_documents(store)}
    steps = {int(id.partition("-")[0]) for id in documents}
    given = {each.id: each for step in {*steps, *loaded} for each in batch(step)}
    assert {each.id for step in loaded for each in batch(step)} <= documents.keys()
    assert all(documents[f"{step}-1"].labels == ("c2",) for step in relabelled)
    nodes, terms, paths = map(store.names, ("node", "term", "path"))
    expected = Counter()
    for id, document in documents.items():
        corrected = id.endswith("-1") and document.labels == ("c2",)
        assert document == (replace(given[id], labels=("c2",)) if corrected else given[id])
        for path, text in document.fields.items():
            expected.update((id, term, path) for term, _ in analyser.terms(path, text))
    edges = store.edges(Relation.CONTAINS).tolist()
    assert {(nodes[d], terms[t], paths[p]): count for d, t, p, count in edges} == expected
    links = {(id, cited) for id, each in documents.items() for cited in each.references}
    assert links <= set(lookup.links(store))
