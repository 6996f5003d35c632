"""Commands that say which documents a person should look at."""

from typing import Annotated

from typer import Option

from evipath.cli.options import (
    Classes,
    CollectionName,
    MethodName,
    Output,
    Store,
    check_early,
    listed,
    opened,
    show_table,
)
from evipath.render.formats import TABLES

Count = Annotated[int, Option("--count", "-n", metavar="N", help="How many to list.")]


def audit(
    store: Store,
    count: Count = 20,
    method: MethodName = None,
    classes: Classes = None,
    output: Output = None,
    name: CollectionName = None,
) -> None:
    """List the existing labels that are most likely to be wrong."""
    with opened(store, name) as collection:
        check_early(collection, output, TABLES)
        show_table(collection.audit(count, method, classes=listed(classes)), output, "document")


def suggest(
    store: Store,
    count: Count = 20,
    method: MethodName = None,
    classes: Classes = None,
    output: Output = None,
    name: CollectionName = None,
) -> None:
    """List the unlabelled documents that are most worth labelling next."""
    with opened(store, name) as collection:
        check_early(collection, output, TABLES)
        show_table(collection.suggest(count, method, classes=listed(classes)), output, "document")


COMMANDS = (audit, suggest)
