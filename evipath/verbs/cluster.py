"""Spread batches over Dask workers, each of which queries Neo4j for just what it needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from evipath.engine.choices import Choice
from evipath.graph.neo4j.server import Server
from evipath.graph.neo4j.store import Neo4jStore
from evipath.graph.store import Store
from evipath.support.errors import EvipathError, InputError, StoreError
from evipath.support.progress import advance
from evipath.verbs.saves import reasons_to_save
from evipath.verbs.workspace import Request, Workspace

if TYPE_CHECKING:
    from distributed import Client

BATCH = 500
CONNECT_SECONDS = 10


class Address(NamedTuple):
    """It holds no login: each worker takes that from its own environment."""

    url: str
    database: str | None
    collection: str


class Order(NamedTuple):
    """What every batch is asked for."""

    address: Address
    request: Request
    depth: int
    explain: bool


class Answers(NamedTuple):
    classes: list[str]
    choice: Choice
    explanations: dict[str, str]


@contextmanager
def connected(scheduler: str) -> Iterator[Client]:
    try:
        from distributed import Client
    except ImportError:
        raise EvipathError("a scheduler needs Dask: pip install 'evipath[dask]'") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}") from error
    with client:
        yield client


def address_of(store: Store, request: Request) -> Address:
    if not isinstance(store, Neo4jStore) or not store.server.url:
        raise InputError("workers need a Neo4j store that was opened by its URL")
    if request.method.reach() is None or request.feed == "snapshot":
        raise InputError(
            "workers hold no snapshot, which fused, eager rules and --precision need; "
            "choose --method rules or scanb"
        )
    return Address(store.server.url, store.server.database, store.cypher.collection)


def classify(
    client: Client, order: Order, ids: Sequence[str], classes: list[str]
) -> tuple[list[Choice], dict[str, str]]:
    """Workers only read, so Dask may run a batch again when one of them dies."""
    from distributed import KilledWorker, as_completed

    choices: dict[int, Choice] = {}
    explanations: dict[str, str] = {}
    waiting, starts = iter(range(0, len(ids), BATCH)), {}
    running = as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for start in islice(waiting, count):
            batch = list(ids[start : start + BATCH])
            future = client.submit(_work, _Task(order, batch), pure=False)
            starts[future.key] = start
            running.add(future)

    submit(4 * max(sum(client.nthreads().values()), 2))
    done = 0
    for future in running:
        try:
            part = future.result()
        except KilledWorker as error:
            raise EvipathError("one batch killed several workers; give them more memory") from error
        if part.classes != classes:
            raise StoreError("the classes changed while the workers ran; classify again")
        choices[starts.pop(future.key)] = part.choice
        explanations.update(part.explanations)
        done += len(part.choice.given)
        advance("Classifying", done, len(ids))
        submit(1)
    return [choices[start] for start in sorted(choices)], explanations


class _Task:
    """Not a tuple, which Dask would search through for other tasks."""

    def __init__(self, order: Order, ids: list[str]):
        self.order, self.ids = order, ids


@lru_cache(4)
def _workspace(address: Address) -> Workspace:
    return Workspace(Neo4jStore(Server(address.url, None, address.database), address.collection))


def _work(task: _Task) -> Answers:
    address, request, depth, explain = task.order
    workspace = _workspace(address)
    job = workspace.job(request, task.ids)
    assert job.stored is not None
    classes, choice = job.training.classes, Choice.of(job.model, job.stored, job.cut, depth)
    saved = reasons_to_save(workspace, job, task.ids, choice.labels(classes)) if explain else {}
    return Answers(classes, choice, saved)
