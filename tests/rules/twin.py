"""`rules` by brute force, with sets and fractions. It has no budget and no limit on items.

Texts must be words that the analyser leaves as they are.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

CRITERIA = ("confidence", "weighted_confidence", "two_way_confidence", "jaccard")
KINDS = ("term", "feature", "path", "out", "in", "near")


class Rule(NamedTuple):
    eset: frozenset
    label: str
    count: int
    cover: int
    measures: dict
    order: tuple


class Answer(NamedTuple):
    rules: list
    """Sorted rows of (class, count, cover, vote)."""
    votes: dict
    decided_by: str
    confidences: dict


def exact(number):
    return Fraction(str(number))


class Twin:
    """The collection as one of its documents sees it."""

    def __init__(self, documents, settings, id):
        self.settings, self.id = settings, id
        self.documents = {document.id: document for document in documents}
        self.links = {(each.id, end) for each in documents for end in each.references}
        self.paths = {path for each in documents for path in each.fields}
        self.labels = {each.id: each.labels for each in documents if each.labels and each.id != id}
        seen = [each for each in documents if each.id != id or not settings.eager]
        self.several = any(len(each.labels) > 1 for each in seen)
        self.sizes = Counter(label for labels in self.labels.values() for label in labels)
        self.held = {
            other: set(self.items(other, min(settings.degree, 1))) for other in self.labels
        }

    def ends(self, id, kind):
        links = self.links if kind == "out" else {link[::-1] for link in self.links}
        return sorted(end for start, end in links if start == id)

    def reached(self, id, kind, degree):
        found, frontier = [], [id]
        for _ in range(degree):
            known = len(found)
            for node in frontier:
                ends = self.ends(node, kind)
                if node == id or len(ends) <= self.settings.hub:
                    found += [end for end in ends if end != id and end not in found]
            frontier = found[known:]
        return found

    def items(self, id, degree):
        """A document's evidence, in the order that settles ties."""
        evidence, fields = self.settings.evidence, self.documents[id].fields
        text = "text" in evidence
        structure = "structure" in evidence and (len(self.paths) > 1 or not text)
        items = []
        for word in sorted({word for words in fields.values() for word in words.split()}):
            if text:
                items.append(("term", word))
            if structure:
                items += [("feature", word, p) for p in sorted(fields) if word in fields[p].split()]
        if structure:
            items += [("path", path) for path in sorted(fields)]
        for kind in ("out", "in"):
            if kind in evidence:
                items += [(kind, end) for end in self.reached(id, kind, degree)]
        if "near" in evidence and degree:
            neighbours = sorted({*self.ends(id, "out"), *self.ends(id, "in")})
            items += [("near", node) for node in [*neighbours, id]]
        return items

    def frequent(self, eset):
        """An eset's cover, and its count in each class where that is enough."""
        holders = [id for id, held in self.held.items() if held.issuperset(eset)]
        counts = Counter(label for id in holders for label in self.labels[id])
        if len(holders) < self.settings.min_documents:
            return len(holders), {}
        least = exact(self.settings.min_support) * len(self.labels)
        return len(holders), {label: count for label, count in counts.items() if count >= least}

    def measures(self, label, count, cover):
        members, total = self.sizes[label], len(self.labels)
        smoothing = exact(self.settings.smoothing)
        recall = Fraction(count, members)
        elsewhere = Fraction(cover - count, total - members) if total > members else 0
        values = (
            (count + smoothing * Fraction(members, total)) / (cover + smoothing),
            recall / (recall + elsewhere),
            Fraction(count, cover) * recall,
            Fraction(count, cover + members - count),
        )
        named = zip(CRITERIA, values, strict=True)
        return {name: value for name, value in named if name in self.settings.criteria}

    def promise(self, item):
        cover, counts = self.frequent([item])
        return Fraction(max(counts.values(), default=0), cover + 1)

    def induce(self, items, k=None):
        promising = sorted(filter(self.promise, items), key=self.promise, reverse=True)
        kept = []
        for size in range(1, self.settings.max_size + 1):
            level = []
            for place, eset in enumerate(combinations(items if size == 1 else promising, size)):
                cover, counts = self.frequent(eset)
                for label, count in counts.items():
                    measures = self.measures(label, count, cover)
                    rule = Rule(frozenset(eset), label, count, cover, measures, (size, place))
                    if self.is_strong(rule) and not self.is_redundant(rule, kept):
                        level.append(rule)
            kept = (kept + sorted(level, key=best_first))[:k]
            if len(kept) == k:
                break
        return kept

    def is_strong(self, rule):
        return all(
            value >= exact(getattr(self.settings, f"min_{name}"))
            for name, value in rule.measures.items()
        )

    def is_redundant(self, rule, shorter):
        return self.settings.drop_redundant and any(
            other.label == rule.label and other.eset < rule.eset for other in shorter
        )

    def lazy_rules(self):
        settings = self.settings
        first = min(1, settings.degree) if settings.forward_when_needed else settings.degree
        for degree in range(first, settings.degree + 1):
            rules = self.induce(self.items(self.id, degree), settings.k)
            if len(rules) == settings.k:
                break
        return rules

    def eager_rules(self, items):
        everything = set().union(*self.held.values())
        mined = self.induce(sorted(everything, key=lambda item: (KINDS.index(item[0]), item)))
        # Its own links are no rule that could be mined before the document is seen.
        items = items - {("near", self.id)}
        return sorted((r for r in mined if r.eset <= items), key=best_first)[: self.settings.k]

    def answer(self):
        items = set(self.items(self.id, self.settings.degree))
        rules = self.eager_rules(items) if self.settings.eager else self.lazy_rules()
        rows = sorted((rule.label, rule.count, rule.cover, vote(rule, rules)) for rule in rules)
        votes = Counter()
        for label, _, _, ranks in rows:
            votes[label] += ranks
        projection = []
        if not rules and not self.settings.eager:
            projection = [id for id, held in self.held.items() if held & items]
            votes.update(label for id in projection for label in self.labels[id])
        half = Fraction(1, 2)

        def cast(label):
            if not self.several:
                return votes.total()
            if not rules:
                return len(projection)
            silent = {r.eset for r in rules} - {r.eset for r in rules if r.label == label}
            highest = [max(vote(r, rules) for r in rules if r.eset == eset) for eset in silent]
            return votes[label] + half * sum(highest)

        confidences = {
            label: (votes[label] + half * size / (len(self.labels) + 1)) / (cast(label) + half)
            for label, size in self.sizes.items()
        }
        decided_by = "rules" if rules else "projection" if votes else "majority"
        return Answer(rows, dict(votes), decided_by, confidences)


def best_first(rule):
    # The engine adds the measures as floats, so sums that are equal only as fractions are no tie.
    merit = 0.0
    for value in rule.measures.values():
        merit += float(value)
    return -merit, -rule.count, rule.order, rule.label


def vote(rule, rules):
    total = 0
    for name, value in rule.measures.items():
        ranking = sorted((other.measures[name], other.count) for other in rules)
        places = [place for place, key in enumerate(ranking, 1) if key == (value, rule.count)]
        total += Fraction(sum(places), len(places))
    return total
