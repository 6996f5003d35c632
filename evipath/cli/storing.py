"""Commands that change or describe a store."""

from typing import Annotated

from typer import Argument, Option

import evipath
from evipath.cli.options import AsJson, Store, listed, show


def _field(help: str, metavar: str = "FIELD") -> object:
    return Option(metavar=metavar, help=help)


def load(
    store: Store,
    sources: Annotated[
        list[str] | None, Argument(metavar="SOURCE...", help="Files or folders.")
    ] = None,
    links: Annotated[str | None, _field("A table of links, citing to cited.", "FILE")] = None,
    format: Annotated[str | None, _field("The format, if it cannot be told.", "F")] = None,
    id: Annotated[str | None, _field("The field that holds the id.")] = None,
    label: Annotated[str | None, _field("The field that holds the class.")] = None,
    text: Annotated[str | None, _field("The fields that hold text.", "FIELD,...")] = None,
    references: Annotated[str | None, _field("The field that lists cited ids.")] = None,
    language: Annotated[str | None, _field("For stems and stop words (english).", "NAME")] = None,
    overwrite_labels: Annotated[
        bool, Option("--overwrite-labels", help="Let the source's labels replace corrections.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Add or replace documents and links. The first load creates the store."""
    with evipath.open(store) as collection:
        report = collection.load(
            *sources or (),
            links=links,
            format=format,
            id=id,
            label=label,
            text=listed(text),
            references=references,
            language=language,
            overwrite_labels=overwrite_labels,
        )
    show(report, as_json)


def info(store: Store, as_json: AsJson = False) -> None:
    """Count the documents, labels, links, terms and classes."""
    with evipath.open(store) as collection:
        show(collection.info(), as_json)


def label(
    store: Store,
    id: Annotated[str, Argument(metavar="ID")],
    classes: Annotated[list[str] | None, Argument(metavar="CLASS...")] = None,
    clear: Annotated[bool, Option("--clear", help="Make the document unlabelled.")] = False,
) -> None:
    """Set a document's classes. A later load does not undo this."""
    from evipath.results.tables import printable

    if bool(classes) == clear:
        raise evipath.InputError("give one class or more, or else --clear")
    with evipath.open(store) as collection:
        labels = collection.label(id, *classes or ())
    print(printable(f"{id}: {', '.join(labels) or 'unlabelled'}"))


def delete(store: Store, ids: Annotated[list[str], Argument(metavar="ID...")]) -> None:
    """Remove documents. One that is still cited stays as the end of those links."""
    from evipath.results.tables import counted

    with evipath.open(store) as collection:
        collection.delete(*ids)
    print(f"Deleted {counted(len(set(ids)), 'document')}.")


COMMANDS = (load, info, label, delete)
