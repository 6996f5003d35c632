"""Dask workers on a Neo4j store, at two sizes, to see what grows with the collection."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import evipath
from benchmarks.generator import generate
from benchmarks.measures import once, report, side_by_side
from evipath.queries import lookup
from scripts.neo4j_server import LocalServer

CORPORA = ()
SIZES = 10_000, 40_000
CLASSIFIED = 2_000


def run(corpora: Sequence[str]) -> str:
    from distributed import Client

    rows = []
    with TemporaryDirectory() as home, LocalServer(home, heap="4g", page_cache="2g") as server:
        os.environ.update(NEO4J_USERNAME=server.username, NEO4J_PASSWORD=server.password)
        os.environ.pop("NEO4J_DATABASE", None)
        with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
            for size in SIZES:
                print(f"Measuring {size:,} documents", file=sys.stderr)
                with evipath.open(server.url, collection=str(size)) as served:
                    loading = once(partial(served.load, generate(Path(home, str(size)), size)))
                    ids = lookup.unlabelled_ids(served.store)[:CLASSIFIED]
                    row = {"documents": f"{size:,}", "load": f"{loading / size * 1e3:.2f}"}
                    for method in "rules", "scanb":
                        work = partial(served.classify, ids, method, client=client)
                        (timing,) = side_by_side(work, runs=1)
                        row[method] = f"{timing.seconds / len(ids) * 1e3:.2f}"
                rows.append(row)
    return report(
        rows,
        f"Milliseconds for each document loaded, and for each of {CLASSIFIED:,} classified. Two "
        "workers, the client and the server share the cores.",
    )
