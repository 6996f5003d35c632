"""Find a document by whatever a user calls it: its id, another identifier, or its title."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from evipath.support.records import Document
from evipath.text.identifiers import identifier, pmid
from evipath.text.names import letters


class Finder:
    """A name that fits several documents finds none."""

    def __init__(self, documents: Iterable[Document]):
        self.ids: set[str] = set()
        self._by_alias: defaultdict[str, set[str]] = defaultdict(set)
        self._titles: list[tuple[str, str]] = []
        self._by_title: defaultdict[str, set[str]] = defaultdict(set)
        for document in documents:
            self.add(document)

    def add(self, document: Document) -> None:
        self.ids.add(document.id)
        self._titles.append((document.title, document.id))
        for name in (document.id, *document.aliases):
            self._by_alias[identifier(name) or name].add(document.id)

    def by_identifier(self, name: str) -> str | None:
        return name if name in self.ids else _only(self._by_alias.get(identifier(name) or ""))

    def by_id(self, name: str) -> str | None:
        """Also by a key that only some file gives it, or by a PMID that is a bare number."""
        return self.by_identifier(name) or _only(self._by_alias.get(name)) or self.by_pmid(name)

    def by_pmid(self, name: str) -> str | None:
        own = name if name in self.ids and not self._by_alias.get(pmid(name) or "") else None
        return own or _only(self._by_alias.get(pmid(name) or ""))

    def by_title(self, name: str) -> str | None:
        while self._titles:
            title, id = self._titles.pop()
            self._by_title[letters(title)].add(id)
        return _only(self._by_title.get(letters(name))) if letters(name) else None

    def by_any(self, name: str) -> str | None:
        return self.by_id(name) or self.by_title(name)


def _only(ids: set[str] | None) -> str | None:
    return next(iter(ids)) if ids and len(ids) == 1 else None
