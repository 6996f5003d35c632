"""Screen systematic reviews beside ASReview's model, and simulate the stopping rule."""

import time
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np

import evipath
from benchmarks.corpora import folder
from benchmarks.measures import report
from evipath.engine.screening.ranker import scores
from evipath.engine.screening.stopping import p_value
from evipath.verbs.screening import state_of

CORPORA = ("reviews",)
DRAWS, STOPPING_DRAWS = 3, 20
RECALL = CONFIDENCE = 0.95

Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the rows read and whether each is included, to a score for every row."""


def asreview(texts: Sequence[str]) -> Scorer:
    """The settings of ELAS u4, ASReview's default model."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95).fit_transform(texts)

    def score(read: np.ndarray, hits: np.ndarray) -> np.ndarray:
        weights = np.where(hits, 1, hits.sum() / (9.8 * (~hits).sum()))
        model = LinearSVC(C=0.11, random_state=0).fit(words[read], hits, weights / weights.mean())
        return model.decision_function(words)

    return score


def first_two(ids: Sequence[str], truth: np.ndarray, draw: int) -> np.ndarray:
    order = np.argsort([zlib.crc32(f"{draw}:{id}".encode()) for id in ids], kind="stable")
    return np.array([order[truth[order]][0], order[~truth[order]][0]])


def batch_after(read: int) -> int:
    return max(5, read // 10)


def screened(score: Scorer, truth: np.ndarray, read: np.ndarray, whole: bool = False) -> np.ndarray:
    """The rows in the order of reading, until all included ones are found, or to the end."""
    while len(read) < len(truth) and (whole or truth[read].sum() < truth.sum()):
        unread = np.setdiff1d(np.arange(len(truth)), read)
        best = np.argsort(-score(read, truth[read])[unread], kind="stable")
        read = np.append(read, unread[best[: batch_after(len(read))]])
    return read


def loss(truth: np.ndarray, read: np.ndarray) -> float:
    """The % of excluded papers read before an average included one, after the first two."""
    hits = truth[read[2:]]
    return float(100 * np.cumsum(~hits)[hits].mean() / (~truth).sum())


def stopped_at(hits: np.ndarray) -> int:
    """How many are read when the rule, asked after each batch, first says to stop."""
    read = 2
    while read < len(hits) and p_value(hits[:read], len(hits) - read, RECALL) >= 1 - CONFIDENCE:
        read += batch_after(read)
    return min(read, len(hits))


def through_the_interface(review: Path, ids: list[str], truth: np.ndarray) -> tuple[float, float]:
    """The loss of draw 0 by `load`, `label` and `suggest`, and the CPU seconds of a `suggest`."""
    import pandas as pd

    with TemporaryDirectory() as scratch, evipath.open(Path(scratch, "store.db")) as collection:
        table = pd.read_csv(review / "documents.csv.gz", dtype=str, keep_default_na=False)
        table.drop(columns="label").to_csv(Path(scratch, "documents.csv"), index=False)
        collection.load(Path(scratch, "documents.csv"), *review.glob("links.*"))
        read, batch, seconds = [], first_two(ids, truth, 0).tolist(), []
        while truth[read].sum() < truth.sum():
            for row in batch:
                collection.label(ids[row], "include" if truth[row] else "exclude")
            read += batch
            began = time.process_time()
            listed = collection.suggest(batch_after(len(read)), find="include")
            seconds.append(time.process_time() - began)
            batch = [ids.index(each.id) for each in listed.candidates]
    return loss(truth, np.array(read)), float(np.median(seconds))


def measured(review: Path) -> dict:
    with TemporaryDirectory() as scratch, evipath.open(Path(scratch, "store.db")) as collection:
        collection.load(review)
        _, graph, space, decided = state_of(collection.workspace)
        ids, documents = list(decided), collection.store.documents()
    truth = np.array([of.labels == ("include",) for of in decided.values()])
    fields = [documents[id].fields or {} for id in ids]
    peer = asreview([f"{of.get('title', '')} {of.get('abstract', '')}" for of in fields])

    def ours(read: np.ndarray, hits: np.ndarray) -> np.ndarray:
        return scores(space, np.sort(read[hits]), np.sort(read[~hits]))

    starts = [first_two(ids, truth, draw) for draw in range(STOPPING_DRAWS)]
    orders = [screened(ours, truth, start, whole=True) for start in starts]
    stops = [order[: stopped_at(truth[order])] for order in orders]
    return {
        "papers": len(ids),
        "included": int(truth.sum()),
        "references": bool(len(graph.cites.items)),
        "peer": np.mean([loss(truth, screened(peer, truth, start)) for start in starts[:DRAWS]]),
        "ours": np.mean([loss(truth, order) for order in orders[:DRAWS]]),
        "recalls": np.array([truth[read].sum() / truth.sum() for read in stops]),
        "saved": np.mean([1 - len(read) / len(ids) for read in stops]),
        "inner": loss(truth, orders[0]),
        "interface": through_the_interface(review, ids, truth),
    }


def run(corpora: Sequence[str]) -> str:
    """The reviews are its only corpus, whichever are asked for."""
    reviews = {path.name: measured(path) for path in sorted(folder("reviews").iterdir())}
    rows = [
        {
            "review": name.replace("_", " "),
            "papers": f"{of['papers']:,}",
            "included": f"{of['included']}",
            "references": "yes" if of["references"] else "no",
            "loss, ASReview's model": f"{of['peer']:.2f}",
            "loss, evipath": f"{of['ours']:.2f}",
            "ratio": f"{of['ours'] / of['peer']:.2f}",
            "lowest recall at the stop": f"{of['recalls'].min():.1%}",
            "reading saved": f"{of['saved']:.0%}",
        }
        for name, of in reviews.items()
    ]
    results = list(reviews.values())
    linked, unlinked = (
        geometric_mean(of["ours"] / of["peer"] for of in results if of["references"] == has)
        for has in (True, False)
    )
    recalls = np.concatenate([of["recalls"] for of in results])
    gap = max(abs(of["interface"][0] - of["inner"]) for of in results)
    return report(
        rows,
        f"The geometric mean of the ratio is {linked:.2f} with references and {unlinked:.2f} "
        "without. Each run starts from one included and one excluded paper, and then reads the "
        "max(5, read // 10) papers ranked first, again and again. Loss is the % of the excluded "
        f"papers read before an average included one, as the mean of {DRAWS} draws. The peer has "
        "the settings of ASReview's default model, ELAS u4. evipath's one set of settings was "
        "chosen on these reviews, with other draws.\n\n"
        f"Asked after each batch for {RECALL:.0%} recall at {CONFIDENCE:.0%} confidence, the "
        f"stopping rule reached that recall in {(recalls >= RECALL).sum()} of {len(recalls)} runs "
        f"({STOPPING_DRAWS} draws a review), and left "
        f"{np.mean([of['saved'] for of in results]):.0%} of the papers unread on average.\n\n"
        "Draw 0 of each review was also run through `load`, `label` and `suggest(find=...)`. Its "
        f"loss differed by at most {gap:.3f}, and the median `suggest` took at most "
        f"{1000 * max(of['interface'][1] for of in results):.0f} ms of CPU time.",
    )
