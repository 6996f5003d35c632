"""The command that redoes the paper's experiments."""

from typing import Annotated

from typer import Option

from evipath.cli.options import (
    AsJson,
    CollectionName,
    MethodName,
    Settings,
    Store,
    method_of,
    opened,
    show,
)


def experiments(
    store: Store,
    tables: Annotated[
        list[int] | None,
        Option(
            "--table",
            metavar="N",
            help="2 (evidence by criteria), 3 (degree), 6 (cache size) or 8 (k); "
            "may be repeated. Default: all four.",
        ),
    ] = None,
    method: MethodName = None,
    settings: Settings = None,
    as_json: AsJson = False,
    name: CollectionName = None,
) -> None:
    """Redo the paper's Tables 2, 3, 6 and 8 on a store."""
    from evipath.experiments import paper_tables

    with opened(store, name) as collection:
        rules = method_of(method or "rules", settings)
        show(paper_tables(collection, tables or None, rules), as_json)


COMMANDS = (experiments,)
