"""Which label a document ends with: one spelling for each class, and whose word counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import get_args

from evipath.graph.store import Labelling
from evipath.support.errors import InputError
from evipath.support.records import Concept, Origin

ORIGINS: tuple[Origin, ...] = get_args(Origin)
RENAMED = "renamed"
"""The setting that gives each renamed class its new name, so that a reload does not undo that."""


def outranks(one: Origin, other: Origin) -> bool:
    return ORIGINS.index(one) < ORIGINS.index(other)


def is_held(labelling: Labelling) -> bool:
    """Whether it says anything. A person may have said that a document has no label."""
    said = labelling.origin == "person" and labelling.mark != "skipped"
    return bool(labelling.labels) or labelling.mark == "none" or said


def settled(old: Labelling, new: Labelling, overwrite: bool) -> Labelling | None:
    """What a document has after a load offers `new`; None where the stored one stays against it."""
    if not is_held(new):
        return new if new.mark not in ("", old.mark) and not is_held(old) else old
    if (new.labels, new.mark) == (old.labels, old.mark):
        return new if outranks(new.origin, old.origin) else old
    if overwrite or not is_held(old):
        return new
    return None if old.origin == "person" or outranks(old.origin, new.origin) else new


def class_spellings(
    given: Iterable[str],
    stored: Iterable[str],
    renamed: Mapping[str, str] | None = None,
    vocabulary: Mapping[str, Concept] | None = None,
) -> dict[str, str]:
    """One spelling for each class: the stored one or an id of the vocabulary, the id of that name,
    its new name, or else the commonest.
    """
    uses, known = Counter(given), {*stored, *(vocabulary or ())}
    if known.issuperset(uses):
        return {label: label for label in uses}
    chosen = {folded(old): new for old, new in (renamed or {}).items()}
    spelt = {folded(label): label.strip() for label in sorted(known, reverse=True)}
    named = ids_by_name(vocabulary or {})
    for label in uses:
        if len(ids := named.get(folded(label), [])) > 1 and folded(label) not in spelt:
            raise InputError(
                f"{label!r} is the name of both {ids[0]!r} and {ids[1]!r}; give the id"
            )
    chosen |= {name: ids[0] for name, ids in named.items()} | spelt
    for label in sorted(uses, key=lambda label: (-uses[label], label)):
        chosen.setdefault(folded(label), label.strip())
    return {label: label if label in known else chosen[folded(label)] for label in uses}


def ids_by_name(vocabulary: Mapping[str, Concept]) -> dict[str, list[str]]:
    ids: dict[str, list[str]] = {}
    for id, concept in vocabulary.items():
        ids.setdefault(folded(concept.name), []).append(id)
    return ids


def folded(label: str) -> str:
    return " ".join(label.split()).casefold()


def one_letter_apart(one: str, other: str) -> bool:
    """One letter more, fewer or different, or two that have changed places."""
    short, long = sorted((folded(one), folded(other)), key=len)
    if len(long) - len(short) > 1 or short == long:
        return False
    at = next(
        (at for at, pair in enumerate(zip(short, long, strict=False)) if len({*pair}) > 1),
        len(short),
    )
    if len(short) < len(long):
        return short[at:] == long[at + 1 :]
    swapped = short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
    return swapped or short[at + 1 :] == long[at + 1 :]
