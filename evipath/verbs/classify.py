"""Label stored and unstored documents, in this process or on a cluster."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evipath.engine.method import check_number
from evipath.engine.selection import chosen_labels, selected
from evipath.engine.thresholds import precise_thresholds
from evipath.graph.codec import caption
from evipath.ingest.history import saving
from evipath.ingest.validation import check_document
from evipath.queries.lookup import by_any_name, require_documents
from evipath.results.explanation import Explanation
from evipath.results.predictions import Predictions
from evipath.support.errors import InputError, Notice
from evipath.support.records import Document
from evipath.verbs.checks import Progress
from evipath.verbs.explain import for_saving, stored_explanations
from evipath.verbs.outlooks import outlook_of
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
    ids = [target for target in targets if isinstance(target, str)]
    new = [target for target in targets if isinstance(target, Document)]
    for document in new:
        check_document(document)
    if wishes.save and new:
        raise InputError("only stored documents' predictions can be saved")
    request = request._replace(saves=wishes.save)
    if wishes.client is None:
        ids, job = by_any_name(store, ids, lambda ids: workspace.job(request, ids, new))
        parts = [job.model.judge(each) for each in (job.stored, job.unstored) if each]
    else:
        from evipath.verbs import cluster

        address = cluster.address_of(store, request)
        ids, _ = by_any_name(store, ids, lambda ids: require_documents(store, ids))
        request = request._replace(feed="live")
        job = workspace.job(request, [], new)
        # With the fit, so that no worker takes a snapshot to fit on.
        request = request._replace(refit=False, fitted=job.fitted)
        _, remote, saved = cluster.classify(
            wishes.client, address, request, ids, job.training.classes, wishes.save
        )
        parts = [(remote, np.zeros(len(remote), bool))]
        parts += [job.model.judge(each) for each in [job.unstored] if each]
    classes = job.training.classes
    parts = parts or [(np.empty((0, len(classes))), np.empty(0, bool))]
    confidences, unlike = (
        parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    )
    thresholds, chosen = np.zeros(len(classes)), None
    if wishes.precision:
        thresholds = _thresholds(workspace, job, wishes.precision)
        chosen = selected(confidences, thresholds) & ~unlike[:, None]
    labels = chosen_labels(classes, confidences, chosen)
    if wishes.save and wishes.client is None:
        reasons = stored_explanations(workspace, job, ids)
        saved = for_saving(map(_with_only, reasons, labels) if wishes.precision else reasons)
    if saved:
        with saving(store):
            store.save_predictions(saved, wishes.replace_all)
    names = ids + [each.id for each in new]
    if ids and new:  # back into the order asked
        order = np.argsort([isinstance(target, Document) for target in targets], kind="stable")
        places = np.argsort(order)
        names, labels = [names[at] for at in places], [labels[at] for at in places]
        confidences, unlike = confidences[places], unlike[places]
    titles = None
    if wishes.titles:
        documents = [*store.documents(ids).values(), *new]
        titles = {each.id: each.title or caption(each) for each in documents}
    stored = None
    if wishes.stored:
        stored = {id: of.labels for id, of in store.labellings(ids).items()}
    lowest = float(thresholds.min())
    return Predictions(
        names,
        classes,
        confidences,
        labels,
        lowest,
        wishes.top,
        titles,
        stored,
        unlike=unlike.tolist(),
    )


def _thresholds(workspace: Workspace, job: Job, precision: float) -> np.ndarray:
    with workspace.store.reading():
        progress = Progress.of(job.edition)
        outlook = outlook_of(workspace.store, progress, job.model, job.graph, job.training)
    if outlook.chosen:
        source = "chosen labels" if job.training.total else "class names"
        message = f"the precision is an estimate from {source}, which are no random sample"
        warnings.warn(f"{message}; `suggest --check` draws one", Notice, stacklevel=2)
    return precise_thresholds(outlook, precision)


def _with_only(why: Explanation, labels: Sequence[str]) -> Explanation:
    return replace(why, confidences={c: of for c, of in why.confidences.items() if c in labels})
