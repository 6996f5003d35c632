"""Cross-validation on the folds that the peers have: by id alone, with copies left as they fall."""

from collections.abc import Sequence

from evipath import Collection
from evipath.engine import evaluation, registry
from evipath.engine.method import Method
from evipath.engine.trials import Trial


def micro_f1(
    collection: Collection, method: str | Method | None = None, classes: Sequence[str] | None = None
) -> float:
    chosen = registry.resolve(method)
    graph, training = collection.workspace.snapshot(tuple(classes) if classes else None, chosen)
    trial = Trial.of(chosen, graph, training, evaluation.splits(graph, training))
    return trial.f1_scores(training.classes)[0]
