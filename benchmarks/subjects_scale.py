"""Half a million generated documents, with ten of 200,000 classes each."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.generator import generate, subjects_of
from benchmarks.measures import report
from benchmarks.subject_tasks import megabytes
from benchmarks.subjects import (
    TOP,
    compile_kernels,
    cost_cells,
    evipath_cost,
    quality_cells,
    read_labels,
)

CORPORA = ()
DOCUMENTS, CLASSES, LABELS = 500_000, 200_000, 10


def run(corpora: Sequence[str]) -> str:
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        compile_kernels(work)
        source = generate(work / "source", DOCUMENTS, CLASSES, labels=LABELS)
        store, output = work / "store.db", work / "labels.csv"
        costs = {"load": evipath_cost("load", store, source)}
        loaded = megabytes(work.glob("store.db*"))
        costs["classify"] = evipath_cost("classify", store, "--top", TOP, "-o", output)
        added = megabytes(work.glob("store.db*")) - loaded
        ranked, given = read_labels(output, [f"d{number}" for number in range(9, DOCUMENTS, 10)])
    truth = [{f"c{c}" for c in row} for row in subjects_of(DOCUMENTS, CLASSES, LABELS)[9::10]]
    row = {"documents": f"{DOCUMENTS:,}", "classes": f"{CLASSES:,}"} | cost_cells(costs)
    return report(
        [row | {"fit, MB": f"{added:.1f}"} | quality_cells(ranked, given, truth)],
        "Each document has about 50 terms, 10 links and ten classes, most of them rare. Nine in "
        "ten are labelled; `classify` fits, and labels the others. The data are generated, so the "
        "scores show only that the answers are sane.",
    )
