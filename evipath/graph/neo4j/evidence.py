"""Write predictions and their evidence as nodes and relationships that Browser can draw."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from functools import partial
from typing import Any

import neo4j

from evipath.graph.neo4j.cypher import Cypher
from evipath.support.progress import advance

DOCUMENTS_A_BATCH = 500
CAPTION_CHARACTERS = 200


def save_evidence(cypher: Cypher, explanations: Mapping[str, str], replace_all: bool) -> None:
    """Each document's prediction is replaced in one transaction."""
    ids = list(explanations)
    if replace_all:
        ids += [id for id in cypher.read("predicted_ids")[0][0] if id not in explanations]
    for start in range(0, len(ids), DOCUMENTS_A_BATCH):
        batch = ids[start : start + DOCUMENTS_A_BATCH]
        cypher.server.write(partial(_save, cypher, batch, explanations))
        advance("Saving evidence", start + len(batch), len(ids))
    cypher.write("drop_unused_rules")
    cypher.write("drop_unused_classes")


def _save(
    cypher: Cypher, ids: list[str], explanations: Mapping[str, str], transaction: neo4j.Transaction
) -> None:
    predictions: list[list[Any]] = []
    rules, supports = {}, []
    for id in filter(explanations.__contains__, ids):
        explanation = json.loads(explanations[id])
        predicted = list(explanation["confidences"].items())
        predictions.append([id, explanations[id], explanation["method"], predicted])
        drawn = {("document", id), ("prediction", id)}
        accounts = explanation.get("accounts", [explanation])
        # The labels take turns, so that a small picture has the strongest evidence of each.
        turns = [
            (rank, account["label"], evidence)
            for account in accounts
            for rank, evidence in enumerate(account["evidence"], 1)
        ]
        for rank, explains, evidence in sorted(turns, key=lambda turn: turn[0]):
            nodes = evidence["nodes"]
            ends = [(node["kind"], node["name"]) for node in nodes]
            route = [hop["id"] for node in nodes for hop in node["route"]]
            drawn.update(ends, (("document", hop) for hop in route))
            is_for = (
                explains if len(accounts) > 1 and evidence["kind"] == "rule" else evidence["label"]
            )
            if evidence["kind"] == "rule":
                rule = _rule(evidence, ends)
                rules[rule["key"]] = rule
                ends = [("rule", rule["key"])]
                drawn.update(ends)
            properties = {
                "weight": evidence["contribution"],
                "rank": rank,
                "text": evidence["text"],
                "class": evidence["label"],
                "explains": explains,
                "route": route,
                "caption": f"{evidence['contribution']:+.3g} {is_for}",
                "drawn": len(drawn),  # the nodes in a picture of this and all stronger evidence
            }
            supports += [[id, *end, properties] for end in ends[:1]]
    classes = {label for *_, predicted in predictions for label, _ in predicted}
    run = partial(cypher.run, transaction)
    run("clear_predictions", ids=ids)
    run("add_classes", names=sorted(classes | {rule["class"] for rule in rules.values()}))
    run("put_predictions", predictions=predictions)
    run("put_rules", rules=list(rules.values()))
    run("put_supports", supports=supports)


def _rule(evidence: dict[str, Any], ends: list[tuple[str, str]]) -> dict[str, Any]:
    """Documents that the same rule speaks for, with the same counts, share its node."""
    measures = {name: evidence.get(name) for name in ("count", "cover", "confidence")}
    identity = json.dumps([evidence["text"], evidence["label"], ends, measures])
    # Its counts leave out the explained document, and its words are spelt as there.
    stemmed = evidence["text"]
    for node in evidence["nodes"]:
        if node["kind"] == "term":
            stemmed = stemmed.replace(f'"{node["caption"]}"', f'"{node["name"]}"')
    text = evidence["text"][:CAPTION_CHARACTERS]
    counts = f"{measures['count']}/{measures['cover']} " if measures["cover"] else ""
    return {
        "key": _digest(identity),
        "class": evidence["label"],
        "ends": ends,
        # Without a style, Browser captions a node by its `name`.
        "properties": measures
        | {"text": text, "name": counts + text, "family": _digest(json.dumps([stemmed, ends]))},
    }


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
