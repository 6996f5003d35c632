import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """Find a real corpus or export, such as data("corpora/cora"), or skip the test."""
    root = Path(os.environ.get("EVIPATH_DATA") or Path(__file__).parents[2] / "shared")

    def find(name):
        if not (root / name).exists():
            pytest.skip(f"real data is absent: no {name} under EVIPATH_DATA")
        return root / name

    return find
