"""Four simple peers for scarce labels: tf-idf on 256 axes, spread over links and then perhaps
over the ten nearest; with a linear model, or five rounds of EM on class means."""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from benchmarks.peers import words
from evipath.engine.graph import Graph


class Peers:
    """With `vectors`, those take the place of the words."""

    def __init__(self, graph: Graph, vectors: np.ndarray | None = None):
        self.documents = np.flatnonzero(graph.is_document)
        self.words = words(graph).astype(np.float32)[self.documents]
        if vectors is None:
            shared = self.words[:, np.flatnonzero(np.bincount(self.words.indices) > 1)]
            left, values, _ = randomized_svd(shared, 256, n_iter=4, random_state=0)
            vectors = left * values
        points = np.zeros((graph.size, vectors.shape[1]), np.float32)
        points[self.documents] = normalize(vectors)
        self.links = graph.cites.matrix(graph.size)
        linked = normalize(_spread(self.links, points)[self.documents])
        nearest = csr_array(kneighbors_graph(linked, 10, metric="cosine"))
        self.views = linked, normalize(_spread(nearest, linked))

    def from_labels(self, labelled: np.ndarray, classes: np.ndarray) -> list[np.ndarray]:
        """Each peer's class for each document. `labelled` are places among the documents."""
        truth, found = np.eye(classes.max() + 1, dtype=np.float32)[classes], []
        for view in self.views:
            model = LogisticRegression(C=10, max_iter=200).fit(view[labelled], classes)
            shares = np.zeros((len(view), truth.shape[1]), np.float32)
            shares[labelled] = truth
            found += [model.predict(view), _em(view, shares, labelled)]
        return found

    def from_matches(self, matches: np.ndarray) -> list[np.ndarray]:
        """From how well each document fits each class's name."""
        return [_em(view, matches, np.empty(0, int)) for view in self.views]


def _spread(links: csr_array, points: np.ndarray) -> np.ndarray:
    joined = links.maximum(links.T) + eye_array(len(points))
    scale = diags_array(joined.sum(axis=1) ** -0.5)
    step, reached = (scale @ joined @ scale).tocsr().astype(np.float32), points
    for _ in range(10):
        reached = 0.85 * (step @ reached) + 0.15 * points
    return reached


def _em(view: np.ndarray, start: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    points, shares = normalize(view - view.mean(axis=0)), start
    for _ in range(5):
        shares = softmax(20 * points @ normalize(shares.T @ points).T, axis=1)
        shares[fixed] = start[fixed]
    return (points @ normalize(shares.T @ points).T).argmax(axis=1)
