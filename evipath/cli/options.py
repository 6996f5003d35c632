"""Arguments that several commands share."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from evipath.engine.method import Method

Store = Annotated[str, Argument(metavar="STORE", help="The store file.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
MethodName = Annotated[
    str | None, Option("--method", "-m", metavar="M", help="rules (default) or rules-paper.")
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change a setting of the method; may be repeated."),
]
FeedName = Annotated[
    str, Option("--feed", help="live (neighbourhood queries), snapshot (one bulk read) or auto.")
]


def method_of(name: str | None, settings: list[str] | None) -> Method:
    from evipath.methods import configured

    return configured(name, settings or ())


def listed(text: str | None) -> list[str] | None:
    """The names in a comma-separated option."""
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


def show(result: Any, as_json: bool = False) -> None:
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)
