"""Commands that say which documents a person should look at."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from evipath.cli.options import (
    AsJson,
    Classes,
    CollectionName,
    Level,
    MethodName,
    Output,
    Store,
    check_early,
    listed,
    opened,
    show,
    show_table,
)
from evipath.render.formats import TABLES

if TYPE_CHECKING:
    from evipath.answers import Review

Count = Annotated[int, Option("--count", "-n", metavar="N", help="How many to list.")]


def audit(
    store: Store,
    count: Count = 20,
    method: MethodName = None,
    classes: Classes = None,
    level: Level = None,
    output: Output = None,
    name: CollectionName = None,
) -> None:
    """List the existing labels that are most likely to be wrong."""
    with opened(store, name) as collection:
        check_early(collection, output, TABLES)
        _show_review(collection.audit(count, method, classes=listed(classes), level=level), output)


def suggest(
    store: Store,
    count: Count = 20,
    find: Annotated[
        str | None, Option(metavar="CLASS", help="List the likeliest of this class, to screen.")
    ] = None,
    recall: Annotated[
        float, Option(metavar="R", help="With --find: the share to find before stopping.")
    ] = 0.95,
    confidence: Annotated[
        float, Option(metavar="C", help="With --find: how sure to be of that.")
    ] = 0.95,
    check: Annotated[
        bool, Option("--check", help="Draw a random sample, whose labels measure the accuracy.")
    ] = False,
    method: MethodName = None,
    classes: Classes = None,
    level: Level = None,
    output: Output = None,
    name: CollectionName = None,
) -> None:
    """List the unlabelled documents that are most worth labelling next.

    Fill in the file's `label` column with a class, `none` or `skip`, and `load` it.
    """
    with opened(store, name) as collection:
        check_early(collection, output, TABLES)
        review = collection.suggest(
            count,
            method,
            classes=listed(classes),
            level=level,
            find=find,
            recall=recall,
            confidence=confidence,
            check=check,
        )
        _show_review(review, output)


def search(
    store: Store,
    words: Annotated[list[str], Argument(metavar="WORDS...")],
    count: Count = 20,
    output: Output = None,
    as_json: AsJson = False,
    name: CollectionName = None,
) -> None:
    """List the documents that best match some words, to find examples of a class."""
    with opened(store, name) as collection:
        check_early(collection, output, TABLES)
        matches = collection.search(words, count)
        if as_json:
            show(matches, as_json)
        if output or not as_json:
            show_table(matches, output, "document")
        if not matches:
            print("No document has any of these words.", file=sys.stderr)


def _show_review(review: "Review", output: str | None) -> None:
    from evipath.results.tables import printable

    show_table(review, output, "document")
    sys.stdout.flush()
    for note in review.notes:
        print(printable(note), file=sys.stderr)


COMMANDS = (audit, suggest, search)
