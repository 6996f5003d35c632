"""`rules` with its defaults, beside LinearSVC on the words alone."""

import sys
from collections.abc import Sequence

from benchmarks import peers
from benchmarks.corpora import loaded
from benchmarks.folds import micro_f1
from benchmarks.measures import RUNS, report, side_by_side, verdict

CORPORA = ("cora", "citeseer", "pubmed", "m10", "debian")
LEAST_MICRO_F1 = {"cora": 0.86, "citeseer": 0.75, "pubmed": 0.84, "m10": 0.84}
LEAST_SPEED_RATIO = 2.0


def run(corpora: Sequence[str]) -> str:
    return report(
        [_compared(name) for name in corpora],
        f"Wall time to split, train, predict and score ten folds: the median of {RUNS} warm runs, "
        "with features built. LinearSVC (C = 0.3, sublinear tf-idf of the same terms) runs in the "
        "fastest of four ways: the primal or dual solver, with folds in turn or in threads.",
    )


def _compared(name: str) -> dict[str, str]:
    print(f"Measuring {name}", file=sys.stderr)
    with loaded(name) as collection:
        graph, training = collection.workspace.snapshot()
        rival, way = peers.fastest_linear_svc(peers.words(graph), graph, training)
        ours, theirs = side_by_side(lambda: micro_f1(collection, "rules"), rival)
    ratio = theirs.seconds / ours.seconds
    return {
        "corpus": name,
        "rules micro-F1": f"{ours.score:.4f}",
        "F1 target": verdict(ours.score, LEAST_MICRO_F1.get(name)),
        "LinearSVC micro-F1": f"{theirs.score:.4f}",
        "rules, s": f"{ours.seconds:.3f}",
        "LinearSVC, s": f"{theirs.seconds:.3f}",
        "LinearSVC's way": way,
        "ratio": f"{ratio:.2f}x",
        "speed target": verdict(ratio, LEAST_SPEED_RATIO, "x"),
    }
