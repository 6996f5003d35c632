"""The account of one document's margin, by its words, links and similar documents."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from evipath.engine import design
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Clue, Item, Step
from evipath.engine.sums import Contrast
from evipath.support.lists import Lists

Link = Literal["cites", "cited by", "resembles"]
SIMILAR_LISTED = 3
LINKS: tuple[Link, Link] = ("cites", "cited by")
Namer = Callable[[Contrast, int, float], Clue]


class Ledger:
    """Every item's contribution. What is found in one word, or one linked document, is one item."""

    def __init__(self, graph: Graph, training: Training, query: Queries):
        self.graph, self.training, self.query = graph, training, query
        self.totals: dict[str, float] = {}
        self.constant = 0.0
        """What the linear models give every document."""
        self.direction: np.ndarray | None = None
        """In which the document's own vector adds to the margin."""
        self.words = np.zeros(len(query.features.items))
        self.links = np.zeros(len(query.cites.items) + len(query.cited_by.items))
        self._counts = np.zeros(2)  # how many it cites, and its being linked
        self._similar: dict[int, list[float]] = {}
        self.accounts: list[tuple[np.ndarray, Namer]] = [
            (self.words, self._word),
            (self.links, self._link),
            (self._counts, self._count),
        ]

    def strongest(self, contrast: Contrast) -> list[Clue]:
        """And the most similar documents, however little they weigh."""
        similar = np.array([lead for _, lead in self._similar.values()])
        accounts = [*self.accounts, (similar, self._resembled)]
        leads = np.concatenate([leads for leads, _ in accounts])
        clues, strongest = [], contrast.strongest(leads)
        nearest = range(len(leads) - len(similar), len(leads))[:SIMILAR_LISTED]
        listed = strongest + [at for at in nearest if at not in strongest]
        for at, lead in zip(listed, leads[listed].tolist(), strict=True):
            for account, namer in accounts:
                if at < len(account):
                    clues.append(namer(contrast, at, lead))
                    break
                at -= len(account)
        return clues

    def enter_row(self, row: Lists, leads: np.ndarray) -> np.ndarray:
        """Share out what each entry of its row of the design adds. Returns the sums by block."""
        layout, query = design.design_of(self.graph), self.query
        sources = layout.sources[row.items]
        blocks = layout.firsts.searchsorted(sources, "right") - 1
        numbers = sources - layout.firsts[blocks]
        sums = np.bincount(blocks, leads, design.CONSTANT + 1)
        self.constant += float(sums[design.CONSTANT])
        self._counts[0] += sums[design.DEGREE]

        # A row holds its blocks of words first. A term's part is spread over its paths by count.
        in_path, flat = (blocks < design.TERM).sum(), (blocks < design.CITES).sum()
        features, counts = query.features.items, query.features.values
        self.words[features.searchsorted(numbers[:in_path])] += leads[:in_path]
        if flat > in_path:
            terms = self.graph.feature_terms[features]
            first = terms.searchsorted(terms)
            by_term = np.zeros(len(terms))
            by_term[terms.searchsorted(numbers[in_path:flat])] = leads[in_path:flat]
            self.words += by_term[first] * counts / np.bincount(first, counts)[first]
        if len(self.links):
            ends = (blocks >= design.CITES) & (blocks <= design.NEAR)
            own = ends & (numbers == query.rows[0])
            self._counts[1] += leads[own].sum()
            ends &= ~own
            self.add_to_links(numbers[ends], blocks[ends] == design.CITED_BY, leads[ends])
        return sums

    def enter_similar(self, rows: np.ndarray, cosines: np.ndarray, leads: np.ndarray) -> None:
        """The nearest first. A document that two channels find similar is one item."""
        for row, cosine, lead in zip(rows.tolist(), cosines.tolist(), leads.tolist(), strict=True):
            self._similar.setdefault(row, [cosine, 0.0])[1] += lead
        self.totals["similar documents"] = self.totals.get("similar documents", 0) + float(
            leads.sum()
        )

    def add_direction(self, direction: np.ndarray) -> None:
        self.direction = direction if self.direction is None else self.direction + direction

    def add_to_links(self, ends: np.ndarray, backward: np.ndarray, leads: np.ndarray) -> None:
        """An end counts as cited unless it is `backward`, or is not cited."""
        cited, citing = self.query.cites.items, self.query.cited_by.items
        places = cited.searchsorted(ends)
        backward = backward | (np.append(cited, -1)[places] != ends)
        places[backward] = len(cited) + citing.searchsorted(ends[backward])
        self.links += np.bincount(places, leads, len(self.links))

    def _word(self, contrast: Contrast, at: int, lead: float) -> Clue:
        graph, feature = self.graph, self.query.features.items[at]
        term, path = graph.feature_terms[feature], graph.feature_paths[feature]
        return contrast.clue([Item("term", graph.terms[term], graph.paths[path])], lead, {})

    def _link(self, contrast: Contrast, at: int, lead: float) -> Clue:
        cited = self.query.cites.items
        end = cited[at] if at < len(cited) else self.query.cited_by.items[at - len(cited)]
        return self.document(contrast, ((LINKS[at >= len(cited)], end),), lead)

    def _count(self, contrast: Contrast, at: int, lead: float) -> Clue:
        texts = f"cites {len(self.query.cites.items):,} in all", "its own links"
        return contrast.clue([], lead, {"text": texts[at]}, "links")

    def _resembled(self, contrast: Contrast, at: int, lead: float) -> Clue:
        row, (cosine, _) = list(self._similar.items())[at]
        clue = self.document(contrast, (("resembles", row),), lead)
        clue.kind, clue.details["similarity"] = "similar", cosine
        return clue

    def document(
        self, contrast: Contrast, route: tuple[tuple[Link, Any], ...], lead: float
    ) -> Clue:
        training = self.training
        steps = tuple(Step(link, self.graph.ids[row]) for link, row in route)
        labels = [training.classes[label] for label in training.labels.row(route[-1][1]).tolist()]
        item = Item("document", steps[-1].id, role=steps[-1].link, route=steps)
        return contrast.clue([item], lead, {"labelled": labels})
