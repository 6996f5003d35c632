"""Large vocabularies, beside Annif.

EVIPATH_STORES names a folder that keeps each side's answers, and `python -m benchmarks.subjects
SIDE [CORPUS ...]` runs one side again. EVIPATH_ENCODER names a model, for a row with the encoder.
"""

import argparse
import os
import shutil
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

import evipath
from benchmarks import annif_peer
from benchmarks.corpora import folder
from benchmarks.generator import generate
from benchmarks.measures import once, report
from benchmarks.subject_tasks import (
    Answers,
    Cost,
    Task,
    cost_of,
    megabytes,
    read_rows,
    split_cell,
    task_of,
    write_rows,
)

CORPORA = ("mesh-synergy", "mesh-medline", "gnd")
SIDES = ("annif", "evipath", "encoder")
TOP = 5
BANDS = 10
TEXT = ("title", "abstract")
Ranked = Sequence[Sequence[tuple[str, float]]]
Truth = Sequence[set[str]]


def run(corpora: Sequence[str]) -> str:
    quality, costs = [], []
    with TemporaryDirectory() as scratch:
        kept = Path(os.environ.get("EVIPATH_STORES") or scratch)
        for name in corpora:
            task = task_of(name)
            truth = [set(split_cell(row["label"])) for row in task.test]
            for side in SIDES if os.environ.get("EVIPATH_ENCODER") else SIDES[:2]:
                found = answers_of(side, task, kept)
                head = {"corpus": name, "system": found.setting}
                quality.append(head | quality_cells(found.ranked, found.given, truth))
                costs.append(head | _cost_cells(found))
    return (
        report(
            quality,
            "In %. F1@5 and nDCG@5 are means over the test documents: `dev`, or else fold 0. "
            "Micro-F1 is of evipath's default labels, and of Annif's at the limit and threshold "
            "that are best on the test documents. Calibration error is over the top five of each "
            "document, in ten bands. Annif is Omikuji Bonsai (words and pairs, min_df 3) and MLLM "
            "(2,000 documents), at 3:1, with the same names and broader classes. It has no links.",
            with_hardware=False,
        )
        + "\n\n"
        + report(
            costs,
            "Whole processes, run once, with evipath's kernels compiled beforehand. Memory is the "
            "peak of the largest process. The fit is what `classify` adds to the store, and "
            "Annif's models. One document is the median wall time for a test text, in a "
            "warm process: evipath's `explain`, and the ensemble's `suggest`.",
        )
    )


def answers_of(side: str, task: Task, kept: Path, again: bool = False) -> Answers:
    work = kept.absolute() / "subjects" / task.name / side
    saved = work.with_suffix(".json")
    if again or not saved.exists():
        print(f"Measuring {side} on {task.name}", file=sys.stderr, flush=True)
        model = os.environ["EVIPATH_ENCODER"] if side == "encoder" else None
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
        (annif_peer.answers(task, work) if side == "annif" else _ours(task, work, model)).save(
            saved
        )
    return Answers.read(saved)


def evipath_cost(*arguments: object) -> Cost:
    return cost_of(sys.executable, "-m", "evipath", *arguments)


def compile_kernels(work: Path) -> None:
    source = generate(work / "warm", 3_000, 2_000, labels=10)
    evipath_cost("load", work / "warm.db", source)
    evipath_cost("classify", work / "warm.db", "--top", TOP, "-o", work / "warm.csv")


def _ours(task: Task, work: Path, model: str | None) -> Answers:
    compile_kernels(work)
    header, store, output = ("id", "label", *TEXT), work / "store.db", work / "labels.csv"
    rows = [*task.train, *(row | {"label": ""} for row in task.test)]
    source = write_rows(work / "documents.csv", header, ([row[c] for c in header] for row in rows))
    options = ["--vocabulary", task.vocabulary, "--text", ",".join(TEXT)]
    if (links := folder(task.name) / "links.csv.gz").exists():
        options += ["--links", links]
    costs = {"load": evipath_cost("load", store, source, *options, "--language", task.language)}
    if model:
        costs["embed"] = evipath_cost("embed", store, "--model", model)
    loaded = megabytes(work.glob("store.db*"))
    costs["classify"] = evipath_cost("classify", store, "--top", TOP, "-o", output)
    added = megabytes(work.glob("store.db*")) - loaded
    new = [evipath.Document("new", {c: row[c] for c in TEXT}) for row in task.warm_sample()]
    with evipath.open(store) as collection:
        seconds = [once(partial(collection.explain, each)) for each in new]
    setting = "evipath" + f", with {model}" * bool(model)
    ranked, given = read_labels(output, [row["id"] for row in task.test])
    return Answers(ranked, given, costs, added, 1000 * median(seconds[1:]), setting)


def read_labels(
    output: Path, ids: Sequence[str]
) -> tuple[list[list[tuple[str, float]]], list[list[str]]]:
    """The top classes and the given labels of each id, from `classify --top`."""
    rows = {row["id"]: row for row in read_rows(output)}
    endings = ["", *(f"_{rank}" for rank in range(2, TOP + 1))]
    ranked = [
        [
            (split_cell(rows[id][f"label{end}"])[0], float(rows[id][f"confidence{end}"]))
            for end in endings
            if rows[id][f"label{end}"]
        ]
        for id in ids
    ]
    return ranked, [split_cell(rows[id]["label"]) for id in ids]


def quality_cells(
    ranked: Ranked, given: Sequence[list[str]] | None, truth: Truth
) -> dict[str, str]:
    width = max(TOP, *map(len, ranked))
    hits, scores = np.zeros((len(truth), width)), np.full((len(truth), width), -1.0)
    for at, (row, right) in enumerate(zip(ranked, truth, strict=True)):
        hits[at, : len(row)] = [label in right for label, _ in row]
        scores[at, : len(row)] = [score for _, score in row]
    sizes, real = np.array([len(right) for right in truth]), scores[:, :TOP] >= 0
    f1 = 2 * hits[:, :TOP].sum(axis=1) / (real.sum(axis=1) + sizes)
    discounts = 1 / np.log2(np.arange(TOP) + 2)
    ndcg = hits[:, :TOP] @ discounts / discounts.cumsum()[np.minimum(sizes, TOP) - 1]
    shares = scores[:, :TOP][real]
    gaps = np.bincount(
        np.minimum(shares * BANDS, BANDS - 1).astype(int), shares - hits[:, :TOP][real]
    )
    if given is None:
        micro, limit, threshold = _best_cut(hits, scores, int(sizes.sum()))
        cut = f"limit {limit}, threshold {threshold:.3f}"
    else:
        found = sum(len(right & set(labels)) for labels, right in zip(given, truth, strict=True))
        counts = [len(labels) for labels in given]
        micro = 2 * found / (sum(counts) + sizes.sum())
        cut = f"{np.mean(counts):.1f} a document, at most {max(counts)}"
    return {
        "F1@5": f"{100 * f1.mean():.1f}",
        "nDCG@5": f"{100 * ndcg.mean():.1f}",
        "micro-F1": f"{100 * micro:.1f}",
        "labels": cut,
        "calibration error": f"{abs(gaps).sum() / len(shares):.3f}",
    }


def _best_cut(hits: np.ndarray, scores: np.ndarray, labels: int) -> tuple[float, int, float]:
    """The highest micro-F1 of any limit and any threshold, with the two."""
    best = 0.0, 0, 0.0
    for limit in range(1, hits.shape[1] + 1):
        real = scores[:, :limit] >= 0
        order = np.argsort(-scores[:, :limit][real], kind="stable")
        shares, right = scores[:, :limit][real][order], hits[:, :limit][real][order].cumsum()
        f1 = 2 * right / (np.arange(1, len(right) + 1) + labels)
        at = int((f1 * np.append(shares[1:] < shares[:-1], True)).argmax())
        if f1[at] > best[0]:
            best = float(f1[at]), limit, float(shares[at])
    return best


def cost_cells(costs: dict[str, Cost]) -> dict[str, str]:
    return {
        "wall seconds": f"{sum(each.seconds for each in costs.values()):.1f}",
        "CPU seconds": f"{sum(each.cpu_seconds for each in costs.values()):.1f}",
        "steps: CPU seconds, GB": "; ".join(
            f"{step} {each.cpu_seconds:.1f}, {each.gigabytes:.2f}" for step, each in costs.items()
        ),
    }


def _cost_cells(found: Answers) -> dict[str, str]:
    return cost_cells(found.costs) | {
        "fit, MB": f"{found.fit_megabytes:.1f}",
        "one document, ms": f"{found.warm_milliseconds:.1f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.subjects", description=__doc__)
    parser.add_argument("side", choices=SIDES)
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", default=CORPORA)
    asked = parser.parse_args()
    for variable in ["EVIPATH_STORES", *["EVIPATH_ENCODER"] * (asked.side == "encoder")]:
        if not os.environ.get(variable):
            parser.error(f"set {variable}")
    for name in asked.corpora:
        task = task_of(name)
        found = answers_of(asked.side, task, Path(os.environ["EVIPATH_STORES"]), again=True)
        truth = [set(split_cell(row["label"])) for row in task.test]
        print(
            name, quality_cells(found.ranked, found.given, truth) | _cost_cells(found), flush=True
        )


if __name__ == "__main__":
    main()
