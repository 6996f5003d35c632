"""Small servers, changes of leader, releases, and addresses that hold a password."""

import os
import threading
from pathlib import Path

import neo4j
import pytest
from neo4j import exceptions

import evipath
from evipath import Document, StoreError
from evipath.graph.address import is_url
from evipath.graph.neo4j import server as servers
from evipath.graph.neo4j import throttle, versions
from evipath.graph.neo4j.server import Server
from scripts.neo4j_install import is_calendar_version
from tests.conftest import DEMO
from tests.neo4j.graphs import connect, cypher, papers

SMALL = {"dbms.memory.transaction.total.max": "278m"}


@pytest.fixture
def routed(neo4j_url):
    server = Server(neo4j_url.replace("bolt", "neo4j"))
    yield server
    server.close()


def test_sixteen_threads_load_on_a_small_neo4j(start_neo4j, monkeypatch):
    server = start_neo4j(**SMALL)
    monkeypatch.setenv("EVIPATH_THREADS", "16")
    documents = [
        Document(f"d{at}", {"title": " ".join(f"w{(at + 7 * n) % 3001}x" for n in range(150))})
        for at in range(1_700)
    ]
    with evipath.open(server.url) as collection:
        assert collection.load(documents).added == 1_700
    assert cypher(server.url, "MATCH ()-[r:CONTAINS]->() RETURN count(r)") == [[1_700 * 150]]


def test_writers_that_overfill_neo4j_go_on_fewer_at_once(start_neo4j):
    url = start_neo4j(**{"dbms.memory.transaction.total.max": "24m"}).url
    server, count = Server(url), throttle.MOST_WRITERS
    together = threading.Barrier(count)

    def fill(transaction, rows=10_000):
        try:
            transaction.run("UNWIND range(1, $n) AS n CREATE (:Filler {n: n})", n=rows).consume()
            together.wait()  # holds the memory until another writer finds none
        except threading.BrokenBarrierError:
            pass
        finally:
            together.abort()

    threads = [threading.Thread(target=server.write, args=(fill,)) for _ in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert server._throttle.limit < count
    assert cypher(url, "MATCH (n:Filler) RETURN count(n)") == [[count * 10_000]]
    server.close()


# Community has no clusters, so the driver's errors are raised inside real transactions.
@pytest.mark.parametrize(
    "refusal",
    [exceptions.NotALeader, exceptions.ForbiddenOnReadOnlyDatabase, exceptions.SessionExpired],
)
def test_a_change_of_neo4j_leader_is_retried(refusal, routed, monkeypatch):
    monkeypatch.setattr(servers, "ELECTION_PAUSES", (0, 0, 0))
    refusals = 2

    def work(transaction):
        nonlocal refusals
        transaction.run("CREATE (:Elected)").consume()
        refusals -= 1
        if refusals >= 0:
            raise refusal("No write operations are allowed on this read only instance")

    routed.write(work)
    refusals = 99
    with pytest.raises(StoreError, match="leader changed") as failure:
        routed.write(work)
    assert "read-only" not in str(failure.value)
    assert cypher(routed.url, "MATCH (n:Elected) DELETE n RETURN count(n)") == [[1]]


def test_a_neo4j_commit_of_unknown_outcome_is_not_repeated(routed):
    tries = []

    def work(transaction):
        tries.append(transaction)
        raise exceptions.IncompleteCommit("lost")

    with pytest.raises(StoreError, match="does not answer"):
        routed.write(work)
    assert len(tries) == 1


def test_reads_ask_for_the_neo4j_leader(routed, monkeypatch):
    with connect(routed.url) as driver:
        modes, session = [], driver.session

        def noted(**options):
            modes.append(options["default_access_mode"])
            return session(**options)

        monkeypatch.setattr(driver, "session", noted)
        assert Server(None, driver).read("RETURN 7", {})[0][0] == 7
    assert set(modes) == {neo4j.WRITE_ACCESS}


@pytest.mark.parametrize("tested", [True, False])
def test_bookmarks_are_read_only_from_tested_neo4j_releases(tested, neo4j_store, monkeypatch):
    if not tested:
        monkeypatch.setattr(versions, "TESTED_RELEASES", frozenset())
    collection = evipath.Collection(neo4j_store)
    collection.load(papers())
    aside = versions.Versions(neo4j_store.cypher)
    before = aside.current()
    aside.write_aside(lambda transaction: None, relabels=False)
    assert (aside.current() == before) == tested
    aside.write_aside(lambda transaction: None, relabels=True)
    after = aside.current()
    assert after.labels != before.labels and (after.graph == before.graph) == tested


def test_the_neo4j_under_test_speaks_the_cypher_of_its_line(neo4j_server):
    with connect(neo4j_server.url) as driver:
        plan = driver.execute_query("EXPLAIN RETURN 1").summary.plan
    expected = "25" if is_calendar_version(neo4j_server.version) else "5"
    assert plan["args"]["version"].split()[-1] == expected


@pytest.mark.parametrize(
    "address",
    [
        "neo4j:s3cret@127.0.0.1",
        "neo4j:/user:s3cret@127.0.0.1",
        "NEO4J+S:s3cret@127.0.0.1",
        "bolt:user:s3cret@127.0.0.1:7687",
        "bolt//user:s3cret@127.0.0.1",
        "//user:s3cret@127.0.0.1",
        "user:s3cret@127.0.0.1:7687",
        "user:s3cret/@x@127.0.0.1",
        "s3cret@127.0.0.1:7687",
        "user:s3cret@localhost",
    ],
)
def test_a_mistyped_url_shows_no_password_and_makes_no_file(address, shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shell("load", "papers.evipath", DEMO)
    for command in (
        ("info", address),
        ("load", address, DEMO),
        ("load", "papers.evipath", address),
        ("load", "papers.evipath", address, "--node-label", "Paper"),
        ("classify", "papers.evipath", "-m", "rules", "--write-back", address),
    ):
        code, out, err = shell(*command)
        assert code == 1 and "s3cret" not in out + err
    with pytest.raises(evipath.InputError, match="NEO4J_PASSWORD"):
        evipath.open(Path(address))
    assert not any("s3cret" in name for name in os.listdir())


def test_files_may_have_an_at_sign(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("12:30@lab.csv").write_text("id,title\na,comet\n")
    for store in "me@lab", "neo4j@2.evipath", "12:30@lab.evipath", "./a:b@c":
        assert shell("load", store, "12:30@lab.csv")[0] == 0 and Path(store).is_file()
    assert not is_url(r"C:\Users\me@lab\papers")
