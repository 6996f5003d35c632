import threading
import time
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import evipath
from evipath.serve.app.standing import projected
from evipath.serve.server import application

TOPICS = {"sky": "Planets orbit a distant star", "sea": "Whales swim in the cold ocean"}
ROWS = [
    f"{name}{n},{text} {word},{text} and {word} was seen,{2000 + n % 3},{name * (n < 8)},{name}0"
    for name, text in TOPICS.items()
    for n, word in enumerate(
        [
            "ash",
            "birch",
            "cedar",
            "elm",
            "fir",
            "hazel",
            "larch",
            "maple",
            "oak",
            "pine",
            "willow",
            "yew",
        ]
    )
]
TABLE = "\n".join(["id,title,abstract,year,label,references", *ROWS])


@pytest.fixture
def papers(store):
    return evipath.Collection(store)


@pytest.fixture
def empty(papers):
    with TestClient(application(papers), base_url="http://127.0.0.1") as client:
        yield client


@pytest.fixture
def app(empty):
    answer = empty.post("/app/upload", files={"files": ("../../papers.csv", TABLE)})
    assert "Added 24 documents" in answer.json()["report"]
    return empty


def settled(app, route, **params):
    for _ in range(6000):
        answer = app.get(route, params=params)
        assert answer.status_code == 200, answer.text
        if not answer.json()["behind"]:
            return answer.json()
        time.sleep(0.02)
    raise AssertionError(f"{route} stayed behind")


def test_it_begins_with_nothing(empty):
    assert empty.get("/app/state").json()["documents"] == 0
    assert empty.get("/app/papers").json() == {"total": 0, "papers": []}
    assert settled(empty, "/app/next")["paper"] is None
    assert settled(empty, "/app/standing")["reason"]
    empty.post("/app/upload", files={"files": ("a.csv", "id,title\na,Star light\nb,Sea water")})
    assert settled(empty, "/app/next")["paper"]["predicted"] == []
    assert empty.post("/app/classes", json={"names": ["Deep sea", "Sea", "Star"]}).json() == {}
    assert [each["name"] for each in empty.get("/app/classes?q=sea").json()] == ["Sea", "Deep sea"]
    assert len(settled(empty, "/app/next")["paper"]["predicted"]) == 3


def test_a_label_is_stored_and_undo_brings_the_paper_back(app, papers):
    paper = settled(app, "/app/next")["paper"]
    id, topic = paper["id"], paper["id"][:3]
    assert paper["predicted"][0]["id"] == topic
    assert paper["highlights"]
    assert all(each["word"] in paper["abstract"] for each in paper["highlights"])
    assert [(each["id"], each["labels"]) for each in paper["linked"]] == [(f"{topic}0", [topic])]
    app.post("/app/label", json={"id": id, "labels": [topic], "action": "label"})
    assert papers.document(id).labels == (topic,)
    assert settled(app, "/app/next")["paper"]["id"] != id
    assert app.post("/app/undo").json()["summary"]
    assert app.get("/app/next").json()["paper"]["id"] == id


def test_the_next_paper_waits_for_no_fit_and_heeds_other_writers(app, papers, monkeypatch):
    seen = [settled(app, "/app/next")["paper"]["id"]]
    gate, suggest = threading.Event(), papers.suggest
    monkeypatch.setattr(papers, "suggest", lambda *a, **k: gate.wait(60) and suggest(*a, **k))
    other = evipath.Collection(papers.store)
    for _ in range(7):
        other.label(seen[-1], skip=True)
        answer = app.get("/app/next").json()
        assert answer["behind"]
        seen.append(answer["paper"]["id"])
    assert len(set(seen)) == 8
    other.label(seen[-1], none=True)
    assert app.get("/app/next").json()["waiting"]
    gate.set()
    assert settled(app, "/app/next")["paper"] is None


def test_screening_counts_each_paper_read(app):
    id = settled(app, "/app/next", find="sea")["paper"]["id"]
    assert id.startswith("sea")
    app.post("/app/label", json={"id": id, "labels": ["sea"], "action": "label"})
    screening = settled(app, "/app/next", find="sea")["screening"]
    assert (screening["read"], screening["found"], screening["total"]) == (17, 9, 24)
    assert (len(screening["curve"]), screening["curve"][-2:]) == (17, [8, 9])


def test_standing(app):
    figures = settled(app, "/app/standing")
    assert figures["low"] <= figures["accuracy"] <= figures["high"]
    assert [each["labels"] for each in figures["outlook"]] == [4, 8, 16, 32]
    assert figures["by_year"]["years"] == [2000, 2001, 2002]
    assert [each["counts"] for each in figures["by_year"]["series"]] == [[4, 4, 4]] * 2
    assert projected(0.5, 0.7, 0.8) == pytest.approx(0.85)
    assert projected(0.8, 0.9, 0.7) == 0.7


def test_search_filters_and_downloads(app):
    def total(query):
        return app.get(f"/app/papers?{query}").json()["total"]

    queries = "", "q=whale", "q=the", "class=sky", "class=sky&status=unlabelled", "status=labelled"
    assert list(map(total, queries)) == [24, 12, 0, 12, 4, 16]
    state = app.get("/app/state").json()
    assert bool(app.get("/app/paper?id=sea9").json()["browser_url"]) == state["neo4j"]
    assert "Whales" in app.get("/app/explanation?id=sea9").text
    assert "sea9" in app.get("/app/download?format=csv").text
    assert all(app.get(f"/app/download?format={each}").is_success for each in state["formats"])
    assert app.get("/app/download?format=../x").status_code == 400


def test_messages_name_no_folder_of_the_server(app, papers):
    bad = app.post("/app/upload", files={"files": ("bad.jsonl", '{"id": "x"}\n{oops')})
    assert bad.json()["detail"].startswith("bad.jsonl")
    unknown = app.get("/app/paper?id=nobody").json()["detail"]
    assert "nobody" in unknown
    for file in papers.store.files():
        assert str(Path(file).parent) not in unknown + app.get("/app/state").text


def test_files_that_are_dropped_together_load_like_a_folder(empty):
    demo = Path(evipath.__file__).with_name("demo")
    files = [("files", (file.name, file.read_bytes())) for file in demo.iterdir()]
    files.append(("files", ("documents.csv", "id,title\nextra,One more paper")))
    assert empty.post("/app/upload", files=files).is_success
    assert empty.get("/app/state").json()["links"]
    assert empty.get("/app/paper?id=extra").json()["title"] == "One more paper"
    assert not empty.get("/app/papers?q=README").json()["total"]
