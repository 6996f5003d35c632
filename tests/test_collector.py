import gc
import weakref

import pytest

from evipath.support import collector
from evipath.support.collector import collector_paused


def test_overlapping_bulk_work_puts_the_thresholds_back_at_the_end():
    usual, first, second = gc.get_threshold(), collector_paused(), collector_paused()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)  # as two threads may, and nesting cannot
    assert gc.isenabled() and gc.get_threshold()[0] == collector.BULK_THRESHOLD
    second.__exit__(None, None, None)
    with pytest.raises(ZeroDivisionError), collector_paused(), collector_paused():
        raise ZeroDivisionError
    assert gc.get_threshold() == usual


def test_cycles_are_still_collected_during_bulk_work(monkeypatch):
    class Cycle:
        pass

    monkeypatch.setattr(collector, "BULK_THRESHOLD", 20_000)
    with collector_paused():
        gc.collect()
        cycle = Cycle()
        cycle.itself, watch = cycle, weakref.ref(cycle)
        del cycle
        kept = [[] for _ in range(50_000)]
        assert kept and watch() is None
