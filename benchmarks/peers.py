"""What evipath is measured against, on the same terms and the same folds."""

from collections.abc import Callable
from functools import partial
from timeit import timeit

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from evipath.engine.evaluation import Split, splits
from evipath.engine.graph import Graph, Training
from evipath.support.lists import Lists
from evipath.support.parallel import map_threads


def tfidf(counts: csr_array) -> csr_array:
    return csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts.astype(np.float64)))


def words(graph: Graph) -> csr_array:
    """Each row's terms, in whatever field, as sublinear tf-idf. Stubs play no part in the idf."""
    features = graph.features
    terms = graph.feature_terms[features.items]
    counts = Lists.from_pairs(features.owners(), terms, graph.size, features.values)
    weights = tfidf(counts.matrix(len(graph.terms))[np.flatnonzero(graph.is_document)])
    # Stubs have no terms, so the documents' entries fit the row starts of the whole graph.
    return csr_array((weights.data, weights.indices, counts.starts), (graph.size, len(graph.terms)))


def linear_svc(
    matrix: csr_array,
    graph: Graph,
    training: Training,
    *,
    few_labels: bool = False,
    threads: bool = True,
    dual: bool = True,
    most_folds: int | None = None,
) -> float:
    """Cross-validated micro-F1."""
    truth = training.labels.matrix(len(training.classes)).astype(bool).toarray()
    several = training.labels.sizes().max() > 1
    targets = truth if several else truth.argmax(axis=1)

    def predict(split: Split) -> np.ndarray:
        model = LinearSVC(C=0.3, dual=dual, random_state=0)
        if several:
            model = OneVsRestClassifier(model)
        found = model.fit(matrix[split.train], targets[split.train]).predict(matrix[split.test])
        return found.astype(bool) if several else found[:, None] == np.arange(truth.shape[1])

    parts = splits(graph, training, few=few_labels)[:most_folds]
    chosen = np.concatenate(list(map_threads(predict, parts) if threads else map(predict, parts)))
    true = truth[np.concatenate([split.test for split in parts])]
    return float(2 * (chosen & true).sum() / (chosen.sum() + true.sum()))


def fastest_linear_svc(
    matrix: csr_array, graph: Graph, training: Training
) -> tuple[Callable[[], float], str]:
    """The quickest of both solvers, with folds in turn or in threads, and its description."""
    ways = {
        f"{solver}, {folds}": partial(
            linear_svc, matrix, graph, training, dual=solver == "dual", threads=folds == "threads"
        )
        for solver in ("primal", "dual")
        for folds in ("serial", "threads")
    }
    best = min(ways, key=lambda way: timeit(partial(ways[way], most_folds=2), number=1))
    return ways[best], best
