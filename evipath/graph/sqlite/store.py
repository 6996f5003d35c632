"""The store interface on one SQLite file. Every write is atomic."""

from __future__ import annotations

import json
import os
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from evipath.graph.codec import decode_arrays, decode_document, encode_arrays, to_json
from evipath.graph.concepts import VOCABULARY, encode_vocabulary
from evipath.graph.sqlite.cells import read_edges
from evipath.graph.sqlite.database import Database
from evipath.graph.sqlite.labellings import decode_labelling
from evipath.graph.sqlite.writer import write_change
from evipath.graph.store import Change, Direction, Kind, Labelling, Relation, Store, Totals, Version
from evipath.support.lists import distinct, is_among
from evipath.support.records import Document, Step


class EmbeddedStore(Store):
    """The file is created by the first load, never by opening or reading."""

    def __init__(self, path: str | os.PathLike[str]):
        self._database = Database(path)
        self.name = self._database.name

    def files(self) -> list[Path]:
        return [Path(f"{self._database.path}{ending}") for ending in ("", "-wal", "-shm")]

    def reading(self) -> AbstractContextManager[None]:
        return self._database.transaction()

    def writing(self, create: bool = False, wait: bool = True) -> AbstractContextManager[None]:
        return self._database.transaction(write=True, create=create, wait=wait)

    def version(self) -> Version:
        return Version(*self._database.run("version")[0])

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self._database.run("settings")}

    def steps(self, latest: int | None = None) -> list[Step]:
        with self.reading():
            ((_, format, _),) = self._database.run("format")
            rows = self._database.run("steps", latest or -1) if format > 1 else []
        return [Step(*json.loads(entry)) for (entry,) in rows[::-1]]

    def step_inverse(self, number: int) -> bytes:
        return b"".join(piece for (piece,) in self._database.run("inverse", number))

    def totals(self) -> Totals:
        with self.reading():
            documents = self.document_numbers()
            links = self.edges(Relation.CITES)
            nodes, terms, paths = self.count("node"), self.count("term"), self.count("path")
        return Totals.of(documents, links, nodes, terms, paths)

    def count(self, kind: Kind) -> int:
        return self._database.run("count", kind=kind)[0][0]

    def numbers(self, kind: Kind, names: Sequence[str]) -> dict[str, int]:
        return dict(self._select("numbers", names, kind))

    def names(self, kind: Kind, numbers: np.ndarray | None = None) -> dict[int, str]:
        return dict(self._select("names", numbers, kind))

    def document_numbers(self, among: np.ndarray | None = None) -> np.ndarray:
        return np.array(json.loads(self._select("document_numbers", among)[0][0]), np.int32)

    def documents(self, ids: Sequence[str] | None = None) -> dict[str, Document]:
        return {id: decode_document(id, record) for id, record in self._select("documents", ids)}

    def titles(self, ids: Sequence[str]) -> dict[str, str]:
        return dict(self._select("titles", ids))

    def labellings(self, ids: Sequence[str] | None = None) -> dict[str, Labelling]:
        decode = cache(decode_labelling)
        return {
            id: decode(labels, loaded) for id, labels, loaded in self._select("labellings", ids)
        }

    def marked(self) -> dict[str, np.ndarray]:
        return {
            mark: np.array(json.loads(of), np.int32) for mark, of in self._database.run("marked")
        }

    def class_dsets(self) -> dict[str, np.ndarray]:
        members: dict[str, array[int]] = defaultdict(partial(array, "i"))
        for labels, numbers in self._database.run("documents_by_labels"):
            documents = array("i", orjson.loads(numbers))
            for label in orjson.loads(labels):
                members[label] += documents
        return {label: np.array(numbers, np.int32) for label, numbers in members.items()}

    def edges(
        self, relation: Relation, ends: np.ndarray | None = None, direction: Direction = "out"
    ) -> np.ndarray:
        return read_edges(self._database, relation, ends, direction)

    def neighbourhood(
        self, nodes: np.ndarray, direction: Direction, hops: int, hub: int | None = None
    ) -> np.ndarray:
        near = int(direction == "in")
        frontier, reached = nodes, np.empty(0, np.int32)
        with self.reading():
            for hop in range(hops):
                links = self.edges(Relation.CITES, frontier, direction)
                if hop and hub is not None:
                    ends, sizes = np.unique(links[:, near], return_counts=True)
                    links = links[~is_among(links[:, near], ends[sizes > hub])]
                frontier = distinct(links[:, 1 - near])
                frontier = frontier[~is_among(frontier, reached)]
                if not len(frontier):
                    break
                reached = np.sort(np.concatenate([reached, frontier]))
        return reached

    def vocabulary_sizes(self) -> dict[int, int]:
        return dict(self._database.run("vocabulary_sizes"))

    def write(self, change: Change) -> None:
        with self.writing():
            write_change(self, self._database, change)
            if change.vocabulary is not None:
                self.write_arrays(VOCABULARY, encode_vocabulary(change.vocabulary))

    def save_predictions(self, explanations: Mapping[str, str], replace_all: bool = False) -> None:
        with self.writing():
            if replace_all:
                self._database.run("delete_predictions")
            self._database.run_many("put_prediction", explanations.items())

    def saved_predictions(self, ids: Sequence[str] | None = None) -> dict[str, str]:
        return dict(self._select("predictions", ids))

    def array_names(self, prefix: str = "") -> list[str]:
        return [name for (name,) in self._database.run("array_names", prefix)]

    def read_arrays(self, name: str) -> dict[str, np.ndarray] | None:
        return decode_arrays(piece for (piece,) in self._database.run("array", name))

    def write_arrays(self, name: str, arrays: Mapping[str, np.ndarray] | None) -> None:
        pieces = [] if arrays is None else encode_arrays(arrays)
        with self.writing():
            self._database.run("delete_array", name)
            self._database.run_many("put_array", ((name, *piece) for piece in enumerate(pieces)))
            self._database.run("advance_version", False, False, True)

    def drop(self) -> None:
        with self.writing():  # refuses a file that is not a store, and waits for other writers
            files = self.files()
        self.close()
        for file in files:
            file.unlink(missing_ok=True)

    def close(self) -> None:
        self._database.close()

    def _select(
        self, query: str, asked: Sequence[str] | np.ndarray | None, kind: str = ""
    ) -> list[Any]:
        if asked is None:
            return self._database.run(f"all_{query}", kind=kind)
        listed = asked.tolist() if isinstance(asked, np.ndarray) else list(asked)
        return self._database.run(query, to_json(listed), kind=kind)
