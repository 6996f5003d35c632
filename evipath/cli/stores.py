"""Commands that change or describe a store."""

import sys
from typing import Annotated

from typer import Argument, Option, confirm

import evipath
from evipath.cli.options import AsJson, CollectionName, Store, listed, opened, show


def _field(help: str, metavar: str = "FIELD") -> object:
    return Option(metavar=metavar, help=help)


def load(
    store: Store,
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE...", help="Files, folders, archives or a Neo4j URL."),
    ] = None,
    links: Annotated[str | None, _field("A table of links, citing to cited.", "FILE")] = None,
    format: Annotated[str | None, _field("The format, if it cannot be told.", "F")] = None,
    record: Annotated[str | None, _field("The XML element that is one document.", "NAME")] = None,
    id: Annotated[
        str | None, _field("The field that holds the id. In XML, fields are XPath.")
    ] = None,
    label: Annotated[str | None, _field("The field that holds the class.")] = None,
    labels: Annotated[
        str | None, _field("Your own table of classes, by id, DOI, PMID or title.", "FILE")
    ] = None,
    vocabulary: Annotated[
        str | None, _field("Class names: a list, a table, SKOS or MeSH XML.", "FILE")
    ] = None,
    text: Annotated[str | None, _field("The fields that hold text.", "FIELD,...")] = None,
    references: Annotated[str | None, _field("The field that lists cited ids.")] = None,
    language: Annotated[str | None, _field("For stems and stop words (english).", "NAME")] = None,
    overwrite_labels: Annotated[
        bool, Option("--overwrite-labels", help="Let the source's labels replace any others.")
    ] = False,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Leave out bad records and files, and list them.")
    ] = False,
    node_label: Annotated[
        str | None, _field("Read your own nodes with this label from a Neo4j URL.", "LABEL")
    ] = None,
    link_type: Annotated[
        str | None, _field("The relationship type that links those nodes.", "TYPE")
    ] = None,
    from_collection: Annotated[
        str | None, _field("The collection to copy, if not that of --collection.", "NAME")
    ] = None,
    as_json: AsJson = False,
    name: CollectionName = None,
) -> None:
    """Add or replace documents and links. The first load creates the store.

    A SOURCE that is itself a store is copied whole. With no SOURCE, --label and --text switch
    those fields for the whole collection.
    """
    from evipath.cli.advice import mention_once

    with opened(store, name, *sources or ()) as collection:
        report = collection.load(
            *sources or (),
            links=links,
            format=format,
            record=record,
            id=id,
            label=label,
            labels=labels,
            vocabulary=vocabulary,
            text=listed(text),
            references=references,
            language=language,
            overwrite_labels=overwrite_labels,
            skip_bad=skip_bad,
            node_label=node_label,
            link_type=link_type,
            source_collection=from_collection or name,
        )
        show(report, as_json)
        mention_once(collection.store, "load", report.info.labelled / (report.info.classes or 1))


def embed(
    store: Store,
    model: Annotated[
        str | None, _field("On the Hugging Face hub, or a folder.", "NAME_OR_FOLDER")
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Delete the vectors instead.")] = False,
    as_json: AsJson = False,
    name: CollectionName = None,
) -> None:
    """Give each document a vector from a sentence encoder, for `fused` to use."""
    with opened(store, name) as collection:
        if remove:
            collection.remove_vectors()
            print("Deleted the vectors.")
        else:
            show(collection.embed(model), as_json)


def info(
    store: Store,
    all_classes: Annotated[bool, Option("--all-classes", help="List every class.")] = False,
    as_json: AsJson = False,
    name: CollectionName = None,
) -> None:
    """Count the documents, labels, links, terms and classes."""
    with opened(store, name) as collection:
        found = collection.info()
        show(found if as_json else found.to_text(all_classes), as_json)


def drop(
    store: Store,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    name: CollectionName = None,
) -> None:
    """Delete a whole collection. Other nodes in a Neo4j database stay."""
    with opened(store, name) as collection:
        if not yes:
            what = f"{collection.store.name}, with {collection.info().documents:,} documents"
            if not sys.stdin.isatty():
                raise evipath.InputError(f"this deletes {what}; add --yes to go on")
            confirm(f"Delete {what}?", abort=True)
        collection.drop()
        print(f"Deleted {collection.store.name}.")


COMMANDS = (load, embed, info, drop)
