"""The classes that a user has named, whether or not any document has them."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evipath.graph.codec import to_json
from evipath.graph.concepts import VOCABULARY, decode_vocabulary
from evipath.graph.store import Change, Labelling, Store
from evipath.ingest.labels import class_spellings, folded, meanings
from evipath.support.records import Concept

_PARTS = ("other_names", "broader", "notation", "deprecated", "replaced_by")


class Update(NamedTuple):
    vocabulary: dict[str, Concept]
    moved: dict[str, str]
    """Stored classes that turn out to be a name or another spelling of an id, with that id."""
    renamed: dict[str, str]
    """The setting, with the names that classes in use have lost."""


def stored_vocabulary(store: Store) -> dict[str, Concept]:
    """By id, in order of id."""
    return decode_vocabulary(store.read_arrays(VOCABULARY))


def spellings(store: Store, given: Iterable[str], classes: Iterable[str]) -> dict[str, str]:
    """As `class_spellings`. The vocabulary may be large, and is read only for a new label."""
    given, known = list(given), set(classes)
    vocabulary = {} if known.issuperset(given) else stored_vocabulary(store)
    return class_spellings(given, known, None, vocabulary)


def put_vocabulary(change: Change, before: Mapping[str, Concept], new: dict[str, Concept]) -> None:
    if new != before:
        digest = hashlib.sha256(to_json(sorted(new.values())).encode()).hexdigest()[:16]
        change.vocabulary, change.settings[VOCABULARY] = new, digest if new else None


def updated(
    stored: Mapping[str, Concept],
    given: Sequence[Concept],
    in_use: Collection[str],
    renamed: Mapping[str, str],
) -> Update:
    """A later vocabulary adds to the stored one, and replaces what it says anew."""
    vocabulary, now_renamed = dict(stored), dict(renamed)
    later_ids = {folded(old): new for old, new in renamed.items()}
    bare = [concept.id for concept in given if concept.name == concept.id]
    meant = class_spellings(bare, in_use, renamed, stored)
    # A list of new names says nothing of the broader classes, and so leaves them alone.
    unsaid = [part for part in _PARTS if not any(getattr(concept, part) for concept in given)]
    for concept in given:
        id = meant.get(concept.id, concept.id)
        is_known = concept.id in stored or concept.id in in_use
        if not is_known and folded(concept.id) in later_ids:
            id = later_ids[folded(concept.id)]
            if id in vocabulary:  # loading the same file again does not undo a renaming
                continue
            concept = concept._replace(name=id) if concept.id in meant else concept
        old = vocabulary.get(id)
        name = old.name if old and concept.name == concept.id else concept.name
        description = concept.description or (old.description if old else "")
        kept = {part: getattr(old, part) for part in unsaid} if old else {}
        vocabulary[id] = concept._replace(id=id, name=name, description=description, **kept)
        if old and id in in_use and folded(old.name) not in (folded(name), folded(id)):
            now_renamed[old.name] = id

    # A class that was known by its name alone becomes the one that now has that name and an id.
    with_ids = {each.id: vocabulary[each.id] for each in given if each.id in vocabulary}
    moved = {}
    for label, ids in meanings({*in_use, *stored} - with_ids.keys(), with_ids).items():
        old = vocabulary.get(label)
        if old and folded(label) not in (folded(ids[0]), folded(vocabulary[ids[0]].name)):
            continue  # it is listed in its own right
        if len(ids) == 1 and (old is None or folded(old.name) == folded(label)):
            moved[label], new = ids[0], vocabulary[ids[0]]
            if old:
                vocabulary[new.id] = new._replace(description=new.description or old.description)
                del vocabulary[label]
    ends = {id for each in vocabulary.values() for id in (*each.broader, *each.replaced_by)}
    ends -= vocabulary.keys()
    meant = {end: ids[0] for end, ids in meanings(ends, vocabulary).items() if len(ids) == 1}
    meant |= {end: later_ids[folded(end)] for end in ends if folded(end) in later_ids}
    vocabulary = _repointed(vocabulary, meant | moved)
    return Update(vocabulary, moved, {was: moved.get(now, now) for was, now in now_renamed.items()})


def merged(vocabulary: Mapping[str, Concept], old: Collection[str], new: str) -> dict[str, Concept]:
    """After classes get one id. It keeps its own entry, or else takes that of the first of them."""
    kept = {id: concept for id, concept in vocabulary.items() if id not in old or id == new}
    if new not in kept and (gone := [vocabulary[id] for id in sorted(old) if id in vocabulary]):
        is_named = len(old) == 1 and folded(gone[0].name) != folded(gone[0].id)
        description = "\n".join(filter(None, (each.description for each in gone)))
        name = gone[0].name if is_named else new
        kept[new] = gone[0]._replace(id=new, name=name, description=description)
    if new in kept:
        broader = (
            id for c in (new, *sorted(old)) if c in vocabulary for id in vocabulary[c].broader
        )
        kept[new] = kept[new]._replace(broader=tuple(dict.fromkeys(broader)))
    return _repointed(kept, {new: new} | dict.fromkeys(old, new))


def _repointed(vocabulary: dict[str, Concept], moved: Mapping[str, str]) -> dict[str, Concept]:
    """With broader classes and replacements under their new ids."""

    def ends(id: str, old: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(end for end in dict.fromkeys(moved.get(c, c) for c in old) if end != id)

    return vocabulary | {
        id: each._replace(broader=ends(id, each.broader), replaced_by=ends(id, each.replaced_by))
        for id, each in vocabulary.items()
        if not moved.keys().isdisjoint(each.broader + each.replaced_by)
    }


def moved_labellings(
    store: Store, members: Iterable[int], moved: Mapping[str, str]
) -> dict[str, Labelling]:
    """The labellings of these documents, with some classes under other ids."""
    ids = list(store.names("node", np.unique(np.fromiter(members, np.int32))).values())
    return {id: respelt(of, moved) for id, of in store.labellings(ids).items()}


def respelt(labelling: Labelling, spelling: Mapping[str, str]) -> Labelling:
    return labelling._replace(labels=tuple(sorted({spelling.get(c, c) for c in labelling.labels})))
