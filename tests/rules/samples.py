"""Seeded random collections and settings."""

from evipath import Document, Rules
from evipath.engine.rules.settings import CRITERIA, EVIDENCE

WORDS = ["ant", "bat", "cat", "dog", "elk", "fox", "gnu", "hen", "owl", "pig", "rat", "yak"]


def some(random, choices, most):
    return tuple(random.sample(choices, random.randint(1, most)))


def random_documents(random, count, words=3, links=3):
    """Some have no label or two; some links end outside the collection."""
    ids = [f"d{number}" for number in range(count)]
    paths = random.choice([["title"], ["title", "body"], ["title", "body"]])
    return [
        Document(
            id,
            {
                path: " ".join(random.choices(WORDS, k=random.randint(1, words)))
                for path in some(random, paths, len(paths))
            },
            tuple(random.sample("ABC", random.choice([0, 1, 1, 1, 1, 2]) if place > 1 else 1)),
            tuple(
                end
                for end in random.sample([*ids, "x1", "x2"], random.randint(0, links))
                if end != id
            ),
        )
        for place, id in enumerate(ids)
    ]


def random_rules(random, **fixed):
    settings = {
        "k": random.choice([1, 2, 3, 5, 10, 40]),
        "evidence": some(random, EVIDENCE, 5),
        "criteria": some(random, CRITERIA, 4),
        "min_confidence": random.choice([0, 0.3, 0.5, 0.75, 1]),
        "min_weighted_confidence": random.choice([0, 0.5, 0.7, 1]),
        "min_two_way_confidence": random.choice([0, 0.1, 0.25]),
        "min_jaccard": random.choice([0, 0.2, 0.25]),
        "min_support": random.choice([0, 0, 0.1, 0.2]),
        "min_documents": random.choice([1, 1, 2, 3]),
        "smoothing": random.choice([0, 0.5, 1, 3]),
        "drop_redundant": random.random() < 0.5,
        "degree": random.randint(0, 3),
        "forward_when_needed": random.random() < 0.5,
        "hub": random.choice([1, 2, 200]),
        "max_size": random.randint(1, 3),
        "cache_size": random.choice([0, 3, 1000]),
        "budget": 10**6,
    }
    return Rules(**settings | fixed)
