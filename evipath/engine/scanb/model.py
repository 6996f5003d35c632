"""SCANB: a class's score is its prior plus weighted log-likelihoods (equations 6, 9 and 10)."""

from __future__ import annotations

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from evipath.engine.graph import Graph, Queries, Training
from evipath.engine.method import Item, Question, Reasoning
from evipath.engine.multinomial import Entries, Multinomial
from evipath.engine.scanb.factors import Factors, Words
from evipath.engine.scanb.settings import ScanbSettings
from evipath.engine.sums import Contrast, LastWork, SummingModel, log_priors
from evipath.engine.weights import Weights
from evipath.support.errors import InputError


class Part(NamedTuple):
    """One factor's entries, and the channel that each of its groups adds to."""

    factor: Multinomial
    entries: Entries
    channels: np.ndarray
    is_structure: bool = False


class Worked(NamedTuple):
    """One document's scores, with each entry's channel and its likelihoods `alone`."""

    scores: np.ndarray
    baseline: np.ndarray
    parts: list[Part]
    channels: np.ndarray
    alone: np.ndarray


class ScanbModel(SummingModel):
    weights: Weights
    centred = False
    """Whether likelihoods lose their mean over the classes, which would swamp mixing."""

    def __init__(self, scanb: ScanbSettings, graph: Graph, training: Training):
        super().__init__(graph, training)
        self.scanb = scanb
        self.factors = Factors(graph, training, scanb.smoothing)
        self._last = LastWork[Worked]()

    @abstractmethod
    def parts(self, queries: Queries) -> list[Part]: ...

    def likelihoods(self, part: Part) -> np.ndarray:
        """By document, channel and class."""
        scores = part.factor.scores(part.entries, part.channels, len(self.weights.channels))
        if self.centred:
            scores -= scores.sum(axis=2, keepdims=True) / scores.shape[2]
        return scores

    def evidence(self, queries: Queries) -> np.ndarray:
        first, *rest = map(self.likelihoods, self.parts(queries))
        return sum(rest, first)

    def baselines(self, queries: Queries) -> np.ndarray:
        return log_priors(self.training, queries.rows) + self.weights.bias

    def scores(self, queries: Queries) -> np.ndarray:
        return self.baselines(queries) + self.weights.apply(self.evidence(queries))

    def _work(self, query: Queries) -> Worked:
        baseline, parts = self.baselines(query)[0], self.parts(query)
        alone = np.concatenate([part.factor.singly(part.entries) for part in parts])
        channels = np.concatenate([part.channels[part.entries.groups] for part in parts])
        if self.centred:
            alone -= alone.sum(axis=1, keepdims=True) / alone.shape[1]
        member = np.arange(len(self.weights.channels))[:, None] == channels
        scores = baseline + self.weights.apply((member @ alone)[None])[0]
        return Worked(scores, baseline, parts, channels, alone)

    def reason(self, query: Queries, question: Question | None = None) -> Reasoning:
        """Each word's and each element's share, of the class's score and of its lead."""
        graph, features = self.graph, query.features.items
        paths = np.concatenate([graph.feature_paths[features], query.elements.items])
        scores, baseline, parts, channels, alone = self._last.of(query, self._work)
        contrast = Contrast.of(scores, self.training, question)
        signs = contrast.signs
        gains = self.weights.towards(np.array([signs, signs > 0]))
        used = np.flatnonzero(gains.any(axis=(0, 1)))
        by_entry = np.einsum("sec,ec->se", gains[:, :, used][:, channels], alone[:, used])
        shares, start = np.zeros((2, len(paths))), 0
        for part in parts:  # each has an entry for every word, or else for every element
            first, count = len(features) * part.is_structure, len(part.entries.units)
            shares[:, first : first + count] += by_entry[:, start : start + count]
            start += count
        leads, own = shares
        terms, places = graph.feature_terms[features].tolist(), paths.tolist()

        def item(at: int) -> Item:
            path = graph.paths[places[at]]
            return (
                Item("term", graph.terms[terms[at]], path)
                if at < len(terms)
                else Item("path", path)
            )

        strongest = contrast.strongest(leads)
        clues = [
            contrast.clue([item(at)], lead, {"share": share})
            for at, lead, share in zip(strongest, *shares[:, strongest].tolist(), strict=True)
        ]
        lead_by_path, own_by_path = np.bincount(paths, leads), np.bincount(paths, own)
        listed = sum(clue.details["share"] for clue in clues)
        summary = {
            "score": float(scores[contrast.label]),
            "prior": float(baseline[contrast.label]),
            "unlisted_share": float(own.sum()) - listed,
            "paths": {
                graph.paths[path]: {
                    "share": float(own_by_path[path]),
                    "contribution": float(lead_by_path[path]),
                }
                for path in sorted(set(places))
            },
        }
        return contrast.reasoning(clues, contrast.lead(baseline), leads.sum(), summary)


class FixedScanb(ScanbModel):
    """Counts are the whole model, so a new label counts at once."""

    def __init__(self, scanb: ScanbSettings, graph: Graph, training: Training):
        super().__init__(scanb, graph, training)
        classes = len(training.classes)
        self.weights = Weights(np.zeros(classes), np.ones(1), np.zeros((0, classes, classes)))
        self._path_weights = self._multiplied_down()
        self._one_channel = np.zeros(len(graph.paths) + 1, np.int32)

    def parts(self, queries: Queries) -> list[Part]:
        factors, weighting = self.factors, self.scanb.weighting
        words = Words.of(self.graph, queries)
        weights = queries.features.values * self._path_weights.take(words.paths)
        if weighting == "flat":
            return [Part(factors.flat, factors.flat_entries(words, weights), self._one_channel)]
        if weighting == "vocabulary":
            weights *= self.graph.vocabulary_sizes[words.paths] / words.lengths
        elif weighting == "root":
            weights /= np.sqrt(words.lengths)
        parts = [Part(factors.in_paths, factors.path_entries(words, weights), self._one_channel)]
        if self.scanb.structure:
            weights = queries.elements.values * self._path_weights[queries.elements.items]
            entries = factors.structure_entries(queries, weights)
            parts.append(Part(factors.structure, entries, self._one_channel, is_structure=True))
        return parts

    def _multiplied_down(self) -> np.ndarray:
        """Each path's weight times those of its ancestors. A name may be the end of a path."""
        paths, tree = self.graph.paths, self.factors.tree
        weights = np.ones(len(paths) + 1)
        for name, weight in dict(self.scanb.weights).items():
            ending = f"/{name.strip('/')}".casefold()
            named = [at for at, path in enumerate(paths) if f"/{path}".casefold().endswith(ending)]
            if not named:
                raise InputError(f"there is no path {name!r}; some are: {', '.join(paths[:12])}")
            weights[named] *= weight
        for path, parent in enumerate(tree.parents.tolist()):
            weights[path] *= weights[parent]
        return weights[:-1] * (self.scanb.attributes | ~tree.is_attribute)
