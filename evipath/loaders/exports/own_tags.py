"""The id, labels and origin that the RIS and BibTeX of evipath carry."""

from __future__ import annotations

from evipath.loaders.exports.records import Record
from evipath.support.marks import LABEL_KEYWORD, ORIGIN_KEYWORD, SMALL_MARKS
from evipath.support.records import Origin

# In RIS too, which a reference manager may have made of our BibTeX.
_USUAL_MARKS = {small: usual for usual, small in SMALL_MARKS.items()}


def origin_meant(word: str) -> Origin:
    """A person's label that comes back in a file is a table's."""
    word = word.strip().lower()
    if word in ("predicted", "prediction"):
        return "prediction"
    return "source" if word == "source" else "table"


def parted(keywords: list[str]) -> tuple[list[str], list[str]]:
    """The authors' keywords, and ours."""
    ours = [word for word in keywords if word.strip().startswith((LABEL_KEYWORD, ORIGIN_KEYWORD))]
    return [word for word in keywords if word not in ours], [word.strip() for word in ours]


def mark(record: Record, own_id: str, own_keywords: list[str]) -> Record:
    def after(prefix: str) -> list[str]:
        return [word.removeprefix(prefix) for word in own_keywords if word.startswith(prefix)]

    if own_id:
        record.own_id = own_id
    if labels := [label.translate(_USUAL_MARKS) for label in after(LABEL_KEYWORD)]:
        record.fields["label"] = labels
        record.values["label"] = "\n".join(labels)
        record.labelled_by = origin_meant("".join(after(ORIGIN_KEYWORD)[:1]))
    return record
