"""A two-layer PyTorch Geometric GCN with early stopping, and GNNExplainer on it."""

import time
import warnings
from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from scipy.sparse import csr_array
from torch.nn.functional import cross_entropy, dropout, relu
from torch_geometric.explain import Explainer, GNNExplainer
from torch_geometric.nn import GCNConv
from torch_geometric.utils import k_hop_subgraph, to_undirected

from benchmarks.peers import words
from evipath.engine.evaluation import Split
from evipath.engine.graph import Graph, Training

UNITS = 64
MOST_EPOCHS = 200
PATIENCE = 10
MOST_DENSE_CELLS = 100_000_000

warnings.filterwarnings("ignore", "Sparse")


class Gcn(torch.nn.Module):
    def __init__(self, features: int, classes: int, cached: bool = True):
        super().__init__()
        self.first = GCNConv(features, UNITS, cached=cached)
        self.second = GCNConv(UNITS, classes, cached=cached)

    def forward(self, features: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        return self.second(dropout(relu(self.first(features, edges)), 0.5, self.training), edges)


class Peer:
    """Sublinear tf-idf on undirected links, in the layout that trains fastest here."""

    def __init__(self, graph: Graph, training: Training):
        self.words = words(graph).astype(np.float32)
        self.words = self.words[:, np.flatnonzero(np.bincount(self.words.indices) > 1)]
        pairs = np.stack([graph.cites.owners(), graph.cites.items]).astype(np.int64)
        self.pairs = to_undirected(torch.from_numpy(pairs), num_nodes=graph.size)
        self.classes = len(training.classes)
        self.targets = torch.from_numpy(training.truth(np.arange(graph.size)).argmax(axis=1))
        features = {"sparse words": _sparse(self.words)}
        if np.prod(self.words.shape) <= MOST_DENSE_CELLS:
            features["dense words"] = torch.from_numpy(self.words.toarray())
        links = csr_array((np.ones(self.pairs.shape[1], np.float32), tuple(self.pairs.numpy())))
        links.resize(graph.size, graph.size)
        edges = {"sparse links": _sparse(links), "edge list": self.pairs}
        ways = {f"{a}, {b}": (features[a], edges[b]) for a in features for b in edges}
        seconds = {}
        for way, self.inputs in ways.items():
            self.train(training.rows, 1)
            began = time.perf_counter()
            self.train(training.rows, 3)
            seconds[way] = time.perf_counter() - began
        self.way = min(seconds, key=seconds.__getitem__)
        self.inputs = ways[self.way]

    def train(self, rows: np.ndarray, epochs: int = MOST_EPOCHS) -> Gcn:
        """A ninth of the labels says when to stop."""
        torch.manual_seed(0)
        shuffled = torch.from_numpy(np.random.default_rng(0).permutation(rows))
        held, fitted = shuffled[: len(rows) // 9], shuffled[len(rows) // 9 :]
        model = Gcn(self.words.shape[1], self.classes)
        optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-5)
        best, best_epoch, state = np.inf, 0, model.state_dict()
        for epoch in range(epochs):
            optimiser.zero_grad()
            cross_entropy(model.train()(*self.inputs)[fitted], self.targets[fitted]).backward()
            optimiser.step()
            with torch.no_grad():
                loss = float(cross_entropy(model.eval()(*self.inputs)[held], self.targets[held]))
            if loss < best:
                best, best_epoch, state = loss, epoch, deepcopy(model.state_dict())
            elif epoch - best_epoch >= PATIENCE:
                break
        model.load_state_dict(state)
        self.latest = model.eval()
        return model

    def accuracy(self, parts: Sequence[Split]) -> float:
        right = 0
        for split in parts:
            model = self.train(split.train)
            with torch.no_grad():
                found = model(*self.inputs).argmax(dim=1)
            right += int((found == self.targets)[split.test].sum())
        return right / sum(len(split.test) for split in parts)

    def explain(self, row: int) -> None:
        """With the latest model, on the two-hop subgraph, which is all that it can see."""
        nodes, edges, (place,), _ = k_hop_subgraph(row, 2, self.pairs, True, self.words.shape[0])
        model = Gcn(self.words.shape[1], self.classes, cached=False)
        model.load_state_dict(self.latest.state_dict())
        task = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}
        explainer = Explainer(model, GNNExplainer(), "model", task, "attributes", "object")
        explainer(torch.from_numpy(self.words[nodes.numpy()].toarray()), edges, index=int(place))


def _sparse(matrix: csr_array) -> torch.Tensor:
    matrix.sort_indices()
    starts, items = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
    return torch.sparse_csr_tensor(starts, items, matrix.data, matrix.shape)
