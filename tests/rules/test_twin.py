"""The compiled classifier against its brute-force twin."""

from random import Random

import pytest

import evipath
from tests.rules.samples import random_documents, random_rules
from tests.rules.twin import Twin


def agreed_decisions(path, seed, trials, **fixed):
    random = Random(seed)
    documents = random_documents(random, random.randint(5, 16))
    with evipath.open(path) as collection:
        collection.load(documents)
        for _ in range(trials):
            rules = random_rules(random, **fixed)
            ids = [document.id for document in random.sample(documents, 2)]
            batch = collection.classify(ids, rules, feed="snapshot")
            for id, confidences in zip(ids, batch.confidences, strict=True):
                expected = Twin(documents, rules, id).answer()
                feed = "snapshot" if rules.eager else random.choice(["live", "snapshot"])
                found = collection.explain(id, rules, feed=feed)
                assert expected.rules == sorted(
                    (rule.label, rule.details["count"], rule.details["cover"], rule.contribution)
                    for rule in found.evidence
                ), (id, rules)
                assert found.summary["votes"] == expected.votes, (id, rules)
                assert found.summary["decided_by"] == expected.decided_by, (id, rules)
                shares = [float(expected.confidences.get(label, 0)) for label in batch.classes]
                assert confidences.tolist() == pytest.approx(shares), (id, rules)
                yield expected.decided_by


@pytest.mark.parametrize("seeds", [range(6), range(6, 12)], ids=str)
def test_lazy_rules_agree(tmp_path, seeds):
    decisions = {
        each for seed in seeds for each in agreed_decisions(tmp_path / f"{seed}.evipath", seed, 20)
    }
    assert decisions == {"rules", "projection", "majority"}


def test_eager_rules_agree(tmp_path):
    decisions = {
        each
        for seed in range(5)
        for each in agreed_decisions(tmp_path / f"{seed}.evipath", seed, 6, eager=True, max_size=2)
    }
    assert decisions == {"rules", "majority"}
