"""A person's edits: labels, deletions, and the names of classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from evipath.graph.store import Change, Labelling, Mark, Store
from evipath.ingest.history import Work, commit, next_turn
from evipath.ingest.labels import RENAMED, class_spellings, folded
from evipath.ingest.vocabularies import (
    merged,
    moved_labellings,
    put_vocabulary,
    spellings,
    stored_vocabulary,
)
from evipath.queries.lookup import require_documents
from evipath.results.tables import counted, some_of
from evipath.support.errors import InputError
from evipath.support.limits import check_name
from evipath.support.marks import mark_of


def relabel(
    store: Store, labels: Mapping[str, Sequence[str]], classes: Iterable[str], mark: Mark = ""
) -> dict[str, tuple[str, ...]]:
    """Correct documents' labels, spelt as in `classes` where they match; returns them.

    To skip a document that has an answer already changes nothing.
    """
    given = [label for listed in labels.values() for label in listed]
    for label in given:
        check_name(label, "a class")
    with store.writing():
        require_documents(store, list(labels))
        spelling = spellings(store, given, classes)
        stored = store.labellings(list(labels)) if mark == "skipped" else {}
        kept = {id: of.labels for id, of in stored.items() if of.labels or of.mark}
        spelt = {
            id: tuple(sorted({spelling[label] for label in of}))
            for id, of in labels.items()
            if id not in kept
        }
        turns = enumerate(spelt.items(), next_turn(store))
        labellings = {id: Labelling(of, "person", turn, mark) for turn, (id, of) in turns}
        said = [f"{id}: {some_of(of) or mark or 'unlabelled'}" for id, of in spelt.items()]
        commit(store, Change(labellings=labellings), _work("label", some_of(said), said))
    return spelt | kept


def delete(store: Store, ids: Sequence[str]) -> None:
    ids = list(dict.fromkeys(ids))
    work = _work("deletion", some_of(ids), ids)
    with store.writing():
        if not any(work.marks[0] in entry for entry in store.unfinished()):
            require_documents(store, ids)
        commit(store, Change(deleted=ids), work)


def rename(store: Store, old: Sequence[str], new: str) -> int:
    """Give classes one name, which merges them. Returns how many documents it touches."""
    for label in (*old, new):
        check_name(label, "a class")
    with store.writing():
        dsets, before = store.class_dsets(), stored_vocabulary(store)
        names = set(class_spellings(old, dsets, None, before).values())
        if (missing := sorted(names - dsets.keys() - before.keys())) and not store.unfinished():
            raise InputError(f"no document has the class {missing[0]!r}; `info` lists them")
        mark = [*map(folded, old), folded(new)]
        others = {id: concept for id, concept in before.items() if id not in names}
        new = class_spellings([new], dsets.keys() - names, None, others)[new]
        summary = f"{some_of(sorted(names))} to {new}"
        lost = names | {before[id].name for id in names & before.keys()}
        first, is_free = min(names), new not in others and new not in dsets
        if len(old) == 1 and is_free and folded(old[0]) != folded(first):
            # It was called by its name in the vocabulary, so that changes and its id stays.
            vocabulary = before | {first: before[first]._replace(name=new)}
            summary, names, new = f"{before[first].name} to {new}", set(), first
        else:
            vocabulary = merged(before, names, new)
        members = (number for name in names & dsets.keys() for number in dsets[name])
        labellings = moved_labellings(store, members, dict.fromkeys(names, new))
        earlier = store.settings().get(RENAMED) or {}
        renamed = {was: new if now in names else now for was, now in earlier.items()}
        renamed |= dict.fromkeys(sorted(lost), new)
        renamed = {was: now for was, now in renamed.items() if folded(was) != folded(now)}
        change = Change(labellings=labellings, settings={RENAMED: renamed})
        put_vocabulary(change, before, vocabulary)
        summary += f" ({counted(len(labellings), 'document')})"
        commit(store, change, _work("renaming", summary, mark))
    return len(labellings)


def _work(kind: str, summary: str, names: Sequence[str]) -> Work:
    return Work(kind, summary, [mark_of(repr((kind, *names)))], ["edit"])
