"""Labels, settings and the history, written in one transaction."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import neo4j

from evipath.graph.codec import pieces_of, to_json
from evipath.graph.neo4j.cypher import Cypher
from evipath.graph.store import FORMAT_VERSION, Change, Labelling

Work = Callable[[neo4j.Transaction], object]


def atomic_write(
    cypher: Cypher, state: dict[str, Any], change: Change, numbers: Mapping[str, int]
) -> Work:
    """The transaction. A step exists once its first piece does, so the others are written ahead."""
    properties: dict[str, Any] = {}
    if change.settings or not state:
        settings = json.loads(state.get("settings", "{}")) | change.settings
        properties = {"format": FORMAT_VERSION, "settings": to_json(settings)}
    if change.unfinished is not None:
        properties["unfinished"] = change.unfinished
    head, forgotten = None, list(change.forgotten)
    if change.step:
        step, inverse = change.step
        first, *rest = pieces_of(inverse)
        head = {"number": step.number, "piece": 0, "entry": to_json(step), "data": first}
        # A writer that was killed may have left pieces under this number.
        if rest:
            cypher.write("delete_steps", numbers=[step.number])
        else:
            forgotten.append(step.number)
        for piece, data in enumerate(rest, 1):
            cypher.write("put_step", number=step.number, piece=piece, entry=None, data=data)

    def work(transaction: neo4j.Transaction) -> None:
        if properties:
            cypher.run(transaction, "update_collection", properties=properties)
        if forgotten:
            cypher.run(transaction, "delete_steps", numbers=forgotten)
        if head:
            cypher.run(transaction, "put_step", **head)
        if labellings := change.labellings:
            cypher.run(transaction, "add_classes", names=classes_in(labellings))
            documents = [numbers[id] for id in labellings]
            left = cypher.run(transaction, "clear_labels", numbers=documents)[0][0]
            put_labels(cypher, labellings, numbers, transaction)
            cypher.run(transaction, "drop_classes_if_unused", names=left)

    return work


def classes_in(labellings: Mapping[str, Labelling]) -> list[str]:
    return sorted({label for each in labellings.values() for label in each.labels})


def put_labels(
    cypher: Cypher,
    labellings: Mapping[str, Labelling],
    numbers: Mapping[str, int],
    transaction: neo4j.Transaction,
) -> None:
    members: dict[Labelling, list[int]] = defaultdict(list)
    for id, labelling in labellings.items():
        members[labelling].append(numbers[id])
    groups = [
        [labels, None if origin == "source" else origin, turn or None, mark or None, of]
        for (labels, origin, turn, mark), of in members.items()
    ]
    cypher.run(transaction, "put_labels", groups=groups)
