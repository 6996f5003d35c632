"""What a load does to the classes, and to each document's labels."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from evipath.graph.concepts import VOCABULARY
from evipath.graph.store import Change, Labelling, Mark, Store
from evipath.ingest import vocabularies
from evipath.ingest.history import next_turn
from evipath.ingest.labels import RENAMED, class_spellings, folded, ids_by_name, settled
from evipath.results.summaries import Loaded
from evipath.results.tables import counted, some_of
from evipath.support.errors import InputError
from evipath.support.limits import check_classes
from evipath.support.marks import ANSWERS
from evipath.support.records import Concept, Corpus, Origin


class Classes(NamedTuple):
    """What a label can mean, in the order of the arguments of `class_spellings`."""

    in_use: set[str]
    renamed: Mapping[str, str]
    vocabulary: Mapping[str, Concept]


def plan_classes(
    store: Store,
    settings: Mapping[str, Any],
    given: Sequence[Concept],
    change: Change,
    loaded: Loaded,
) -> Classes:
    """Take in a vocabulary. Stored labels that are its names become its ids."""
    dsets = store.class_dsets()
    own = settings.get(RENAMED) or {}
    renamed = change.settings.get(RENAMED) or own  # a copy brings renamings that are done already
    before = vocabularies.stored_vocabulary(store) if settings.get(VOCABULARY) else {}
    if not given:
        return Classes(set(dsets), renamed, before)
    vocabulary, moved, now_renamed = vocabularies.updated(before, given, dsets, own)
    now_renamed = {**renamed, **now_renamed}
    vocabularies.put_vocabulary(change, before, vocabulary)
    if now_renamed != renamed:
        change.settings[RENAMED] = now_renamed
    if moved := {old: new for old, new in sorted(moved.items()) if old in dsets}:
        members = (number for label in moved for number in dsets[label])
        labellings = vocabularies.moved_labellings(store, members, moved)
        change.labellings |= {id: of for id, of in labellings.items() if id not in change.deleted}
        loaded.relabelled += len(change.labellings)
        loaded.notes += _few([f"the class {a!r} now has the id {b!r}" for a, b in moved.items()])
    new = len(vocabulary.keys() - before.keys())
    loaded.notes.append(
        f"the vocabulary has {counted(len(vocabulary), 'class', 'classes')}, {new:,} of them new"
    )
    return Classes({moved.get(label, label) for label in dsets}, now_renamed, vocabulary)


def _few(notes: list[str], most: int = 5) -> list[str]:
    more = len(notes) - most
    return [*notes[:most], f"and likewise for {more:,} more classes"] if more > 1 else notes


def offered_labels(
    store: Store, classes: Classes, corpus: Corpus, tabled: Collection[str], loaded: Loaded
) -> dict[str, Labelling]:
    documents = corpus.documents
    rows = {id: row for row, id in enumerate(corpus.answered)}
    marks = _marks(classes, corpus, rows) if rows else {}
    given = (label for each in documents if each.id not in marks for label in each.labels)
    spelling = class_spellings(given, *classes)
    check_classes(len({*classes.in_use, *classes.vocabulary, *spelling.values()}), store.name)
    changed = ((a, b) for a, b in spelling.items() if a != b and b not in classes.vocabulary)
    loaded.notes += _few([f"read the class {a!r} as {b!r}" for a, b in changed])
    if classes.vocabulary and (
        strangers := sorted(set(spelling.values()) - classes.in_use - classes.vocabulary.keys())
    ):
        loaded.notes.append(f"new classes that the vocabulary lacks: {some_of(strangers)}")

    @cache
    def labelling(labels: tuple[str, ...], origin: Origin) -> Labelling:
        spelt = tuple(sorted({spelling[label] for label in labels}))
        return Labelling(spelt, origin if spelt else "source")

    offered, first = {}, next_turn(store)
    for place, document in enumerate(documents, len(corpus.answered)):
        turn = first + rows.get(document.id, place)
        if document.id in marks:
            offered[document.id] = Labelling((), "table", turn, marks[document.id])
            continue
        origin = document.labelled_by or ("table" if document.id in tabled else "source")
        # Only `label` speaks for a person.
        new = labelling(tuple(document.labels), "table" if origin == "person" else origin)
        offered[document.id] = new._replace(turn=turn) if new.origin == "table" else new
    brought = corpus.labellings.items()
    return offered | {id: vocabularies.respelt(of, spelling) for id, of in brought}


def _marks(classes: Classes, corpus: Corpus, answered: Collection[str]) -> dict[str, Mark]:
    """The documents whose answer in a review is "none" or "skip", where no class is called so."""
    others = {c for each in corpus.documents if each.id not in answered for c in each.labels}
    names = {*classes.in_use, *classes.vocabulary, *others}
    words = ANSWERS.keys() - set(map(folded, names)) - ids_by_name(classes.vocabulary).keys()
    marks: dict[str, Mark] = {}
    for each in corpus.documents:
        if each.id in answered and (said := words.intersection(each.labels)):
            if len(set(each.labels)) > 1:
                raise InputError(
                    f"document {each.id!r} has both {min(said)!r} and another answer; keep one"
                )
            marks[each.id] = ANSWERS[said.pop()]
    return marks


def plan_labels(
    stored: Mapping[str, Labelling],
    offered: Mapping[str, Labelling],
    change: Change,
    loaded: Loaded,
    overwrite: bool,
) -> None:
    for id, new in offered.items():
        old = stored.get(id)
        if old is None:
            change.labellings[id] = new
        elif (final := settled(old, new, overwrite)) is None:
            loaded.kept_corrections.append(id)
        elif final != old:
            differs = (final.labels, final.mark) != (old.labels, old.mark)
            loaded.relabelled += differs and id not in change.labellings
            change.labellings[id] = final
