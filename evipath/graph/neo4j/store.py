"""The store interface on a Neo4j server. Relationships are the truth: users may edit them."""

from __future__ import annotations

import hashlib
import json
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from evipath.graph.codec import decode_arrays, decode_document, encode_arrays
from evipath.graph.concepts import VOCABULARY, encode_vocabulary
from evipath.graph.neo4j.atomic import atomic_write
from evipath.graph.neo4j.classes import write_classes
from evipath.graph.neo4j.cypher import KINDS, Cypher
from evipath.graph.neo4j.edges import read_all_edges, read_edges
from evipath.graph.neo4j.evidence import save_evidence
from evipath.graph.neo4j.server import Server
from evipath.graph.neo4j.versions import Versions
from evipath.graph.neo4j.writer import write_in_batches
from evipath.graph.store import (
    EDITED,
    FORMAT_VERSION,
    Change,
    Direction,
    Kind,
    Labelling,
    Relation,
    Store,
    Totals,
    Version,
)
from evipath.support.errors import MissingStore, StoreError
from evipath.support.limits import check_name
from evipath.support.lists import distinct
from evipath.support.records import Document, Origin, Step

IDS_A_QUERY = 20_000
HOPS_A_QUERY = 3  # a longer query takes seconds to plan


class Neo4jStore(Store):
    def __init__(self, server: Server, collection: str):
        check_name(collection, "the collection's name", longest=64)
        self.server = server
        self.cypher = Cypher(server, collection)
        self.name = f"{server.name} (collection {collection!r})"
        self._thread = threading.local()
        self._versions = Versions(self.cypher)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Neo4j has no snapshots: a reader sees each batch of a load as it is committed."""
        if getattr(self._thread, "inside", False):
            yield
            return
        self.state()
        with self._inside():
            yield

    @contextmanager
    def writing(self, create: bool = False, wait: bool = True) -> Iterator[None]:
        """Writers take turns. The server frees the lock of one that dies."""
        if getattr(self._thread, "locked", False):
            yield
            return
        state = self.state(required=not create)
        self.cypher.prepare()
        with self.server.session(write=True) as session, self._inside():
            lock = session.begin_transaction(timeout=0 if wait else 2)
            try:
                self.cypher.run(lock, "lock")
                self._thread.locked = True
                if state.get("format", FORMAT_VERSION) < FORMAT_VERSION:
                    self.server.write(self._migrate)
                yield
            finally:
                self._thread.locked = False
                lock.close()

    def state(self, required: bool = True) -> dict[str, Any]:
        """The properties of the collection's own node."""
        state = self.cypher.read("collection")[0][0] or {}
        if required and not state:
            raise MissingStore(f"there is no store at {self.name}; `load` creates one")
        if state.get("format", 0) > FORMAT_VERSION:
            raise StoreError(
                f"{self.name} has format {state['format']}, and this evipath reads up to "
                f"{FORMAT_VERSION}: upgrade evipath"
            )
        return state

    def version(self) -> Version:
        return self._versions.current()

    def settings(self) -> dict[str, Any]:
        required = not getattr(self._thread, "locked", False)
        return json.loads(self.state(required).get("settings", "{}"))

    def unfinished(self) -> list[str]:
        return list(self.state(required=False).get("unfinished", ()))

    def steps(self, latest: int | None = None) -> list[Step]:
        rows = self.cypher.read("steps", latest=latest or 2**31)
        return [Step(*json.loads(entry)) for (entry,) in rows[::-1]]

    def step_inverse(self, number: int) -> bytes:
        return b"".join(data for (data,) in self.cypher.read("inverse", number=number))

    def totals(self) -> Totals:
        unfinished = bool(self.state().get("unfinished"))
        nodes, terms, paths = self.count("node"), self.count("term"), self.count("path")
        documents, links = self.document_numbers(), self.edges(Relation.CITES)
        return Totals.of(documents, links, nodes, terms, paths, unfinished)

    def count(self, kind: Kind) -> int:
        return self.cypher.read("count", KINDS[kind])[0][0]

    def numbers(self, kind: Kind, names: Sequence[str]) -> dict[str, int]:
        rows = (self.cypher.read("numbers", KINDS[kind], names=part)[0] for part in _parts(names))
        return _paired(rows)

    def names(self, kind: Kind, numbers: np.ndarray | None = None) -> dict[int, str]:
        if numbers is None:
            return _paired(self.cypher.read("all_names", KINDS[kind]))
        return _paired(self.cypher.read("names", KINDS[kind], numbers=numbers.tolist()))

    def document_numbers(self, among: np.ndarray | None = None) -> np.ndarray:
        if among is None:
            return np.array(self.cypher.read("all_document_numbers")[0][0], np.int32)
        found = self.cypher.read("document_numbers", numbers=among.tolist())[0][0]
        return distinct(np.array(found, np.int32))

    def documents(self, ids: Sequence[str] | None = None) -> dict[str, Document]:
        return {id: decode_document(id, text) for id, text in self._property("record", ids).items()}

    def titles(self, ids: Sequence[str]) -> dict[str, str]:
        return self._property("title", ids)

    def labellings(self, ids: Sequence[str] | None = None) -> dict[str, Labelling]:
        parts = _parts(list(self._property("title", None)) if ids is None else ids)
        rows = (row for part in parts for row in self.cypher.read("labellings", ids=part)[0][0])
        return {id: _labelling(*stored) for id, *stored in rows}

    def marked(self) -> dict[str, np.ndarray]:
        return {mark: np.array(of, np.int32) for mark, of in self.cypher.read("marked")}

    def class_dsets(self) -> dict[str, np.ndarray]:
        members: dict[str, list[int]] = defaultdict(list)
        for label, numbers in self.cypher.read("class_dsets"):
            members[label] += numbers
        return {label: distinct(np.array(of, np.int32)) for label, of in members.items() if label}

    def edges(
        self, relation: Relation, ends: np.ndarray | None = None, direction: Direction = "out"
    ) -> np.ndarray:
        if ends is None:
            return read_all_edges(self.cypher, relation)
        return read_edges(self.cypher, relation, ends, direction)

    def neighbourhood(
        self, nodes: np.ndarray, direction: Direction, hops: int, hub: int | None = None
    ) -> np.ndarray:
        hop = self.cypher.text("forwarding" if direction == "out" else "backwarding")
        frontier, reached = nodes, np.empty(0, np.int32)
        for done in range(0, hops, HOPS_A_QUERY):
            if not len(frontier):
                break
            fill = {"hops": "\n".join([hop] * min(hops - done, HOPS_A_QUERY))}
            hubs = {"first_hub": hub if done else None, "hub": hub}
            (found, ends), *_ = self.cypher.read("walk", fill, numbers=frontier.tolist(), **hubs)
            frontier = np.setdiff1d(np.array(ends, np.int32), reached)
            reached = distinct(np.concatenate([reached, np.array(found, np.int32)]))
        return reached

    def vocabulary_sizes(self) -> dict[int, int]:
        sizes = dict(map(tuple, self.cypher.read("vocabulary_sizes")))
        return {number: sizes[path] for path, number in self.numbers("path", list(sizes)).items()}

    def write(self, change: Change) -> None:
        with self.writing():
            state = self.state(required=False)
            if not change.is_atomic:
                write_in_batches(self, self.cypher, state, change)
                if change.vocabulary is not None:
                    write_classes(self.cypher, change.vocabulary)
                    self.write_arrays(VOCABULARY, encode_vocabulary(change.vocabulary))
                return
            numbers = self.numbers("node", list(change.labellings))
            work = atomic_write(self.cypher, state, change, numbers)
            if change.labellings and not change.settings and change.unfinished is None:
                self._versions.write_aside(work, relabels=True)
            else:
                self.server.write(work)

    def save_predictions(self, explanations: Mapping[str, str], replace_all: bool = False) -> None:
        with self.writing():
            save_evidence(self.cypher, explanations, replace_all)

    def saved_predictions(self, ids: Sequence[str] | None = None) -> dict[str, str]:
        return self._property("prediction", ids)

    def array_names(self, prefix: str = "") -> list[str]:
        return [name for (name,) in self.cypher.read("array_names", prefix=prefix)]

    def read_arrays(self, name: str) -> dict[str, np.ndarray] | None:
        rows = self.cypher.read("array", name=name)
        pieces = [data for data, _ in rows]
        # Pieces of two versions mean that a writer is replacing them now.
        return decode_arrays(pieces) if rows and _digest(pieces) == rows[0][1] else None

    def write_arrays(self, name: str, arrays: Mapping[str, np.ndarray] | None) -> None:
        pieces = [] if arrays is None else encode_arrays(arrays)
        digest = _digest(pieces)

        def replace(transaction: Any) -> None:
            self.cypher.run(transaction, "delete_array", name=name)
            for piece, data in enumerate(pieces):
                values = {"name": name, "piece": piece, "digest": digest, "data": data}
                self.cypher.run(transaction, "put_array", **values)

        with self.writing():
            self._versions.write_aside(replace, relabels=False)

    def drop(self) -> None:
        with self.writing(), self.server.session(write=True) as session:
            self.cypher.write("update_collection", properties={"unfinished": ["drop"]})
            kinds = (
                "Prediction",
                "Rule",
                "Node",
                "Term",
                "Path",
                "Class",
                "Array",
                "Step",
                "Collection",
            )
            for query, kind in [("drop_edges", "Node"), *(("drop_nodes", kind) for kind in kinds)]:
                text = self.cypher.text(query, {"Kind": f"Evipath{kind}"})
                session.run(text, collection=self.cypher.collection).consume()

    def close(self) -> None:
        self.server.close()

    def _migrate(self, transaction: Any) -> None:
        """Format 2 reads the documents and labels of format 1 as they are, but not its fits."""
        self.cypher.run(transaction, "delete_fits")
        self.cypher.run(transaction, "caption_classes")
        self.cypher.run(transaction, "update_collection", properties={"format": FORMAT_VERSION})

    @contextmanager
    def _inside(self) -> Iterator[None]:
        before = getattr(self._thread, "inside", False)
        self._thread.inside = True
        try:
            yield
        finally:
            self._thread.inside = before

    def _property(self, property: str, ids: Sequence[str] | None) -> dict[str, Any]:
        if ids is None:
            return _paired(self.cypher.read("all_property", property=property))
        parts = _parts(ids)
        return _paired(self.cypher.read("property", ids=p, property=property)[0] for p in parts)


def _labelling(
    written: list[str] | None, origin: Origin | None, turn: int | None, mark: Any, found: list[str]
) -> Labelling:
    """Format 1 has no origins, and nothing under `written` for a person's labels."""
    labels = tuple(sorted(set(filter(None, found))))
    if written is None:
        return Labelling(labels, "person")
    if labels != tuple(written):
        return Labelling(labels, "person", EDITED)
    return Labelling(labels, origin or "source", turn or 0, mark or "")


def _parts(names: Sequence[str]) -> Iterator[list[str]]:
    return (list(names[at : at + IDS_A_QUERY]) for at in range(0, len(names), IDS_A_QUERY))


def _paired(rows: Any) -> dict[Any, Any]:
    """Rows of (keys, values) as one dict."""
    paired: dict[Any, Any] = {}
    for keys, values in rows:
        paired.update(zip(keys, values, strict=True))
    return paired


def _digest(pieces: Sequence[bytes]) -> str:
    return hashlib.sha256(b"".join(pieces)).hexdigest()
