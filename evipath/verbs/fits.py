"""Keep the fitted parts of methods with the store, while a fresh fit would do no better."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from evipath.engine.graph import MOST_CLASSES_IN_FULL, Graph, Training
from evipath.engine.method import Fitted, Method, packed_names, unpacked_names
from evipath.graph.store import Store
from evipath.support.errors import StoreError
from evipath.support.lists import is_among, pair_keys

# Part of each fit's name. Raise it when what a method fits changes meaning.
FIT_VERSION = 5
# Up to this many labelled documents times classes, a fit takes a second or so: any change refits.
QUICK_FIT = 400_000
FEWEST_CLASSES_COUNTED = 16
# A slower one stays until this share of any one class, or of the documents, has changed.
REFIT_SHARE = 0.02


def digests(names: Iterable[str]) -> np.ndarray:
    return np.array([zlib.crc32(name.encode()) for name in names], np.uint32)


class State(NamedTuple):
    """What a fit must suit."""

    labels: Training
    id_digests: np.ndarray
    """Of the rows of `labels`."""
    edits: int
    context: str
    snapshot: Callable[[], tuple[Graph, Training]]


class Fits:
    def __init__(self, store: Store):
        self._store = store
        self._known: dict[str, Fitted] = {}

    def fitted(
        self, method: Method, subset: tuple[str, ...] | None, state: State, refit: bool
    ) -> Fitted:
        settings = hashlib.sha256(repr((FIT_VERSION, method, subset)).encode()).hexdigest()[:16]
        name, labels = f"fit/{method.name}/{settings}", state.labels
        owners = np.repeat(state.id_digests, labels.labels.sizes())
        keys = np.sort(pair_keys(_class_keys(labels)[labels.labels.items], owners))
        if not refit and (fit := self._stored(name)) and _suits(fit, method, state, keys):
            self._known[name] = fit
            return fit
        fit = method.learn(*state.snapshot())
        fit |= {"classes": packed_names(labels.classes), "several": np.array(labels.several)}
        fit |= {"labelled": keys, "edits": np.array(state.edits)}
        fit["wide"] = np.array(labels.is_wide)
        fit["context"] = packed_names([state.context])
        whole = hashlib.sha256()
        for part in fit.values():
            whole.update(np.ascontiguousarray(part).data)
        stamp = {"stamp": np.frombuffer(whole.digest(), np.uint8)}
        self._known[name] = fit = fit | stamp
        # Classifying needs no write: a read-only or busy store only means fitting again next time.
        with suppress(StoreError), self._store.writing(wait=False):
            self._store.write_arrays(name, fit)
            self._store.write_arrays(f"{name}/stamp", stamp)
        return fit

    def _stored(self, name: str) -> Fitted | None:
        """Another process may have fitted, or dropped the collection and loaded a new one."""
        stamp, fit = self._store.read_arrays(f"{name}/stamp"), self._known.get(name)
        if stamp and fit and np.array_equal(fit["stamp"], stamp["stamp"]):
            return fit
        return self._store.read_arrays(name) if stamp else None


def _class_keys(labels: Training) -> np.ndarray:
    """Among thousands, classes come and go under one fit, and so are known by name."""
    return digests(labels.classes) >> 1 if labels.is_wide else np.arange(len(labels.classes))


def _suits(fit: Fitted, method: Method, state: State, keys: np.ndarray) -> bool:
    labels, before = state.labels, fit["labelled"]
    is_shared = "shared" in fit and labels.is_wide  # its weights are those of any class
    same_classes = is_shared or (
        "shared" not in fit and unpacked_names(fit["classes"]) == labels.classes
    )
    if not same_classes or fit["several"] != labels.several or fit["wide"] != labels.is_wide:
        return False
    if unpacked_names(fit["context"]) != [state.context]:
        return False
    counted = np.clip(len(labels.classes), FEWEST_CLASSES_COUNTED, MOST_CLASSES_IN_FULL)
    is_quick = labels.total * counted <= QUICK_FIT
    share = 0.0 if is_quick else REFIT_SHARE
    if abs(state.edits - int(fit["edits"])) > share * labels.total:
        return False
    if not np.array_equal(keys, before):
        changed = np.concatenate([keys[~is_among(keys, before)], before[~is_among(before, keys)]])
        if labels.is_wide:
            if len(changed) > share * len(keys):
                return False
        elif (np.bincount(changed >> 32, minlength=len(labels.sizes)) > share * labels.sizes).any():
            return False
    return method.reach() is not None or method.still_fits(state.snapshot()[0], fit, share)
