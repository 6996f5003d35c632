import json

import pytest

from evipath import InputError, Rules
from evipath.experiments import paper_tables


def test_cells_equal_evaluate_with_the_same_settings(demo):
    tables = paper_tables(demo, [2, 3, 8], Rules(k=5))
    assert [len(tables[number].rows) for number in (2, 3, 8)] == [15 * 7, 4, 7]
    for row in tables[2].rows[::8]:
        mixes = {name: tuple(row[name].split("+")) for name in ("criteria", "evidence")}
        assert row["micro_f1"] == demo.evaluate(Rules(k=5, **mixes)).micro_f1
    for row in tables[3].rows:
        assert row["macro_f1"] == demo.evaluate(Rules(k=5, degree=row["degree"])).macro_f1
    for row in tables[8].rows:
        assert row["micro_f1"] == demo.evaluate(Rules(k=row["k"])).micro_f1
        assert 1 <= row["rule_size"] <= Rules().max_size
    assert "k=5" in str(tables) and "two_way_confidence, jaccard only rank" in str(tables)


def test_only_a_cache_with_room_has_hits(demo):
    rows = paper_tables(demo, [6])[6].rows
    assert all(row["seconds"] > 0 for row in rows)
    assert {row["hit_rate"] for row in rows if row["cache_size"] == 0} == {0}
    assert 0 < rows[-1]["hit_rate"] < 1


def test_frames(demo):
    pytest.importorskip("pandas")
    tables = paper_tables(demo, [3, 8])
    assert list(tables[3].to_frame()) == ["degree", "micro_f1", "macro_f1"]
    assert tables.to_frame()["table"].tolist() == [3] * 4 + [8] * 7


def test_a_table_that_is_not_offered_is_refused(demo):
    with pytest.raises(InputError, match="2, 3, 6, 8; got 4"):
        paper_tables(demo, [4])


def test_command(shell, demo, address):
    options = "--table 8 --table 3 --method rules-paper --set max_size=1 --json"
    code, out, _ = shell("experiments", *address, *options.split())
    result = json.loads(out)
    assert code == 0 and list(result["tables"]) == ["8", "3"]
    assert result["settings"]["min_confidence"] == 0.975
    assert {row["rule_size"] for row in result["tables"]["8"]["rows"]} == {1}
