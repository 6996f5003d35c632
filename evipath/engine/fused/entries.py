"""Enter in a ledger what each channel of the labelled documents adds to a margin."""

from __future__ import annotations

import numpy as np

from evipath.engine import design
from evipath.engine.fused import linear, walks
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
from evipath.engine.fused.ledger import LINKS, Ledger
from evipath.engine.fused.meanings import Likeness
from evipath.engine.graph import position
from evipath.engine.method import Clue, Reasoning
from evipath.engine.sums import Contrast


class Entries:
    def __init__(self, ledger: Ledger, channels: Channels):
        self.ledger, self.channels = ledger, channels

    def enter(self, workings: Workings, gains: np.ndarray, rules: Reasoning | None) -> None:
        """`gains` is what a unit of evidence, by channel and class, adds."""
        if "linear" in self.channels.used:
            self._enter_linear(workings, gains)
        if workings.words is not None:
            leads = self.channels.likelihoods(workings.words.singly()) @ gains[SCANB]
            self.ledger.words += leads
            self.ledger.totals["scanb"] = float(leads.sum())
        if rules is not None:
            self._enter_rules(rules, gains[RULES])
        if workings.votes is not None:
            self._enter_walks(workings.votes, workings.views[0], gains[FIRST_WALK:LIKELY])
        if workings.likeness is not None:
            self._enter_similar(workings.likeness, gains[SIMILAR])

    def _enter_linear(self, workings: Workings, gains: np.ndarray) -> None:
        ledger = self.ledger
        likely = gains[LIKELY] * (workings.evidence[0, LIKELY] > 0)
        by_lane = linear.lane_gains(gains[LINEAR] + likely, workings.views[0])
        sums = ledger.enter_row(workings.rows, self.channels.shares(workings.rows, by_lane))
        ledger.constant -= FLOOR * float(likely.sum())
        ledger.totals["linear, words"] = float(sums[: design.CITES].sum())
        ledger.totals["linear, link ends"] = float(sums[design.CITES : design.CONSTANT].sum())
        if space := self.channels.space:
            # A link brings the vector at its end, and those one step beyond.
            weights = self.channels.machines.dense[:, : len(by_lane)] @ by_lane
            leads, direction = space.split(ledger.query, weights)
            ledger.links += leads
            ledger.add_direction(direction)
            ledger.totals["encoder, own text"] = float(workings.dense[0] @ weights - leads.sum())
            ledger.totals["encoder, linked texts"] = float(leads.sum())

    def _enter_similar(self, likeness: Likeness, gains: np.ndarray) -> None:
        """A class's evidence is split among its examples by their votes."""
        found = int(np.count_nonzero(likeness.votes[0]))
        rows, votes = likeness.rows[0, :found], likeness.votes[0, :found]
        per_vote = gains * likeness.evidence[0] / np.maximum(likeness.sums[0], 1e-300)
        leads = self.channels.training.truth(rows) @ per_vote * votes
        self.ledger.enter_similar(rows, likeness.cosines[0, :found], leads)

    def _enter_rules(self, rules: Reasoning, gains: np.ndarray) -> None:
        """A class's share of the votes is split among its rules."""
        leads = rules.confidences * gains
        labels = np.array([clue.label for clue in rules.clues], np.intp)
        votes = np.array([clue.contribution for clue in rules.clues])
        self.ledger.totals["rules"] = float(leads.sum())

        def namer(contrast: Contrast, at: int, lead: float) -> Clue:
            rule = rules.clues[at]
            label = position(contrast.training.classes, self.channels.training.classes[rule.label])
            return Clue("rule", rule.items, label, float(lead), rule.details)

        self.ledger.accounts.append(
            (leads[labels] * votes / np.bincount(labels, votes)[labels], namer)
        )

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
        self.ledger.totals["labelled neighbours"] = float(leads[~believed].sum())
        self.ledger.totals["unlabelled neighbours"] = float(leads[believed].sum())
        self.ledger.add_to_links(
            paths.ends[direct], paths.ways[direct] == walks.CITED_BY, leads[direct]
        )

        def namer(contrast: Contrast, at: int, lead: float) -> Clue:
            first, second = divmod(int(paths.ways[at]) - walks.FORWARD, 2)
            route = (LINKS[first], paths.turns[at]), (LINKS[second], paths.ends[at])
            return self.ledger.document(contrast, route, lead)

        self.ledger.accounts.append((leads * ~direct, namer))
