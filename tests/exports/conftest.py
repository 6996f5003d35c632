import itertools

import pytest

import evipath
from tests.exports.papers import PAPERS


@pytest.fixture
def export(tmp_path):
    """Write papers to a file whose name says nothing of the format."""
    numbers = itertools.count()

    def write(writer, papers=PAPERS, encoding="utf-8", newline="\n"):
        path = tmp_path / f"export{next(numbers)}.txt"
        path.write_text(writer(papers), encoding, newline=newline)
        return path

    return write


@pytest.fixture
def fresh(tmp_path):
    numbers = itertools.count()
    return lambda: evipath.open(tmp_path / f"{next(numbers)}.evipath")
