"""`fused`: a class's score adds what the labels teach, the guesses from the atlas, and its name."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from evipath.engine import design
from evipath.engine.algebra import unit
from evipath.engine.atlas.lenses import flattened, lenses_of
from evipath.engine.atlas.places import Atlas, Places, atlas_of
from evipath.engine.fused import scarce, strangers
from evipath.engine.fused.ledger import Ledger
from evipath.engine.fused.linear import MEAN
from evipath.engine.fused.names import Matcher
from evipath.engine.fused.settings import FusedSettings
from evipath.engine.fused.taught import Taught
from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Fitted, Model, Pull, Question, Reasoning, in_batches
from evipath.engine.sums import Contrast, LastWork, ruled_out
from evipath.engine.vectors import basis_of
from evipath.engine.weights import probabilities

# What a class's whole name in a text adds, halved by this many labels of that class. Where no
# guess speaks for a class without labels, its name must do it alone.
NAME, NAME_HALVED, NAME_ALONE = 2.5, 5, 8.0
LEAST_FACTOR = 1e-4


class Located(NamedTuple):
    """Some documents in the atlas."""

    places: Places
    views: np.ndarray
    guesses: np.ndarray
    """By document, guess and class."""
    directions: np.ndarray
    closeness: np.ndarray
    """To the nearest class."""


class Worked(NamedTuple):
    """One document's scores, and what any account of them needs."""

    scores: np.ndarray
    baselines: np.ndarray
    enter: Callable[[Ledger, np.ndarray], None] | None
    located: Located | None
    belongs: float
    factor: np.ndarray


class FusedModel(Model):
    def __init__(self, fused: FusedSettings, graph: Graph, training: Training, fitted: Fitted):
        self.graph, self.training, self.fitted = graph, training, fitted
        self.taught = Taught(fused, graph, training, fitted) if training.total else None
        self.matcher = matcher_of(fused, graph, training)
        self._last = LastWork[Worked]()
        self.atlas: Atlas | None = None
        if "atlas" in fitted:
            self.atlas = atlas_of(graph, fused.uses_vectors)
            self._views = scarce.views_of(graph, fitted)
        self.blend = fitted.get("blend", np.ones(1))
        """The weight of what is taught, and of each guess."""
        self._bias = fitted.get("blend bias", np.zeros(len(training.classes)))
        self._name_weights = NAME / (1 + training.sizes / NAME_HALVED)
        guessed = fitted["taught"][MEAN] * self.blend[1:].sum() if len(self.blend) > 1 else 0
        unknown = (training.sizes == 0) * (1 - np.clip(2 * guessed, 0, 1))
        self._name_weights += (NAME_ALONE - NAME) * unknown

    def confidences(self, queries: Queries) -> np.ndarray:
        return self.judge(queries)[0]

    def judge(self, queries: Queries) -> tuple[np.ndarray, np.ndarray]:
        def classify(batch: Queries) -> np.ndarray:
            located = self.locate(batch)
            scores = self.scores(batch, located)
            belongs, factors, shifts = self._doubts(batch, scores, located)
            shares = probabilities(scores + shifts, self.training.several) * factors
            return np.column_stack([shares, belongs])

        found = in_batches(classify, queries, len(self.training.classes))
        return found[:, :-1], found[:, -1] < strangers.UNLIKE

    def _work(self, query: Queries) -> Worked:
        taught, enter = self.taught.reason(query) if self.taught else (None, None)
        located = self.locate(query)
        scores = self._scores(query, taught, located)
        (belongs,), (factor,), (shift,) = self._doubts(query, scores, located)
        baselines = self._bias + self._ruled_out(query)[0] + shift
        return Worked(scores[0] + shift, baselines, enter, located, belongs, factor)

    def reason(self, query: Queries, question: Question | None = None) -> Reasoning:
        scores, baselines, enter, located, belongs, factor = self._last.of(query, self._work)
        contrast = Contrast.of(scores, self.training, question)
        ledger, signs = Ledger(self.graph, self.training, query), contrast.signs
        if enter:
            enter(ledger, signs * self.blend[0])
        if located and len(self.blend) > 1:
            self._enter_place(ledger, located, signs)
        if self.matcher:
            gains = signs * self._name_weights
            leads = self.matcher.shares(query, gains)
            ledger.words += leads
            new = self.matcher.of_unknown_words(query) @ gains
            said = {"text": "a word of the class's name, which the collection has not seen yet"}
            ledger.accounts.append((new, lambda of, _, lead: of.clue([], lead, said, "class")))
            leads = np.append(leads, new)
            ledger.totals["class names"] = float(leads.sum())
        reasoning = contrast.reasoning(
            ledger.strongest(contrast),
            contrast.lead(baselines) + ledger.constant,
            sum(ledger.totals.values()),
            {"channels": ledger.totals, "unlike": bool(belongs < strangers.UNLIKE)},
        )
        reasoning.confidences *= factor
        if ledger.direction is not None:
            centre = basis_of(self.graph).centres.ravel()
            reasoning.pull = Pull(ledger.direction, centre, contrast.label, contrast.rival)
        return reasoning

    def locate(self, queries: Queries) -> Located | None:
        if not self.atlas:
            return None
        places, fitted = self.atlas.places(queries), self.fitted
        views = self._views[self.training.stand_in(queries.rows)]
        flat = flattened(places.points)
        directions = unit(lenses_of(self.atlas).middle(flat))
        count, _, classes = fitted["guesses"].shape[1:]
        guesses, closeness = np.zeros((len(flat), count, classes)), np.zeros(len(flat))
        for view in set(views.tolist()):
            at, weights = views == view, fitted["guesses"][view].astype(float)
            centres = fitted["class centres"][view][fitted["taught"][view]]
            guesses[at] = (flat[at] @ weights[:, :-1]).swapaxes(0, 1) + weights[:, -1]
            closeness[at] = (directions[at] @ centres.T).max(axis=1, initial=-2)
        return Located(places, views, guesses, directions, closeness)

    def scores(self, queries: Queries, located: Located | None) -> np.ndarray:
        return self._scores(queries, self.taught.scores(queries) if self.taught else None, located)

    def fixed_scores(self, queries: Queries) -> np.ndarray:
        """The parts of the scores that have no fitted weight."""
        scores = self._ruled_out(queries)
        if self.matcher:
            scores += self.matcher.matches(queries) * self._name_weights
        return scores

    def _ruled_out(self, queries: Queries) -> np.ndarray:
        offsets = ruled_out(self.training, queries.rows)
        return offsets * ~self._is_named if self.matcher else offsets

    @cached_property
    def _is_named(self) -> np.ndarray:
        assert self.training.names
        return np.array([*map(bool, self.training.names.terms)]) | (self.training.sizes == 0) & (
            not self.training.total
        )

    def _scores(
        self, queries: Queries, taught: np.ndarray | None, located: Located | None
    ) -> np.ndarray:
        scores = self.fixed_scores(queries) + self._bias
        if taught is not None:
            scores += self.blend[0] * taught
        if located and len(self.blend) > 1:
            scores += np.einsum("dgc,g->dc", located.guesses, self.blend[1:])
        return scores

    def _doubts(
        self, queries: Queries, scores: np.ndarray, located: Located | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The chance that each document belongs to any class; and as columns, a factor on its
        confidences and a shift of its scores. Either leaves the odds between classes alone."""
        fading, ceilings = self.fitted.get("fading", 1.0), np.ones(1)
        belongs = self._wording.chances(queries) ** fading if fading else np.ones(len(scores))
        if located and "closeness" in self.fitted:
            closeness = strangers.Closeness(*self.fitted["closeness"].tolist())
            is_placed = located.directions.any(axis=1)
            belongs *= np.where(is_placed, closeness.chances(located.closeness), 1)
            if closeness.trust:
                ceilings = closeness.ceilings(located.closeness, scores)
        if self.matcher:  # a class without labels has no documents to compare with
            unlabelled = self.matcher.matches(queries)[:, self.training.sizes == 0]
            belongs = np.maximum(belongs, np.minimum(1.5 * unlabelled.max(axis=1, initial=0), 1))
        if located and len(self.training.background):
            belongs *= self._background.chances(queries.rows, located.directions)
        factors = np.minimum(belongs, ceilings).clip(LEAST_FACTOR)[:, None]
        if self.training.several:
            return belongs, np.ones_like(factors), np.log(factors)
        return belongs, factors, np.zeros_like(factors)

    @cached_property
    def _wording(self) -> strangers.Wording:
        return strangers.Wording(self.graph, self.training)

    @cached_property
    def _background(self) -> strangers.Background:
        assert self.atlas
        return strangers.Background(self.atlas, self.training, self.fitted["class centres"][MEAN])

    def _enter_place(self, ledger: Ledger, located: Located, signs: np.ndarray) -> None:
        assert self.atlas
        query, guesses = ledger.query, self.fitted["guesses"][located.views[0]]
        weights = self.blend[1:] @ (guesses @ signs)
        shares = self.atlas.shares(query, located.places, weights[:-1].reshape(3, -1))
        sums = ledger.enter_row(self.atlas.design.rows(query), shares.row)
        ledger.constant += float(weights[-1])
        ledger.links += shares.links
        ledger.enter_similar(shares.rows, shares.cosines, shares.nearest)
        words, whole = (
            sums[: design.CITES].sum(),
            flattened(located.places.points)[0] @ weights[:-1],
        )
        links = sums[design.CITES :].sum() + shares.links.sum()
        # What is left is the encoder's part, or else rounding.
        left = float(whole - words - links - shares.nearest.sum())
        ledger.totals |= {"place, words": float(words), "place, links": float(links)}
        if shares.meaning is None:
            ledger.totals["place, words"] += left
        else:
            ledger.totals["encoder, own text"] = ledger.totals.get("encoder, own text", 0) + left
            ledger.add_direction(np.append(shares.meaning, np.zeros(len(shares.meaning))))


def matcher_of(fused: FusedSettings, graph: Graph, training: Training) -> Matcher | None:
    names = training.names if "names" in fused.channels else None
    return graph.latest("matcher", names, lambda: Matcher(graph, names)) if names else None
