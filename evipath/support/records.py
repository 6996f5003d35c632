"""What loaders produce and stores keep: documents and links, as the user gave them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from evipath.support.lists import distinct


class Citation(NamedTuple):
    """What tells a published work from others, as far as a record or a reference gives it."""

    ids: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    """The first few, as "Surname I"."""
    year: int = 0
    volume: str = ""
    page: str = ""
    title: str = ""
    source: str = ""
    article: str = ""
    """The number that some journals give in place of pages."""


class Work(NamedTuple):
    """What a bibliographic export says of a document. Its `references` follow from `cited`."""

    format: str
    own: Citation
    cited: tuple[Citation, ...] = ()


class MatchRate(NamedTuple):
    """Of the references of one load's records."""

    total: int
    matched: int
    """To a document of the collection."""
    ambiguous: int


Origin = Literal["person", "table", "source", "prediction"]
"""Where a label came from, in falling priority."""

TABLE, TREE = "table", "tree"
"""The formats of records that are no export: a row, and paths with their text."""


class Concept(NamedTuple):
    """A class as a vocabulary describes it. Labels hold its `id`."""

    id: str
    name: str
    description: str = ""
    other_names: tuple[str, ...] = ()
    broader: tuple[str, ...] = ()
    notation: str = ""
    deprecated: bool = False
    replaced_by: tuple[str, ...] = ()


class Step(NamedTuple):
    """One entry of a collection's history."""

    number: int
    time: str
    kind: str
    summary: str
    work: str = ""
    """Its entry among the unfinished work, for as long as it is that."""
    size: int = 0
    """The bytes that it takes to undo it."""
    resumes: bool = False
    """Whether it finished the step before it, so that the two are undone as one."""


class Source(NamedTuple):
    """What the records of one file share: the file, and how it was asked to be read."""

    file: str = ""
    """Without its folders: a store that is passed on gives no path away."""
    format: str = TREE
    """TABLE, TREE or the name of an export."""
    label: str = ""
    """The field that the labels came from, or none."""
    text: tuple[str, ...] | None = None
    """The fields that were named as evidence."""
    reserved: tuple[str, ...] = ()
    """The fields of the id and the references, which are never evidence."""


class Reading(NamedTuple):
    """What one choice of roles makes of a record."""

    fields: dict[str, str] | None = None
    elements: dict[str, int] | None = None
    labels: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()
    """The paths that, in any export, would give such labels away."""


class Record(dict[str, str]):
    """Every column or tag of one record, as its source gave it. A repeated one has many lines."""

    __slots__ = ("loaded", "meanings", "reading", "source")

    def __init__(
        self,
        values: Mapping[str, str] | Iterable[tuple[str, str]],
        source: Source,
        loaded: Reading,
        meanings: dict[str, list[str]] | None = None,
    ):
        self.update(values)
        self.source = source
        self.loaded = loaded
        """By the options of its own load."""
        self.reading = loaded
        """By the collection's present roles."""
        self.meanings = meanings
        """Of an export: its values under the names that all exports share."""

    @property
    def file(self) -> str:
        return self.source.file

    def read_as(self, reading: Reading) -> Record:
        record = Record(self, self.source, self.loaded, self.meanings)
        record.reading = reading
        return record

    def __repr__(self) -> str:
        return f"Record({super().__repr__()}, file={self.file!r})"


@dataclass(slots=True)
class Document:
    """One document.

    `fields` maps a path to its original text. A path is a column name, or element names joined
    by "/". Where its last step starts with "@" (an attribute, an author) each line of the text
    is one exact value, and is not cut into words.

    For `fields` and `references`, None means that the source does not say, so a load keeps what
    is stored. No labels never erase stored ones.

    >>> new = evipath.Document("new", {"title": "A cold planet"}, references=("p09",))
    """

    id: str
    fields: dict[str, str] | None = None
    labels: tuple[str, ...] = ()
    references: tuple[str, ...] | None = None
    title: str = ""
    elements: dict[str, int] | None = None
    """How often each path occurs. A path of `fields` that is not listed occurs once."""
    aliases: tuple[str, ...] = ()
    """Other ids of the same work, such as a DOI."""
    work: Work | None = field(default=None, repr=False)
    origin: str = field(default="", compare=False)
    """The file and record, for messages. It is not stored."""
    records: tuple[Record, ...] = field(default=(), repr=False, compare=False)
    """What each source said of it, the latest last. `fields` is derived from these."""
    labelled_by: Origin | None = field(default=None, compare=False)
    """Where `labels` came from. In a load, None stands for the source's field."""
    echo: bool = field(default=False, repr=False, compare=False)
    """It is read from a file that evipath wrote, so it has no news of a stored document's text."""
    parts: tuple[Document, ...] = field(default=(), repr=False, compare=False)
    """Where several records were merged: the document that each made alone."""
    apart: tuple[str, ...] = field(default=(), repr=False)
    """The ids that it was split from. Documents that share one never merge."""

    @property
    def record(self) -> Record:
        """Every column or tag that any source gave it, and the `file` of the latest."""
        if not self.records:
            return Record(self.fields or {}, Source(), Reading(self.fields, self.elements))
        whole = self.records[-1].read_as(self.records[-1].reading)
        for earlier in self.records[-2::-1]:
            whole.update({name: text for name, text in earlier.items() if not whole.get(name)})
        return whole


@dataclass(slots=True)
class Links:
    """Links from citing to cited, as positions in `ids`, so that millions stay small."""

    ids: list[str] = field(default_factory=list)
    sources: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    targets: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]]) -> Links:
        """Build from (citing id, cited id) pairs."""
        position: dict[str, int] = {}
        ends = [position.setdefault(end, len(position)) for pair in pairs for end in pair]
        table = np.array(ends, np.int32).reshape(-1, 2)
        return cls(list(position), table[:, 0].copy(), table[:, 1].copy())

    @classmethod
    def between(cls, edges: np.ndarray, names: Mapping[int, str]) -> Links:
        """Build from a table of a store's numbers."""
        numbers = distinct(edges.ravel())
        ends = np.searchsorted(numbers, edges.T).astype(np.int32, order="C")
        return cls([names[number] for number in numbers.tolist()], ends[0], ends[1])

    @classmethod
    def join(cls, parts: Sequence[Links]) -> Links:
        """Put several sets of links end to end."""
        parts = [part for part in parts if len(part)]
        if len(parts) < 2:
            return parts[0] if parts else cls()
        position: dict[str, int] = {}
        sources, targets = [], []
        for part in parts:
            moved = np.array([position.setdefault(id, len(position)) for id in part.ids], np.int32)
            sources.append(moved[part.sources])
            targets.append(moved[part.targets])
        return cls(list(position), np.concatenate(sources), np.concatenate(targets))

    def __len__(self) -> int:
        return len(self.sources)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        for source, target in zip(self.sources.tolist(), self.targets.tolist(), strict=True):
            yield self.ids[source], self.ids[target]


@dataclass(slots=True)
class Corpus:
    """Everything read from the sources of one load."""

    documents: list[Document] = field(default_factory=list)
    links: Links = field(default_factory=Links)
    skipped: Counter[str] = field(default_factory=Counter)
    """How many records were left out, by reason, such as "links without a target"."""
    notes: list[str] = field(default_factory=list)
    """Choices made for the user that they should see, such as which columns became text."""
    labellings: dict[str, Any] = field(default_factory=dict)
    """Stored labellings that documents bring with them: from another store, or in a merge."""
    analyser: dict[str, Any] | None = None
    """From another store: how it cuts up text. Its `links` already follow the references."""
    withheld: list[str] | None = None
    """Where there are exports: the paths that would give their labels away."""
    absorbed: dict[str, str] = field(default_factory=dict)
    """Stored documents that turned out to be second records, with the id of the first."""
    rematched: set[str] = field(default_factory=set)
    """Stored documents that are among `documents` only because their references match anew."""
    unlabelled: set[str] = field(default_factory=set)
    """Documents whose records no longer bear out a label that one of them gave."""
    unlinks: Links = field(default_factory=Links)
    """Stored links that `links` has under a better name."""
    match_rate: MatchRate | None = None
    answered: list[str] = field(default_factory=list)
    """The documents that a filled-in review labels, in its order. A label there may be a mark."""

    @classmethod
    def join(cls, parts: Sequence[Corpus]) -> Corpus:
        """Put the contents of several sources together."""
        withheld = [part.withheld for part in parts if part.withheld is not None]
        return cls(
            [document for part in parts for document in part.documents],
            Links.join([part.links for part in parts]),
            sum((part.skipped for part in parts), Counter()),
            [note for part in parts for note in part.notes],
            withheld=sorted(set().union(*withheld)) if withheld else None,
            answered=[id for part in parts for id in part.answered],
        )
