"""XPath as users write it: a name without a prefix matches in any namespace."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from lxml import etree

from evipath.support.errors import InputError

NAME = r"[^\W\d][\w.\-]*"
Prefixes = tuple[tuple[str, str], ...]
"""The (prefix, namespace) pairs that a file declares. The default namespace has prefix ""."""

_TOKEN = re.compile(rf"""'[^']*'|"[^"]*"|(?P<name>{NAME}(?::(?:{NAME}|\*))?)|::|[\d.]+|\S""")
_BEFORE_OPERAND = {"@", "::", "(", "[", ",", "/", "|", "+", "-", "=", "<", ">"}
_CALL_OR_AXIS = re.compile(r"\s*(\(|::)")


def rename(expression: str, change: Callable[[str], str]) -> str:
    """Change each name test that has no prefix, by the rules of XPath 1.0, section 3.7."""
    operand_due = True

    def visit(token: re.Match[str]) -> str:
        nonlocal operand_due
        text, is_operand = token[0], operand_due
        operand_due = not is_operand if token["name"] or text == "*" else text in _BEFORE_OPERAND
        plain = token["name"] and is_operand and ":" not in text
        return change(text) if plain and not _CALL_OR_AXIS.match(expression, token.end()) else text

    return _TOKEN.sub(visit, expression)


@lru_cache(maxsize=256)
def compiled(expression: str, prefixes: Prefixes) -> etree.XPath:
    # Taken literally, "//label" would give a record the labels of all the others.
    text = re.sub(r"(^|[|(])\s*//", r"\1.//", expression)
    # Testing local-name() is several times slower, so files with no namespace are spared it.
    text = rename(text, "*[local-name()='{}']".format) if prefixes else text
    # A prefix that only later records declare matches nothing until then.
    declared = {
        name: "undeclared:" for name in re.findall(rf"({NAME}):(?!:)", text) if name != "xml"
    }
    declared |= {prefix: namespace for prefix, namespace in prefixes if prefix and namespace}
    try:
        return etree.XPath(text, namespaces=declared, regexp=False)
    except etree.XPathError as error:
        raise InputError(f"{expression!r} is not an XPath expression") from error


@lru_cache(maxsize=256)
def selector(expression: str, prefixes: Prefixes) -> Callable[[Any], Any]:
    """Gives what `compiled` does. Plain names are found sooner by walking the tree."""
    xpath = compiled(expression, prefixes)
    if prefixes:
        return xpath
    if re.fullmatch(rf"\.//{NAME}(\|\.//{NAME})*", expression):
        names = expression.replace(".//", "").split("|")
        return lambda element: list(element.iterdescendants(names))
    if re.fullmatch(rf"{NAME}(/{NAME})*", expression):
        return partial(_children_along, expression.split("/"))
    return xpath


def _children_along(names: list[str], element: Any) -> list[Any]:
    found = [element]
    for name in names:
        found = [child for parent in found for child in parent.iterchildren(name)]
    return found


@lru_cache(maxsize=4096)
def local(name: str) -> str:
    """A tag or an attribute's name, without its namespace."""
    return name.rpartition("}")[2]
