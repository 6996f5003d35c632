"""Which leaks a collection leaves out, and documents as they read without them."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Training, position
from evipath.engine.leaks import Leaks, leaks_of
from evipath.graph.store import Store
from evipath.queries import feeds
from evipath.queries.unstored import Unstored
from evipath.support.lists import Lists, pair_keys
from evipath.support.records import Document
from evipath.text.analyser import Analyser, is_verbatim
from evipath.verbs.fits import REFIT_SHARE, digests

# Raise the number when the test changes.
VERDICT = "fit/leaks/1"


class Verdict(NamedTuple):
    """The leaks of one state of a store. It is kept, to spare the live feed a snapshot."""

    leaks: Leaks
    holders: tuple[tuple[str, str], ...]
    """Each leaking path, with a document that has the leak."""

    @classmethod
    def of(cls, graph: Graph, labels: Training, marked: Mapping[str, np.ndarray]) -> Verdict:
        training = feeds.training_for(graph, labels)
        none, skipped = (
            np.isin(graph.node_numbers, marked.get(m, [])) for m in ("none", "skipped")
        )
        waiting = graph.is_document & (training.labels.sizes() == 0) & ~none & ~skipped
        if none.any():  # they have been decided on too
            rows, given = np.flatnonzero(none), training.labels
            classes = np.append(given.items, np.full(len(rows), len(training.classes)))
            pairs = Lists.from_pairs(np.append(given.owners(), rows), classes, graph.size)
            training = Training.of([*training.classes, ""], pairs)
        leaks = leaks_of(graph, training, np.flatnonzero(waiting))
        holders = {}
        for path in leaks.paths:
            holders[path] = _first(graph, graph.elements, position(graph.paths, path))
        for path, term in dict(leaks.values).items():
            key = position(graph.terms, term) << 32 | position(graph.paths, path)
            holders[path] = _first(graph, graph.features, int(graph.feature_keys.searchsorted(key)))
        return cls(leaks, tuple(holders.items()))

    @classmethod
    def stored(cls, store: Store, labels: Training, edits: int) -> Verdict | None:
        """Like a fit, it stands until a small share of the labels or documents has changed."""
        if not (kept := store.read_arrays(VERDICT)):
            return None
        changed = len(np.setxor1d(kept["labelled"], _keys(labels), assume_unique=True))
        if changed + abs(edits - int(kept["edits"])) > REFIT_SHARE * labels.total:
            return None
        (paths, values), holders = json.loads(kept["verdict"].tobytes())
        return cls(Leaks(tuple(paths), tuple(map(tuple, values))), tuple(map(tuple, holders)))

    def keep(self, store: Store, labels: Training, edits: int) -> None:
        verdict = np.frombuffer(json.dumps(self).encode(), np.uint8)
        arrays = {"verdict": verdict, "labelled": _keys(labels), "edits": np.array(edits)}
        store.write_arrays(VERDICT, arrays)

    def unnamed(self, store: Store, settings: Mapping[str, Any]) -> Leaks:
        """Less those in fields that were named with `--text`."""
        if not self.leaks or (settings.get("roles") or {}).get("text") is not None:
            return Leaks()
        documents = store.documents(sorted({id for _, id in self.holders}))
        named = {
            path
            for path, id in self.holders
            for record in (documents[id].records if id in documents else ())
            if record.source.text is not None
            and any(f"{field}/".startswith(f"{path}/") for field in record.reading.fields or ())
        }
        paths = tuple(path for path in self.leaks.paths if path not in named)
        return Leaks(paths, tuple(each for each in self.leaks.values if each[0] not in named))


def cleaned(document: Document, leaks: Leaks, analyser: Analyser) -> Document:
    if not leaks or not document.fields:
        return document
    fields = {path: text for path, text in document.fields.items() if path not in leaks.paths}
    for path in fields.keys() & dict(leaks.values).keys():
        terms = {term for place, term in leaks.values if place == path}
        pieces = re.split(r"(\n)" if is_verbatim(path) else r"([\s,;|/-]+)", fields[path])
        kept = (p for p in pieces if terms.isdisjoint(t for t, _ in analyser.terms(path, p)))
        fields[path] = "".join(kept)
        if not analyser.terms(path, fields[path]):
            del fields[path]
    gone = {*leaks.paths, *document.fields} - fields.keys()
    elements = document.elements and {p: n for p, n in document.elements.items() if p not in gone}
    return replace(document, fields=fields, elements=elements)


def probe(leaks: Leaks) -> Unstored:
    """A document of the leaking terms, which makes the live feed fetch their dsets."""
    return Unstored(Document(""), {"": Counter(term for _, term in leaks.values)}, {}, {}, (), {})


def _first(graph: Graph, lists: Lists, item: int) -> str:
    return graph.ids[int(lists.starts.searchsorted(np.argmax(lists.items == item), "right")) - 1]


def _keys(labels: Training) -> np.ndarray:
    return pair_keys(labels.labels.owners(), digests(labels.classes)[labels.labels.items])
