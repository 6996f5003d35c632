"""A million documents, and collections of awkward shape: time and peak memory."""

import csv
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.generator import generate
from benchmarks.measures import Usage, report, usage, verdict_at_most

CORPORA = ()
METHODS = "fused", "rules", "scanb"
SIZES = 100_000, 1_000_000
CLASSES = 40


def run(corpora: Sequence[str]) -> str:
    with TemporaryDirectory() as scratch:
        _measured(generate(Path(scratch, "warm"), 500), METHODS)
        growth, shapes = _growth(Path(scratch)), _shapes(Path(scratch))
    return (
        report(
            growth,
            "Each document has about 50 terms and 10 links, in 40 classes. Half have a label; "
            "`classify` fits, and labels the other half. Growth is the time for a document, load "
            "included, against that at 100,000.",
            with_hardware=False,
        )
        + "\n\n"
        + report(shapes, "The same generator. `classify` labels every unlabelled document.")
    )


def _measured(folder: Path, methods: Sequence[str], *options: str) -> dict[str, Usage]:
    print(f"Measuring {folder.name}", file=sys.stderr)
    store = f"{folder}.db"
    runs = {"load": usage("load", store, folder)}
    for method in methods:
        runs[method] = usage("classify", store, "-m", method, "-o", f"{folder}.{method}", *options)
    return runs


def _growth(scratch: Path) -> list[dict[str, str]]:
    rows, each = [], {}
    for size in SIZES:
        folder = generate(scratch / str(size), size, CLASSES)
        runs = _measured(folder, METHODS)
        for method in METHODS:
            load, classify = runs["load"], runs[method]
            seconds, peak = load.seconds + classify.seconds, max(load.gigabytes, classify.gigabytes)
            growth = seconds / size / each.setdefault(method, seconds / size)
            with open(f"{folder}.{method}", encoding="utf-8") as file:
                labels = [(int(row["id"][1:]), row["label"]) for row in csv.DictReader(file)]
            right = np.mean([label == f"c{number // 2 % CLASSES}" for number, label in labels])
            last = size == SIZES[-1]
            rows.append(
                {
                    "documents": f"{size:,}",
                    "method": method,
                    "load": str(load),
                    "classify": str(classify),
                    "accuracy": f"{right:.3f}",
                    "growth": f"{growth:.2f}x ({verdict_at_most(growth, 1.5, 'x')})"
                    if last
                    else "",
                    "memory": verdict_at_most(peak, 8, " GB") if last else "",
                }
            )
    return rows


def _shapes(scratch: Path) -> list[dict[str, str]]:
    long = generate(scratch / "long", 10_000)
    words = " ".join(f"w{n}" for n in np.random.default_rng(0).zipf(1.1, 1_000_000) % 500_000)
    (long / "long.csv").write_text(f"id,text,label\nlong,{words},\nknown,{words},c1\n")
    cases = {
        "two documents of 1,000,000 words, among 10,000": _measured(long, METHODS),
        "a hub of 100,000 links": _measured(
            generate(scratch / "hub", 100_001, hub=100_000), METHODS
        ),
        "1,000 classes, 50,000 documents": _measured(
            generate(scratch / "many", 50_000, 1_000), METHODS
        ),
        "degree 3, 100,000 documents": _measured(
            generate(scratch / "deep", 100_000), ["rules"], "--set", "degree=3"
        ),
    }
    columns = "load", *METHODS
    return [
        {"case": case} | {c: str(runs.get(c, "")) for c in columns} for case, runs in cases.items()
    ]
