"""The LINQS layout: NAME.content has an id, word counts and a class; NAME.cites has links."""

from __future__ import annotations

import os
from collections.abc import Iterator

import numpy as np

from evipath.loaders.bad_records import bad_record
from evipath.loaders.files import InputFile
from evipath.loaders.options import LoadOptions
from evipath.support.errors import InputError
from evipath.support.records import TREE, Corpus, Document, Links, Reading, Record, Source

MAX_COUNT = 10_000


def read(file: InputFile, options: LoadOptions) -> Corpus:
    if file.suffix == ".cites":
        return read_links(file)
    corpus = Corpus()
    source = Source(os.path.basename(file.name), TREE, "label", None, ("id", "label"))
    words = None
    for origin, line in _lines(file):
        if "\t" not in line:
            line = "\t".join(line.split())
        id, _, rest = line.partition("\t")
        numbers, found, label = rest.rpartition("\t")
        if not found or not id.strip():
            bad_record(
                InputError(f"{origin}: expected an id, word counts and a class, parted by tabs")
            )
            continue
        width = numbers.count("\t") + 1
        if words is None:
            words = np.array([f"w{column + 1}" for column in range(width)], object)
        try:
            counts = _counts(numbers, width, len(words), origin)
        except InputError as error:
            bad_record(error)
            continue
        present = (counts != 0).nonzero()[0]
        text = " ".join(words[present].repeat(counts[present]).tolist())
        id, label, fields = id.strip(), label.strip(), {"words": text}
        reading = Reading(fields, None, (label,) if label else ())
        record = Record({"id": id, "words": text, "label": label}, source, reading)
        corpus.documents.append(
            Document(id, fields, reading.labels, origin=origin, records=(record,))
        )
    if words is None:
        raise InputError(f"{file.name}: it is empty")
    return corpus


def read_links(file: InputFile) -> Corpus:
    pairs = []
    for origin, line in _lines(file):
        ends = line.strip().split("\t" if "\t" in line else None)
        if len(ends) != 2:
            bad_record(
                InputError(f"{origin}: expected two ids, cited then citing, not {len(ends)}")
            )
            continue
        pairs.append((ends[1].strip(), ends[0].strip()))
    return Corpus(links=Links.from_pairs(pairs))


def _lines(file: InputFile) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(file.text().split("\n"), 1):
        if line and not line.isspace():
            yield f"{file.name}, line {number}", line


def _counts(numbers: str, width: int, expected: int, origin: str) -> np.ndarray:
    """How often to write each word: a whole number is a count, any other is presence."""
    if width != expected:
        raise InputError(
            f"{origin}: {width + 2} cells where the first line has {expected + 2}; "
            "the file is truncated or damaged"
        )
    if len(numbers) == 2 * width - 1 and (digits := numbers[::2].encode()).isdigit():
        return np.frombuffer(digits, np.uint8) - ord("0")
    try:
        values = np.array(numbers.split("\t"), float)
    except ValueError as error:
        raise InputError(f"{origin}: a word count is not a number") from error
    if not (np.abs(values) <= MAX_COUNT).all():
        raise InputError(f"{origin}: a word count must be a number up to {MAX_COUNT:,}")
    return np.where((values > 0) & (values % 1 == 0), values, values != 0).astype(np.intp)
