from contextlib import ExitStack
from itertools import count

import pytest

import evipath


@pytest.fixture
def holding(tmp_path):
    """Load each call's sources into an embedded collection of their own."""
    numbers = count()
    with ExitStack() as stack:

        def load(*sources, **options):
            collection = stack.enter_context(evipath.open(tmp_path / f"{next(numbers)}.evipath"))
            collection.load(*sources, **options)
            return collection

        yield load
