"""Apply a change to the embedded store, inside its transaction."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import compress, count

import numpy as np

from evipath.graph.codec import caption, encode_document, pieces_of, to_json
from evipath.graph.sqlite.cells import BLOCK_BITS, change_edges
from evipath.graph.sqlite.database import Database
from evipath.graph.sqlite.labellings import encode_labelling
from evipath.graph.store import ENCODER, Change, Kind, Relation, Store, link_changes
from evipath.support.lists import distinct, key_pairs, pair_keys, run_starts
from evipath.support.progress import advance


def write_change(store: Store, database: Database, change: Change) -> None:
    writer = _Writer(store, database)
    deleted = writer.number("node", change.deleted)
    writer.replace_content(deleted, Relation.CONTAINS.empty(), Relation.HAS_PATH.empty())
    for table in ("document", "labelling", "prediction") if change.deleted else ():
        database.run("delete", to_json(deleted.tolist()), kind=table)
    if change.documents:
        writer.put_documents(change)
    encode = cache(encode_labelling)
    numbers = writer.number("node", list(change.labellings)).tolist()
    rows = zip(numbers, map(encode, change.labellings.values()), strict=True)
    database.run_many("put_labelling", ((number, *encoded) for number, encoded in rows))
    relinked = writer.change_links(change, deleted)
    writer.count_usage()
    writer.drop_unused()
    database.run_many("put_setting", ((k, to_json(v)) for k, v in change.settings.items()))
    reshaped = bool(change.documents or change.deleted or relinked or ENCODER in change.settings)
    if reshaped or change.labellings or change.settings:
        database.run("advance_version", reshaped, True, False)
    _write_history(database, change)


def _write_history(database: Database, change: Change) -> None:
    if change.forgotten:
        database.run("delete", to_json(change.forgotten), kind="step")
        database.run("delete_inverses", to_json(change.forgotten))
    if change.step:
        step, inverse = change.step
        database.run("put_step", step.number, to_json(step))
        pieces = enumerate(pieces_of(inverse))
        database.run_many("put_inverse", ((step.number, *piece) for piece in pieces))


class _Writer:
    def __init__(self, store: Store, database: Database):
        self.store = store
        self.database = database
        self.first_new = database.run("last_number", kind="node")[0][0] + 1
        self.known: dict[Kind, dict[str, int]] = {"node": {}, "term": {}, "path": {}}
        self.usage: list[tuple[np.ndarray, np.ndarray]] = []
        self.maybe_unused: dict[Kind, set[int]] = {"node": set(), "term": set(), "path": set()}

    def number(self, kind: Kind, names: Sequence[str], *columns: Sequence[str]) -> np.ndarray:
        """The numbers of distinct names; new ones are added, with their further columns."""
        known = self.known[kind]
        if unknown := [name for name in names if name not in known]:
            last = self.database.run("last_number", kind=kind)[0][0]
            if last >= 0:
                known |= self.store.numbers(kind, unknown)
            is_new = [name not in known for name in names]
            new = [list(compress(column, is_new)) for column in (names, *columns)]
            self.database.run_many(f"add_{kind}", zip(count(last + 1), *new))
            known.update(zip(new[0], count(last + 1)))
        return np.fromiter(map(known.__getitem__, names), np.int32, len(names))

    def put_documents(self, change: Change) -> None:
        documents, counts = change.documents, change.counts
        numbers = self.number("node", [document.id for document in documents])
        terms = self.number("term", counts.terms, counts.words)
        paths = self.number("path", counts.paths)
        cuts = [*range(0, len(documents), 1 << BLOCK_BITS), len(documents)]
        term_cuts = np.searchsorted(counts.contains[:, 0], cuts)
        path_cuts = np.searchsorted(counts.has_path[:, 0], cuts)
        for block in range(len(cuts) - 1):
            contains = counts.contains[term_cuts[block] : term_cuts[block + 1]].copy()
            has_path = counts.has_path[path_cuts[block] : path_cuts[block + 1]].copy()
            for column, renumbered in enumerate([numbers, terms, paths]):
                contains[:, column] = renumbered[contains[:, column]]
            for column, renumbered in enumerate([numbers, paths]):
                has_path[:, column] = renumbered[has_path[:, column]]
            batch = slice(cuts[block], cuts[block + 1])
            self.replace_content(numbers[batch], contains, has_path)
            self.database.run_many(
                "put_document",
                (
                    (number, caption(document), encode_document(document))
                    for number, document in zip(
                        numbers[batch].tolist(), documents[batch], strict=True
                    )
                ),
            )
            advance("Writing documents", batch.stop, len(documents))

    def replace_content(
        self, documents: np.ndarray, contains: np.ndarray, has_path: np.ndarray
    ) -> None:
        if not len(documents):
            return
        old_terms = self.store.edges(Relation.CONTAINS, documents)
        old_paths = self.store.edges(Relation.HAS_PATH, documents)
        change_edges(self.database, Relation.CONTAINS, old_terms, contains)
        change_edges(self.database, Relation.HAS_PATH, old_paths, has_path)
        for edges, sign in ((old_terms, -1), (contains, 1)):
            keys, uses = np.unique(pair_keys(edges[:, 1], edges[:, 2]), return_counts=True)
            self.usage.append((keys, sign * uses))
        self.maybe_unused["term"].update(distinct(old_terms[:, 1]).tolist())
        self.maybe_unused["path"].update(distinct(old_paths[:, 1]).tolist())

    def change_links(self, change: Change, deleted: np.ndarray) -> bool:
        """Whether any link came or went."""
        if not (change.links or change.unlinks or change.deleted):
            return False
        self.number("node", change.links.ids)
        numbers = self.known["node"] | self.store.numbers("node", change.unlinks.ids)
        removed, new = link_changes(self.store, change, numbers, deleted, self.first_new)
        change_edges(self.database, Relation.CITES, removed, new)
        self.maybe_unused["node"].update(np.concatenate([removed.ravel(), deleted]).tolist())
        return bool(len(removed) or len(new))

    def count_usage(self) -> None:
        """Once for all blocks, which mostly hold the same terms."""
        if self.usage:
            keys, uses = map(np.concatenate, zip(*self.usage, strict=True))
            order = keys.argsort(kind="stable")
            first = run_starts(keys[order])
            columns = *key_pairs(keys[order][first]).T, np.add.reduceat(uses[order], first)
            self.database.run_many("add_usage", zip(*(c.tolist() for c in columns), strict=True))

    def drop_unused(self) -> None:
        if terms := self.maybe_unused["term"]:
            self.database.run("drop_spent_usage", to_json(list(terms)))
            self.database.run("drop_unused_terms", to_json(list(terms)))
        if paths := self.maybe_unused["path"]:
            used = self.store.edges(Relation.HAS_PATH, np.array(list(paths)), "in")[:, 1]
            unused = paths.difference(distinct(used).tolist())
            self.database.run("delete", to_json(list(unused)), kind="path")
        if nodes := self.maybe_unused["node"]:
            asked = np.array(list(nodes))
            unused = nodes.difference(
                self.store.document_numbers(asked).tolist(),
                self.store.edges(Relation.CITES, asked, "out")[:, 0].tolist(),
                self.store.edges(Relation.CITES, asked, "in")[:, 1].tolist(),
            )
            self.database.run("delete", to_json(list(unused)), kind="node")
