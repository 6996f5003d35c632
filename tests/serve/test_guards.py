from http.client import HTTPConnection

import httpx
import pytest

import evipath
from evipath.serve.guards import LARGEST_BODY, LARGEST_UPLOAD
from tests.conftest import DEMO

TOKEN = "a-token-for-these-tests"
LABEL = {"id": "p07", "labels": ["changed"]}


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    with evipath.open(tmp_path_factory.mktemp("guards") / "store.evipath") as collection:
        collection.load(DEMO)
        yield collection


def test_another_site_can_neither_read_nor_write(papers, served):
    with httpx.Client(base_url=(url := served(papers))) as web:
        for headers in (
            {"host": "other.example"},
            {"host": "localhost.other.example", "origin": "http://localhost.other.example"},
            {"origin": "http://other.example"},
            {"origin": "http://127.0.0.1"},
            {"origin": "null"},
            {"sec-fetch-site": "cross-site"},
            {"sec-fetch-site": "same-site"},
        ):
            assert web.get("/v1/projects", headers=headers).status_code == 403
            assert web.post("/api/label", json=LABEL, headers=headers).status_code == 403
        assert "changed" not in papers.document("p07").labels
        for headers in {"origin": url}, {"host": "localhost:1"}, {"host": "[::1]"}:
            assert web.get("/v1/projects", headers=headers).status_code == 200
        link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
        assert web.get("/", headers=link).status_code != 403
        assert web.get("/", headers=link | {"sec-fetch-dest": "iframe"}).status_code == 403
        assert "script-src" not in web.get("/").headers["content-security-policy"]
        assert "script-src" in web.get("/app/page").headers["content-security-policy"]


def test_a_token_is_needed_everywhere_once_set(papers, served):
    with httpx.Client(base_url=served(papers, TOKEN)) as web:
        for path in "/", "/openapi.json", "/?token=wrong", "/?token=ü", f"/v1/?token={TOKEN}":
            assert web.get(path).status_code == 401
        for wrong in "Bearer wrong", "Basic !", TOKEN:
            assert web.get("/v1/", headers={"authorization": wrong}).status_code == 401
        named = {"authorization": f"Bearer {TOKEN}", "host": "library.example"}
        assert web.get("/v1/", headers=named).status_code == 200
        opened = web.get(f"/?token={TOKEN}")
        assert opened.headers["location"] == "/"
        assert "HttpOnly" in opened.headers["set-cookie"]
        assert web.get("/v1/").status_code == 200
        assert web.get("/v1/", headers={"origin": "http://other.example"}).status_code == 403


def test_a_large_body_is_refused(papers, served):
    url = served(papers)
    for path, limit in ("/api/classify", LARGEST_BODY), ("/app/upload", LARGEST_UPLOAD):
        connection = HTTPConnection(url.removeprefix("http://"), timeout=10)
        connection.request("POST", path, headers={"content-length": str(limit + 1)})
        assert connection.getresponse().status == 413
        connection.close()
    chunks = (b" " * (LARGEST_BODY // 8) for _ in range(9))
    answer = httpx.post(f"{url}/api/classify", content=chunks)
    assert (answer.status_code, "8 MiB" in answer.json()["detail"]) == (413, True)
