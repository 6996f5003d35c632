"""What `fused` promises, on the smallest real corpus."""

from dataclasses import replace

import numpy as np
import pytest

import evipath
from evipath.engine.evaluation import calibration_error, cross_validate, f1_scores, splits
from evipath.support.lists import Lists


@pytest.fixture(scope="module")
def cora(data, tmp_path_factory):
    with evipath.open(tmp_path_factory.mktemp("cora") / "store") as collection:
        collection.load(data("corpora/cora"))
        yield collection


def test_it_is_accurate_and_calibrated(cora):
    """On the folds that the targets were set for: by id, with copies left as they fall."""
    graph, training = cora.workspace.snapshot()
    held_out = cross_validate(evipath.Fused(), graph, training, splits(graph, training))
    assert f1_scores(held_out, training.classes)[0] >= 0.897
    assert calibration_error(held_out) <= 0.025
    assert cora.evaluate(few_labels=True).micro_f1 >= 0.806


def test_random_links_do_no_harm(cora):
    graph, training = cora.workspace.snapshot()

    def accuracy(links):
        sources, targets = np.random.default_rng(0).integers(graph.size, size=(2, links))
        cites = Lists.from_pairs(sources, targets, graph.size)
        changed = replace(graph, cites=cites.where(cites.owners() != cites.items), _derived={})
        held_out = cross_validate(evipath.Fused(), changed, training, splits(graph, training))
        return f1_scores(held_out, training.classes)[0]

    assert accuracy(len(graph.cites.items)) >= accuracy(0) - 0.005
