"""The whole product as users run it, beside scikit-learn."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from benchmarks import corpora as known
from benchmarks.measures import Timing, command, python, report, side_by_side, verdict_at_most
from evipath import Collection, Document
from evipath.queries import lookup

CORPORA = ("webkb", "reuters", "debian", "pubmed", "cora", "m10")
RAW = CORPORA[:3]
METHODS = "rules", "scanb", "fused"
NEW_DOCUMENTS = 200
RELABELS = 10

Row = dict[str, str]


def run(corpora: Sequence[str]) -> str:
    rows: list[Row] = []
    jobs = (
        (_raw_files, RAW),
        (_start_up, ["cora"]),
        (_one_document, ["cora", "m10", "debian"]),
        (_relabelling, ["pubmed", "debian"]),
    )
    for job, names in jobs:
        for name in filter(corpora.__contains__, names):
            print(f"Measuring {job.__name__} on {name}", file=sys.stderr)
            rows += job(name)
    return report(
        rows,
        "*Raw files to labels*: `load` into a new store and `classify --all`, two processes, "
        "beside one script of lxml or csv, TfidfVectorizer and LinearSVC, which reads no links "
        'and stores nothing. *Start-up* is beside `python -c "import sklearn.svm"`. '
        "*One new document* is "
        "`explain`, beside one `transform` and `predict`. *Relabel* is `label` and `classify`, "
        "beside fitting LinearSVC to a ready matrix.",
    )


def _row(job: str, ours: Timing, peer: Timing, most: float, each: int = 1) -> Row:
    ratio = ours.seconds / peer.seconds
    return {
        "job": job,
        "evipath": _time(ours.seconds / each),
        "peer": _time(peer.seconds / each),
        "time against it": f"{ratio:.3g}x",
        "target": verdict_at_most(ratio, most, "x"),
    }


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1e3:.2f} ms"


def _raw_files(name: str) -> Iterator[Row]:
    folder, text = known.folder(name), known.CORPORA[name].options.get("text")
    with TemporaryDirectory() as scratch:
        store, output = Path(scratch, "store"), Path(scratch, "labels.csv")
        load = command("load", store, folder, *(["--text", ",".join(text)] if text else []))

        def ours(method: str) -> None:
            store.unlink(missing_ok=True)
            load()
            command("classify", store, "--all", "-m", method, "-o", output)()

        script = python("-m", "benchmarks.labelling_peer", name, folder, Path(scratch, "peer.csv"))
        rivals = [lambda method=method: ours(method) for method in METHODS]
        peer, *timings = side_by_side(script, *rivals, runs=3)
    for method, timing in zip(METHODS, timings, strict=True):
        yield _row(f"raw files to labels, {name}, {method}", timing, peer, 1 + (method == "fused"))


def _start_up(name: str) -> Iterator[Row]:
    with known.loaded(name) as collection:
        store, id = collection.store.name, collection.ids()[0]
        jobs = {"--help": ((), 1), "info": ((store,), 1), "explain": ((store, id), 1.5)}
        rivals = [command(verb, *arguments) for verb, (arguments, _) in jobs.items()]
        peer, *timings = side_by_side(python("-c", "import sklearn.svm"), *rivals, runs=9)
    for (verb, (_, most)), timing in zip(jobs.items(), timings, strict=True):
        yield _row(f"start-up, `{verb}`, {name}", timing, peer, most)


def _text(document: Document) -> str:
    return " ".join((document.fields or {}).values())


def _one_document(name: str) -> Iterator[Row]:
    with known.loaded(name) as collection:
        documents = lookup.labelled_documents(collection.store)
        chosen = documents[:: len(documents) // NEW_DOCUMENTS][:NEW_DOCUMENTS]
        new = [
            replace(each, id="new", labels=(), references=(*collection.neighbourhood(each.id),))
            for each in chosen
        ]
        collection.delete(*(each.id for each in chosen))
        vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
        some = documents[:: len(documents) // 10_000 + 1]
        matrix = vectorizer.fit(map(_text, documents)).transform(map(_text, some))
        model = LinearSVC(C=0.3).fit(matrix, [each.labels[0] for each in some])
        peer, *timings = side_by_side(
            lambda: [model.predict(vectorizer.transform([_text(each)])) for each in new],
            *(lambda m=m: [collection.explain(each, m) for each in new] for m in METHODS),
        )
    for method, timing in zip(METHODS, timings, strict=True):
        most = 3 if method == "fused" else 1
        yield _row(f"one new document, {name}, {method}", timing, peer, most, len(new))


def _relabelling(name: str) -> Iterator[Row]:
    with known.loaded(name) as collection:
        documents = lookup.labelled_documents(collection.store)
        matrix = TfidfVectorizer(sublinear_tf=True).fit_transform(map(_text, documents))
        labels = [each.labels[0] for each in documents]
        (peer,) = side_by_side(lambda: LinearSVC(C=0.3).fit(matrix, labels), runs=1)
        turns = itertools.count()

        def relabel(collection: Collection, method: str) -> None:
            for at in itertools.islice(turns, RELABELS):
                collection.label(documents[at].id, labels[-at])
                collection.classify(documents[97 * at].id, method)

        for method in METHODS:
            (ours,) = side_by_side(lambda method=method: relabel(collection, method))
            ours = ours._replace(seconds=ours.seconds / RELABELS)
            yield _row(f"relabel, {name}, {method}", ours, peer, 1 / 20)
