"""The page of one explanation: highlighted text, bars, and a graph of evidence paths."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from evipath.render.pages import rendered
from evipath.results.names import names_of
from evipath.text.analyser import Analyser, is_verbatim

if TYPE_CHECKING:
    from evipath.results.explanation import Evidence, Explanation

CHARACTERS_SHOWN = 200_000
ITEMS_SHOWN = 40
CAPTION_CHARACTERS = 56
_COLUMN, _ROW = 340, 40
_SEPARATORS = re.compile(r"([\x00-/:-@\[-`{-\x7f\s]+)")

Piece = tuple[str, float]
Weights = Mapping[tuple[str, str], float]


def page(why: Explanation) -> str:
    weights = [_signed(why, each) for each in why.evidence[:ITEMS_SHOWN]]
    by_term: defaultdict[tuple[str, str], float] = defaultdict(float)
    for evidence, weight in zip(why.evidence, weights, strict=False):
        for node in evidence.nodes:
            if node.kind == "term":
                by_term[node.path, node.name] += weight / len(evidence.nodes)
    passages = list(_passages(why, by_term))
    return rendered(
        "explanation.html",
        ("cytoscape.min.js", "explanation.js"),
        why=why,
        passages=passages,
        strongest_word=max((abs(w) for _, pieces in passages for _, w in pieces), default=1),
        bars=[
            (each.described(why.vocabulary), w)
            for each, w in zip(why.evidence, weights, strict=False)
        ],
        largest=max(map(abs, weights), default=1),
        elements=json.dumps(_elements(why, weights)),
    )


def _signed(why: Explanation, evidence: Evidence) -> float:
    """A rule's vote is positive whichever class it is for."""
    against = "margin" not in why.summary and evidence.label not in why.labels
    return -evidence.contribution if against else evidence.contribution


def _passages(why: Explanation, weights: Weights) -> Iterator[tuple[str, list[Piece]]]:
    room, fields = CHARACTERS_SHOWN, why.subject.document.fields or {}
    for path in sorted(fields, key=lambda path: (path != "title", is_verbatim(path))):
        if room > 0 and fields[path].strip():
            pieces = _pieces(path, fields[path][:room], why.subject.analyser, weights)
            room -= len(fields[path])
            yield path.replace("@", ""), [*pieces, (" [...]" * (room < 0), 0.0)]


def _pieces(path: str, text: str, analyser: Analyser, weights: Weights) -> Iterator[Piece]:
    verbatim = is_verbatim(path)
    for piece in re.split("(\n)", text) if verbatim else _SEPARATORS.split(text):
        terms = {term for term, _ in analyser.terms(path, piece)}
        weight = sum(weights.get((place, term), 0) for term in terms for place in {path, ""})
        yield "; " if verbatim and piece == "\n" else piece, weight


def _elements(why: Explanation, weights: list[float]) -> list[dict[str, Any]]:
    """For cytoscape.js. Words stand to the left of the document, and each link is a step right."""
    nodes: dict[tuple[str, str], dict[str, Any]] = {}
    edges: dict[tuple[str, str, str], dict[str, Any]] = {}
    columns: defaultdict[int, list[dict[str, Any]]] = defaultdict(list)

    def note(element: dict[str, Any], item: int) -> str:
        element["data"]["items"].append(item)
        element["data"]["weight"] += weights[item]
        return str(element["data"].get("id"))

    def node(kind: str, name: str, caption: str, column: int, suffix: str = "") -> dict[str, Any]:
        if (kind, name) not in nodes:
            short = shorten(caption, CAPTION_CHARACTERS) if " " in caption else caption[:40]
            data = {"id": f"n{len(nodes)}", "caption": short + suffix, "items": [], "weight": 0}
            whole = caption if kind != "document" or caption == name else f"{caption} [{name}]"
            nodes[kind, name] = {"data": data | {"whole": whole + suffix}, "classes": kind}
            columns[column].append(nodes[kind, name])
        return nodes[kind, name]

    def edge(source: str, target: str, kind: str, item: int) -> None:
        data = {"source": source, "target": target, "items": [], "weight": 0}
        note(edges.setdefault((source, target, kind), {"data": data, "classes": kind}), item)

    centre = node("document", why.id, why.title or why.id, 0)
    centre["classes"] = "explained"
    for item, evidence in enumerate(why.evidence[: len(weights)]):
        for each in evidence.nodes:
            last = note(centre, item)
            if not each.route:
                edge(last, note(node(each.kind, each.name, each.caption, -1), item), "", item)
            for step, hop in enumerate(each.route, 1):
                labels = evidence.details.get("labelled") if step == len(each.route) else None
                name = names_of(labels[:1], why.vocabulary) if labels else ""
                suffix = f" ({name[:24]}{', ...' * (len(labels) > 1)})" if labels else ""
                reached = note(node("document", hop.id, hop.title, step, suffix), item)
                ends = (reached, last) if hop.link == "cited by" else (last, reached)
                edge(*ends, "cites" if hop.link.startswith("cite") else "", item)
                last = reached
    for column, members in columns.items():
        for place, member in enumerate(members):
            x = column * _COLUMN + max(column - 1, 0) * _COLUMN // 3
            member["position"] = {"x": x, "y": (place - (len(members) - 1) / 2) * _ROW}
    heaviest = max((abs(each["data"]["weight"]) for each in edges.values()), default=0) or 1
    for line in edges.values():
        line["data"]["width"] = 1 + 5 * abs(line["data"]["weight"]) / heaviest
    return [*nodes.values(), *edges.values()]
