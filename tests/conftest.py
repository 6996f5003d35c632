import os
import shutil
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import settings

import evipath
from evipath.graph.address import open_store
from scripts.neo4j_install import MissingTool
from scripts.neo4j_server import QUICK_START, LocalServer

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


def skip_unless_ci(reason):
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"{reason} (under CI=true this may not be skipped)", pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def launch_neo4j(tmp_path_factory):
    """Start a server. All share one password, so that the environment is right for each."""
    password = uuid.uuid4().hex

    def launch(read_only=False, **settings):
        server = LocalServer(
            tmp_path_factory.mktemp("neo4j"),
            password=password,
            heap="1g",
            page_cache="128m",
            read_only=read_only,
            settings=settings,
            jvm_flags=QUICK_START,
        )
        try:
            return server.start()
        except MissingTool as missing:
            reason = str(missing)
        skip_unless_ci(reason)

    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("NEO4J_USERNAME", "neo4j")
        environment.setenv("NEO4J_PASSWORD", password)
        environment.delenv("NEO4J_DATABASE", raising=False)
        environment.delenv("EVIPATH_BROWSER_URL", raising=False)
        yield launch


@pytest.fixture(scope="session")
def neo4j_server(launch_neo4j):
    """The server that tests share: leave it running, and work in a collection of your own."""
    server = launch_neo4j()
    yield server
    server.kill()


@pytest.fixture(scope="session")
def neo4j_url(neo4j_server):
    return neo4j_server.url


@pytest.fixture(scope="module")
def client(neo4j_server):
    """A Dask cluster of two processes, which have the server's login in their environment."""
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as local, Client(local) as client:
        yield client


@pytest.fixture
def start_neo4j(launch_neo4j):
    """Start private servers: start_neo4j(read_only=True, **{"db.transaction.timeout": "5s"})."""
    servers = []

    def start(**settings):
        servers.append(launch_neo4j(**settings))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


def is_outside(url):
    parts = urlsplit(url)
    return parts.scheme != "file" and parts.hostname not in ("127.0.0.1", "localhost", "::1")


@pytest.fixture
def page():
    """A page in headless Chromium that reaches only loopback and files."""
    names = ("chromium", "chromium-browser")
    chromium = next(filter(None, map(shutil.which, names)), None)
    if not chromium:
        skip_unless_ci("this test needs Chromium on PATH: install it")
    from playwright.sync_api import sync_playwright

    # Routes miss WebSockets and Chromium's own calls, so no other host resolves either.
    resolver = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE ::1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=["--no-proxy-server", f"--host-resolver-rules={resolver}"],
        )
        context = browser.new_context(
            viewport={"width": 1400, "height": 900}, service_workers="block"
        )
        context.route(is_outside, lambda route: route.abort())
        yield context.new_page()
        browser.close()


@pytest.fixture
def neo4j_store(neo4j_url):
    """An empty collection of its own on the test server."""
    store = open_store(neo4j_url, uuid.uuid4().hex)
    yield store
    store.close()


@pytest.fixture(params=["embedded", "neo4j"])
def store(request, tmp_path):
    """An empty store of each kind."""
    if request.param == "neo4j":
        yield request.getfixturevalue("neo4j_store")
    else:
        store = open_store(tmp_path / "store.evipath")
        yield store
        store.close()


@pytest.fixture
def address(store):
    """The arguments that name `store` on the command line."""
    if store.files():
        return [store.name]
    return [store.server.url, "--collection", store.cypher.collection]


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


@pytest.fixture
def slow_fits(monkeypatch):
    """As if the collection were large."""
    monkeypatch.setattr("evipath.engine.fused.scarce.MOST_DOCUMENTS", 0)
    monkeypatch.setattr("evipath.verbs.fits.QUICK_FIT", 0)
    monkeypatch.setattr("evipath.verbs.fits.REFIT_SHARE", 0.15)


def reopened(store):
    """Another handle on the same collection, as another process would have."""
    if store.files():
        return open_store(store.name)
    return open_store(store.server.url, store.cypher.collection)
