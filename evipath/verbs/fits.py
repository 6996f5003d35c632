"""Keep the fitted parts of methods with the store, and fit again when the labels have moved on."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from evipath.engine.graph import Graph, Training
from evipath.engine.method import REFIT_SHARE, Fitted, Method, packed_names, unpacked_names
from evipath.graph.store import Store
from evipath.support.errors import StoreError
from evipath.support.lists import is_among, pair_keys

# Part of each fit's name. Raise it when what a method fits changes meaning.
FIT_VERSION = 1


def digests(names: Iterable[str]) -> np.ndarray:
    return np.array([zlib.crc32(name.encode()) for name in names], np.uint32)


class Fits:
    def __init__(self, store: Store):
        self._store = store
        self._known: dict[str, Fitted] = {}

    def fitted(
        self,
        method: Method,
        subset: tuple[str, ...] | None,
        labels: Training,
        id_digests: np.ndarray,
        snapshot: Callable[[], tuple[Graph, Training]],
        refit: bool,
    ) -> Fitted:
        """A fit that is still good for `labels`, whose rows have these digests of their ids."""
        settings = hashlib.sha256(repr((FIT_VERSION, method, subset)).encode()).hexdigest()[:16]
        name = f"fit/{method.name}/{settings}"
        classes = digests(labels.classes)[labels.labels.items]
        keys = np.sort(pair_keys(np.repeat(id_digests, labels.labels.sizes()), classes))

        def is_good(fit: Fitted) -> bool:
            if unpacked_names(fit["classes"]) != labels.classes or fit["several"] != labels.several:
                return False
            before = fit["labelled"]
            kept = int(is_among(keys, before).sum())
            if max(len(keys), len(before)) - kept >= REFIT_SHARE * len(before):
                return False
            return method.reach() is not None or method.still_fits(snapshot()[0], fit)

        if not refit:
            stamp = self._store.read_arrays(f"{name}/stamp")  # another process may have fitted
            fit = self._known.get(name)
            if stamp and not (fit and np.array_equal(fit["stamp"], stamp["stamp"])):
                fit = self._store.read_arrays(name)
            if fit and is_good(fit):
                self._known[name] = fit
                return fit
        fit = method.learn(*snapshot())
        whole = hashlib.sha256()
        for part in fit.values():
            whole.update(np.ascontiguousarray(part).data)
        stamp = {"stamp": np.frombuffer(whole.digest(), np.uint8)}
        described = {"classes": packed_names(labels.classes), "several": np.array(labels.several)}
        self._known[name] = fit = fit | described | stamp | {"labelled": keys}
        # Classifying needs no write: a read-only or busy store only means fitting again next time.
        with suppress(StoreError), self._store.writing(wait=False):
            self._store.write_arrays(name, fit)
            self._store.write_arrays(f"{name}/stamp", stamp)
        return fit
