"""Look a citation up among known works: by identifier, by page, by title, or by volume."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from evipath.support.records import Citation
from evipath.text.identifiers import DOI, OTHER, kind_of
from evipath.text.names import letters, same_author, same_venue, similar_titles, surname_and_initial
from evipath.text.titles import numbered_apart, same_markers, shortens

# A title with fewer letters, such as "Introduction", needs its author and year to agree as well.
TELLING_TITLE = 25
TITLE_PARTS = 8
# A key that more works share tells nothing, and looking through them all would take too long.
MOST_SHARING = 50

Test = Callable[[Citation, Citation], bool]


class Catalogue:
    """Works are numbered as they are added."""

    def __init__(self) -> None:
        self.works: list[Citation] = []
        self._filed: defaultdict[Hashable, list[int]] = defaultdict(list)

    def add(self, work: Citation, vague: bool = False) -> None:
        """A `vague` work may be a misprint of another, so it is never found by volume alone."""
        number = len(self.works)
        self.works.append(work)
        keys = [*work.ids, *_page_keys(work)]
        if title := letters(work.title):
            keys.append(("title", title))
        if not vague:
            keys += _volume_keys(work)
        for key in keys:
            self._filed[key].append(number)

    def also_known_as(self, number: int, ids: tuple[str, ...]) -> None:
        for id in ids:
            if id not in self._filed:
                self._filed[id].append(number)

    def cited(self, reference: Citation) -> list[int]:
        """The works that the surest test leaves. More than one makes the reference ambiguous."""
        found = self._under(reference.ids)
        if len(found) > 1:
            found = self._passing(reference, found, _same_authors) or found
            found = [n for n in found if not _pages_clash(reference, self.works[n])] or found
        tiers = (_page_keys, _fits_page), (_title_keys, _fits_title), (_volume_keys, _fits_volume)
        for keys, test in () if found else tiers:
            if found := self._passing(reference, self._under(keys(reference)), test):
                break
        if len(found) > 1 and reference.title:
            return self._passing(reference, found, _same_title) or found
        return found

    def records_of(self, record: Citation) -> list[int]:
        """Other records of the same work. Both sides are whole, so their titles must agree."""
        by_id = self._passing(record, self._under(record.ids), _may_share_an_id)
        paged = self._passing(record, self._under(_page_keys(record)), _fits_page)
        titled = self._under([("title", letters(record.title))])
        return by_id + self._passing(record, paged + titled, _is_second_record)

    def _under(self, keys: Iterator[Hashable] | tuple[str, ...] | list[Hashable]) -> list[int]:
        found: list[int] = []
        for key in keys:
            numbers = self._filed.get(key, ())
            if len(numbers) <= MOST_SHARING:
                found += numbers
        return sorted(set(found)) if len(found) > 1 else found

    def _passing(self, asked: Citation, numbers: list[int], test: Test) -> list[int]:
        return [number for number in numbers if test(asked, self.works[number])]


def _page_keys(work: Citation) -> Iterator[Hashable]:
    for page in filter(None, {work.page, work.article}) if work.year else ():
        if work.authors:
            yield "page", surname_and_initial(work.authors[0])[0], work.year, page
        if work.volume:
            yield "place", work.year, work.volume, page


def _volume_keys(work: Citation) -> Iterator[Hashable]:
    if work.authors and work.year and work.volume:
        yield "volume", surname_and_initial(work.authors[0])[0], work.year, work.volume


def _title_keys(reference: Citation) -> Iterator[Hashable]:
    """Where a printed title ends is uncertain, so each comma and full stop is tried."""
    title = ""
    for part in re.split(r"[,.?] ", reference.title or reference.source)[:TITLE_PARTS]:
        title += letters(part)
        if len(title) >= TELLING_TITLE:
            yield "title", title
    if reference.title:
        yield "title", letters(reference.title)


def _differ(one: object, other: object) -> bool:
    return bool(one and other and one != other)


def _ids_clash(one: Citation, other: Citation) -> bool:
    if not one.ids or not other.ids:
        return False
    shared = {kind_of(id) for id in one.ids if id in other.ids} | {OTHER}
    return bool(set(map(kind_of, one.ids)) & set(map(kind_of, other.ids)) - shared)


def _same_authors(one: Citation, other: Citation) -> bool:
    return bool(one.authors and other.authors) and all(map(same_author, one.authors, other.authors))


def _same_first_surname(one: Citation, other: Citation) -> bool:
    surnames = [surname_and_initial(work.authors[0])[0] for work in (one, other) if work.authors]
    return len(surnames) == 2 and surnames[0] == surnames[1]


def _same_title(one: Citation, other: Citation) -> bool:
    return bool(one.title and other.title) and similar_titles(one.title, other.title)


def _titles_clash(one: Citation, other: Citation) -> bool:
    return bool(one.title and other.title) and not similar_titles(one.title, other.title)


def _pages_clash(one: Citation, other: Citation) -> bool:
    pages = [{work.page, work.article} - {""} for work in (one, other)]
    return all(pages) and not pages[0] & pages[1]


def _fits_page(reference: Citation, work: Citation) -> bool:
    if _ids_clash(reference, work) or _differ(reference.volume, work.volume):
        return False
    if not _same_first_surname(reference, work):
        nameless = not (reference.authors and work.authors)
        named = reference.source and work.source and same_venue(reference.source, work.source)
        return bool(nameless and named) or _same_title(reference, work)
    # Many proceedings, and journals that number their articles, start each paper on page 1.
    if reference.page != "1" and reference.volume and work.volume:
        return True
    if reference.title and work.title:
        return _same_title(reference, work)
    return _same_authors(reference, work) and same_venue(reference.source, work.source)


def _fits_title(reference: Citation, work: Citation) -> bool:
    """A conference paper and its journal version often share a title, but never a volume."""
    if _ids_clash(reference, work) or _differ(reference.volume, work.volume):
        return False
    if not (reference.volume and work.volume):
        if _pages_clash(reference, work):
            return False
        if reference.volume or work.volume:
            if reference.title and reference.source and work.source:  # cited while in press
                soon = not (reference.year and work.year) or abs(reference.year - work.year) <= 2
                same_journal = same_venue(reference.source, work.source)
                return soon and same_journal and _same_first_surname(reference, work)
            if _differ(reference.year, work.year):
                return False
    if len(letters(work.title)) < TELLING_TITLE:
        same_place = reference.year == work.year and not _pages_clash(reference, work)
        return same_place and _same_first_surname(reference, work)
    if reference.year and work.year and abs(reference.year - work.year) > 1:
        return False
    return not (reference.authors and work.authors) or _same_first_surname(reference, work)


def _fits_volume(reference: Citation, work: Citation) -> bool:
    """For references that give no page, as many do for a work that has an article number."""
    if _ids_clash(reference, work) or _titles_clash(reference, work):
        return False
    if _pages_clash(reference, work) and not (reference.page == "1" and work.article):
        return False
    paged = work.page and not work.article and not reference.page
    if paged and min(len(reference.authors), len(work.authors)) < 2 and not reference.title:
        return False
    return _same_authors(reference, work) and same_venue(reference.source, work.source)


def share_an_id(one: Citation, other: Citation) -> bool:
    return any(id in other.ids for id in one.ids)


def are_different(one: Citation, other: Citation, by_details: bool) -> bool:
    """Whether no third record can make one work of them. `by_details` is for one without an id."""
    if share_an_id(one, other):
        return not _may_share_an_id(one, other)
    if not by_details:
        return all(any(kind_of(id) == DOI for id in work.ids) for work in (one, other))
    elsewhere = _differ(one.volume, other.volume) or (
        _pages_clash(one, other) and not (one.volume and other.volume)
    )
    return _ids_clash(one, other) or elsewhere or numbered_apart(one.title, other.title)


def _may_share_an_id(one: Citation, other: Citation) -> bool:
    """A book's chapters and a supplement's abstracts often share its DOI."""
    if any(kind_of(id) != DOI for id in one.ids if id in other.ids):
        return True
    if not (one.title and other.title) or letters(one.title) == letters(other.title):
        return True
    if numbered_apart(one.title, other.title):
        return False
    if similar_titles(one.title, other.title):
        return bool(one.volume or other.volume) or not _pages_clash(one, other)
    others = one.authors and other.authors and not _same_first_surname(one, other)
    if others or _ids_clash(one, other) or _pages_clash(one, other):
        return False
    # A translated title has the same author and page, or else PubMed's brackets. A page such as
    # S12 is a supplement's, and holds several abstracts.
    paged = (
        (one.page.isdigit() and one.page == other.page)
        or (one.article and one.article in (other.article, other.page))
        or (other.article and other.article == one.page)
    )
    translated = paged or one.title.startswith("[") != other.title.startswith("[")
    return shortens(one.title, other.title) or bool(translated and _same_first_surname(one, other))


def _is_second_record(one: Citation, other: Citation) -> bool:
    alike = _same_title(one, other) and same_markers(one.title, other.title)
    return alike and _fits_title(one, other)
