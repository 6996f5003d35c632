"""A vocabulary's classes as nodes, so that they can be seen and used in Cypher."""

from __future__ import annotations

from collections.abc import Mapping

from evipath.graph.neo4j.cypher import Cypher
from evipath.support.records import Concept

CLASSES_A_BATCH = 10_000


def write_classes(cypher: Cypher, vocabulary: Mapping[str, Concept]) -> None:
    """The nodes are compared, not the earlier vocabulary: a write may have been cut off."""
    listed = {id: (title, about or "") for id, title, about in cypher.read("listed_classes")[0][0]}
    rows = [
        [id, each.name, each.description or None]
        for id, each in vocabulary.items()
        if listed.get(id) != (each.name, each.description)
    ]
    gone = [id for id in listed if id not in vocabulary]
    linked = set(map(tuple, cypher.read("broader_classes")[0][0]))
    wanted = {
        (id, parent)
        for id, each in vocabulary.items()
        for parent in each.broader
        if parent in vocabulary and parent != id
    }
    for query, items in (
        ("list_classes", rows),
        ("unlink_classes", list(map(list, sorted(linked - wanted)))),
        ("link_classes", list(map(list, sorted(wanted - linked)))),
        ("unlist_classes", gone),
    ):
        for at in range(0, len(items), CLASSES_A_BATCH):
            cypher.write(query, classes=items[at : at + CLASSES_A_BATCH])
    cypher.write("drop_unused_classes")
