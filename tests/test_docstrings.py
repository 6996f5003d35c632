"""Every public name has an example, which runs on the demo, and a place in the reference."""

import doctest
import inspect
import shutil
from pathlib import Path

import pytest

import evipath
from evipath import answers
from tests.conftest import DEMO

RECORD = "TY  - JOUR\nTI  - Moons of a cold planet\nDO  - 10.1000/twice\nAB  - {}\nER  - \n\n"
RESULTS = ["Predictions", "Review", "Matches", "Export", "Explanation", "Evaluation"]
PUBLIC = {f"evipath.{name}": getattr(evipath, name) for name in dir(evipath)}
PUBLIC |= {name: getattr(answers, name) for name in RESULTS}
for owner in evipath.Collection, evipath.Classifier:
    own = {name: of for name, of in vars(owner).items() if not name.startswith(("_", "set_"))}
    PUBLIC |= {f"{owner.__name__}.{name}": of for name, of in own.items()}
for owner in answers.Table, answers.Explanation, answers.Evaluation:
    own = {name: of for name, of in vars(owner).items() if name.startswith("to_")}
    PUBLIC |= {f"{owner.__name__}.{name}": of for name, of in own.items()}


@pytest.fixture(scope="module")
def demo_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("docstrings") / "papers.evipath"
    with evipath.open(path) as papers:
        papers.load(DEMO)
        papers.classify()
    return path


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, demo_store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("twice.ris").write_text(RECORD.format("Two moons.") + RECORD.format("Two icy moons."))
    with evipath.open(shutil.copy(demo_store, tmp_path)) as papers:
        names = {"evipath": evipath, "papers": papers}
        test = doctest.DocTestParser().get_doctest(inspect.getdoc(PUBLIC[name]), names, name, "", 0)
        assert test.examples
        assert not doctest.DocTestRunner().run(test).failed


def test_the_reference_has_every_name():
    reference = (Path(__file__).parents[1] / "docs" / "reference.md").read_text("utf-8")
    spelt = [name.replace("Collection.", "papers.") for name in PUBLIC]
    missing = [name for name in spelt if name not in reference]
    assert not [name for name in missing if f"`{name.partition('.')[2]}`" not in reference]
