"""The votes along link paths against a walk over dictionaries."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from evipath import Document
from evipath.engine.fused import linear, walks
from tests.fused.samples import papers

KINDS = {
    ("out",): walks.CITES,
    ("in",): walks.CITED_BY,
    ("out", "out"): walks.FORWARD,
    ("out", "in"): walks.COUPLING,
    ("in", "out"): walks.COCITATION,
    ("in", "in"): walks.BACK,
}


def plain_paths(links, start):
    for first in links:
        for place, turn in enumerate(links[first][start]):
            yield (first,), turn, 1
            for second in links:
                ends = links[second][turn]
                if len(ends) <= walks.HUB and place < walks.MOST_TURNS:
                    yield from (((first, second), end, 1 / len(ends)) for end in ends)


def check(collection):
    graph, training = collection.workspace.snapshot()
    rng, classes = np.random.default_rng(0), len(training.classes)
    beliefs = walks.Beliefs.empty(graph.size, classes)
    scores = rng.normal(size=(graph.size, classes, linear.FOLDS)) / 4
    beliefs.note(np.arange(graph.size), scores, training.several)
    links = {way: {row: [] for row in range(graph.size)} for way in ("out", "in")}
    for source, target in zip(graph.cites.owners(), graph.cites.items, strict=True):
        links["out"][source].append(target)
        links["in"][target].append(source)
    rows = np.flatnonzero(graph.is_document)
    views = rng.integers(linear.FOLDS + 1, size=len(rows), dtype=np.int32)
    sums, mass = np.zeros((len(rows), walks.KINDS, classes)), np.zeros((len(rows), walks.KINDS))
    for at, row in enumerate(rows):
        for ways, end, weight in plain_paths(links, row):
            if end == row or not graph.is_document[end]:
                continue
            kind, shares = KINDS[ways], dict.fromkeys(training.labels.row(end), 1)
            if not shares:
                kind = walks.BELIEF_NEAR if len(ways) == 1 else walks.BELIEF_FAR
                shares = dict(zip(*(part[end, views[at]] for part in beliefs), strict=True))
            mass[at, kind] += weight
            for label, share in shares.items():
                sums[at, kind, label] += weight * share
    network = walks.Network.of(graph, training, beliefs)
    votes = walks.vote(network, graph.queries(rows), views, classes)
    assert_allclose(votes.sums, sums, atol=1e-5)
    assert_allclose(votes.mass, mass)
    return {graph.ids[row]: each for row, each in zip(rows, votes.mass, strict=True)}


@pytest.mark.parametrize(("classes", "several"), [(2, False), (6, False), (4, True)])
def test_votes_match_the_plain_walk(holding, classes, several):
    mass = check(holding(papers(classes, 70, classes, several=several)))
    assert sum(mass.values()).all()


def test_no_path_returns_to_its_start(holding):
    mass = check(holding([Document("a", {}, ("x",), ("b",)), Document("b", {}, ("y",), ("a",))]))
    assert np.flatnonzero(mass["a"]).tolist() == [walks.CITES, walks.CITED_BY]


@pytest.mark.parametrize("beyond", [0, 1])
def test_a_path_goes_through_a_stub_unless_it_is_a_hub(holding, beyond):
    citing = [Document(f"d{n}", {}, ("xy"[n % 2],), ("stub",)) for n in range(walks.HUB + beyond)]
    assert check(holding(citing))["d0"].sum() == pytest.approx(0 if beyond else 1 - 1 / walks.HUB)


def test_a_long_list_of_references_is_followed_only_so_far(holding):
    cited = [Document(f"d{n:04}", {}, ("x",), ("end",)) for n in range(walks.MOST_TURNS + 5)]
    survey = Document("survey", {}, (), tuple(each.id for each in cited))
    mass = check(holding([survey, Document("end", {}, ("y",)), *cited]))["survey"]
    assert (mass[walks.CITES], mass[walks.FORWARD]) == (len(cited), walks.MOST_TURNS)
