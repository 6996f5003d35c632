"""What `classify` keeps in the store of each document."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from evipath.results.explanation import Explanation
from evipath.verbs.explain import for_saving, stored_explanations
from evipath.verbs.workspace import Job, Workspace


def reasons_to_save(
    workspace: Workspace, job: Job, ids: Sequence[str], labels: Sequence[Sequence[str]]
) -> dict[str, str]:
    """A document that got no label keeps the evidence for its best class."""
    reasons = stored_explanations(workspace, job._replace(cut=job.cut._replace(at_least=1)), ids)
    return for_saving(map(_with_only, reasons, labels))


def _with_only(why: Explanation, labels: Sequence[str]) -> Explanation:
    return replace(why, confidences={c: of for c, of in why.confidences.items() if c in labels})
