"""The page of one explanation: highlighted text, bars, and a graph of evidence paths."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import cache
from itertools import groupby
from textwrap import shorten
from typing import TYPE_CHECKING, Any, NamedTuple

from evipath.render.pages import rendered
from evipath.results.names import names_of
from evipath.text.analyser import Analyser, is_verbatim

if TYPE_CHECKING:
    from evipath.results.explanation import Account, Evidence, Explanation

CHARACTERS_SHOWN = 200_000
ITEMS_SHOWN = 40
CAPTION_CHARACTERS = 56
# A longer text is folded, but for this many pieces around each marked word's first use.
CHARACTERS_UNFOLDED, PIECES_AROUND = 1_500, 10
_SEPARATORS = re.compile(r"([\x00-/:-@\[-`{-\x7f\s]+)")

Weights = Mapping[tuple[str, str], float]
Piece = tuple[str, list[float]]
"""Some text, with its weight for each label."""


class Bar(NamedTuple):
    """All the evidence that rests on the same words, paths or documents."""

    text: str
    weight: float
    evidence: list[Evidence]
    parts: list[tuple[str, float]]


def page(why: Explanation) -> str:
    accounts = why.accounts
    bars = [_bars(why, account) for account in accounts]
    return rendered(
        "explanation.html",
        ("cytoscape.min.js", "explanation.js"),
        why=why,
        passages=list(_passages(why, [_word_weights(each) for each in bars])),
        views=[
            (account, own, json.dumps(_elements(why, own)))
            for account, own in zip(accounts, bars, strict=True)
        ],
    )


def _bars(why: Explanation, account: Account) -> list[Bar]:
    groups: defaultdict[Hashable, list[Evidence]] = defaultdict(list)
    for each in account.evidence:
        groups[frozenset((n.kind, n.name) for n in each.nodes) or each.text].append(each)
    bars = []
    for group in groups.values():
        parts = [(account.described(e, why.vocabulary), account.signed(e)) for e in group]
        text = parts[0][0]
        if len(group) > 1:
            nodes = group[0].nodes
            if nodes and all(node.kind == "term" for node in nodes):
                text = " + ".join(dict.fromkeys(f'"{node.caption}"' for node in nodes))
            text += f" ({len(group)} items)"
        bars.append(Bar(text, sum(weight for _, weight in parts), group, parts * (len(group) > 1)))
    return sorted(bars, key=lambda bar: -abs(bar.weight))[:ITEMS_SHOWN]


def _node_weights(bars: list[Bar]) -> dict[tuple[str, str], float]:
    """That of a node's own bar; or else its share of the strongest bar that it is part of."""
    weights: dict[tuple[str, str], float] = {}
    for bar in bars:
        keys = {(node.kind, node.name) for node in bar.evidence[0].nodes}
        for key in keys:
            if len(keys) == 1 or key not in weights:
                weights[key] = bar.weight / len(keys)
    return weights


def _word_weights(bars: list[Bar]) -> Weights:
    """By path and term, from -1 to 1."""
    weights = _node_weights(bars)
    nodes = [n for bar in bars for each in bar.evidence for n in each.nodes if n.kind == "term"]
    strongest = max((abs(weights["term", node.name]) for node in nodes), default=0) or 1
    return {(node.path, node.name): weights["term", node.name] / strongest for node in nodes}


def _passages(
    why: Explanation, weights: list[Weights]
) -> Iterator[tuple[str, list[tuple[bool, list[Piece]]]]]:
    """Each path's text, in runs that are folded or not."""
    room, fields = CHARACTERS_SHOWN, why.subject.document.fields or {}
    is_long = sum(map(len, fields.values())) > CHARACTERS_UNFOLDED
    seen: set[Hashable] = set()
    for path in sorted(fields, key=lambda path: (path != "title", is_verbatim(path))):
        if room > 0 and fields[path].strip():
            pieces = list(_pieces(path, fields[path][:room], why.subject.analyser, weights))
            room -= len(fields[path])
            pieces += [(" [...]", [])] * (room < 0)
            shown = set(range(len(pieces))) if path == "title" or not is_long else set()
            for at, (text, marks) in enumerate(pieces):
                if marks and (text.casefold(), *marks) not in seen:
                    seen.add((text.casefold(), *marks))
                    shown.update(range(at - PIECES_AROUND, at + PIECES_AROUND + 1))
            runs = groupby(range(len(pieces)), shown.__contains__)
            yield (
                path.replace("@", ""),
                [(not kept, [pieces[n] for n in run]) for kept, run in runs],
            )


def _pieces(path: str, text: str, analyser: Analyser, weights: list[Weights]) -> Iterator[Piece]:
    @cache
    def marks(piece: str) -> list[float]:
        keys = [(place, term) for term, _ in analyser.terms(path, piece) for place in (path, "")]
        found = [max((of.get(key, 0.0) for key in keys), key=abs, default=0.0) for of in weights]
        return found if any(found) else []

    verbatim = is_verbatim(path)
    for piece in re.split("(\n)", text) if verbatim else _SEPARATORS.split(text):
        yield "; " if verbatim and piece == "\n" else piece, marks(piece)


def _elements(why: Explanation, bars: list[Bar]) -> list[dict[str, Any]]:
    """For cytoscape.js. A node's `step` counts the links to it; that of a word is -1."""
    nodes: dict[tuple[str, str], dict[str, Any]] = {}
    edges: dict[tuple[str, str, str], dict[str, Any]] = {}
    weights = _node_weights(bars)

    def node(kind: str, name: str, caption: str, step: int, suffix: str = "") -> dict[str, Any]:
        if (kind, name) not in nodes:
            short = shorten(caption, CAPTION_CHARACTERS) if " " in caption else caption[:40]
            whole = caption if kind != "document" or caption == name else f"{caption} [{name}]"
            data = {"id": f"n{len(nodes)}", "caption": short + suffix, "whole": whole + suffix}
            known = {"weight": weights[kind, name]} if (kind, name) in weights else {}
            nodes[kind, name] = {"data": data | known | {"step": step}, "classes": kind}
        return nodes[kind, name]

    def note(element: dict[str, Any], item: int) -> str:
        element["data"].setdefault("items", []).append(item)
        element["data"].setdefault("weight", bars[item].weight)
        return str(element["data"].get("id"))

    def edge(source: str, target: str, kind: str, item: int, weight: float) -> None:
        data = {"source": source, "target": target, "weight": weight}
        note(edges.setdefault((source, target, kind), {"data": data, "classes": kind}), item)

    centre = node("document", why.id, why.title or why.id, 0)
    centre["classes"] = "explained"
    centre["data"] |= {"caption": "this document", "items": list(range(len(bars)))}
    for item, bar in enumerate(bars):
        for evidence, each in ((e, node) for e in bar.evidence for node in e.nodes):
            last = centre["data"]["id"]
            if not each.route:
                reached = note(node(each.kind, each.name, each.caption, -1), item)
                edge(last, reached, "", item, weights[each.kind, each.name])
            for step, hop in enumerate(each.route, 1):
                labels = evidence.details.get("labelled") if step == len(each.route) else None
                name = names_of(labels[:1], why.vocabulary) if labels else ""
                suffix = f" ({name[:24]}{', ...' * (len(labels) > 1)})" if labels else ""
                reached = note(node("document", hop.id, hop.title, step, suffix), item)
                source, target = (reached, last) if hop.link == "cited by" else (last, reached)
                weight = nodes["document", hop.id]["data"]["weight"]
                edge(source, target, "cites" if hop.link.startswith("cite") else "", item, weight)
                last = reached
    for source, target, kind in list(edges):  # a link is drawn once, even if its ends are alike too
        for ends in [(source, target), (target, source)] if kind else []:
            if plain := edges.pop((*ends, ""), None):
                edges[source, target, kind]["data"]["items"] += plain["data"]["items"]
    heaviest = max((abs(each["data"]["weight"]) for each in edges.values()), default=0) or 1
    for line in edges.values():
        line["data"]["width"] = 1 + 4 * abs(line["data"]["weight"]) / heaviest
    return [*nodes.values(), *edges.values()]
