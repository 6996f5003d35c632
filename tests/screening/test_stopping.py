"""The stopping rule, against its authors' package."""

import numpy as np
import pytest
from buscarpy import calculate_h0

from evipath.engine.screening.stopping import p_value, trusted_starts


@pytest.mark.parametrize("recall", [0.5, 0.8, 0.95, 0.99, 1.0])
def test_the_p_value_is_that_of_buscarpy(recall):
    random, between = np.random.default_rng(0), 0
    for _ in range(40):
        read, left = random.integers(1, 600), random.integers(150, 500)
        hits = random.random(read) < 0.5 * np.exp(-np.arange(read) / random.integers(5, 150))
        expected = calculate_h0(hits.astype(int), read + left, recall)
        assert p_value(hits, left, recall) == pytest.approx(expected, abs=1e-8)
        between += 0.01 < expected < 0.99
    assert between >= 5


def test_too_few_left_to_miss_the_recall():
    assert p_value(np.ones(100, bool), 5, 0.95) == 0
    assert p_value(np.ones(100, bool), 6, 0.95) > 0.9


def test_those_found_beforehand_count_towards_the_recall():
    dry = np.zeros(300, bool)
    expected = calculate_h0(np.r_[np.ones(60, int), dry], 560, 0.95)
    assert p_value(dry, 200, 0.95, before=60) == pytest.approx(expected)
    assert p_value(dry[:0], 200, 0.95, before=60) == 1


@pytest.mark.parametrize(
    ("tables", "trusted"),
    [
        (["yynnnn"], "100000"),
        (["nnyymm"], "100000"),
        (["nynynn"], "111111"),
        (["nnynnn"], "111111"),
        (["yn", "nnn"], "10111"),
        (["yyy", "nnn"], "111000"),
        (["y", "y", "n", "n"], "1111"),
        (["y" * 9 + "n" + "y" * 9 + "nnn"], "1" + "0" * 21),
        ([], ""),
    ],
)
def test_the_order_of_a_sorted_table_is_not_trusted(tables, trusted):
    decisions = list("".join(tables))
    numbers = np.repeat(np.arange(len(tables)), [len(table) for table in tables] or 0)
    starts = trusted_starts(np.array([d == "y" for d in decisions], bool), decisions, numbers)
    assert "".join(str(int(start)) for start in starts) == trusted
