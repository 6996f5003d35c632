"""Lists of authors and of references, as each tool writes them into one cell."""

from __future__ import annotations

import re
from typing import Any

from evipath.loaders.cells import listed, to_text
from evipath.support.records import Citation
from evipath.text.citations import citation, cited_in
from evipath.text.identifiers import identifier, pmid

VENDOR_ID = re.compile(r"\d{3}(-\d{3}){3}-\d\d[\dX]|pub\.\d+")
_INITIALS = re.compile(r"\b[A-Z]{1,3}\b")
# Springer puts nothing between names: "Ann AlderBo Birch".
_GLUED = re.compile(r"(?<=[^\W\dA-Z_]{2})(?<!\bMac)(?=[A-Z]\S* )")
_ONLY_A_NAME = re.compile(r"[^,\d()]{1,60}?,? (?:-?[^\W\d_]{1,2}\.[ -]?)++(?:,? Jr\.)?|[Ee]t al\.")
_BETWEEN_IDS = re.compile(
    r"\s*(?:[|\n]|[;,](?:\s|(?=10\.|http|pub\.|W\d|\d{3}-|\d+(?:[;,]|$))))\s*"
)
_COMMA_THEN_NAME = re.compile(r"\., [^,;.\d]{1,30} (?:-?[A-Z]\.)+,")
_DIMENSIONS = re.compile(r"(?<=\]);\s*(?=\[)")


def items_in(cell: Any) -> list[str]:
    """Of a list of objects, such as authors with their ids, the names."""
    if isinstance(cell, list):
        cell = [each.get("name", each) if isinstance(each, dict) else each for each in cell]
    elif isinstance(cell, dict):
        cell = cell.get("name")
    return re.split(r"[|\n]", to_text(cell)) if (items := listed(cell)) is None else items


def authors_in(cell: Any, tool: str) -> list[str]:
    items = items_in(cell)
    if len(items) != 1 or ";" in items[0]:
        return items
    text = items[0].rstrip("… ")
    if " and " in text and tool != "Scopus":
        return re.split(r",? and |(?<=\.), ", text)
    if "., " in text or tool == "Scopus":  # "Gong B., Wang L."
        return re.split(r"(?<=\.), ", text)
    parts = text.split(", ")
    # "García López, Ana María" is one name, and "Gong B, Wang L" two.
    if all(" " in part for part in parts) and (len(parts) > 2 or _INITIALS.search(parts[0])):
        text = ";".join(parts)
    return _GLUED.split(text) if tool == "Springer" else [text]


def references_in(cell: Any) -> list[Citation]:
    if isinstance(cell, list) and any(isinstance(each, dict) for each in cell):
        return [_of_object(each) for each in cell if isinstance(each, dict)]
    if (items := listed(cell)) is not None:
        return [each for item in items for each in references_in(item)]
    text = to_text(cell)
    if text.startswith("[") and "]|[" in text:
        return list(map(_of_dimensions, _DIMENSIONS.split(text)))
    if " " not in _BETWEEN_IDS.sub("", text[:300]).strip():
        ids = [id for id in _BETWEEN_IDS.split(text) if id]
        if not any(" " in id for id in ids):
            return [Citation((pmid(id) or id.rstrip(";"),)) for id in ids]
    return cited_in(_with_commas_between_authors(text))


def _with_commas_between_authors(text: str) -> str:
    """Since 2026, Scopus parts the authors of a reference as it parts the references."""
    *pieces, last = text.split("; ")
    bare = [of.endswith(".") and bool(_ONLY_A_NAME.fullmatch(of.strip())) for of in pieces]
    # In an older list, a bare name is a reference that says no more.
    if not any(bare) or sum(bare) <= len(_COMMA_THEN_NAME.findall(text)):
        return text
    ended = (of + (", " if is_name else "; ") for of, is_name in zip(pieces, bare, strict=True))
    return "".join(ended) + last


def _of_object(work: dict[str, Any]) -> Citation:
    other = work.get("externalIds") or {}
    ids = [
        to_text(work.get("paperId") or work.get("id")),
        identifier(to_text(other.get("DOI") or work.get("doi"))),
        pmid(to_text(other.get("PubMed"))),
    ]
    year, title = to_text(work.get("year")), to_text(work.get("title"))
    return citation(ids, items_in(work.get("authors")), year, title=title)


def _of_dimensions(text: str) -> Citation:
    """[authors]|[their ids]|[source]|[year]|[volume]|[issue]|[pages]|[DOI]|[id]|[times cited]"""
    parts = text.strip("; ")[1:-1].split("]|[") + [""] * 9
    authors, _, source, year, volume, _, pages, doi, id = parts[:9]
    return citation([identifier(doi), id], authors.split(";"), year, volume, pages, source=source)
