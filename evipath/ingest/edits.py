"""A person's edits: labels, deletions, and the names of classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from evipath.graph.store import Change, Labelling, Mark, Store
from evipath.ingest.history import Work, commit, next_turn
from evipath.ingest.labels import RENAMED, class_spellings, folded
from evipath.queries.lookup import require_documents
from evipath.results.tables import counted, some_of
from evipath.support.errors import InputError
from evipath.support.limits import check_name
from evipath.support.marks import mark_of


def relabel(
    store: Store, labels: Mapping[str, Sequence[str]], classes: Iterable[str], mark: Mark = ""
) -> dict[str, tuple[str, ...]]:
    """Correct documents' labels, spelt as in `classes` where they match; returns them."""
    given = [label for listed in labels.values() for label in listed]
    for label in given:
        check_name(label, "a class")
    spelling = class_spellings(given, classes)
    spelt = {id: tuple(sorted({spelling[label] for label in of})) for id, of in labels.items()}
    with store.writing():
        require_documents(store, list(labels))
        turns = enumerate(spelt.items(), next_turn(store))
        labellings = {id: Labelling(of, "person", turn, mark) for turn, (id, of) in turns}
        said = [f"{id}: {some_of(of) or mark or 'unlabelled'}" for id, of in spelt.items()]
        commit(store, Change(labellings=labellings), _work("label", some_of(said), said))
    return spelt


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
        dsets = store.class_dsets()
        names = set(class_spellings(old, dsets).values())
        if (missing := sorted(names - dsets.keys())) and not store.unfinished():
            raise InputError(f"no document has the class {missing[0]!r}; `info` lists them")
        new = class_spellings([new], dsets.keys() - names)[new]
        ids = [
            id for name in names & dsets.keys() for id in store.names("node", dsets[name]).values()
        ]
        labellings = {
            id: of._replace(labels=tuple(sorted({new if c in names else c for c in of.labels})))
            for id, of in store.labellings(ids).items()
        }
        earlier = store.settings().get(RENAMED) or {}
        renamed = {was: new if now in names else now for was, now in earlier.items()}
        renamed |= dict.fromkeys(names, new)
        renamed = {was: now for was, now in renamed.items() if folded(was) != folded(now)}
        summary = f"{some_of(sorted(names))} to {new} ({counted(len(labellings), 'document')})"
        change = Change(labellings=labellings, settings={RENAMED: renamed})
        commit(store, change, _work("renaming", summary, [*map(folded, old), folded(new)]))
    return len(labellings)


def _work(kind: str, summary: str, names: Sequence[str]) -> Work:
    return Work(kind, summary, [mark_of(repr((kind, *names)))], ["edit"])
