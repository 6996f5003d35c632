"""A labelling as two JSON texts: the labels, and how the document came by them.

The second is a list for a source's labels and an object for any other. Format 1 has null for a
person's.
"""

from __future__ import annotations

import json

from evipath.graph.codec import to_json
from evipath.graph.store import Labelling


def encode_labelling(labelling: Labelling) -> tuple[str, str]:
    labels, origin, turn, mark = labelling
    how = [] if labelling == Labelling(labels) else {"origin": origin, "turn": turn, "mark": mark}
    return to_json(labels), to_json(how)


def decode_labelling(labels: str, how: str) -> Labelling:
    listed, given = tuple(json.loads(labels)), json.loads(how)
    if isinstance(given, dict):
        return Labelling(listed, **given)
    return Labelling(listed, "person" if given is None else "source")
