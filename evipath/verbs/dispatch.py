"""Which work `explain` and `suggest` mean, by their arguments."""

from __future__ import annotations

from evipath.ingest.validation import check_document
from evipath.queries.lookup import by_any_name
from evipath.results.explanation import Explanation
from evipath.results.reviews import Review
from evipath.support.errors import InputError
from evipath.support.records import Document
from evipath.verbs.explain import explained, for_saving, stored_explanations
from evipath.verbs.questions import Asked
from evipath.verbs.suggest import informative
from evipath.verbs.workspace import Request, Workspace


def explanation_of(
    workspace: Workspace,
    request: Request,
    target: str | Document,
    save: bool,
    question: tuple[str | None, str | None],
) -> Explanation:
    """`question` has the class to explain, and its rival."""
    if isinstance(target, str):
        ids, job = by_any_name(workspace.store, [target], lambda ids: workspace.job(request, ids))
        (explanation,) = stored_explanations(workspace, job, ids, Asked.of(job, *question))
        if save:
            workspace.store.save_predictions(for_saving([explanation]))
        return explanation
    if save:
        raise InputError("only stored documents' predictions can be saved")
    check_document(target)
    job = workspace.job(request, [], [target])
    assert job.unstored is not None
    return explained(workspace, job, job.unstored, job.analysed[0], Asked.of(job, *question))


def suggestions(
    workspace: Workspace,
    request: Request,
    count: int,
    find: tuple[str, float, float] | None,
    check: bool,
) -> Review:
    """`find` has the class to screen for, the recall wanted, and the confidence in it."""
    if find:
        from evipath.verbs.screening import likeliest

        result = likeliest(workspace, find[0], count, *find[1:])
    elif check:
        from evipath.verbs.checks import sample

        result = sample(workspace, request, count)
    else:
        result = informative(workspace, request, count)
    result.to_label = True
    return result
