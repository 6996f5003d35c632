"""Run every example in the README and the manual, page by page, in a folder with the demo."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evipath.cli import app
from tests.conftest import DEMO

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SERVER = r"(bolt|neo4j)://(localhost|127\.0\.0\.1):7687"
SCHEDULER = "tcp://localhost:8786"
# CI itself runs make. These others need Docker, or the user's own password.
NOT_RUN = re.compile(r"(make|docker|cd docker|read|export NEO4J_)")


def examples(page):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text("utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, request):
    shutil.copytree(DEMO, tmp_path / "evipath" / "demo")
    text, server, scheduler = page.read_text("utf-8"), None, ""
    if re.search(SERVER, "".join(code for _, code in examples(page))):
        server = request.getfixturevalue("neo4j_server")
    if SCHEDULER in text:
        scheduler = request.getfixturevalue("client").scheduler.address
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "DISPLAY": "", "WAYLAND_DISPLAY": ""}
    for language, code in examples(page):
        assert language in ("sh", "python", "cypher", "text", "xml")
        code = re.sub(SERVER, server.url if server else "", code).replace(SCHEDULER, scheduler)
        if language == "cypher":
            from evipath.graph.neo4j.server import Server

            with Server(server.url).session(write=True) as session:
                assert session.run(code).consume().counters.contains_updates
        elif language in ("sh", "python"):
            lines = [line for line in code.split("\n") if not NOT_RUN.match(line)]
            shell = ["bash", "-ec", "\n".join(lines).replace(".venv/bin/", "")]
            line = shell if language == "sh" else [sys.executable, "-c", code]
            ran = subprocess.run(
                line, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert ran.returncode == 0, f"{code}\n{ran.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert heading in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_reference_has_every_command():
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert all(f"`{each.callback.__name__} STORE" in reference for each in app.registered_commands)
