"""The whole collection, each document with its stored label or else a predicted one."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from evipath.engine.method import check_number
from evipath.ingest.history import last_loaded
from evipath.ingest.labels import class_spellings
from evipath.ingest.vocabularies import stored_vocabulary
from evipath.queries.lookup import background_ids, labelled_documents
from evipath.results.export import PREDICTED, Entry, Export
from evipath.results.names import Vocabulary
from evipath.support.errors import InputError
from evipath.verbs.classify import Wishes, classified
from evipath.verbs.descriptions import described
from evipath.verbs.vocabulary import as_seen
from evipath.verbs.workspace import Request, Workspace, subset_of


def exported(
    workspace: Workspace,
    request: Request,
    classes: Iterable[str] | None = None,
    last_load: bool = False,
    precision: float | None = None,
) -> Export:
    """`classes` chooses among the rows; the model still learns from every class."""
    if precision is not None:
        check_number("precision", precision, 0.0, 1.0)
    store = workspace.store
    with store.reading():
        vocabulary = stored_vocabulary(store)
        known = {*store.class_dsets(), *vocabulary}
        wanted = _spelt_as_stored(subset_of(classes) or (), known, vocabulary)
        background = background_ids(store)
        documents = everything = labelled_documents(store)
        if last_load:
            latest = set(last_loaded(store))
            documents = [each for each in documents if each.id in latest]
    predicted, several = {}, False
    unlabelled = [each.id for each in documents if not each.labels and each.id not in background]
    # The other methods learn from labels alone.
    can_predict = any(each.labels for each in everything) or (
        known and request.method.name == "fused"
    )
    if can_predict and unlabelled:
        wishes = Wishes(False, False, precision, 1, False, None)
        predictions = classified(workspace, request, unlabelled, wishes)
        predicted, several = {each.id: each for each in predictions}, predictions.several
    entries = []
    others = workspace.read(lambda of: of.stand_ins(request.classes)) if request.classes else {}
    for document in documents:
        labels, origin, confidence = document.labels, document.labelled_by or "source", None
        labels = as_seen(labels, others) if others else labels
        if guess := predicted.get(document.id):
            labels, confidence = guess.labels, guess.confidence
        if not wanted or wanted.intersection(labels):
            whence = (PREDICTED if guess else origin) if labels else ""
            whence = "person" if document.id in background else whence
            columns = dict(document.record)
            shares = guess.label_confidences if guess and several else ()
            entries.append(
                Entry(document.id, labels, whence, confidence, described(document), columns, shares)
            )
    return Export(entries, vocabulary)


def _spelt_as_stored(
    classes: Iterable[str], known: Collection[str], vocabulary: Vocabulary
) -> set[str]:
    spelt = set(class_spellings(classes, known, None, vocabulary).values())
    if missing := sorted(spelt.difference(known)):
        raise InputError(f"no document has the class {missing[0]!r}; `info` lists them")
    return spelt
