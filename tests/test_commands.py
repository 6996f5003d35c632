import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import evipath


@pytest.fixture
def loaded(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(Path(evipath.__file__).with_name("demo"), "data")
    code, out, _ = shell("load", "s.evipath", "data/documents.csv", "--links", "data/links.csv")
    assert code == 0 and "60 documents, 48 labelled" in out and "39 with an end outside" in out
    return "s.evipath"


def test_json_keys(shell, loaded):
    info = json.loads(shell("info", loaded, "--json")[1])
    expected = {"documents": 60, "labelled": 48, "links": 113, "classes": 4}
    assert expected.items() <= info.items() and info["terms"] > 300
    explanation = json.loads(shell("explain", loaded, "p07", "--json")[1])
    assert (explanation["id"], explanation["label"]) == ("p07", "astronomy")
    assert explanation["evidence"] and 0.5 < explanation["confidence"] <= 1
    scores = json.loads(shell("evaluate", loaded, "--method", "rules", "--json")[1])
    assert min(scores["micro_f1"], scores["macro_f1"]) > 0.8 and scores["seconds"] > 0
    assert set(scores["per_class"]) == set(info["class_sizes"])


def test_classify_writes_what_it_prints(shell, loaded):
    printed = shell("classify", loaded)[1]
    for _ in range(2):
        assert shell("classify", loaded, "-o", "out.csv")[0] == 0
    assert Path("out.csv").read_text() == printed
    assert printed.startswith("id,label,confidence\n") and printed.count("\n") == 13


def test_a_reload_keeps_and_reports_a_correction(shell, loaded):
    assert shell("label", loaded, "p09", "ecology")[1] == "p09: ecology\n"
    assert "Kept 1 correction" in shell("load", loaded, "data")[1]
    assert "relabelled 1" in shell("load", loaded, "data", "--overwrite-labels")[1]
    shell("label", loaded, "p09", "--clear")
    assert "\np09," in shell("classify", loaded)[1]
    shell("delete", loaded, "p09")
    assert "59 documents" in shell("info", loaded)[1]


@pytest.mark.parametrize("target", ["s.evipath", "data/documents.csv", "./data/../data/links.csv"])
def test_output_never_replaces_the_store_or_an_input(shell, loaded, target):
    before = Path(target).read_bytes()
    code, _, error = shell("classify", loaded, "-o", target)
    assert code == 1 and "name another file" in error
    assert Path(target).read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["info", "typo.evipath"], "no store at typo.evipath"),
        (["load", "typo.evipath", "absent.csv"], "absent.csv"),
        (["load", "data/links.csv", "data/documents.csv"], "not an evipath store"),
        (["classify", "s.evipath", "-m", "magic"], "method must be one of"),
        (["classify", "s.evipath", "-m", "rules", "--set", "k=0"], "k must be a whole number"),
        (["classify", "s.evipath", "-m", "rules", "--set", "k=many"], "k takes a value like"),
        (["classify", "s.evipath", "-m", "rules", "--set", "size=1"], "has the settings"),
        (["label", "s.evipath", "p07"], "--clear"),
        (["label", "s.evipath", "nobody", "ecology"], "no document 'nobody'"),
    ],
)
def test_mistakes_get_one_clear_line(shell, loaded, arguments, cause):
    code, _, error = shell(*arguments)
    assert code == 1 and cause in error and "\n" not in error
    assert not Path("typo.evipath").exists()


def test_help_imports_nothing_heavy():
    ran = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "evipath", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "classify" in ran.stdout and "numpy" not in ran.stderr
