"""Run the named Cypher queries against one collection."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import neo4j

from evipath.graph.neo4j.server import Server
from evipath.graph.store import Kind
from evipath.support.statements import named_queries

FILES = sorted(Path(__file__).parent.glob("*.cypher"))
PLAIN_LABELS = frozenset({"Document", "Stub", "Term", "Path", "Class", "Rule"})
KINDS: dict[Kind, dict[str, str]] = {
    "node": {"Kind": "EvipathNode", "key": "id"},
    "term": {"Kind": "EvipathTerm", "key": "name"},
    "path": {"Kind": "EvipathPath", "key": "name"},
}


class Cypher:
    """Only our own constants are ever filled into a query; users' text travels as parameters."""

    def __init__(self, server: Server, collection: str):
        self.server = server
        self.collection = collection
        self.plain_labels = PLAIN_LABELS

    def text(self, query: str, fill: dict[str, str] | None = None) -> str:
        return _text(query, self.plain_labels, tuple((fill or {}).items()))

    def read(self, query: str, fill: dict[str, str] | None = None, /, **values: Any) -> list[Any]:
        return self.server.read(self.text(query, fill), values | {"collection": self.collection})

    def run(self, transaction: neo4j.Transaction, query: str, /, **values: Any) -> list[Any]:
        return list(transaction.run(self.text(query), values | {"collection": self.collection}))

    def write(self, query: str, /, **values: Any) -> list[Any]:
        """One query in a transaction of its own."""
        return self.server.write(lambda transaction: self.run(transaction, query, **values))

    def prepare(self) -> None:
        """Learn which plain labels the user's constraints bind, and add our own constraints."""
        constraints = dict(map(tuple, self.read("constraints")))
        self.plain_labels = PLAIN_LABELS.difference(constraints.values())
        missing = [
            statement
            for statement in self.text("schema").split(";")
            if re.findall(r"evipath_\w+", statement)[0] not in constraints
        ]
        if missing:
            self.server.write(lambda transaction: _run_all(transaction, missing))
            self.write("create_tokens")


def _run_all(transaction: neo4j.Transaction, statements: Iterable[str]) -> None:
    for statement in statements:
        transaction.run(statement).consume()


@cache
def _text(query: str, plain_labels: frozenset[str], fill: tuple[tuple[str, str], ...]) -> str:
    (text,) = (named_queries(file)[query] for file in FILES if query in named_queries(file))
    for slot, value in fill:
        text = text.replace(f"{{{slot}}}", value)
    return re.sub(r"\{:(\w+)\}", lambda slot: f":{slot[1]}" * (slot[1] in plain_labels), text)
