"""The Python interface. The commands are thin over it, with the same verbs."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from evipath.answers import Evaluation, Explanation, Export, Matches, Predictions, Review
from evipath.engine import registry
from evipath.engine.choices import asked_cut
from evipath.engine.method import Method
from evipath.graph.address import open_store
from evipath.graph.store import Direction, Mark, Store
from evipath.ingest import edits, history
from evipath.ingest.loads import Order
from evipath.ingest.sources import Selection, load_sources, write_to_source
from evipath.ingest.vocabularies import stored_vocabulary
from evipath.queries import lookup
from evipath.queries.feeds import labels_by_number
from evipath.render.files import Outputs
from evipath.results.history import History
from evipath.results.merges import Merges
from evipath.results.summaries import Info, LoadReport
from evipath.support.errors import InputError
from evipath.support.progress import showing_progress
from evipath.support.records import Document, Step
from evipath.verbs import notices, review
from evipath.verbs.classify import Wishes, classified
from evipath.verbs.dispatch import explanation_of, suggestions
from evipath.verbs.evaluate import evaluated
from evipath.verbs.targets import Id, Target, as_name, as_target, listed
from evipath.verbs.workspace import Feed, Request, Workspace, scope_of, subset_of

if TYPE_CHECKING:
    import neo4j
    import networkx as nx
    from distributed import Client

    from evipath.loaders import LinkSource
    from evipath.loaders.options import Frame
    from evipath.verbs.vectors import Embedded

Result = TypeVar("Result")
Named = TypeVar("Named", Predictions, Explanation, Review)


def open(
    store: str | os.PathLike[str] | None = None,
    *,
    collection: str | None = None,
    driver: neo4j.Driver | None = None,
    database: str | None = None,
) -> Collection:
    """The collection in a store file, or on a Neo4j server. The first `load` creates it.

    A server is given by its URL, with NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE in the
    environment, or by a `driver` that stays yours. `collection` names one of several there.

    >>> papers = evipath.open("papers.evipath")
    """
    return Collection(open_store(store, collection, driver, database))


class Collection:
    """Documents with their links and labels. It is safe to share between threads.

    >>> with evipath.open("papers.evipath") as papers:
    ...     predictions = papers.classify()
    """

    def __init__(self, store: Store):
        self.store = store
        self.workspace = Workspace(store)

    @property
    def outputs(self) -> Outputs:
        """What writes files, and refuses to replace the store or its sources.

        >>> path = papers.outputs.check("new.csv")
        """
        return Outputs(self.store.files(), self.workspace.edition.settings.get("sources", ()))

    def __repr__(self) -> str:
        return f"Collection({self.store.name!r})"

    def __enter__(self) -> Collection:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the store. A `with` block does so by itself.

        >>> papers.close()
        """
        self.store.close()

    @showing_progress()
    def load(
        self,
        *sources: Any,
        links: LinkSource | None = None,
        language: str | None = None,
        overwrite_labels: bool = False,
        node_label: str | None = None,
        link_type: str | None = None,
        source_collection: str | None = None,
        source_database: str | None = None,
        **options: Any,
    ) -> LoadReport:
        """Add or replace documents from files, folders, data frames, graphs or `Document`s.

        Another store, or its `Collection`, is copied whole. With `node_label`, the source is a
        Neo4j URL or driver, and your own nodes there are read, with their links of `link_type`.

        `options` name the `format`, and the `id`, `label`, `text` and `references` fields;
        and `labels`, a table of classes by id, DOI, PMID or title.
        `vocabulary` names classes: a table of id, name and description, a list of names, or a
        dict from id to name; or a SKOS or MeSH file. It needs no source, and adds to the last.
        A label from a person or a table of labels stays, unless `overwrite_labels` is set.
        A bad record stops the load; `skip_bad=True` loads the rest, and lists what it left.

        With no source, `label` and `text` switch those fields for the whole collection.

        >>> report = papers.load(evipath.Document("new", {"title": "A cold planet"}))
        """
        given = [source.store if isinstance(source, Collection) else source for source in sources]
        selection = Selection(source_collection, source_database, node_label, link_type)
        order = Order(language, overwrite_labels)
        loaded = load_sources(self.store, given, links, selection, order, options)
        self.workspace.analyser()  # takes up the new version, whose sources no output may replace
        return LoadReport(**vars(loaded), info=self.info())

    @showing_progress()
    def embed(self, model: str | os.PathLike[str] | None = None) -> Embedded:
        """Give each document a vector, which `fused` uses from then on. It needs evipath[encoder].

        `model` is a name on the Hugging Face hub, or a folder. The default is the store's model,
        or else all-MiniLM-L6-v2.

        >>> report = papers.embed()  # doctest: +SKIP
        """
        from evipath.verbs.vectors import embed

        return embed(self.store, model)

    def remove_vectors(self) -> None:
        """Undo `embed`.

        >>> papers.remove_vectors()  # doctest: +SKIP
        """
        from evipath.verbs.vectors import remove

        remove(self.store)

    def info(self) -> Info:
        """Counts of the documents, links and classes.

        >>> papers.info().documents == len(papers.ids())
        True
        """
        with self.store.reading():
            totals, dsets = self.store.totals(), self.store.class_dsets()
            if not self.store.files():
                notices.of_edits(self.store, labels_by_number(dsets))
            return Info.of(vars(totals), dsets, self.store.marked(), stored_vocabulary(self.store))

    def _named(self, kind: type[Named], result: object) -> Named:
        answer = kind.of(result, self.outputs)
        answer.vocabulary = self.workspace.edition.vocabulary()
        return answer

    @showing_progress()
    def classify(
        self,
        documents: Target | Iterable[Target] | Frame | None = None,
        method: str | Method | None = None,
        *,
        classes: Iterable[str] | None = None,
        level: int | None = None,
        save: bool = False,
        refit: bool = False,
        feed: Feed = "auto",
        precision: float | None = None,
        limit: int | None = None,
        threshold: float | None = None,
        top: int = 1,
        titles: bool = False,
        stored: bool = False,
        client: Client | None = None,
    ) -> Predictions:
        """Label stored documents, by id; or `Document`s or a frame's rows, which are not stored.

        The default is every unlabelled document. A document's own label plays no part.
        `classes` keeps to those classes, and learns from the documents that have one.
        `level` gives broader classes of the vocabulary instead; 1 is its top classes.
        `precision` labels only as many as can be labelled that precisely; the rest get no label.
        `limit` and `threshold` set how many labels a document gets, and from what confidence.
        `top` adds the runners-up, to make that many classes for each document.
        `titles` adds a column of titles to the table, and `stored` one of the stored labels.
        `client` spreads the work over a Dask cluster, for `rules` and `scanb` on Neo4j.
        `refit` fits a method's fitted parts now, where they would wait for more changes.
        `save` keeps the predictions and their strongest evidence in the store, in place of those
        documents' earlier ones; with the default, of all earlier ones.

        >>> papers.classify("p01")[0].label
        'ecology'
        """
        if documents is None:
            targets: list[str | Document] = [
                *self.workspace.read(lambda _: lookup.unlabelled_ids(self.store), save)
            ]
        else:
            targets = listed(self.store, documents)
        request = Request.of(method, classes, feed, refit, level)._replace(
            cut=asked_cut(limit, threshold)
        )
        wishes = Wishes(save, documents is None, precision, top, titles, client, stored)
        return self._named(Predictions, classified(self.workspace, request, targets, wishes))

    def write_back(
        self, predictions: Predictions, graph: str | neo4j.Driver, database: str | None = None
    ) -> int:
        """Set `evipath_label` and `evipath_confidence` on the nodes loaded with `node_label`.

        `graph` is a Neo4j URL or a driver. Returns how many of the documents have a node there.

        >>> papers.write_back(papers.classify(), "bolt://localhost:7687")  # doctest: +SKIP
        """
        return write_to_source(self.store, predictions, graph, database)

    @showing_progress()
    def explain(
        self,
        document: Target,
        method: str | Method | None = None,
        *,
        classes: Iterable[str] | None = None,
        level: int | None = None,
        save: bool = False,
        refit: bool = False,
        feed: Feed = "auto",
        for_: str | None = None,
        against: str | None = None,
    ) -> Explanation:
        """Classify one document, and give each label's evidence in the document's own words.

        `for_` is any class to explain instead, and `against` any rival; by id or by name.

        >>> papers.explain("p01").label
        'ecology'
        """
        request = Request.of(method, classes, feed, refit, level)
        question = as_name(for_), as_name(against)
        explanation = explanation_of(self.workspace, request, as_target(document), save, question)
        return self._named(Explanation, explanation)

    @showing_progress()
    def evaluate(
        self,
        method: str | Method | None = None,
        *,
        classes: Iterable[str] | None = None,
        level: int | None = None,
        folds: int = 10,
        few_labels: bool = False,
        test: str | os.PathLike[str] | Iterable[str] | None = None,
        since: int | None = None,
    ) -> Evaluation:
        """Cross-validate on the labelled documents. `few_labels` trains on one fold at a time.

        In place of folds, `test` names the documents to test on: their ids, or a file of them.
        `since` tests on those of that year and later. The others are learned from.

        >>> papers.evaluate(folds=2).micro_f1 > 0.5
        True
        """
        chosen, subset = registry.resolve(method), scope_of(classes, level)
        result, gains = evaluated(self.workspace, chosen, subset, folds, few_labels, test, since)
        return Evaluation.of(result, self.outputs).with_gains(gains)

    @showing_progress()
    def audit(
        self,
        count: int = 20,
        method: str | Method | None = None,
        *,
        classes: Iterable[str] | None = None,
        level: int | None = None,
    ) -> Review:
        """The labelled documents whose labels the rest of the collection most contradicts.

        >>> doubtful = papers.audit(3).to_frame()
        """
        request = Request.of(method, classes, "snapshot", False, level)
        return self._named(Review, review.doubtful(self.workspace, request, count))

    @showing_progress()
    def suggest(
        self,
        count: int = 20,
        method: str | Method | None = None,
        *,
        classes: Iterable[str] | None = None,
        level: int | None = None,
        find: str | None = None,
        recall: float = 0.95,
        confidence: float = 0.95,
        check: bool = False,
    ) -> Review:
        """The unlabelled documents whose labels would teach the most, as a table to fill in.

        `find` lists the likeliest of one class instead, and says when `recall` of it has been
        found, with that `confidence`. `check` draws a random sample, to measure accuracy by.

        >>> to_label = papers.suggest(3).to_frame()
        """
        request = Request.of(method, classes, "snapshot", False, level)
        if find is not None and (check or any(of is not None for of in (method, classes, level))):
            raise InputError("--find goes with none of --check, --method, --classes and --level")
        wanted = None if find is None else (as_name(find), recall, confidence)
        return self._named(Review, suggestions(self.workspace, request, count, wanted, check))

    def search(self, words: str | Iterable[str], count: int = 20) -> Matches:
        """Documents with these words in any form: those with all of them first, then by BM25.

        >>> found = papers.search("wetland").to_frame()
        """
        from evipath.verbs.search import found

        return Matches.of(found(self.workspace, words, count), self.outputs)

    def label(
        self, id: Id, *classes: Id, skip: bool = False, none: bool = False
    ) -> tuple[str, ...]:
        """Correct a document's labels; no classes makes it unlabelled. Reloads keep this.

        `none` says that it belongs to no class. `skip` keeps `suggest` from listing it again.

        >>> papers.label("p01", "genetics")
        ('genetics',)
        """
        if bool(classes) + skip + none > 1:
            raise InputError("give classes, skip or none, and only one of them")
        mark: Mark = "skipped" if skip else "none" if none else ""
        relabel = partial(self.workspace.relabel, classes=[*map(as_name, classes)], mark=mark)
        return self._on(id, relabel)

    def _on(self, id: Id, work: Callable[[str], Result]) -> Result:
        return lookup.by_any_name(self.store, [as_name(id)], lambda ids: work(ids[0]))[1]

    def delete(self, *ids: Id) -> None:
        """Remove documents and their own links. One that is still cited becomes a stub.

        >>> papers.delete("p01", "p02")
        """
        edits.delete(self.store, [*map(as_name, ids)])

    def rename(self, old: str | Iterable[str], new: str) -> int:
        """Rename a class. Several, or one under a name that is in use, are merged.

        A source that is loaded again gets the new name too. Returns how many documents changed.

        >>> changed = papers.rename("ecology", "nature")
        """
        return edits.rename(self.store, [old] if isinstance(old, str) else list(old), new)

    def merges(self) -> Merges:
        """The records of each document that was merged from several, with their own labels.

        >>> merged = papers.merges().to_frame()
        """
        from evipath.ingest.merges import merges

        return merges(self.store)

    @showing_progress()
    def split(self, id: Id) -> list[str]:
        """Make a document of each record that was merged into this one, and return their ids.

        No later load merges them again. A label from a person or a table stays with `id`.

        >>> report = papers.load("twice.ris")
        >>> len(papers.split("10.1000/twice"))
        2
        """
        from evipath.ingest.merges import split

        return self._on(id, partial(split, self.store))

    def history(self) -> History:
        """The loads, edits and changes of roles that can be undone.

        >>> steps = papers.history().to_frame()
        """
        with self.store.reading():
            return History(self.store.steps())

    @showing_progress()
    def undo(self) -> Step:
        """Take back the last step of the history, and return it.

        >>> papers.delete("p01")
        >>> step = papers.undo()
        """
        return history.undo(self.store)

    @showing_progress()
    def export(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        classes: Iterable[str] | None = None,
        level: int | None = None,
        last_load: bool = False,
        method: str | Method | None = None,
        precision: float | None = None,
        limit: int | None = None,
        threshold: float | None = None,
    ) -> Export:
        """The whole collection, with stored and predicted labels; also written to `path`.

        Its ending chooses among CSV, xlsx, Parquet, RIS and BibTeX.

        >>> table = papers.export("labelled.csv")
        """
        from evipath.verbs.export import exported

        request = Request.of(method, None, "auto", False, level)._replace(
            cut=asked_cut(limit, threshold)
        )
        result = exported(self.workspace, request, subset_of(classes), last_load, precision)
        answer = Export.of(result, self.outputs)
        if path is not None:
            answer.to_file(path)
        return answer

    def drop(self) -> None:
        """Delete the whole collection: its file, or its own nodes in Neo4j.

        >>> papers.drop()
        """
        self.store.drop()

    def ids(self) -> list[str]:
        """The ids of all documents, in order.

        >>> papers.ids()[:2]
        ['p01', 'p02']
        """
        return lookup.document_ids(self.store)

    def document(self, id: Id) -> Document:
        """A stored document: its evidence in `fields`, its labels, and its whole `record`.

        >>> papers.document("p01").labels
        ('ecology',)
        """
        return self._on(id, lambda id: lookup.labelled_documents(self.store, [id])[0])

    def neighbourhood(self, id: Id, hops: int = 1, direction: Direction = "out") -> list[str]:
        """The ids within `hops` links: those it cites ("out"), or those that cite it ("in").

        >>> "p22" in papers.neighbourhood("p01")
        True
        """
        return lookup.neighbourhood(self.store, as_name(id), hops, direction)

    def dset(self, word: str) -> list[str]:
        """The ids of the documents that hold a word, in any of its forms.

        >>> "p01" in papers.dset("wetlands")
        True
        """
        terms = [term for term, _ in self.workspace.analyser().terms("", word)]
        return lookup.dset(self.store, terms)

    def to_networkx(self) -> nx.DiGraph:
        """The documents and their links as a directed graph, which `load` takes too.

        >>> papers.to_networkx().has_edge("p01", "p22")
        True
        """
        from evipath.render.networks import to_networkx

        with self.store.reading():
            return to_networkx(lookup.labelled_documents(self.store), lookup.links(self.store))
