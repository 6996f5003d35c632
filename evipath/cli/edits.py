"""Commands that edit a collection, and take edits back."""

from typing import Annotated

from typer import Argument, Option

import evipath
from evipath.cli.options import AsJson, CollectionName, Store, opened, show


def label(
    store: Store,
    id: Annotated[str, Argument(metavar="ID")],
    classes: Annotated[list[str] | None, Argument(metavar="CLASS...")] = None,
    clear: Annotated[bool, Option("--clear", help="Make the document unlabelled.")] = False,
    skip: Annotated[bool, Option("--skip", help="Never suggest it again.")] = False,
    none: Annotated[bool, Option("--none", help="It belongs to none of the classes.")] = False,
    name: CollectionName = None,
) -> None:
    """Set a document's classes. A later load does not undo this."""
    from evipath.results.names import with_name
    from evipath.results.tables import printable

    if bool(classes) + clear + skip + none != 1:
        raise evipath.InputError("give one class or more, or else --clear, --skip or --none")
    with opened(store, name) as collection:
        labels = collection.label(id, *classes or (), skip=skip, none=none)
        vocabulary = collection.workspace.edition.vocabulary()
    said = ", ".join(with_name(label, vocabulary) for label in labels)
    if skip:
        said = f"keeps its label, {said}" if labels else "skipped"
    print(printable(f"{id}: {said or ('none of these' if none else 'unlabelled')}"))


def delete(
    store: Store,
    ids: Annotated[list[str], Argument(metavar="ID...")],
    name: CollectionName = None,
) -> None:
    """Remove documents. One that is still cited stays as the end of those links."""
    from evipath.results.tables import counted

    with opened(store, name) as collection:
        collection.delete(*ids)
    print(f"Deleted {counted(len(set(ids)), 'document')}.")


def rename(
    store: Store,
    classes: Annotated[list[str], Argument(metavar="OLD... NEW")],
    name: CollectionName = None,
) -> None:
    """Rename a class. Several, or one under a name that is in use, are merged."""
    from evipath.results.tables import counted

    if len(classes) < 2:
        raise evipath.InputError("give the old name or names, and then the new one")
    with opened(store, name) as collection:
        print(f"Relabelled {counted(collection.rename(classes[:-1], classes[-1]), 'document')}.")


def merges(store: Store, as_json: AsJson = False, name: CollectionName = None) -> None:
    """List the records that were merged into one document, and any conflict of their labels."""
    with opened(store, name) as collection:
        found = collection.merges()
    text = found.to_text() if len(found) else "No records were merged."
    show(found if as_json else text, as_json)


def split(
    store: Store, id: Annotated[str, Argument(metavar="ID")], name: CollectionName = None
) -> None:
    """Make a document of each record that was merged into this one. No load merges them again."""
    from evipath.results.tables import printable

    with opened(store, name) as collection:
        ids = collection.split(id)
    print(printable(f"Split into {len(ids):,} documents: {', '.join(ids)}"))


def history(store: Store, as_json: AsJson = False, name: CollectionName = None) -> None:
    """List the steps that `undo` can take back: the last 1,000, up to 1 GiB."""
    with opened(store, name) as collection:
        steps = collection.history()
    show(steps if as_json else steps.to_text(), as_json)


def undo(store: Store, name: CollectionName = None) -> None:
    """Take back the last load, label, deletion, split, renaming or change of roles."""
    from evipath.results.tables import printable

    with opened(store, name) as collection:
        step = collection.undo()
    print(printable(f"Took back the {step.kind}: {step.summary}"))


COMMANDS = (label, delete, rename, merges, split, history, undo)
