import os
from pathlib import Path

import pytest
from hypothesis import settings

import evipath
from evipath.graph.embedded import EmbeddedStore

DEMO = Path(evipath.__file__).with_name("demo")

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


@pytest.fixture(params=["embedded"])
def store(request, tmp_path):
    """An empty store of each kind."""
    store = EmbeddedStore(tmp_path / "store.evipath")
    yield store
    store.close()


@pytest.fixture
def demo(store):
    """The bundled collection, in each kind of store."""
    collection = evipath.Collection(store)
    collection.load(DEMO)
    return collection


@pytest.fixture
def shell(capsys, monkeypatch):
    """Run the command in this process; gives its exit status, output and error output."""
    from evipath.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["evipath", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return (1, out, err + code) if isinstance(code, str) else (code, out, err)

    return run
