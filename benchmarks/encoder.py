"""`fused` with the sentence encoder, beside peers with its model. It needs the `peers` extra."""

import sys
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack
from sklearn.preprocessing import normalize

from benchmarks import corpora as known
from benchmarks.measures import report, side_by_side, verdict
from benchmarks.peers import linear_svc, tfidf, words
from evipath import Collection, Fused
from evipath.encoder.model import MOST_TOKENS, text_of
from evipath.engine.evaluation import HeldOut, calibration_error, cross_validate, f1_scores, splits
from evipath.engine.fused.settings import CHANNELS
from evipath.engine.graph import Graph

CORPORA = ("m10", "debian", "webkb", "cora", "citeseer", "pubmed", "reuters")
WITH_PEER = CORPORA[:3]
# Another build of the peer, with the full-precision model: with many labels, and with few.
MEASURED_APART = {"m10": (90.3, 84.6), "debian": (88.8, 82.5)}
WITHOUT = Fused(tuple(name for name in CHANNELS if name != "encoder"))
CHARACTERS_TIMED = 100_000
# With more labels than this, the peer takes minutes for each fold.
MOST_FOR_ALL_FOLDS = 50_000


def run(corpora: Sequence[str]) -> str:
    accuracy, speed = [], []
    for name in corpora:
        print(f"Measuring {name}", file=sys.stderr)
        with known.loaded(name, keep=True) as collection:
            collection.embed()
            accuracy += [_accuracy(name, collection, few) for few in (False, True)]
            if name in WITH_PEER:
                speed.append({"corpus": name} | _speed(collection))
    return "\n\n".join(
        [
            report(
                accuracy,
                "Micro-F1, %. The peer is LinearSVC on words, fields, link ends, the same vectors, "
                "and those averaged over two hops. The target is 0.5 above it, and elsewhere a "
                "loss of at most 0.3. Another build of that peer, measured apart, did better. "
                "EVIPATH_STORES names a folder that keeps the vectors.",
                with_hardware=False,
            ),
            report(speed, "The same sample of texts, cut at 256 tokens.") if speed else "",
        ]
    )


def _accuracy(name: str, collection: Collection, few: bool) -> dict[str, str]:
    graph, training = collection.workspace.snapshot(known.CORPORA[name].classes, Fused())
    parts = splits(graph, training, few=few)
    runs = [cross_validate(method, graph, training, parts) for method in (Fused(), WITHOUT)]
    ours, without = (100 * f1_scores(each, training.classes)[0] for each in runs)
    peer, compared, folds = 0.0, ours, ""
    if name in WITH_PEER:
        most = 2 if len(parts[0].train) > MOST_FOR_ALL_FOLDS else len(parts)
        matrix = _peer_features(graph)
        peer = 100 * linear_svc(matrix, graph, training, few_labels=few, most_folds=most)
        tested = sum(len(split.test) for split in parts[:most])
        compared = 100 * f1_scores(HeldOut(*(of[:tested] for of in runs[0])), training.classes)[0]
        folds = f" (on {most} folds, where ours is {compared:.2f})" * (most < len(parts))
    apart = MEASURED_APART.get(name, (0, 0))[few]
    return {
        "corpus": name,
        "labels": "few" if few else "many",
        "with the encoder": f"{ours:.2f}",
        "without": f"{without:.2f}",
        "peer": f"{peer:.2f}{folds}" if peer else "",
        "target": verdict(compared, round(peer + 0.5 if peer else without - 0.3, 2)),
        "peer measured apart": f"{apart} ({verdict(ours, apart + 0.5)})" if apart else "",
        "fewer errors than the peer": f"{(compared - peer) / (100 - peer):.0%}" if peer else "",
        "calibration error, with / without": " / ".join(
            f"{calibration_error(r):.3f}" for r in runs
        ),
    }


def _peer_features(graph: Graph) -> csr_array:
    assert graph.vectors
    vectors = np.hsplit(graph.vectors.rows, 2)[0].astype(np.float32)
    cites = graph.cites.matrix(graph.size)
    links = cites + cites.T + diags_array(np.ones(graph.size))
    mean = normalize(links, "l1")
    fields = [tfidf(graph.features.matrix(len(graph.feature_terms)))] * (len(graph.paths) > 1)
    dense = csr_array(vectors), csr_array(normalize(mean @ (mean @ vectors)))
    matrix = csr_array(hstack([words(graph), *fields, tfidf(csr_array(links)), *dense]))
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrix


def _speed(collection: Collection) -> dict[str, str]:
    from sentence_transformers import SentenceTransformer

    every = [text_of(document) for document in collection.store.documents().values()]
    texts = every[:: sum(map(len, every)) // CHARACTERS_TIMED + 1]
    peer = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    peer.max_seq_length = MOST_TOKENS
    encoder = collection.workspace.encoder()
    ours, theirs = side_by_side(lambda: encoder.encode(texts), lambda: peer.encode(texts), runs=3)
    ratio = theirs.seconds / ours.seconds
    cosines = (np.hsplit(ours.score, 2)[0] * theirs.score).sum(axis=1)
    return {
        "texts a second": f"{len(texts) / ours.seconds:,.0f}",
        "sentence-transformers": f"{len(texts) / theirs.seconds:,.0f}",
        "ratio": f"{ratio:.2f}x ({verdict(ratio, 1, 'x')})",
        "median cosine between the two": f"{np.median(cosines):.3f}",
    }
