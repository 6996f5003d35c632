"""Put the engine's reasoning into real words and titles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from evipath.engine.method import Clue, Item
from evipath.results.explanation import Evidence, Hop, Node

TITLE_CHARACTERS = 60


def worded(
    clues: Sequence[Clue], classes: list[str], words: Mapping[str, str], titles: Mapping[str, str]
) -> list[Evidence]:
    """`words` has the document's own spelling of each of its terms."""

    def node(item: Item) -> Node:
        if item.kind == "term":
            return Node("term", item.name, words.get(item.name, item.name), item.path)
        route = tuple([Hop(link, id, titles.get(id) or id) for link, id in item.route])
        return Node(item.kind, item.name, route[-1].title if route else item.name, item.path, route)

    def evidence(clue: Clue) -> Evidence:
        nodes = list(map(node, clue.items))
        details = dict(clue.details)
        text = details.pop("text", "") or _sentence(clue.items, nodes)
        return Evidence(clue.kind, text, classes[clue.label], clue.contribution, nodes, details)

    return list(map(evidence, clues))


def _sentence(items: Sequence[Item], nodes: Sequence[Node]) -> str:
    if len(items) == 1 and items[0].role != "neighbour":
        return _phrase(items[0], nodes[0])
    phrases, neighbours = [], []
    for item, node in zip(items, nodes, strict=True):
        if item.role == "neighbour":
            neighbours.append(f"its own links, as with {_titled(node.route[-1])}")
        else:
            phrases.append(_phrase(item, node))
    return " + ".join(phrases + neighbours[:1])


def _phrase(item: Item, node: Node) -> str:
    if item.kind == "path":
        return f"has <{node.name}>"
    if item.kind == "term":
        place = node.path or item.name.rpartition("=")[0].partition("=")[0]
        return f'"{node.caption}" in {place.replace("@", "")}' if place else f'"{node.caption}"'
    if item.role == "near":
        return f"near {_titled(node.route[-1])}"
    return ", which ".join(
        f"{'is ' if step and hop.link == 'cited by' else ''}{hop.link} {_titled(hop)}"
        for step, hop in enumerate(node.route)
    )


def _titled(hop: Hop) -> str:
    if hop.title == hop.id:
        return f"[{hop.id}]"
    cut = len(hop.title) > TITLE_CHARACTERS
    return f"{hop.title[:TITLE_CHARACTERS].rstrip()}{'...' if cut else ''} [{hop.id}]"
