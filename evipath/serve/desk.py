"""Work that is done in the background, so that no request waits for a fit."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from typing import Any, Generic, NamedTuple, TypeVar

from evipath.collection import Collection
from evipath.graph.store import Labelling, Store
from evipath.results.screening import Stopping
from evipath.serve.cards import Card, cards

Value = TypeVar("Value")

QUEUED = 25
REMEMBERED = 50
QUEUES_KEPT = 8
SECONDS_TO_FINISH = 10


def stamp_of(store: Store) -> Hashable:
    """It changes with any write of documents or labels, by anyone, but not with a kept fit."""
    with store.reading():
        return store.version()[:2]


class Latest(Generic[Value]):
    """The last result of some slow work. To ask for it after a write starts the work again."""

    def __init__(self, work: Callable[[], Value], workers: set[threading.Thread]):
        self._work, self._workers = work, workers
        self._lock = threading.Lock()
        self._value: Value | None = None
        self._stamp: Hashable = None
        self._error: Exception | None = None
        self.is_busy = False

    def get(self, stamp: Hashable) -> tuple[Value | None, bool]:
        """The result, and whether it is behind. A failure is raised once, then tried again."""
        with self._lock:
            error, self._error = self._error, None
            if error:
                raise error
            if stamp != self._stamp and not self.is_busy:
                self.is_busy = True
                worker = threading.Thread(target=self._run, args=[stamp], daemon=True)
                worker.start()
                self._workers.add(worker)
                self._workers -= {each for each in [*self._workers] if not each.is_alive()}
            return self._value, stamp != self._stamp

    def _run(self, stamp: Hashable) -> None:
        try:
            value = self._work()
        except Exception as error:
            with self._lock:
                self._error, self.is_busy = error, False
        else:
            with self._lock:
                self._value, self._stamp, self.is_busy = value, stamp, False


class Batch(NamedTuple):
    cards: dict[str, Card]
    screening: dict[str, Any] | None


class Queue:
    """The papers to label next; with `find`, the likeliest of that class."""

    def __init__(self, papers: Collection, find: str, workers: set[threading.Thread]):
        self._papers, self._find = papers, find
        self.batch = Latest(self._next_batch, workers)
        # A paper that was shown stays first until it is decided, and returns after an undo.
        self._shown: deque[Card] = deque(maxlen=REMEMBERED)

    def next(self) -> dict[str, Any]:
        store = self._papers.store
        with store.reading():
            batch, behind = self.batch.get(stamp_of(store))
            ready, screening = batch or Batch({}, None)
            shown = {card["id"]: card for card in self._shown.copy()}
            known = shown | ready
            if card := next((known[id] for id in self._undecided([*known])), None):
                if card["id"] not in shown:
                    self._shown.append(card)
                now = store.labellings([each["id"] for each in card["linked"]])
                linked = [
                    each | {"labels": now[each["id"]].labels}
                    for each in card["linked"]
                    if each["id"] in now
                ]
                card = card | {"labels": [], "linked": linked}
        waiting = behind and not card
        return {"paper": card, "behind": behind, "waiting": waiting, "screening": screening}

    def _undecided(self, ids: list[str]) -> list[str]:
        now: dict[str, Labelling] = self._papers.store.labellings(ids)
        return [id for id in ids if id in now and not (now[id].labels or now[id].mark)]

    def _next_batch(self) -> Batch:
        if not self._papers.workspace.read(lambda _: len(self._papers.store.document_numbers())):
            return Batch({}, None)
        review = self._papers.suggest(QUEUED, find=self._find or None)
        with self._papers.store.reading():
            ids = self._undecided([card["id"] for card in self._shown.copy()])
        ids = list(dict.fromkeys([*ids, *(each.id for each in review.candidates)]))
        screening = _screening(review.stopping, review.notes) if self._find else None
        return Batch({card["id"]: card for card in cards(self._papers, ids)}, screening)


def _screening(stopping: Stopping, notes: list[str]) -> dict[str, Any]:
    """Labels that came with no order of reading count as found at the last of them."""
    found_at, curve = dict(stopping.curve), [0]
    for read in range(1, stopping.read + 1):
        curve.append(found_at.get(read, curve[-1]))
    return {
        "read": stopping.read,
        "found": stopping.found,
        "total": stopping.read + stopping.left,
        "curve": curve[1:],
        "message": " ".join(notes),
        "can_stop": stopping.stop,
    }


class Desk:
    """The background work on one collection."""

    def __init__(self, papers: Collection):
        self._workers: set[threading.Thread] = set()
        self.queue = lru_cache(QUEUES_KEPT)(partial(Queue, papers, workers=self._workers))

    def latest(self, work: Callable[[], Value]) -> Latest[Value]:
        return Latest(work, self._workers)

    @property
    def is_busy(self) -> bool:
        return any(each.is_alive() for each in [*self._workers])

    def finish(self) -> None:
        for worker in [*self._workers]:
            worker.join(SECONDS_TO_FINISH)
