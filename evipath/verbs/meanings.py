"""Split what a document's own vector adds to its margin among its words."""

from __future__ import annotations

import numpy as np

from evipath.encoder.model import Shares
from evipath.engine.method import Clue, Item, Reasoning
from evipath.text.analyser import Analyser

WORDS_LISTED = 8


def add_words(reasoning: Reasoning, shares: Shares, analyser: Analyser) -> None:
    """Each word is measured from the average text. Those listed come out of the remainder."""
    assert reasoning.pull
    direction, centre, label, rival = reasoning.pull
    leads = (shares.parts - shares.fractions * centre) @ direction
    for at in np.argsort(-abs(leads).round(9), kind="stable")[:WORDS_LISTED].tolist():
        word, lead = shares.words[at], float(leads[at])
        items = [Item("term", term) for term, _ in analyser.terms("", word)[:4]]
        details = {"text": f'the meaning of "{word}"', "word": word}
        speaks_for = label if lead > 0 or rival < 0 else rival
        reasoning.clues.append(Clue("meaning", items, speaks_for, lead, details))
        reasoning.summary["remainder"] -= lead
    reasoning.clues.sort(key=lambda clue: -round(abs(clue.contribution), 9))
