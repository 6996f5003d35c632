"""Arguments that several commands share."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from evipath.support.errors import InputError

if TYPE_CHECKING:
    from evipath.answers import Table
    from evipath.collection import Collection
    from evipath.engine.method import Method

Store = Annotated[str, Argument(metavar="STORE", help="A store file, or a Neo4j URL.")]
CollectionName = Annotated[
    str | None, Option("--collection", metavar="NAME", help="Which collection on a Neo4j server.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
MethodName = Annotated[
    str | None,
    Option("--method", "-m", metavar="M", help="fused (default), rules, rules-paper or scanb."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change a setting of the method; may be repeated."),
]
Classes = Annotated[
    str | None,
    Option(metavar="A,B,...", help="Keep to these classes and the documents that have one."),
]
Level = Annotated[
    int | None, Option(metavar="N", help="Use the vocabulary's broader classes; 1 is the top.")
]
Output = Annotated[
    str | None,
    Option("--output", "-o", metavar="FILE", help="Write a .csv, .tsv, .xlsx or .parquet file."),
]
Limit = Annotated[int | None, Option(metavar="N", help="Give each document its N best labels.")]
Threshold = Annotated[
    float | None, Option(metavar="T", help="Give the labels with at least this confidence.")
]
Precision = Annotated[
    float | None,
    Option(metavar="P", help="Label only what can be labelled this precisely, such as 0.95."),
]
Html = Annotated[str | None, Option(metavar="FILE", help="Write a page to this file.")]
Refit = Annotated[bool, Option("--refit", help="Fit the fitted parts again now.")]
FeedName = Annotated[
    str, Option("--feed", help="live (neighbourhood queries), snapshot (one bulk read) or auto.")
]


def opened(store: str, collection: str | None, *others: str | None) -> Collection:
    """`others` are further addresses that the collection's name may be meant for."""
    from evipath.collection import open
    from evipath.graph.address import is_url

    if any(map(is_url, (store, *others))):
        _import_driver()
    elif collection is not None:
        raise InputError("--collection is for Neo4j; a store file holds one collection")
    return open(store, collection=collection)


def _import_driver() -> None:
    """The driver imports pandas and pyarrow where it finds them, which no command gains from."""
    hidden = [name for name in ("pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module("neo4j")
    finally:
        for name in hidden:
            del sys.modules[name]


def method_of(name: str | None, settings: list[str] | None) -> Method:
    from evipath.engine.registry import configured

    return configured(name, settings or ())


def listed(text: str | None) -> list[str] | None:
    """The names in a comma-separated option."""
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


def check_early(collection: Collection, path: str | None, endings: Sequence[str]) -> None:
    """Refuse a file before the work that would fill it."""
    from evipath.answers import check_output

    if path:
        check_output(collection.outputs, path, endings)


def show(result: Any, as_json: bool = False) -> None:
    print(json.dumps(result.to_dict(), indent=2) if as_json else result)


def show_table(table: Table, output: str | None, noun: str) -> None:
    """To the file if one is named; else a table on a terminal, and CSV anywhere else."""
    from evipath.results.tables import counted

    if output:
        table.to_file(output)
        print(f"Wrote {counted(len(table), noun)} to {output}", file=sys.stderr)
    elif sys.stdout.isatty():
        print(table.to_text())
    else:
        sys.stdout.write(table.to_csv())
