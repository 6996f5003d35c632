"""The linear model's rows, and the keys that name their columns, against plain twins."""

from collections import Counter
from math import hypot, log, sqrt

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evipath.engine import design as blocks
from evipath.engine.design import LENGTHS, design_of
from evipath.engine.keys import keys_of, places_of
from tests.fused.samples import papers


def held(graph, row):
    """How often a document holds each (block, number)."""
    counts = Counter({(blocks.NEAR, row): 1})
    span = slice(*graph.features.starts[row : row + 2])
    for feature, count in zip(graph.features.items[span], graph.features.values[span], strict=True):
        counts[blocks.IN_PATH, feature] += count
        if len(graph.paths) > 1:
            counts[blocks.TERM, graph.feature_terms[feature]] += count
    for block, links in ((blocks.CITES, graph.cites), (blocks.CITED_BY, graph.cited_by)):
        counts.update((each, end) for end in links.row(row) for each in (block, blocks.NEAR))
    return counts


def plain_row(graph, row, holders):
    groups = {}
    for (block, number), count in held(graph, row).items():
        if holders[block, number] > 1:
            rarity = log((1 + graph.is_document.sum()) / (1 + holders[block, number])) + 1
            value = (1 + log(count)) * rarity**blocks.IDF_POWER if block <= blocks.TERM else count
            path = graph.feature_paths[number] if block == blocks.IN_PATH else None
            groups.setdefault((block, path), {})[block, number] = value, count
    paths = sum(block == blocks.IN_PATH for block, _ in groups)
    values = {(blocks.CONSTANT, 0): LENGTHS[blocks.CONSTANT]}
    for (block, _), group in groups.items():
        length = LENGTHS[block]
        if block == blocks.IN_PATH:
            length = length / sqrt(paths) if len(graph.paths) > 1 else hypot(*LENGTHS[:2])
        # An end that is linked both ways is two entries of 1.
        norm = sqrt(sum(count if block == blocks.NEAR else v * v for v, count in group.values()))
        values |= {source: value * length / norm for source, (value, _) in group.items()}
    if degree := len(graph.cites.row(row)):
        values[blocks.DEGREE, 0] = blocks.ANY_LINK
        values[blocks.DEGREE, degree.bit_length()] = LENGTHS[blocks.DEGREE]
    return values


@pytest.mark.parametrize("paths", [(), ("body",), ("title", "body", "body/note")])
def test_rows_match_the_plain_ones(holding, paths):
    graph, _ = holding(papers(1, 60, paths=paths)).workspace.snapshot()
    design, documents = design_of(graph), np.flatnonzero(graph.is_document)
    holders = Counter()
    for row in documents:
        for source, count in held(graph, row).items():
            holders[source] += count if source[0] == blocks.NEAR else 1
    rows = design.rows(graph.everything, documents)
    for place, row in enumerate(documents):
        found, span = Counter(), slice(*rows.starts[place : place + 2])
        for source, value in zip(design.sources[rows.items[span]], rows.values[span], strict=True):
            block = design.firsts.searchsorted(source, "right") - 1
            found[block, source - design.firsts[block]] += value
        assert found == pytest.approx(plain_row(graph, row, holders), abs=1e-5)
    assert len(set(design.keys)) == len(design.keys)


def plain_mix(key):
    key = (key + 0x9E3779B97F4A7C15) % 2**64
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    key = (key ^ key >> 27) * 0x94D049BB133111EB % 2**64
    return key ^ key >> 31


def plain_key(name):
    text = name.replace("\0", "\1").encode(errors="replace") + b"\0"
    return plain_mix(sum(plain_mix(at << 8 | byte) for at, byte in enumerate(text)))


@given(st.lists(st.text()))
@example(["", "a\0b", "ab", "ba", "é😀", "\ud800", "x" * 300])
def test_a_key_depends_on_its_name_alone(names):
    assert keys_of(names).tolist() == list(map(plain_key, names))


def test_similar_names_have_different_keys():
    assert len(np.unique(keys_of([f"d{n}" for n in range(100_000)]))) == 100_000


KEYS = st.lists(st.integers(0, 9) | st.integers(2**64 - 4, 2**64 - 1), unique=True)


@given(KEYS, KEYS)
@example([2, 1], [2, 1])
@example([1], [])
def test_places_match_a_search(wanted, keys):
    found = places_of(np.array(wanted, np.uint64), np.array(keys, np.uint64))
    assert found.tolist() == [keys.index(key) if key in keys else -1 for key in wanted]
