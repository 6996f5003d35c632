"""Seeded collections whose words and links both lean towards a document's class."""

import random
from dataclasses import replace

from evipath import Document


def papers(seed=0, count=150, classes=3, paths=("title", "body"), links=True, several=False):
    """One in five is unlabelled. Some links go both ways, and some to stubs."""
    rng = random.Random(seed)

    def words(topic):
        topics = (topic if rng.random() < 0.6 else rng.randrange(classes) for _ in range(8))
        return " ".join(f"w{each}x{rng.randrange(12)}" for each in topics)

    cited = [set() for _ in range(count)]
    for n in range(count if links else 0):
        for _ in range(rng.randrange(4)):
            other = rng.choice(range(n % classes, count, classes) if n % 7 else range(count))
            cited[n].add(f"d{other:03}")
            if rng.random() < 0.2:
                cited[other].add(f"d{n:03}")
        if rng.random() < 0.3:
            cited[n].add(f"stub{n % classes}{rng.randrange(4)}")
    documents = []
    for n in range(count):
        topics = {n % classes, rng.randrange(classes)} if several else {n % classes}
        fields = {path: " ".join(map(words, sorted(topics))) for path in paths if n % 11 != 10}
        if fields:
            fields[paths[0]] += f" only{n}"
        labels = tuple(f"c{topic}" for topic in sorted(topics)) if n % 5 != 4 else ()
        documents.append(Document(f"d{n:03}", fields, labels, tuple(sorted(cited[n]))))
    return documents


def keeping_labels(documents, ids):
    return [each if each.id in ids else replace(each, labels=()) for each in documents]


def accuracy(predictions, classes=3):
    right = [each.label == f"c{int(each.id[1:]) % classes}" for each in predictions]
    return sum(right) / len(right)
