"""Label stored and unstored documents, in this process or on a cluster."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evipath.engine.choices import Choice
from evipath.engine.method import check_number
from evipath.engine.thresholds import common_threshold, precise_thresholds
from evipath.graph.codec import caption
from evipath.ingest.history import saving
from evipath.ingest.validation import check_document
from evipath.queries.lookup import by_any_name, require_documents
from evipath.results.predictions import Predictions, Scores
from evipath.support.errors import InputError, Notice
from evipath.support.records import Document
from evipath.verbs.checks import Progress
from evipath.verbs.outlooks import are_picked, fairly_judging, outlook_of
from evipath.verbs.saves import reasons_to_save
from evipath.verbs.vocabulary import as_seen
from evipath.verbs.workspace import Job, Request, Workspace

if TYPE_CHECKING:
    from distributed import Client


class Wishes(NamedTuple):
    """The arguments of `Collection.classify` that do not concern the model."""

    save: bool
    replace_all: bool
    precision: float | None
    top: int
    titles: bool
    client: Client | None
    stored: bool = False


def classified(
    workspace: Workspace, request: Request, targets: Sequence[str | Document], wishes: Wishes
) -> Predictions:
    check_number("top", wishes.top, 1, 10**6)
    if wishes.precision is not None:
        check_number("precision", wishes.precision, 0.0, 1.0)
        if request.feed == "live":
            raise InputError("a precision is measured on the snapshot, not on the live feed")
        request = request._replace(feed="snapshot")
    store = workspace.store
    saved: dict[str, str] = {}
    parts: list[Choice] = []
    ids = [target for target in targets if isinstance(target, str)]
    new = [target for target in targets if isinstance(target, Document)]
    for document in new:
        check_document(document)
    if wishes.save and new:
        raise InputError("only stored documents' predictions can be saved")
    request = request._replace(saves=wishes.save)
    if wishes.client is None:
        ids, job = by_any_name(store, ids, lambda ids: workspace.job(request, ids, new))
        here = [job.stored, job.unstored]
    else:
        from evipath.verbs import cluster

        address = cluster.address_of(store, request)
        ids, _ = by_any_name(store, ids, lambda ids: require_documents(store, ids))
        request = request._replace(feed="live")
        job = workspace.job(request, [], new)
        # With the fit, so that no worker takes a snapshot to fit on.
        leaks = job.edition.leaks()
        request = request._replace(refit=False, fitted=job.fitted, cut=job.cut, leaks=leaks)
        order = cluster.Order(address, request, wishes.top, wishes.save)
        parts, saved = cluster.classify(wishes.client, order, ids, job.training.classes)
        here = [job.unstored]
    classes = job.training.classes
    parts += [Choice.of(job.model, each, job.cut, wishes.top) for each in here if each]
    choice = Choice.join(parts or [Choice.among(np.empty((0, len(classes))))])
    lowest = 0.0 if job.cut.at_least else job.cut.threshold
    if wishes.precision:
        thresholds = _thresholds(workspace, job, wishes.precision)
        sure = choice.ranked.confidences >= thresholds[choice.ranked.classes]
        choice = choice._replace(given=choice.given & sure & ~choice.unlike[:, None])
        lowest = max(lowest, float(thresholds.min()))
    if wishes.save and wishes.client is None:
        saved = reasons_to_save(workspace, job, ids, choice.labels(classes))
    if saved:
        with saving(store):
            store.save_predictions(saved, wishes.replace_all)
    names = ids + [each.id for each in new]
    if ids and new:  # back into the order asked
        are_new = [isinstance(target, Document) for target in targets]
        places = np.argsort(np.argsort(are_new, kind="stable"))
        names, choice = [names[at] for at in places], choice.take(places)
    titles = None
    if wishes.titles:
        documents = [*store.documents(ids).values(), *new]
        titles = {each.id: each.title or caption(each) for each in documents}
    stored = None
    if wishes.stored:
        others = job.edition.stand_ins(request.classes) if request.classes else {}
        stored = {id: as_seen(of.labels, others) for id, of in store.labellings(ids).items()}
    scores = Scores(*choice.ranked, choice.given, choice.in_full, job.training.several)
    return Predictions(names, classes, scores, lowest, wishes.top, titles, stored, choice.unlike)


def _thresholds(workspace: Workspace, job: Job, precision: float) -> np.ndarray:
    store, training = workspace.store, job.training
    with store.reading():
        progress = Progress.of(job.edition)
        if training.is_wide:
            chosen = not training.total or are_picked(store, progress, job.graph, training)
            lowest = common_threshold(fairly_judging(job), job.cut, precision)
            thresholds = np.full(len(training.classes), lowest)
        else:
            outlook = outlook_of(store, progress, fairly_judging(job))
            chosen, thresholds = outlook.chosen, precise_thresholds(outlook, precision)
    if chosen:
        source = "chosen labels" if training.total else "class names"
        message = f"the precision is an estimate from {source}, which are no random sample"
        warnings.warn(f"{message}; `suggest --check` draws one", Notice, stacklevel=2)
    return thresholds
