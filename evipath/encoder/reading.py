"""How a model wants to be read, from the files that sentence-transformers saves with it."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from evipath.support.errors import EncoderError

MOST_TOKENS = 256
"""Unless a model asks for more, up to `MOST_ASKED`."""
MOST_ASKED = 512
FEWEST_TOKENS = 8
Fetch = Callable[[str], Path | None]


class Reading(NamedTuple):
    """The defaults are also the rules of a store that recorded none."""

    pooling: str = "mean"
    """Or `cls` for the first token, or `lasttoken`."""
    prefix: str = ""
    pools_prefix: bool = True
    tokens: int = MOST_TOKENS


def reading_of(name: str, fetch: Fetch) -> Reading:
    def settings(file: str) -> dict[str, Any]:
        path = fetch(file)
        try:
            return {**json.loads(path.read_bytes())} if path else {}
        except (ValueError, TypeError) as error:
            raise EncoderError(f"{file} of the model {name} is not a JSON object") from error

    pooling = settings("1_Pooling/config.json")
    general = settings("config_sentence_transformers.json")
    own_length = settings("sentence_bert_config.json").get("max_seq_length")
    length = own_length or settings("tokenizer_config.json").get("model_max_length") or MOST_TOKENS
    prompts = general.get("prompts") or {}
    if not isinstance(length, int | float) or length < FEWEST_TOKENS:
        raise EncoderError(f"the model {name} gives {length!r} as its length in tokens")
    if not isinstance(prompts, dict):
        raise EncoderError(f"the model {name} gives {prompts!r} as its prompts")
    kinds = str(general.get("default_prompt_name")), "document", "passage", "corpus"
    prefix = next((str(prompts[kind]) for kind in kinds if prompts.get(kind)), "")
    # A bare tokenizer's limit is the network's size, not the length that it was trained on.
    most = MOST_ASKED if own_length or pooling else MOST_TOKENS
    pools_prefix = not prefix or bool(pooling.get("include_prompt", True))
    return Reading(_mode(pooling), prefix, pools_prefix, int(min(length, most)))


def _mode(pooling: dict[str, Any]) -> str:
    """Older files have a flag for each mode."""
    for mode, flag in ("cls", "pooling_mode_cls_token"), ("lasttoken", "pooling_mode_lasttoken"):
        if pooling.get("pooling_mode") in (mode, [mode]) or pooling.get(flag):
            return mode
    return "mean"
