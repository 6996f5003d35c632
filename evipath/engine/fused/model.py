"""`fused`: a class's score adds what the labels teach, the guesses from the atlas, and its name."""

from __future__ import annotations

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
from evipath.engine.method import Fitted, Model, Pull, Reasoning, in_batches
from evipath.engine.sums import Contrast, ruled_out
from evipath.engine.vectors import basis_of
from evipath.engine.weights import probabilities

# What a class's whole name in a text adds, halved by this many labels of that class. Where no
# guess speaks for a class without labels, its name must do it alone.
NAME, NAME_HALVED, NAME_ALONE = 1.5, 5, 8.0


class Located(NamedTuple):
    """Some documents in the atlas."""

    places: Places
    views: np.ndarray
    guesses: np.ndarray
    """By document, guess and class."""
    directions: np.ndarray
    closeness: np.ndarray
    """To the nearest class."""


class FusedModel(Model):
    def __init__(self, fused: FusedSettings, graph: Graph, training: Training, fitted: Fitted):
        self.graph, self.training, self.fitted = graph, training, fitted
        self.taught = Taught(fused, graph, training, fitted) if training.total else None
        self.matcher = matcher_of(fused, graph, training)
        self.atlas: Atlas | None = None
        if "atlas" in fitted:
            self.atlas = atlas_of(graph, fused.uses_vectors)
            self._views = scarce.views_of(graph, fitted)
        self.blend = fitted.get("blend", np.ones(1))
        """The weight of what is taught, and of each guess."""
        self._bias = fitted.get("blend bias", np.zeros(len(training.classes)))
        self._name_weights = NAME / (1 + training.sizes / NAME_HALVED)
        guessed = fitted["taught"][MEAN] * (1 - self.blend[0]) if len(self.blend) > 1 else 0
        unknown = (training.sizes == 0) * (1 - np.clip(2 * guessed, 0, 1))
        self._name_weights += (NAME_ALONE - NAME) * unknown

    def confidences(self, queries: Queries) -> np.ndarray:
        return self.judge(queries)[0]

    def judge(self, queries: Queries) -> tuple[np.ndarray, np.ndarray]:
        def classify(batch: Queries) -> np.ndarray:
            located, taught = self.locate(batch), self.taught.scores(batch) if self.taught else None
            scores, known = self._scores(batch, taught, located), self._known(batch, located)
            shares = probabilities(scores, self.training.several) * known[:, None]
            return np.column_stack([shares, known])

        found = in_batches(classify, queries, len(self.training.classes))
        return found[:, :-1], found[:, -1] < strangers.UNLIKE

    def reason(self, query: Queries) -> Reasoning:
        taught, enter = self.taught.reason(query) if self.taught else (None, None)
        located = self.locate(query)
        contrast = Contrast.of(self._scores(query, taught, located)[0], self.training)
        ledger, signs = Ledger(self.graph, self.training, query), contrast.signs
        if enter:
            enter(ledger, signs * self.blend[0])
        if located and len(self.blend) > 1:
            self._enter_place(ledger, located, signs)
        if self.matcher:
            leads = self.matcher.shares(query, signs * self._name_weights)
            ledger.words += leads
            ledger.totals["class names"] = float(leads.sum())
        known = float(self._known(query, located)[0])
        reasoning = contrast.reasoning(
            ledger.strongest(contrast),
            contrast.lead(self._bias + self._ruled_out(query)[0]) + ledger.constant,
            sum(ledger.totals.values()),
            {"channels": ledger.totals, "belongs": known, "unlike": known < strangers.UNLIKE},
        )
        reasoning.confidences *= known
        if ledger.direction is not None:
            centre = basis_of(self.graph).centres.ravel()
            reasoning.pull = Pull(ledger.direction, centre, contrast.label, contrast.rival)
        return reasoning

    def locate(self, queries: Queries) -> Located | None:
        if not self.atlas:
            return None
        places, views, fitted = self.atlas.places(queries), self._views[queries.rows], self.fitted
        flat = flattened(places.points)
        directions = unit(lenses_of(self.atlas).middle(flat))
        count, _, classes = fitted["guesses"].shape[1:]
        guesses, closeness = np.zeros((len(flat), count, classes)), np.zeros(len(flat))
        for view in set(views.tolist()):
            at, weights = views == view, fitted["guesses"][view].astype(float)
            guesses[at] = (flat[at] @ weights[:, :-1]).swapaxes(0, 1) + weights[:, -1]
            closeness[at] = (directions[at] @ fitted["class centres"][view].T).max(axis=1)
        return Located(places, views, guesses, directions, closeness)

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

    def _known(self, queries: Queries, located: Located | None) -> np.ndarray:
        """The chance that each document belongs to any class."""
        if located and "closeness" in self.fitted:
            known = strangers.by_closeness(located.closeness, self.fitted["closeness"])
            known = np.where(located.directions.any(axis=1), known, 1)
            fading = self.fitted["fading"]
            known = (
                known ** (1 - fading) * self._wording.chances(queries) ** fading
                if fading
                else known
            )
        else:
            known = self._wording.chances(queries)
        if self.matcher:  # a class without labels has no documents to compare with
            unlabelled = self.matcher.matches(queries)[:, self.training.sizes == 0]
            known = np.maximum(known, np.minimum(1.5 * unlabelled.max(axis=1, initial=0), 1))
        if located and len(self.training.background):
            known = known * self._background.chances(queries.rows, located.directions)
        return known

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
