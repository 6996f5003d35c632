import os
import signal
import socket
import subprocess
import sys

import httpx
import pytest
from annif_client import AnnifClient

import evipath
from evipath.serve.annif import label_of, uri_of
from tests.conftest import DEMO

BEES = "Bee species and plants vanish as habitat is lost"


@pytest.fixture
def url(demo, served):
    return served(demo)


def test_the_api_answers_as_python_does(demo, url):
    with httpx.Client(base_url=f"{url}/api", timeout=None) as api:
        asked = {"documents": ["p07", {"fields": {"title": BEES}}], "top": 2}
        stored, new = api.post("/classify", json=asked).json()["predictions"]
        (expected,) = demo.classify("p07")
        assert stored["labels"][0]["label"] == expected.label
        assert stored["labels"][0]["confidence"] == pytest.approx(expected.confidence, abs=1e-4)
        assert (new["labels"][0]["name"], len(new["runners_up"])) == ("ecology", 1)

        explained = api.post("/explain", json={"document": "p07", "for": "ecology"}).json()
        expected = demo.explain("p07", for_="ecology").evidence
        assert [each["text"] for each in explained["evidence"]] == [e.text for e in expected]

        labelled = api.post("/label", json={"id": "p07", "labels": ["Ecology"]}).json()
        assert labelled["labels"] == list(demo.document("p07").labels) == ["ecology"]

        for path, body, status, cause in [
            ("/explain", '{"document": "nowhere"}', 404, "nowhere"),
            ("/explain", '{"document": "p07", "method": "guess"}', 400, "guess"),
            ("/explain", '{"document": "p07", "html": "page.html"}', 400, "html"),
            ("/label", '{"id": "p07"}', 400, "labels"),
            ("/label", '{"id": "\\ud800", "labels": []}', 400, "id"),
            ("/classify", "{", 400, "JSON"),
        ]:
            answer = api.post(path, content=body, headers={"content-type": "application/json"})
            assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)

        paths = api.get(f"{url}/openapi.json").json()["paths"]
        assert {"/api/classify", "/api/explain", "/api/label", "/v1/projects"} <= set(paths)


def test_annifs_client_suggests_and_teaches(demo, url):
    annif = AnnifClient(f"{url}/v1/")
    assert annif.api_info["version"]
    assert annif.projects == [annif.get_project("evipath")]
    assert (annif.projects[0]["language"], annif.projects[0]["is_trained"]) == ("en", True)
    with pytest.raises(ValueError, match="not found"):
        annif.suggest("yso-en", BEES)

    best, second = annif.suggest("evipath", BEES, limit=2)
    assert (best["label"], best["uri"]) == ("ecology", "http://evipath.invalid/class/ecology")
    assert best["score"] > second["score"]
    assert annif.suggest("evipath", BEES, threshold=1) == annif.suggest("evipath", "") == []
    assert httpx.post(f"{url}/v1/projects/evipath/suggest", json={"text": BEES}).status_code == 400
    batch = annif.suggest_batch("evipath", [{"text": BEES, "document_id": "a"}, {"text": ""}], 1)
    assert [(of["document_id"], len(of["results"])) for of in batch] == [("a", 1), (None, 0)]

    before, opera = len(demo.ids()), "http://example.org/opera"
    lessons = [{"text": f"Soprano aria libretto {n}", "subjects": [{"uri": opera}]} for n in "xyz"]
    lessons.append({"text": BEES, "subjects": [best]})
    for _ in range(2):
        assert annif.learn("evipath", lessons).status_code == 204
    (added,) = (demo.document(id) for id in demo.search("Bee vanish", 5).to_frame().id if ":" in id)
    assert (len(demo.ids()), added.labels) == (before + 4, ("ecology",))
    assert annif.suggest("evipath", "A libretto with an aria for soprano")[0]["uri"] == opera


@pytest.mark.parametrize("label", ["D003920", "a/b c%20", "Öl", "https://d-nb.info/gnd/1", "a:b"])
def test_a_class_comes_back_from_its_uri(label):
    assert label_of(uri_of(label)) == label
    assert "://" in uri_of(label)
    assert " " not in uri_of(label)


def test_the_command_creates_a_store_and_stops_quietly(tmp_path):
    line = [sys.executable, "-m", "evipath", "serve", tmp_path / "new.evipath", "--port", "0"]
    token = "a-token-for-this-test"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(line, env=os.environ | {"EVIPATH_TOKEN": token}, **pipes) as server:
        try:
            said = server.stdout.readline()
            url = said.split()[-1].partition("/?")[0]
            annif = AnnifClient(url.replace("//", f"//me:{token}@") + "/v1/")
            assert not annif.projects[0]["is_trained"]
            assert httpx.get(f"{url}/?token={token}").status_code == 303
        finally:
            server.send_signal(signal.SIGINT)
        said += server.stdout.read()
    assert (server.returncode, token in said, "Traceback" in said) == (0, False, False)
    with evipath.open(tmp_path / "new.evipath") as papers:
        assert papers.load(DEMO, language="german").added
        assert papers.workspace.analyser().language == "german"


def test_the_command_says_why_it_cannot_start(shell, tmp_path, monkeypatch):
    store = tmp_path / "new.evipath"
    monkeypatch.delenv("EVIPATH_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "is in use" in shell("serve", store, "--port", port)[2]
        assert "EVIPATH_TOKEN" in shell("serve", store, "--port", port, "--host", "0.0.0.0")[2]
        monkeypatch.setenv("EVIPATH_TOKEN", "short")
        assert "16 or more" in shell("serve", store, "--port", port)[2]
        monkeypatch.setitem(sys.modules, "python_multipart", None)
        assert "evipath[serve]" in shell("serve", store, "--port", port)[2]
    assert not store.exists()
