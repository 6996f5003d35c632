"""A process that loads, relabels and fits in turn, and says what it begins and what is done."""

import itertools
import random
import sys

import evipath
from evipath import Document

BATCH = 40
PHASES = "load", "label", "fit"


def batch(step):
    rng = random.Random(step)
    return [
        Document(
            f"{step}-{n}",
            {
                "title": f"kind{n % 3} step{step}",
                "body": " ".join(f"w{rng.randrange(300)}" for _ in range(30)),
            },
            labels=(f"c{n % 3}",) if n % 4 else (),
            references=(f"{step}-{(n + 3) % BATCH}", f"outside{n % 5}"),
            title=f"kind{n % 3} step{step}",
        )
        for n in range(BATCH)
    ]


def write(collection, steps):
    for step in steps:
        work = (
            lambda step=step: collection.load(batch(step)),
            lambda step=step: collection.label(f"{step}-1", "c2"),
            lambda step=step: collection.classify(f"{step}-0", refit=True),
        )
        for phase, do in zip(PHASES, work, strict=True):
            print("begin", phase, step, flush=True)
            do()
            print("done", phase, step, flush=True)


if __name__ == "__main__":
    first, count, store, *named = sys.argv[1:]
    collection = evipath.open(store, collection=named[1] if named else None)
    write(collection, itertools.islice(itertools.count(int(first)), int(count)))
