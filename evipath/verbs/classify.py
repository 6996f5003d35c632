"""Label stored and unstored documents, in this process or on a cluster."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evipath.engine.method import check_number
from evipath.engine.selection import chosen_labels, precise_threshold
from evipath.graph.codec import caption
from evipath.ingest.history import saving
from evipath.ingest.validation import check_document
from evipath.queries.lookup import by_any_name, require_documents
from evipath.results.predictions import Predictions
from evipath.support.errors import InputError
from evipath.support.records import Document
from evipath.verbs.explain import for_saving, stored_explanations
from evipath.verbs.workspace import Request, Workspace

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
        parts = [job.model.confidences(each) for each in (job.stored, job.unstored) if each]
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
        parts = [remote, *(job.model.confidences(each) for each in [job.unstored] if each)]
    classes, threshold = job.training.classes, 0.0
    if wishes.precision:
        threshold = precise_threshold(job.model, job.graph, job.training, wishes.precision)
    if wishes.save and wishes.client is None:
        saved = for_saving(why.above(threshold) for why in stored_explanations(workspace, job, ids))
    if saved:
        with saving(store):
            store.save_predictions(saved, wishes.replace_all)
    names = ids + [each.id for each in new]
    confidences = parts[0] if len(parts) == 1 else np.vstack([np.empty((0, len(classes))), *parts])
    if ids and new:  # back into the order asked
        order = np.argsort([isinstance(target, Document) for target in targets], kind="stable")
        places = np.argsort(order)
        names, confidences = [names[at] for at in places], confidences[places]
    titles = None
    if wishes.titles:
        documents = [*store.documents(ids).values(), *new]
        titles = {each.id: each.title or caption(each) for each in documents}
    stored = None
    if wishes.stored:
        stored = {id: of.labels for id, of in store.labellings(ids).items()}
    labels = chosen_labels(classes, confidences, threshold)
    return Predictions(names, classes, confidences, labels, threshold, wishes.top, titles, stored)
