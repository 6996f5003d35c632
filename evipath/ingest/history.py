"""Write changes as steps that can be undone, and keep track of work that was cut off."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from evipath.engine.method import packed_names, unpacked_names
from evipath.graph.codec import pack, unpack
from evipath.graph.store import EDITS, Change, Store
from evipath.ingest.inverses import LAST_LOAD, Inverse, inverse_of, take_back
from evipath.queries.lookup import document_ids
from evipath.support.errors import InputError, Unfinished
from evipath.support.records import Step

MOST_STEPS = 1_000
MOST_BYTES = 1 << 30
_LARGE_BYTES = MOST_BYTES // MOST_STEPS
SAVE = "save"

_ADVICE = {
    SAVE: "`classify --save` was cut off: run it again, or `undo` to remove the saved predictions",
    "undo": "an `undo` was cut off: run it again",
    "drop": "a `drop` was cut off: run it again",
    "copy": "a copy was cut off: run that `load` again to finish it, or `undo` to take it back",
}
_USUAL_ADVICE = "a {} was cut off: run it again to finish it, or `undo` to take it back"


class Work(NamedTuple):
    """What a step is, for the history."""

    kind: str
    summary: str
    marks: Sequence[str] = ()
    """Later work that has any of these finishes it, if it is cut off."""
    older_marks: Sequence[str] = ()
    """What else this work finishes: format 1 marked each source of a load on its own."""
    after: int = 0
    """The last step of another store, whose order of labelling a new store goes on from."""


def next_turn(store: Store) -> int:
    """Turns from here on are later in the order of labelling than any stored one."""
    return _next_number(store.steps(1)) << 32


def _next_number(latest: Sequence[Step]) -> int:
    return latest[-1].number + 1 if latest else 1


def commit(
    store: Store,
    change: Change,
    work: Work,
    loaded: Sequence[str] | None = None,
    also: Callable[[Inverse], None] | None = None,
) -> None:
    """Write a change, inside `store.writing`. One that changes nothing leaves no step.

    `loaded` are the documents that a load had records of. `also` writes more, as part of the step.
    """
    cut_off = store.unfinished()
    marks = {*work.marks, *work.older_marks}
    others = [entry for entry in cut_off if marks.isdisjoint(entry.split())]
    inverse = inverse_of(store, change, loaded)
    if inverse.is_empty and others == cut_off and not also:
        return
    settings = dict(change.settings)
    if inverse.edits and EDITS not in settings:
        settings[EDITS] = store.settings().get(EDITS, 0) + inverse.edits
    latest, packed = store.steps(1), pack(inverse.plain)
    entry = " ".join([f"{work.kind}:", *work.marks])
    resumes = bool(latest) and latest[0].work in set(cut_off).difference(others)
    now = time.strftime("%Y-%m-%d %H:%M:%S")
    number = _next_number(latest) if latest else work.after + 1
    step = Step(number, now, work.kind, work.summary, entry, len(packed), resumes)
    record = {"step": (step, packed), "forgotten": _too_old(store, step), "settings": settings}
    if change.is_atomic and not (cut_off or also or loaded is not None):
        store.write(replace(change, **record))  # type: ignore[arg-type]
        return
    store.write(Change(unfinished=[*others, entry], **record))  # type: ignore[arg-type]
    store.write(replace(change, settings={}, resumes=bool(cut_off)))
    if loaded is not None and not inverse.of_first_load:
        store.write_arrays(LAST_LOAD, {"ids": packed_names(loaded)})
    if also:
        also(inverse)
    store.write(Change(unfinished=others))


def _too_old(store: Store, new: Step) -> list[int]:
    if new.size < _LARGE_BYTES:
        return [new.number - MOST_STEPS] if new.number > MOST_STEPS else []
    room, old = MOST_BYTES - new.size, []
    for step in store.steps()[::-1]:
        room -= step.size
        if room < 0 or step.number <= new.number - MOST_STEPS:
            old.append(step.number)
    return old


def undo(store: Store) -> Step:
    """Take back the last step, and return it."""
    with store.writing():
        cut_off = store.unfinished()
        if any(entry.startswith(SAVE) for entry in cut_off):
            store.save_predictions({}, replace_all=True)
            store.write(Change(unfinished=[e for e in cut_off if not e.startswith(SAVE)]))
            return Step(0, "", SAVE, "the saved predictions, which were unfinished")
        steps = store.steps()
        if not steps:
            raise InputError(f"there is nothing to undo in {store.name}")
        undone = [steps.pop()]
        while undone[-1].resumes and steps:
            undone.append(steps.pop())
        ended = {"undo:", *(step.work for step in undone)}
        others = [entry for entry in cut_off if entry not in ended]
        store.write(Change(unfinished=[*others, "undo:"]))
        for step in undone:
            take_back(store, unpack(store.step_inverse(step.number)), bool(cut_off))
        store.write(Change(forgotten=[step.number for step in undone], unfinished=others))
        return undone[-1]


@contextmanager
def saving(store: Store) -> Iterator[None]:
    """Saving many predictions is unfinished until the end of this block."""
    with store.writing():
        others = [entry for entry in store.unfinished() if entry != f"{SAVE}:"]
        store.write(Change(unfinished=[*others, f"{SAVE}:"]))
        yield
        store.write(Change(unfinished=others))


def refuse_unfinished(store: Store, cut_off: Sequence[str]) -> None:
    if cut_off:
        kind = cut_off[-1].partition(":")[0] if ":" in cut_off[-1] else "load"
        kind = "drop" if "drop" in cut_off else kind
        advice = _ADVICE.get(kind) or _USUAL_ADVICE.format(kind)
        raise Unfinished(f"{store.name} is unfinished, as {advice}")


def last_loaded(store: Store) -> list[str]:
    """The documents that the last load of records had, and that are still there."""
    with store.reading():
        ids, noted = document_ids(store), store.read_arrays(LAST_LOAD)
    given = set(unpacked_names(noted["ids"])) if noted else None
    return ids if given is None else [id for id in ids if id in given]
