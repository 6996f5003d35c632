"""`fused` beside a graph convolutional network and GNNExplainer. It needs the `peers` extra."""

import sys
from collections.abc import Sequence

import numpy as np

from benchmarks.corpora import loaded
from benchmarks.folds import micro_f1
from benchmarks.measures import once, report, side_by_side, verdict
from benchmarks.scarce import drawn
from evipath import Document
from evipath.engine.evaluation import splits

CORPORA = ("cora", "citeseer", "pubmed", "m10", "webkb", "debian")
EXPLAINED = 10
# The network's folds cost the same, so where it is slow only the first ones are run.
MOST_PEER_SECONDS = 15
# GNNExplainer takes a dense mask of a neighbourhood's words, which beside a hub fills the memory.
MOST_NEIGHBOURS = 100


def run(corpora: Sequence[str]) -> str:
    folds = report(
        [_compared(name) for name in corpora],
        "Wall time for ten folds, with features built. The network has two layers of 64 units and "
        "stops after 10 epochs without gain on a ninth of the labels; it runs in the fastest of "
        "four layouts of words and links. Where fewer than ten of its folds were run, its time is "
        f"scaled up to ten. An explanation is the mean of {EXPLAINED} in a row, of documents with "
        f"at most {MOST_NEIGHBOURS} others within two links; GNNExplainer runs its default 100 "
        "epochs on that subgraph alone.",
        "m10" not in corpora,
    )
    return f"{folds}\n\n{_one_round('m10')}" if "m10" in corpora else folds


def _one_round(name: str) -> str:
    from benchmarks.gnn_peer import Peer

    with loaded(name) as collection:
        graph, training = collection.workspace.snapshot()
        peer, fold = Peer(graph, training), splits(graph, training)[0]
        truth = {
            graph.ids[row]: training.classes[training.labels.row(row)[0]] for row in training.rows
        }
        collection.load(label="")
        shown = [graph.ids[row] for row in drawn(graph, training, 10, 0)]
        collection.load([Document(id, labels=(truth[id],)) for id in shown])
        waiting = collection.suggest(5).candidates

        def one_round() -> None:
            collection.label(waiting[0].id, truth[waiting[0].id])
            waiting[:] = collection.suggest(5).candidates

        ours, theirs = side_by_side(one_round, lambda: peer.train(fold.train), runs=3)
    row = {
        "corpus": name,
        "label, then suggest, s": f"{ours.seconds:.2f}",
        "GCN, one fold, s": f"{theirs.seconds:.1f}",
        "ratio": f"{theirs.seconds / ours.seconds:.1f}x",
    }
    return report([row], "One round with ten labels a class, warm. It includes a new fit.")


def _compared(name: str) -> dict[str, str]:
    from benchmarks.gnn_peer import Peer

    print(f"Measuring {name}", file=sys.stderr)
    with loaded(name) as collection:
        graph, training = collection.workspace.snapshot()
        peer, parts = Peer(graph, training), splits(graph, training)
        (ours,) = side_by_side(lambda: micro_f1(collection), runs=1)
        scores: list[float] = []
        seconds = 0.0
        while len(scores) < len(parts) and seconds < MOST_PEER_SECONDS:
            seconds += once(lambda: scores.append(peer.accuracy([parts[len(scores)]])))
        seconds *= len(parts) / len(scores)

        cites = graph.cites.matrix(graph.size)
        links = cites + cites.T
        around = (links @ links.sum(axis=1))[training.rows]
        rows = training.rows[(around > 1) & (around <= MOST_NEIGHBOURS)]
        rows = np.random.default_rng(0).choice(rows, EXPLAINED, replace=False).tolist()
        times = side_by_side(
            lambda: [collection.explain(graph.ids[row]) for row in rows],
            lambda: [peer.explain(row) for row in rows],
            runs=3 if seconds < 60 else 1,
        )
    why, masks = (timing.seconds / EXPLAINED for timing in times)
    return {
        "corpus": name,
        "fused micro-F1": f"{ours.score:.4f}",
        "GCN micro-F1 (folds run)": f"{np.mean(scores):.4f} ({len(scores)})",
        "fused, s": f"{ours.seconds:.2f}",
        "GCN, s": f"{seconds:.1f}",
        "GCN's layout": peer.way,
        "ratio": f"{seconds / ours.seconds:.1f}x ({verdict(seconds / ours.seconds, 10, 'x')})",
        "explain, ms": f"{why * 1e3:.2f}",
        "GNNExplainer, ms": f"{masks * 1e3:.0f}",
        "its ratio": f"{masks / why:.0f}x ({verdict(masks / why, 100, 'x')})",
    }
