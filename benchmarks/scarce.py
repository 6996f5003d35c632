"""`fused` with no labels or few: beside four simple peers, with `suggest`, and among strangers."""

import sys
import warnings
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

import evipath
from benchmarks import corpora as known
from benchmarks.measures import report
from benchmarks.scarce_peers import Peers
from evipath import Collection, Fused
from evipath.engine.evaluation import HeldOut, calibration_error
from evipath.engine.graph import Graph, Training
from evipath.queries import lookup

CORPORA = ("cora", "citeseer", "pubmed", "m10", "webkb", "debian")
LABELS, DRAWS = (1, 3, 10, 20), range(5)
WITH_ENCODER = ("m10",)
UNSEEN = ("cora", "citeseer", "m10")
Row = dict[str, str]


def run(corpora: Sequence[str]) -> str:
    warnings.simplefilter("ignore")
    accuracy, others = [], []
    for name in corpora:
        print(f"Measuring {name}", file=sys.stderr)
        with known.loaded(name) as collection:
            graph, training = collection.workspace.snapshot(known.CORPORA[name].classes)
            row, errors = _beside_peers(name, collection, Peers(graph))
            accuracy.append(row)
            others.append(
                {"corpus": name} | errors | _other_jobs(name, collection, graph, training)
            )
            if name in WITH_ENCODER:
                collection.embed()
                vectors = collection.workspace.snapshot(None, Fused())[0].vectors.rows
                peers = Peers(graph, np.hsplit(vectors[graph.is_document], 2)[0].astype(np.float32))
                accuracy.append(
                    _beside_peers(name, collection, peers)[0] | {"corpus": f"{name}, encoder"}
                )
    tables = [
        report(
            accuracy,
            "Accuracy, %, of `fused` / the best of four peers (benchmarks/scarce_peers.py), by "
            "labels a class. Draw s, of five, labels the first documents of each class in the "
            "order of crc32(s:id), and tests on all others.",
            False,
        ),
        report(
            others,
            "*Suggested*: five labels a class from `suggest`, in rounds of five, starting with "
            "none; beside twice as many drawn at random. *Unseen*: two classes have no label and "
            "the others 20; how well confidence tells their documents apart, over five pairs.",
            "m10" not in corpora,
        ),
    ]
    return "\n\n".join([*tables, *([_strangers()] if "m10" in corpora else [])])


def drawn(graph: Graph, training: Training, count: int, draw: int) -> np.ndarray:
    rows = training.rows
    rows = rows[np.argsort([zlib.crc32(f"{draw}:{graph.ids[row]}".encode()) for row in rows])]
    return np.unique(np.concatenate([rows[of][:count] for of in training.truth(rows).T]))


def tested(graph: Graph, training: Training, shown: np.ndarray) -> HeldOut:
    rest = np.setdiff1d(training.rows, shown)
    confidences = Fused().fit(graph, training.only(shown)).confidences(graph.queries(rest))
    return HeldOut(rest, confidences, training.truth(rest))


def accuracy_of(held_out: HeldOut) -> float:
    best = held_out.confidences.argmax(axis=1)
    return 100 * float(held_out.truth[np.arange(len(best)), best].mean())


def _beside_peers(name: str, collection: Collection, peers: Peers) -> tuple[Row, Row]:
    graph, training = collection.workspace.snapshot(None, Fused())
    classes = training.truth(peers.documents).argmax(axis=1)
    row, errors = {"corpus": name, "names alone": _names_alone(name, collection, peers)}, {}
    for count in LABELS:
        ours, theirs, error = [], [], []
        for draw in DRAWS:
            shown = drawn(graph, training, count, draw)
            held_out = tested(graph, training, shown)
            given, rest = (peers.documents.searchsorted(of) for of in (shown, held_out.rows))
            found = peers.from_labels(given, classes[given])
            theirs.append([100 * (each == classes)[rest].mean() for each in found])
            ours.append(accuracy_of(held_out))
            error.append(calibration_error(held_out))
        row[str(count)] = f"{np.mean(ours):.1f} / {np.mean(theirs, axis=0).max():.1f}"
        if count >= 10:
            errors[f"calibration error, {count}"] = f"{np.mean(error):.3f}"
    return row, errors


def _names_alone(name: str, collection: Collection, peers: Peers) -> str:
    vocabulary = known.data_root() / "corpora" / "vocabularies" / f"{name}.tsv"
    if not vocabulary.exists():
        return ""
    collection.load(vocabulary=vocabulary)
    graph, training = collection.workspace.snapshot(None, Fused())
    collection.undo()
    names = training.names
    if graph.vectors:
        own, named = (
            np.hsplit(of.astype(float), 2)[0]
            for of in (graph.vectors.rows[peers.documents], names.vectors)
        )
        cosines = normalize(own - own.mean(axis=0)) @ normalize(named - named.mean(axis=0)).T
        matches = np.eye(len(named))[cosines.argmax(axis=1)]
    else:
        matches = peers.words @ np.array([np.isin(graph.terms, [*of]) for of in names.terms]).T
    truth = training.truth(peers.documents).argmax(axis=1)
    best = max(100 * (each == truth).mean() for each in peers.from_matches(matches))
    return f"{accuracy_of(tested(graph, training, training.rows[:0])):.1f} / {best:.1f}"


def _other_jobs(name: str, collection: Collection, graph: Graph, training: Training) -> Row:
    count = 5 * len(training.classes)
    lots = (np.random.default_rng(s).choice(training.rows, 2 * count, replace=False) for s in DRAWS)
    at_random = np.mean([accuracy_of(tested(graph, training, rows)) for rows in lots])
    chosen = np.array([graph.row(id) for id in suggested(collection, count)])
    areas = list(unseen(graph, training)) if name in UNSEEN else []
    ours = accuracy_of(tested(graph, training, chosen))
    return {
        "suggested / random": f"{ours:.1f} / {at_random:.1f}",
        "unseen, AUROC": f"{np.mean(areas):.3f}" if areas else "",
    }


def suggested(collection: Collection, count: int) -> Iterator[str]:
    documents = {each.id: each for each in lookup.labelled_documents(collection.store)}
    with TemporaryDirectory() as scratch, evipath.open(Path(scratch, "blank")) as blank:
        bare = [
            replace(each, labels=(), records=(), references=None) for each in documents.values()
        ]
        blank.load(bare, links=list(lookup.links(collection.store)))
        for _ in range(0, count, 5):
            for each in blank.suggest(5).candidates:
                blank.label(each.id, *documents[each.id].labels)
                yield each.id


def unseen(graph: Graph, training: Training) -> Iterator[float]:
    for draw in DRAWS:
        hidden = np.random.default_rng(draw).choice(len(training.classes), 2, replace=False)
        shown = drawn(graph, training, 20, draw)
        found = tested(graph, training, shown[~training.truth(shown)[:, hidden].any(axis=1)])
        yield roc_auc_score(~found.truth[:, hidden].any(axis=1), found.confidences.max(axis=1))


def _strangers() -> str:
    with known.loaded("m10") as m10, known.loaded("debian") as debian:
        papers, packages = (lookup.labelled_documents(each.store) for each in (m10, debian))
    cases = {
        "m10: four disciplines, and social science": (
            papers,
            ("class_0", "class_3", "class_4", "class_8"),
            ("class_9",),
            papers,
        ),
        "debian: four sections, and m10's titles": (
            packages,
            ("fonts", "games", "mail", "sound"),
            None,
            papers,
        ),
    }
    rows = []
    for case, (own, classes, foreign, others) in cases.items():
        members = [[d for d in own if d.labels == (label,)][:500] for label in classes]
        strange = [d for d in others if foreign is None or d.labels == foreign][:500]
        documents = [
            evipath.Document(
                prefix + d.id, {"text": " ".join(d.fields.values())}, d.labels * (at < shown)
            )
            for prefix, shown, some in [
                *(("own ", 50, of) for of in members),
                ("foreign ", 0, strange),
            ]
            for at, d in enumerate(some)
        ]
        with TemporaryDirectory() as scratch, evipath.open(Path(scratch, "mixed")) as mixed:
            mixed.load(documents)
            found = mixed.classify(precision=0.9)
        shares = {}
        for kind in "own", "foreign":
            given = [bool(each.labels) for each in found if each.id.startswith(kind)]
            shares[f"{kind} labelled"] = f"{np.mean(given):.1%}"
        rows.append({"text alone": case} | shares)
    return report(rows, "50 labels a class, 500 foreign documents, and `--precision 0.9`.")
