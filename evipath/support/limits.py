"""Which names a store can keep."""

import re

from evipath.support.errors import InputError

LONGEST_NAME = 1_900  # at four bytes a character, under the 8,000 bytes that Neo4j indexes
MOST_CLASSES = 1_000_000
_UNUSABLE = re.compile("[\0\ud800-\udfff]")


def check_classes(count: int, origin: str) -> None:
    if count > MOST_CLASSES:
        raise InputError(f"{origin}: over the limit of {MOST_CLASSES:,} classes")


def check_name(name: object, what: str, origin: str = "", longest: int = LONGEST_NAME) -> None:
    """Refuse an id, class or path that no store could keep."""
    if not isinstance(name, str) or not name.strip():
        fault = f"must be text that is not empty; got {name!r}"
    elif len(name) > longest:
        fault = f"has {len(name):,} characters; the limit is {longest:,}"
    elif not name.isprintable() and _UNUSABLE.search(name):
        fault = f"holds a character that is not text: {name!r}"
    else:
        return
    raise InputError(f"{origin}: {what} {fault}" if origin else f"{what} {fault}")
