"""The worked examples on Table 1 of Veloso et al. (CIKM 2006)."""

from dataclasses import replace

import pytest

import evipath
from evipath import Document, Rules

TABLE = [
    ("DB", "Rules in Database Systems", [2]),
    ("DB", "Applications of Logic Databases", []),
    ("DB", "Hypertext Databases and Data Mining", [2, 4, 6, 7]),
    ("DM", "Mining Association Rules in Large Databases", [5]),
    ("DM", "Database Mining: A Performance Perspective", [6]),
    ("DM", "Algorithms for Mining Association Rules", [4]),
    ("IR", "Text Databases and Information Retrieval", [5, 8, 10, 11, 13]),
    ("IR", "Information Filtering and Information Retrieval", [9]),
    ("IR", "Term Weighting Approaches in Text Retrieval", []),
    ("IR", "Performance of Information Retrieval Systems", [9]),
    (None, "Database Mining Challenges for Digital Libraries", [9]),
    (None, "Exceptions in Workflow Systems", [1]),
    (None, "On Expert Database Systems", []),
]
D11 = Rules.paper(criteria=("confidence",), min_support=0.1, min_confidence=0.75, k=3)
D12 = replace(D11, min_confidence=0.5)
D13 = Rules.paper(
    min_support=0.2, min_confidence=0.3, min_two_way_confidence=0.25, min_jaccard=0.25
)
EAGER = replace(D11, eager=True, drop_redundant=False, min_support=0.3, k=20)


@pytest.fixture
def table(store):
    collection = evipath.Collection(store)
    collection.load(
        [
            Document(
                f"d{number}",
                {"title": title},
                (label,) if label else (),
                tuple(f"d{end}" for end in cited),
            )
            for number, (label, title, cited) in enumerate(TABLE, 1)
        ]
    )
    return collection


@pytest.fixture(params=["live", "snapshot"])
def explain(request, table):
    return lambda id, rules: table.explain(id, rules, feed=request.param)


def linked(explanation):
    """Each rule as its word or the id at the end of its link, its class, count and cover."""
    return {
        (
            node.route[-1].link + " " + node.name if node.route else node.caption.lower(),
            rule.label,
        ): (
            rule.details["count"],
            rule.details["cover"],
        )
        for rule in explanation.evidence
        for (node,) in [rule.nodes]
    }


def measures(rule):
    names = ("confidence", "two_way_confidence", "jaccard", "weighted_confidence")
    return pytest.approx([rule.details[name] for name in names])


@pytest.mark.parametrize(
    ("support", "documents", "count"), [(0.3, 2, 4), (0.2, 2, 31), (0.1, 1, 2111)]
)
def test_eager_rule_counts(table, support, documents, count):
    rules = replace(EAGER, min_support=support, min_documents=documents)
    assert len(rules.fit(*table.workspace.snapshot()).mined.rules) == count


def test_the_four_eager_rules_are_the_papers(table):
    found = table.explain(Document("new", {"title": "mining information retrieval"}), EAGER)
    assert {
        (*sorted(node.caption for node in rule.nodes), rule.label, rule.details["confidence"])
        for rule in found.evidence
    } == {
        ("mining", "DM", 0.75),
        ("information", "IR", 1),
        ("retrieval", "IR", 1),
        ("information", "retrieval", "IR", 1),
    }


def test_d11_has_two_rules(explain):
    found = explain("d11", D11)
    assert linked(found) == {("cites d9", "IR"): (2, 2), ("mining", "DM"): (3, 4)}
    assert (found.label, found.summary["votes"]) == ("IR", {"IR": 2, "DM": 1})


def test_d11_projects_on_all_but_d9(explain):
    found = explain("d11", replace(D11, min_support=1.0))
    assert found.summary["decided_by"] == "projection"
    assert found.summary["votes"] == {"DB": 3, "DM": 3, "IR": 3}
    assert found.label == "IR"  # the largest class wins a tie


def test_eager_gets_d11_wrong(table):
    found = table.explain("d11", EAGER)
    assert (found.label, linked(found)) == ("DM", {("mining", "DM"): (3, 4)})


def test_d12_is_undecided_without_forwarding(explain):
    assert linked(explain("d12", D12)) == {("systems", "DB"): (1, 2), ("systems", "IR"): (1, 2)}


@pytest.mark.parametrize("when_needed", [False, True])
def test_forwarding_decides_d12(explain, when_needed):
    found = explain("d12", replace(D12, degree=2, forward_when_needed=when_needed))
    assert linked(found) == {
        ("systems", "DB"): (1, 2),
        ("systems", "IR"): (1, 2),
        ("cites d2", "DB"): (2, 2),
    }
    assert [hop.id for hop in found.evidence[0].nodes[0].route] == ["d1", "d2"]
    assert (found.label, found.summary["votes"]) == ("DB", {"DB": 4.5, "IR": 1.5})


def test_d13_by_three_criteria(explain):
    found = explain("d13", D13)
    assert linked(found) == {("database", "DB"): (3, 6), ("cited by d7", "IR"): (2, 3)}
    database, link = found.evidence
    assert measures(database) == [1 / 2, 1 / 2, 1 / 2, 7 / 10]
    assert measures(link) == [2 / 3, 1 / 3, 2 / 5, 3 / 4]
    assert (found.label, found.summary["votes"]) == ("DB", {"DB": 5, "IR": 4})


def test_confidence_alone_gets_d13_wrong(explain):
    assert explain("d13", replace(D13, criteria=("confidence",))).label == "IR"


def test_d13_with_a_lower_two_way_threshold(explain):
    found = explain("d13", replace(D13, min_two_way_confidence=0.2))
    assert linked(found)["database", "DM"] == (2, 6)
    assert measures(found.evidence[2]) == [1 / 3, 2 / 9, 2 / 7, 7 / 13]
    assert found.summary["votes"] == {"DB": 8, "IR": 7, "DM": 3}
