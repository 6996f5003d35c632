"""Which label a document ends with: one spelling for each class, and whose word counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import get_args

from evipath.graph.store import Labelling
from evipath.support.errors import InputError
from evipath.support.records import Concept, Origin
from evipath.support.uris import bare_uri, number_in, without_scheme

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
    vocabulary = vocabulary or {}
    uses, known = Counter(given), {*stored, *vocabulary}
    if known.issuperset(uses):
        return {label: label for label in uses}
    chosen = {folded(old): new for old, new in (renamed or {}).items()}
    spelt = {folded(label): label.strip() for label in sorted(known, reverse=True)}
    unknown = [label for label in uses if label not in known and folded(label) not in spelt]
    for label, ids in meanings(unknown, vocabulary).items():
        if len(ids) > 1:
            raise InputError(
                f"{label!r} is the name of both {ids[0]!r} and {ids[1]!r}; give the id"
            )
        if folded(label) not in chosen or folded(vocabulary[ids[0]].name) == folded(label):
            chosen[folded(label)] = ids[0]
    chosen |= spelt
    for label in sorted(uses, key=lambda label: (-uses[label], label)):
        plain = bare_uri(label.strip())
        chosen.setdefault(folded(label), spelt.get(folded(plain), plain))
    return {label: label if label in known else chosen[folded(label)] for label in uses}


def _plain(label: str) -> str:
    return without_scheme(folded(bare_uri(label.strip())))


# What a class is called, and what of a label is compared with that. The first way that fits counts.
_WAYS: tuple[tuple[Callable[[Concept], Iterable[str]], Callable[[str], str]], ...] = (
    (lambda concept: [concept.id], str),
    (lambda concept: [concept.name], str),
    (lambda concept: [concept.notation], str),
    (lambda concept: concept.other_names, str),
    (lambda concept: [number_in(concept.id)], str),
    (lambda concept: [concept.id], number_in),
    (lambda concept: [number_in(concept.id)], lambda text: number_in(text) * text.startswith("(")),
)


def meanings(labels: Iterable[str], vocabulary: Mapping[str, Concept]) -> dict[str, list[str]]:
    """The ids that each label may stand for, if any. Of namesakes, deprecated ones yield."""
    found: dict[str, list[str]] = {}
    left = set(labels)
    for names_of, part_of in _WAYS:
        if not (left and vocabulary):
            break
        keys = {label: _plain(part_of(bare_uri(label.strip()))) for label in left}
        ids: dict[str, dict[str, bool]] = {key: {} for key in keys.values() if key}
        for id, concept in vocabulary.items() if ids else ():
            for name in names_of(concept):
                if name and (key := _plain(name)) in ids:
                    ids[key][id] = concept.deprecated
        for label, key in keys.items():
            if fitting := ids.get(key):
                found[label] = [id for id, old in fitting.items() if not old] or list(fitting)
                left.remove(label)
    return dict(sorted(found.items()))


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
