"""Share one document's margin out among its words, rules and link paths."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from evipath.engine.fused import design, linear, walks
from evipath.engine.fused.channels import (
    FIRST_WALK,
    FLOOR,
    LIKELY,
    LINEAR,
    RULES,
    SCANB,
    SIMILAR,
    Channels,
    Workings,
)
from evipath.engine.fused.meanings import Likeness
from evipath.engine.graph import Queries
from evipath.engine.method import Clue, Item, Reasoning, Step
from evipath.engine.sums import Contrast

Link = Literal["cites", "cited by", "resembles"]
SIMILAR_LISTED = 3
LINKS: tuple[Link, Link] = ("cites", "cited by")
Namer = Callable[[Contrast, int, float], Clue]


class Ledger:
    """Every item's contribution. `gains` is what a unit of evidence, by channel and class, adds.

    What the channels find in the same word, or in the same linked document, is one item.
    """

    def __init__(
        self,
        channels: Channels,
        query: Queries,
        workings: Workings,
        gains: np.ndarray,
        rules: Reasoning | None,
    ):
        self.channels, self.graph, self.query = channels, channels.graph, query
        self.totals: dict[str, float] = {}
        self.constant = 0.0
        """What the linear model gives every document."""
        self.direction: np.ndarray | None = None
        """In which the document's own vector adds to the margin."""
        self._always_listed: list[int] = []
        self._words = np.zeros(len(query.features.items))
        self._links = np.zeros(len(query.cites.items) + len(query.cited_by.items))
        self._counts = np.zeros(2)  # how many it cites, and its being linked
        self._accounts: list[tuple[np.ndarray, Namer]] = [
            (self._words, self._word),
            (self._links, self._link),
            (self._counts, self._count),
        ]
        if "linear" in channels.used:
            self._enter_linear(workings, gains)
        if workings.words is not None:
            leads = channels.likelihoods(workings.words.singly()) @ gains[SCANB]
            self._words += leads
            self.totals["scanb"] = float(leads.sum())
        if rules is not None:
            self._enter_rules(rules, gains[RULES])
        if workings.votes is not None:
            self._enter_walks(workings.votes, workings.views[0], gains[FIRST_WALK:LIKELY])
        if workings.likeness is not None:
            self._enter_similar(workings.likeness, gains[SIMILAR])

    def strongest(self, contrast: Contrast) -> list[Clue]:
        leads = np.concatenate([leads for leads, _ in self._accounts])
        clues, strongest = [], contrast.strongest(leads)
        listed = strongest + [at for at in self._always_listed if at not in strongest]
        for at, lead in zip(listed, leads[listed].tolist(), strict=True):
            for account, namer in self._accounts:
                if at < len(account):
                    clues.append(namer(contrast, at, lead))
                    break
                at -= len(account)
        return clues

    def _enter_linear(self, workings: Workings, gains: np.ndarray) -> None:
        layout, row, query = self.channels.design, workings.rows, self.query
        likely = gains[LIKELY] * (workings.evidence[0, LIKELY] > 0)
        by_lane = linear.lane_gains(gains[LINEAR] + likely, workings.views[0])
        leads, sources = self.channels.shares(row, by_lane), layout.sources[row.items]
        blocks = layout.firsts.searchsorted(sources, "right") - 1
        numbers = sources - layout.firsts[blocks]
        sums = np.bincount(blocks, leads, design.CONSTANT + 1)
        self.constant = float(sums[design.CONSTANT] - FLOOR * likely.sum())
        self.totals["linear, words"] = float(sums[: design.CITES].sum())
        self.totals["linear, link ends"] = float(sums[design.CITES : design.CONSTANT].sum())
        self._counts[0] = sums[design.DEGREE]
        if self.channels.space:
            self._enter_vectors(workings, by_lane)

        # A row holds its blocks of words first. A term's part is spread over its paths by count.
        in_path, flat = (blocks < design.TERM).sum(), (blocks < design.CITES).sum()
        features, counts = query.features.items, query.features.values
        self._words[features.searchsorted(numbers[:in_path])] += leads[:in_path]
        if flat > in_path:
            terms = self.graph.feature_terms[features]
            first = terms.searchsorted(terms)
            by_term = np.zeros(len(terms))
            by_term[terms.searchsorted(numbers[in_path:flat])] = leads[in_path:flat]
            self._words += by_term[first] * counts / np.bincount(first, counts)[first]
        if len(self._links):
            ends = (blocks >= design.CITES) & (blocks <= design.NEAR)
            own = ends & (numbers == query.rows[0])
            self._counts[1] = leads[own].sum()
            ends &= ~own
            self._add_to_links(numbers[ends], blocks[ends] == design.CITED_BY, leads[ends])

    def _enter_vectors(self, workings: Workings, by_lane: np.ndarray) -> None:
        """A link brings the vector at its end, and those one step beyond."""
        assert self.channels.space
        weights = self.channels.machines.dense[:, : len(by_lane)] @ by_lane
        leads, self.direction = self.channels.space.split(self.query, weights)
        self._links += leads
        self.totals["encoder, own text"] = float(workings.dense[0] @ weights - leads.sum())
        self.totals["encoder, linked texts"] = float(leads.sum())

    def _enter_similar(self, likeness: Likeness, gains: np.ndarray) -> None:
        """A class's evidence is split among its examples by their votes."""
        found = int(np.count_nonzero(likeness.votes[0]))
        rows, votes = likeness.rows[0, :found], likeness.votes[0, :found]
        per_vote = gains * likeness.evidence[0] / np.maximum(likeness.sums[0], 1e-300)
        leads = self.channels.training.truth(rows) @ per_vote * votes
        self.totals["similar documents"] = float(leads.sum())
        before = sum(len(account) for account, _ in self._accounts)
        self._always_listed += range(before, before + min(found, SIMILAR_LISTED))

        def namer(contrast: Contrast, at: int, lead: float) -> Clue:
            clue = self._document(contrast, (("resembles", rows[at]),), lead)
            clue.kind, clue.details["similarity"] = "similar", float(likeness.cosines[0, at])
            return clue

        self._accounts.append((leads, namer))

    def _add_to_links(self, ends: np.ndarray, backward: np.ndarray, leads: np.ndarray) -> None:
        """An end counts as cited unless it is `backward`, or is not cited."""
        cited, citing = self.query.cites.items, self.query.cited_by.items
        places = cited.searchsorted(ends)
        backward = backward | (np.append(cited, -1)[places] != ends)
        places[backward] = len(cited) + citing.searchsorted(ends[backward])
        self._links += np.bincount(places, leads, len(self._links))

    def _enter_rules(self, rules: Reasoning, gains: np.ndarray) -> None:
        """A class's share of the votes is split among its rules."""
        leads = rules.confidences * gains
        labels = np.array([clue.label for clue in rules.clues], np.intp)
        votes = np.array([clue.contribution for clue in rules.clues])
        self.totals["rules"] = float(leads.sum())

        def namer(contrast: Contrast, at: int, lead: float) -> Clue:
            rule = rules.clues[at]
            return Clue("rule", rule.items, rule.label, float(lead), rule.details)

        self._accounts.append((leads[labels] * votes / np.bincount(labels, votes)[labels], namer))

    def _enter_walks(self, votes: walks.Votes, view: int, gains: np.ndarray) -> None:
        """A kind of path's evidence for a class is split among the paths by their votes."""
        training, network, paths = self.channels.training, self.channels.network, votes.paths
        if not len(paths.ends):
            return
        gain, drag = votes.evidence(training)
        per_vote = gains * gain[0] / np.maximum(votes.sums[0], 1e-300)
        per_mass = gains.sum(axis=1) * drag[0] / np.maximum(votes.mass[0], 1e-300)
        labels = training.labels.take(paths.ends)
        owners, believed, direct = labels.owners(), labels.sizes() == 0, paths.turns < 0
        kinds = np.where(
            believed, np.where(direct, walks.BELIEF_NEAR, walks.BELIEF_FAR), paths.ways
        )
        guesses, shares = (part[paths.ends, view] for part in network.beliefs)
        leads = (per_vote[kinds[:, None], guesses] * shares).sum(axis=1) * believed
        leads += np.bincount(owners, per_vote[kinds[owners], labels.items], len(kinds))
        leads = (leads - per_mass[kinds]) * paths.weights
        self.totals["labelled neighbours"] = float(leads[~believed].sum())
        self.totals["unlabelled neighbours"] = float(leads[believed].sum())
        self._add_to_links(paths.ends[direct], paths.ways[direct] == walks.CITED_BY, leads[direct])

        def namer(contrast: Contrast, at: int, lead: float) -> Clue:
            first, second = divmod(int(paths.ways[at]) - walks.FORWARD, 2)
            route = (LINKS[first], paths.turns[at]), (LINKS[second], paths.ends[at])
            return self._document(contrast, route, lead)

        self._accounts.append((leads * ~direct, namer))

    def _word(self, contrast: Contrast, at: int, lead: float) -> Clue:
        graph, feature = self.graph, self.query.features.items[at]
        term, path = graph.feature_terms[feature], graph.feature_paths[feature]
        return contrast.clue([Item("term", graph.terms[term], graph.paths[path])], lead, {})

    def _link(self, contrast: Contrast, at: int, lead: float) -> Clue:
        cited = self.query.cites.items
        end = cited[at] if at < len(cited) else self.query.cited_by.items[at - len(cited)]
        return self._document(contrast, ((LINKS[at >= len(cited)], end),), lead)

    def _count(self, contrast: Contrast, at: int, lead: float) -> Clue:
        texts = f"cites {len(self.query.cites.items):,} in all", "its own links"
        return contrast.clue([], lead, {"text": texts[at]}, "links")

    def _document(
        self, contrast: Contrast, route: tuple[tuple[Link, Any], ...], lead: float
    ) -> Clue:
        training = self.channels.training
        steps = tuple(Step(link, self.graph.ids[row]) for link, row in route)
        labels = [training.classes[label] for label in training.labels.row(route[-1][1]).tolist()]
        item = Item("document", steps[-1].id, role=steps[-1].link, route=steps)
        return contrast.clue([item], lead, {"labelled": labels})
