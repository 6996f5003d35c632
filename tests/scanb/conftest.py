import pytest

import evipath


@pytest.fixture
def holding(tmp_path):
    """Load documents into an embedded collection."""
    with evipath.open(tmp_path / "trees.evipath") as collection:

        def load(documents):
            collection.load(documents)
            return collection

        yield load
