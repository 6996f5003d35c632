"""The ranker's parts, against plain twins."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import random_array

from evipath.engine.screening import ranker
from evipath.engine.screening.space import Space
from evipath.support.lists import Lists
from evipath.support.records import Document
from evipath.text.pairs import word_pairs


def test_the_scores_are_those_of_the_best_squared_hinge_model(monkeypatch):
    monkeypatch.setattr(ranker, "TOLERANCE", 1e-5)
    random = np.random.default_rng(0)
    columns = random_array((60, 30), density=0.4, format="csr", random_state=random)
    space = Space(Lists.of(columns), random.normal(size=(60, 4)).astype(np.float32))
    rows = np.hstack([columns.toarray(), space.topics, np.ones((60, 1))])
    signs, costs = np.repeat([1, -1], [8, 32]), ranker.weights_of(8, 32)

    def loss(weights):
        return weights @ weights / 2 + costs @ (1 - signs * (rows[:40] @ weights)).clip(0) ** 2

    plain = rows @ minimize(loss, np.zeros(35), tol=1e-9).x
    scores = ranker.scores(space, np.arange(8), np.arange(8, 40))
    np.testing.assert_allclose(scores, (plain - plain.mean()) / plain.std(), atol=2e-3)


def test_pairs_keep_stop_words_and_stay_inside_a_field():
    fields = [
        {"text": "In rats, in RATS"},
        {"text": "in rats"},
        {"text": "in", "title": "rats"},
        {"@author": "in rats"},
        None,
    ]
    counts = word_pairs([Document("", each) for each in fields]).matrix(9).toarray()
    assert counts.sum(axis=1).tolist() == [7, 3, 2, 0, 0]
    assert (counts[1] @ counts.T).tolist() == [6, 3, 2, 0, 0]
