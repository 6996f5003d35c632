"""Seeded random trees, and SCANB written plainly from its equations."""

import random
from collections import Counter
from math import log, sqrt

import numpy as np
from scipy.special import expit, softmax

from evipath import Document

CLASSES = ("a", "b", "c")
TEXT_PATHS = ("R/HEAD", "R/BODY", "R/BODY/P", "R/BODY/P/EM", "R/NOTE")
ATTRIBUTE = "R/BODY/@kind"
FIXED = ("flat", "split", "vocabulary", "root")


def forest(seed, several=False, count=36, paths=(*TEXT_PATHS, ATTRIBUTE)):
    """Every sixth document is unlabelled. The analyser leaves these words as they are."""
    rng = random.Random(seed)
    documents = []
    for number in range(count):
        labels = {CLASSES[number % 3], rng.choice(CLASSES)} if several else {CLASSES[number % 3]}
        words = [f"w{word}" for word in range(12)]
        words += [f"w{3 * CLASSES.index(label) + n}" for label in sorted(labels) for n in (0, 1)]
        fields = {
            path: rng.choice("xyz")
            if path == ATTRIBUTE
            else " ".join(rng.choices(words, k=rng.randint(1, 7)))
            for path in rng.sample(paths, rng.randint(1, len(paths)))
        }
        elements = {above: rng.randint(1, 3) for path in fields for above in lineage(path)}
        given = () if number % 6 == 5 else tuple(sorted(labels))
        documents.append(Document(f"d{number:03}", fields, given, elements=elements))
    return documents


def parent(path):
    return path.rpartition("/")[0]


def lineage(path):
    return [path, *lineage(parent(path))] if path else []


def twin_confidences(documents, document, scanb):
    """`document` is one of `documents`, and is no part of the training."""
    training = [each for each in documents if each.labels and each.id != document.id]
    several = any(len(each.labels) > 1 for each in documents)

    def joint(members):
        return log(len(members)) + _likelihood(documents, training, members, document, scanb)

    scores = []
    for label in CLASSES:
        rest = joint([each for each in training if label not in each.labels]) if several else 0
        scores.append(joint([each for each in training if label in each.labels]) - rest)
    return expit(scores) if several else softmax(np.array(scores))


def _words(document, path):
    words = document.fields.get(path, "").split()
    return [f"{path}={word}" for word in words] if "@" in path else words


def _likelihood(documents, training, members, document, scanb):
    def log_probability(unit, seen, size):
        return log((seen[unit] + scanb.smoothing) / (seen.total() + scanb.smoothing * size))

    def bag(among, paths):
        return Counter(word for each in among for path in paths for word in _words(each, path))

    def weight(path):
        return np.prod([dict(scanb.weights).get(above, 1) for above in lineage(path)])

    every_path = {path for each in documents for path in each.elements}
    total = 0.0
    if scanb.weighting == "flat":
        seen = bag(members, [path for path in every_path if "@" not in path])
        size = len(bag(documents, every_path))
        words = bag([document], [path for path in every_path if "@" not in path])
        return sum(log_probability(word, seen, size) for word in words.elements())
    for path in document.fields:
        known = [above for above in lineage(path) if bag(training, [above])]
        if not known or ("@" in path and not scanb.attributes):
            continue
        words = _words(document, path)
        factor = {
            "split": 1,
            "root": 1 / sqrt(len(words)),
            "vocabulary": len(bag(documents, [path])) / len(words),
        }[scanb.weighting]
        seen, size = bag(members, known[:1]), len(bag(documents, known[:1]))
        total += weight(path) * factor * sum(log_probability(word, seen, size) for word in words)
    for path, count in document.elements.items():
        if scanb.structure and "@" not in path:
            siblings = [p for p in every_path if parent(p) == parent(path) and "@" not in p]
            seen = Counter({p: sum(each.elements.get(p, 0) for each in members) for p in siblings})
            total += weight(path) * count * log_probability(path, seen, len(siblings))
    return total
