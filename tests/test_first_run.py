"""Compiling is announced, is done once, and needs no write to the installed files."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import evipath
from tests.conftest import DEMO


def test_a_read_only_install_compiles_what_it_uses_once(tmp_path):
    package = tmp_path / "site" / "evipath"
    shutil.copytree(Path(evipath.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    # A file in the cache folder's place stops root too, which permissions would not.
    for folder in [package, *(path for path in package.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()
    (tmp_path / "no home").touch()

    def run(*arguments, cache="cache"):
        environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
        environment |= dict.fromkeys(["XDG_CACHE_HOME", "HOME"], str(tmp_path / cache))
        line = [sys.executable, "-m", "evipath", *arguments]
        options = {"cwd": package.parent, "env": environment, "capture_output": True, "text": True}
        return subprocess.run(line, check=True, **options).stderr

    classify = "classify", tmp_path / "store", "-m", "scanb", "--set", "weighting=flat"
    assert run("load", tmp_path / "store", DEMO) == ""
    assert "only this once" in run(*classify)
    assert run(*classify) == ""
    compiled = {path.name.partition(".")[0] for path in (tmp_path / "cache").rglob("*.nbi")}
    assert compiled == {"multinomial", "logloss"}
    assert "NUMBA_CACHE_DIR" in run(*classify, cache="no home")
