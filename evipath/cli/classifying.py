"""Commands that classify, explain and evaluate."""

import sys
from typing import Annotated, Any, cast

from typer import Argument, Option

from evipath.cli.options import (
    AsJson,
    CollectionName,
    FeedName,
    MethodName,
    Settings,
    Store,
    method_of,
    opened,
    show,
)


def classify(
    store: Store,
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID...]", help="Default: all unlabelled documents.")
    ] = None,
    method: MethodName = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write CSV to this file.")
    ] = None,
    save: Annotated[
        bool, Option("--save", help="Keep the predictions and their evidence in the store.")
    ] = False,
    settings: Settings = None,
    feed: FeedName = "auto",
    name: CollectionName = None,
) -> None:
    """Label documents. Prints a table on a terminal, and CSV anywhere else."""
    from evipath.results.tables import counted

    with opened(store, name) as collection:
        if output:
            collection.outputs.check(output)
        chosen = method_of(method, settings)
        predictions = collection.classify(ids or None, chosen, save=save, feed=cast(Any, feed))
        if not predictions:
            print("Every document has a label; name ids, or try `evaluate`.", file=sys.stderr)
        if output:
            predictions.to_csv(output)
            print(f"Wrote {counted(len(predictions), 'label')} to {output}", file=sys.stderr)
        elif sys.stdout.isatty():
            print(predictions.to_text())
        else:
            sys.stdout.write(predictions.to_csv())


def explain(
    store: Store,
    id: Annotated[str, Argument(metavar="ID")],
    method: MethodName = None,
    settings: Settings = None,
    feed: FeedName = "auto",
    as_json: AsJson = False,
    name: CollectionName = None,
) -> None:
    """Classify one document, and show the evidence."""
    with opened(store, name) as collection:
        show(collection.explain(id, method_of(method, settings), feed=cast(Any, feed)), as_json)


def evaluate(
    store: Store,
    method: MethodName = None,
    settings: Settings = None,
    folds: Annotated[int, Option(metavar="N", help="A document's fold is crc32(id) mod N.")] = 10,
    few_labels: Annotated[
        bool, Option("--few-labels", help="Train on fold 0, 1 or 2 alone, and test on the rest.")
    ] = False,
    as_json: AsJson = False,
    name: CollectionName = None,
) -> None:
    """Cross-validate a method on the labelled documents."""
    with opened(store, name) as collection:
        chosen = method_of(method, settings)
        show(collection.evaluate(chosen, folds=folds, few_labels=few_labels), as_json)


COMMANDS = (classify, explain, evaluate)
