"""The descriptors of Medical Subject Headings, in the National Library of Medicine's XML."""

from __future__ import annotations

import re
from collections.abc import Iterator

from evipath.loaders.exports.elements import first, texts
from evipath.loaders.files import InputFile
from evipath.loaders.xml_file import XmlFile
from evipath.support.records import Concept

# A permuted term has the words of another term in another order or number.
_TERMS = "ConceptList/Concept/TermList/Term[not(@IsPermutedTermYN='Y')]/String"
_SCOPE = "ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote"


def is_mesh(file: InputFile) -> bool:
    return file.head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") and bool(
        re.search(rb"<DescriptorRecord(Set)?[\s>]", file.head)
    )


def concepts(file: InputFile) -> Iterator[Concept]:
    """C04.588 is below C04. A descriptor may have a place in several trees."""
    placed = []
    for record in XmlFile(file).records("DescriptorRecord"):
        name = first(record, "DescriptorName/String")
        others = tuple(term for term in dict.fromkeys(texts(record, _TERMS)) if term != name)
        concept = Concept(first(record, "DescriptorUI"), name, first(record, _SCOPE), others)
        placed.append((concept, texts(record, "TreeNumberList/TreeNumber")))
    ids = {number: concept.id for concept, numbers in placed for number in numbers}
    for concept, numbers in placed:
        above = {ids.get(number.rpartition(".")[0], concept.id) for number in numbers}
        yield concept._replace(
            broader=tuple(sorted(above - {concept.id})), notation=numbers[0] if numbers else ""
        )
