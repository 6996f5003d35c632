"""Tell the user where references seem to have been misread."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from evipath.ingest.parts import file_of
from evipath.support.records import Citation, Document
from evipath.text.identifiers import DOI, kind_of

# Sound exports have a few references without a year, such as web pages and works in press.
MOST_BROKEN = 0.25
NO_MATCH = (
    "no reference matches a document of the collection, so they give no links inside it; "
    "if these documents do cite each other, the references were misread or use other ids"
)


def shredded(documents: Iterable[Document]) -> Iterator[str]:
    """A note for each file with many references that are scraps, or several run together."""
    by_file: defaultdict[str, list[Citation]] = defaultdict(list)
    for document in documents:
        if document.work and document.work.cited:
            by_file[file_of(document)] += document.work.cited
    for file, cited in by_file.items():
        if (broken := sum(map(_is_broken, cited))) > MOST_BROKEN * len(cited):
            yield (
                f"the references of {file or 'these records'} look shredded: {broken:,} of "
                f"{len(cited):,} have neither a year nor an identifier, or run several works "
                "together, so links may be missing; try another of the database's export formats"
            )


def _is_broken(reference: Citation) -> bool:
    if not reference.ids:
        return not reference.year
    return len(reference.ids) > 1 and sum(kind_of(id) == DOI for id in reference.ids) > 1
