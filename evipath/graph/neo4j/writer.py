"""Apply a change to a Neo4j collection in batches, so that it can be cut off and resumed.

Terms, paths, stubs and links come first. A stub then becomes a document in one transaction, with
its text, terms and labels, so a document is whole or absent.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import neo4j
import numpy as np

from evipath.graph.codec import caption, encode_document
from evipath.graph.neo4j.atomic import Work, classes_in, put_labels
from evipath.graph.neo4j.cypher import Cypher
from evipath.graph.store import Change, Kind, Relation, Store, link_changes
from evipath.support.errors import StoreError
from evipath.support.lists import batches, distinct, is_among, key_pairs, pair_keys
from evipath.support.parallel import map_threads
from evipath.support.progress import advance

EDGES_A_BATCH = 15_000
NODES_A_BATCH = 10_000
_TERM_BITS = 24


def write_in_batches(store: Store, cypher: Cypher, state: dict[str, Any], change: Change) -> None:
    """Its settings and its history belong in an atomic change of their own."""
    _Writer(store, cypher, state, change).write()


class _Writer:
    def __init__(self, store: Store, cypher: Cypher, state: dict[str, Any], change: Change):
        self.store = store
        self.cypher = cypher
        self.state = state
        self.change = change

    def write(self) -> None:
        change = self.change
        ids = [document.id for document in change.documents]
        names = list(dict.fromkeys([*ids, *change.links.ids, *change.labellings, *change.deleted]))
        self.nodes = self.known("node", [*names, *change.unlinks.ids])
        self.stored = np.sort(self.store.document_numbers(self.numbers(list(self.nodes))))
        first_new = self.state.get("nodes_numbered", 0)
        self.add("node", names, self.nodes)
        documents, deleted = self.numbers(ids), self.numbers(change.deleted)
        replaced = documents[is_among(documents, self.stored)]
        emptied = np.concatenate([replaced, deleted])
        old_terms = self.store.edges(Relation.CONTAINS, emptied)
        old_paths = self.store.edges(Relation.HAS_PATH, emptied)
        self.removed, added = link_changes(self.store, change, self.nodes, deleted, first_new)

        # The links of a replaced document change together with its text.
        with_text = is_among(added[:, 0], np.sort(replaced))
        self.added = added[with_text]
        self.run("Writing links", self.link_batches(added[~with_text]))
        # Deleted documents lose their links as they go.
        loose = self.removed[~is_among(self.removed[:, 0], np.sort(np.append(documents, deleted)))]
        self.run("Removing links", [partial(self.remove_links, p) for p in _parts(loose.tolist())])
        if classes := classes_in(change.labellings):
            self.cypher.write("add_classes", names=classes)
        self.run("Writing documents", self.document_batches(documents))
        rest = list(change.labellings.keys() - set(ids))
        self.run("Labelling", [partial(self.put_labels, part) for part in _parts(rest)])
        self.run("Deleting", [partial(self.delete, part) for part in _parts(deleted.tolist(), 500)])

        ends = np.concatenate([self.removed.ravel(), deleted])
        self.drop_unused({"term": old_terms[:, 1], "path": old_paths[:, 1], "node": ends})

    def update(self, **properties: object) -> None:
        self.cypher.write("update_collection", properties=properties)
        self.state |= properties

    def known(self, kind: Kind, names: Sequence[str]) -> dict[str, int]:
        return self.store.numbers(kind, names) if self.state.get(f"{kind}s_numbered") else {}

    def numbers(self, ids: Sequence[str]) -> np.ndarray:
        return np.array([self.nodes[id] for id in ids], np.int32)

    def run(self, task: str, jobs: Sequence[Work]) -> None:
        for done, _ in enumerate(map_threads(self.cypher.server.write, jobs), 1):
            advance(task, done, len(jobs))

    def add(
        self, kind: Kind, names: Sequence[str], known: dict[str, int], **columns: Sequence[object]
    ) -> None:
        """Create the names that are not known, and enter their numbers."""
        new = [at for at, name in enumerate(names) if name not in known]
        if not new:
            return
        first = self.state.get(f"{kind}s_numbered", 0)
        self.update(**{f"{kind}s_numbered": first + len(new)})
        known |= {names[at]: number for number, at in enumerate(new, first)}
        columns["names"] = names

        def create(part: list[int], transaction: neo4j.Transaction) -> None:
            values = {name: [column[at] for at in part] for name, column in columns.items()}
            self.cypher.run(transaction, f"add_{kind}s", first=known[names[part[0]]], **values)

        self.run(f"Writing {kind}s", [partial(create, part) for part in _parts(new)])

    def link_batches(self, links: np.ndarray) -> list[Work]:
        cuts = range(0, len(links), EDGES_A_BATCH)
        return [partial(self.add_links, links[at : at + EDGES_A_BATCH]) for at in cuts]

    def add_links(self, links: np.ndarray, transaction: neo4j.Transaction) -> None:
        if len(links):
            numbers = distinct(links.ravel())
            sources, targets = np.searchsorted(numbers, links).T.tolist()
            values = {"numbers": numbers.tolist(), "sources": sources, "targets": targets}
            self.require(self.cypher.run(transaction, "add_links", **values))

    def remove_links(self, links: list[list[int]], transaction: neo4j.Transaction) -> None:
        self.cypher.run(transaction, "remove_links", links=links)

    def document_batches(self, documents: np.ndarray) -> list[Work]:
        if not len(documents):
            return []
        counts = self.change.counts
        term_paths: list[list[str]] = [[] for _ in counts.terms]
        used = key_pairs(distinct(pair_keys(counts.contains[:, 1], counts.contains[:, 2])))
        for term, path in used.tolist():
            term_paths[term].append(counts.paths[path])
        terms = self.known("term", counts.terms)
        for part in _parts([at for at, term in enumerate(counts.terms) if term in terms]):
            numbers = [terms[counts.terms[at]] for at in part]
            self.cypher.write("extend_terms", numbers=numbers, paths=[term_paths[i] for i in part])
        self.add("term", counts.terms, terms, words=counts.words, paths=term_paths)
        paths = self.known("path", counts.paths)
        self.add("path", counts.paths, paths)
        if nested := [[path, path.rpartition("/")[0]] for path in counts.paths if "/" in path]:
            self.cypher.write("nest_paths", pairs=nested)
        self.terms = np.array([terms[name] for name in counts.terms], np.int32)
        self.paths = np.array([paths[name] for name in counts.paths], np.int32)
        sizes = np.bincount(counts.contains[:, 0], minlength=len(documents)) + 8
        return [partial(self.put_documents, documents, at) for at in batches(sizes, EDGES_A_BATCH)]

    def put_documents(self, all: np.ndarray, batch: slice, transaction: neo4j.Transaction) -> None:
        counts, run = self.change.counts, partial(self.cypher.run, transaction)
        contains, has_path = (
            table[slice(*np.searchsorted(table[:, 0], [batch.start, batch.stop]))]
            for table in (counts.contains, counts.has_path)
        )
        terms, paths = distinct(contains[:, 1]), distinct(has_path[:, 1])
        codes = contains[:, 3].astype(np.int64) << _TERM_BITS | np.searchsorted(
            terms, contains[:, 1]
        )
        ends = np.cumsum(
            np.unique(pair_keys(contains[:, 0], contains[:, 2]), return_counts=True)[1]
        )
        by_part = codes[np.argsort(pair_keys(contains[:, 0], contains[:, 2]), kind="stable")]
        coded = iter(np.split(by_part, ends))
        parts: dict[Any, list[Any]] = defaultdict(list)
        for document, path, elements, words in sorted(has_path.tolist()):
            place = int(np.searchsorted(paths, path))
            parts[document].append([place, elements, words, next(coded).tolist() if words else []])
        packed_terms = _packed(contains, batch, [all, self.terms, self.paths])
        packed_paths = _packed(has_path, batch, [all, self.paths])
        documents, numbers = self.change.documents[batch], all[batch].tolist()
        labelled = [each.id for each in documents if each.id in self.change.labellings]
        rows = [
            [number, caption(document), encode_document(document), *packed, parts[at]]
            for at, (number, document, *packed) in enumerate(
                zip(numbers, documents, packed_terms, packed_paths, strict=True), batch.start
            )
        ]
        # A loader that was killed may have had one last batch on its way.
        if self.change.resumes or is_among(all[batch], self.stored).any():
            run("clear_documents", numbers=numbers)
            run("clear_labels", numbers=self.numbers(labelled).tolist())
        names = [counts.paths[path] for path in paths.tolist()]
        self.require(
            run("put_documents", documents=rows, terms=self.terms[terms].tolist(), paths=names)
        )
        labellings = {id: self.change.labellings[id] for id in labelled}
        put_labels(self.cypher, labellings, self.nodes, transaction)
        own = np.sort(all[batch])
        if removed := self.removed[is_among(self.removed[:, 0], own)].tolist():
            self.remove_links(removed, transaction)
        self.add_links(self.added[is_among(self.added[:, 0], own)], transaction)

    def put_labels(self, ids: Sequence[str], transaction: neo4j.Transaction) -> None:
        labellings = {id: self.change.labellings[id] for id in ids}
        self.cypher.run(transaction, "clear_labels", numbers=self.numbers(ids).tolist())
        put_labels(self.cypher, labellings, self.nodes, transaction)

    def delete(self, numbers: list[int], transaction: neo4j.Transaction) -> None:
        for query in ("clear_documents", "clear_labels", "delete_documents"):
            self.cypher.run(transaction, query, numbers=numbers)

    def drop_unused(self, suspects: Mapping[Kind, np.ndarray]) -> None:
        """After a write that was cut off, anything may be left over."""
        resumed = self.change.resumes
        for kind, numbers in suspects.items():
            listed = list(self.store.names(kind)) if resumed else distinct(numbers).tolist()
            for part in _parts(listed):
                query = "drop_unused_stubs" if kind == "node" else f"drop_unused_{kind}s"
                self.cypher.write(query, numbers=part)
        if self.change.labellings or self.change.deleted:
            self.cypher.write("drop_unused_classes")

    def require(self, rows: list[Any]) -> None:
        if not rows:
            raise StoreError(f"{self.store.name}: nodes were deleted during the load; run it again")


def _parts(listed: list[Any], size: int = NODES_A_BATCH) -> Iterator[list[Any]]:
    return (listed[at : at + size] for at in range(0, len(listed), size))


def _packed(table: np.ndarray, batch: slice, numbers: list[np.ndarray]) -> list[bytes]:
    """Each document's rows as bytes, with the leading columns under the store's numbers."""
    cuts = np.searchsorted(table[:, 0], np.arange(batch.start + 1, batch.stop))
    renumbered = table.astype("<i4")
    for column, of in enumerate(numbers):
        renumbered[:, column] = of[table[:, column]]
    return [part.tobytes() for part in np.split(renumbered, cuts)]
