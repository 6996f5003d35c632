"""What a collection holds: its counts, its classes and its list of papers."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Literal

from evipath.collection import Collection
from evipath.queries import lookup
from evipath.results.names import names_of
from evipath.serve.cards import brief, can_predict
from evipath.support.errors import MissingStore
from evipath.verbs import search
from evipath.verbs.editions import Edition

Status = Literal["all", "labelled", "unlabelled"]

FORMATS = ("csv", "tsv", "xlsx", "parquet", "ris", "bib")
LARGEST_CLASSES, CLASSES_MATCHED, PAGE = 50, 20, 50


def name_of(papers: Collection) -> str:
    return Path(papers.store.name).name if papers.store.files() else papers.store.name


def classes_of(edition: Edition) -> list[dict[str, Any]]:
    """The largest first."""

    def listed() -> list[dict[str, Any]]:
        dsets, vocabulary = edition.dsets(), edition.vocabulary()
        ids = {*dsets, *(id for id, each in vocabulary.items() if not each.deprecated)}
        rows = sorted((-len(dsets.get(id, ())), names_of([id], vocabulary), id) for id in ids)
        return [{"id": id, "name": name, "count": -count} for count, name, id in rows]

    return edition.parts.get("classes by size", listed)


def state(papers: Collection) -> dict[str, Any]:
    store = papers.store

    def held(edition: Edition) -> dict[str, Any]:
        totals, labels = edition.contents.kept("totals", store.totals), edition.labels(None)
        return {
            "documents": totals.documents,
            "labelled": int(labels.total) + len(edition.marked().get("none", ())),
            "links": totals.links,
            "classes": classes_of(edition)[:LARGEST_CLASSES],
            "class_count": len(classes_of(edition)),
            "several": bool(labels.several),
            "last_step": next((step.summary for step in store.steps(1)), None),
        }

    try:
        counts = papers.workspace.read(held)
    except MissingStore:
        counts = dict.fromkeys(["documents", "labelled", "links", "class_count"], 0)
        counts |= {"classes": [], "several": False, "last_step": None}
    return counts | {"name": name_of(papers), "neo4j": not store.files(), "formats": FORMATS}


def classes_like(papers: Collection, words: str) -> list[dict[str, Any]]:
    """The very name first, then names that begin so, then any with all the words."""
    typed = words.casefold().strip()
    classes, vocabulary = papers.workspace.read(lambda of: (classes_of(of), of.vocabulary()))

    def fits(each: dict[str, Any]) -> bool:
        others = vocabulary[each["id"]].other_names if each["id"] in vocabulary else ()
        names = " ".join([each["id"], each["name"], *others]).casefold()
        return all(word in names for word in typed.split())

    def distance(each: dict[str, Any]) -> tuple[bool, bool]:
        name = each["name"].casefold()
        return typed not in (name, each["id"].casefold()), not name.startswith(typed)

    return sorted(filter(fits, classes), key=distance)[:CLASSES_MATCHED]


def listing(
    papers: Collection, words: str, label: str, status: Status, offset: int
) -> dict[str, Any]:
    """A class has the papers that are labelled with it, and the unlabelled that would get it."""
    store, analyser = papers.store, papers.workspace.analyser()
    terms = {term for term, _ in analyser.terms("", words)}
    predicts, vocabulary = papers.workspace.read(lambda of: (can_predict(of), of.vocabulary()))
    with store.reading():
        ids = search.best_matches(store, sorted(terms), 10**9) if words.strip() else papers.ids()
        unlabelled = set(lookup.unlabelled_ids(store))
        members = store.class_dsets().get(label) if label else None
        of_class = set(() if members is None else store.names("node", members).values())
    if status != "all":
        ids = [id for id in ids if (id in unlabelled) == (status == "unlabelled")]
    if label:
        if predicts and (undecided := [id for id in ids if id in unlabelled]):
            of_class |= {each.id for each in papers.classify(undecided) if label in each.labels}
        ids = [id for id in ids if id in of_class]
    page = ids[offset : offset + PAGE]
    guesses = {each.id: each for each in papers.classify(page)} if page and predicts else {}
    rows = []
    for document in lookup.labelled_documents(store, page):
        guess = guesses.get(document.id)
        shown = {
            "snippet": search.snippet_of(document, terms, analyser),
            "predicted": (names_of(guess.labels, vocabulary) or None) if guess else None,
            "confidence": guess.confidence if guess else None,
        }
        rows.append(brief(document) | shown)
    return {"total": len(ids), "papers": rows}
