"""From files to term counts, beside lxml and CountVectorizer with the same stemming."""

import sys
from collections.abc import Sequence

from benchmarks.corpora import CORPORA as RECIPES
from benchmarks.corpora import folder
from benchmarks.measures import RUNS, report, side_by_side, verdict
from evipath import InputError
from evipath.loaders import LoadOptions, read
from evipath.text.analyser import Analyser
from evipath.text.counts import count_terms

CORPORA = ("reuters", "webkb")
LEAST_SPEED_RATIO = 2.0


def run(corpora: Sequence[str]) -> str:
    if others := [name for name in corpora if name not in CORPORA]:
        raise InputError(f"counting runs on {' and '.join(CORPORA)}, not on {others[0]}")
    return report(
        [_compared(name) for name in corpora],
        f"Wall time from the packed files to counts in memory: the median of {RUNS} warm runs. "
        "Both have the same stemmer and stop words, and stem each distinct word once. The peer "
        "has one thread and counts flat text; evipath counts by path and, on WebKB, also resolves "
        "links and counts the words of URLs and in-links.",
    )


def _compared(name: str) -> dict[str, str]:
    from benchmarks import counting_peer

    print(f"Measuring {name}", file=sys.stderr)

    def with_evipath() -> int:
        corpus = read([folder(name)], LoadOptions(**RECIPES[name].options))
        return int(count_terms(corpus.documents, Analyser()).contains[:, 3].sum())

    def with_peer() -> int:
        texts = counting_peer.READERS[name](folder(name))
        return int(counting_peer.count(texts, Analyser().stop_words).sum())

    ours, theirs = side_by_side(with_evipath, with_peer)
    ratio = theirs.seconds / ours.seconds
    return {
        "corpus": name,
        "evipath, words": f"{ours.score:,}",
        "peer, words": f"{theirs.score:,}",
        "evipath, s": f"{ours.seconds:.2f}",
        "lxml + CountVectorizer, s": f"{theirs.seconds:.2f}",
        "ratio": f"{ratio:.2f}x",
        "speed target": verdict(ratio, LEAST_SPEED_RATIO, "x"),
    }
