"""The methods by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from typing import Any

from evipath.engine.fused.method import Fused
from evipath.engine.method import Method
from evipath.engine.rules.method import Rules
from evipath.engine.scanb.method import Scanb
from evipath.support.errors import InputError

METHODS: dict[str, Callable[[], Method]] = {
    "fused": Fused,
    "rules": Rules,
    "rules-paper": Rules.paper,
    "scanb": Scanb,
}
DEFAULT = "fused"

_named: dict[str, Method] = {}


def resolve(method: str | Method | None) -> Method:
    if isinstance(method, Method):
        return method
    name = str(method or DEFAULT).lower()
    if name not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}; got {method!r}")
    if name not in _named:
        _named[name] = METHODS[name]()
    return _named[name]


def configured(name: str | None, assignments: Iterable[str]) -> Method:
    """A method with settings written as NAME=VALUE, as on the command line."""
    method: Any = resolve(name)
    allowed = [field.name for field in fields(method)]
    changes = {}
    for assignment in assignments:
        setting, _, text = assignment.partition("=")
        setting = setting.strip().replace("-", "_")
        if setting not in allowed:
            raise InputError(
                f"{method.name} has the settings {', '.join(allowed)}; got {setting!r}"
            )
        try:
            changes[setting] = _parsed(text.strip(), getattr(method, setting))
        except (KeyError, ValueError):
            example = getattr(method, setting)
            example = "title:2,body:0.5" if example == () else example
            raise InputError(f"{setting} takes a value like {example}; got {text!r}") from None
    return replace(method, **changes)


def _parsed(text: str, like: object) -> object:
    if isinstance(like, bool):
        return {"true": True, "yes": True, "false": False, "no": False}[text.lower()]
    if like == ():  # weights, as in title:2,body:0.5
        pairs = (part.rpartition(":") for part in text.split(","))
        return tuple((name.strip(), float(weight)) for name, _, weight in pairs)
    if isinstance(like, tuple):
        return tuple(part.strip() for part in text.split(","))
    return type(like)(text)  # type: ignore[call-arg]
