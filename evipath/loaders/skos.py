"""A SKOS vocabulary, in Turtle, N-Triples or RDF/XML."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from evipath.loaders.files import InputFile
from evipath.loaders.languages import Name, Preference
from evipath.support.errors import InputError
from evipath.support.limits import check_classes
from evipath.support.records import Concept

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_TEXTS = {
    f"{_SKOS}prefLabel": "name",
    "http://www.w3.org/2000/01/rdf-schema#label": "label",
    f"{_SKOS}altLabel": "other",
    f"{_SKOS}hiddenLabel": "other",
    f"{_SKOS}definition": "description",
    f"{_SKOS}scopeNote": "description",
    f"{_SKOS}notation": "notation",
    "http://www.w3.org/2002/07/owl#deprecated": "deprecated",
}
# With whether it points the other way.
_LINKS = {
    f"{_SKOS}broader": ("broader", False),
    f"{_SKOS}narrower": ("broader", True),
    "http://purl.org/dc/terms/isReplacedBy": ("replaced", False),
    "http://purl.org/dc/terms/replaces": ("replaced", True),
}
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_CONCEPT = f"{_SKOS}Concept"
_GROUPS = {f"{_SKOS}{name}" for name in ("ConceptScheme", "Collection", "OrderedCollection")}
_XML = rb"(?s)(?:\s|<\?.*?\?>|<!--.*?-->)*+(?:<!DOCTYPE\s+|<)(?:\w+:)?RDF\b"
_TURTLE = (
    rb"(?:\s|#[^\n]*+)*+"
    rb"(?:@prefix\s|@base\s|(?i:prefix\s+[\w.-]*:|base)\s*<|(?:<[^\s<>]+>|_:\S+)\s+(?:<\w+:|a\s))"
)


def syntax_of(file: InputFile) -> str | None:
    """The usual ending of the file's RDF syntax. N-Triples is a part of Turtle."""
    head = file.head.removeprefix(b"\xef\xbb\xbf")
    if re.match(_XML, head):
        return "rdf"
    if re.match(_TURTLE, head) or file.suffix in (".ttl", ".nt", ".n3"):
        return "ttl"
    return "rdf" if file.suffix in (".rdf", ".owl") else None


def concepts(file: InputFile, preference: Preference) -> Iterator[Concept]:
    texts, links, typed, groups = _statements(file)
    # Whatever is broader or narrower is a concept, whether or not the file says so.
    related = {*links["broader"], *(id for of in links["broader"].values() for id in of)}
    implied = (related | texts["deprecated"].keys()) & texts["name"].keys()
    for id in sorted(((typed | implied) if typed else texts["name"].keys()) - groups):
        said = {role: preference.ordered(of[id]) for role, of in texts.items() if id in of}
        name, *translations = said.get("name") or said.get("label") or [id]
        others = dict.fromkeys([*translations, *said.get("other", ())])
        yield Concept(
            id,
            name,
            next(iter(said.get("description", ())), ""),
            tuple(other for other in others if other != name),
            tuple(sorted(set(links["broader"].get(id, ())))),
            next(iter(said.get("notation", ())), ""),
            any(text.lower() in ("true", "1") for text in said.get("deprecated", ())),
            tuple(sorted(set(links["replaced"].get(id, ())))),
        )


def _statements(
    file: InputFile,
) -> tuple[dict[str, dict[str, list[Name]]], dict[str, dict[str, list[str]]], set[str], set[str]]:
    """Texts and links by role and subject; the concepts; and the schemes and collections."""
    from pyoxigraph import Literal, NamedNode, RdfFormat, parse

    texts: dict[str, dict[str, list[Name]]] = {role: defaultdict(list) for role in _TEXTS.values()}
    links: dict[str, dict[str, list[str]]] = {r: defaultdict(list) for r, _ in _LINKS.values()}
    typed: set[str] = set()
    groups: set[str] = set()
    syntax = RdfFormat.RDF_XML if syntax_of(file) == "rdf" else RdfFormat.TURTLE
    with file.open() as stream:
        stream.seek(3 * file.head.startswith(b"\xef\xbb\xbf"))
        try:
            # Lenient, as published vocabularies have addresses with spaces in them.
            for quad in parse(stream, syntax, lenient=True):
                subject, predicate, value = quad.subject, quad.predicate.value, quad.object
                if not isinstance(subject, NamedNode):
                    continue
                if isinstance(value, Literal):
                    if role := _TEXTS.get(predicate):
                        texts[role][subject.value].append((value.language or "", value.value))
                elif isinstance(value, NamedNode):
                    if predicate in _LINKS:
                        role, backwards = _LINKS[predicate]
                        one, other = (value, subject) if backwards else (subject, value)
                        links[role][one.value].append(other.value)
                    elif predicate == _TYPE and value.value == _CONCEPT:
                        typed.add(subject.value)
                        check_classes(len(typed), file.name)
                    elif predicate == _TYPE and value.value in _GROUPS:
                        groups.add(subject.value)
        except SyntaxError as error:
            cause = " ".join(str(error.msg).split())
            raise InputError(f"{file.name}: not valid {syntax.name}: {cause}") from error
    return texts, links, typed, groups
