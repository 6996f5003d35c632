"""The command that writes a collection out."""

from collections.abc import Iterable
from typing import Annotated

from typer import Option

from evipath.cli.options import (
    CollectionName,
    Level,
    Limit,
    MethodName,
    Precision,
    Store,
    Threshold,
    check_early,
    listed,
    opened,
    show_table,
)
from evipath.render.formats import EXPORTS


def export(
    store: Store,
    output: Annotated[
        str,
        Option(
            "--output", "-o", metavar="FILE", help="A .csv, .tsv, .xlsx, .parquet, .ris or .bib."
        ),
    ],
    classes: Annotated[
        str | None, Option(metavar="A,B,...", help="Only the documents with one of these labels.")
    ] = None,
    last_load: Annotated[
        bool, Option("--last-load", help="Only the documents of the last load.")
    ] = False,
    level: Level = None,
    precision: Precision = None,
    limit: Limit = None,
    threshold: Threshold = None,
    method: MethodName = None,
    name: CollectionName = None,
) -> None:
    """Write every document with its label, stored or else predicted, and its original columns."""
    with opened(store, name) as collection:
        check_early(collection, output, EXPORTS)
        chosen = listed(classes)
        if classes and "," in classes:  # such as "Physics, Applied"
            chosen = _rejoined(chosen or [], collection.store.class_dsets())
        result = collection.export(
            classes=chosen,
            level=level,
            last_load=last_load,
            method=method,
            precision=precision,
            limit=limit,
            threshold=threshold,
        )
        show_table(result, output, "document")


def _rejoined(parts: list[str], classes: Iterable[str]) -> list[str]:
    """The longest runs of parts that are one class, whose name has commas."""
    known = {tuple(listed(name.casefold()) or ()): name for name in classes}
    names = []
    while parts:
        folded = tuple(part.casefold() for part in parts)
        length = next((n for n in range(len(parts), 1, -1) if folded[:n] in known), 1)
        names.append(known[folded[:length]] if length > 1 else parts[0])
        parts = parts[length:]
    return names


COMMANDS = (export,)
