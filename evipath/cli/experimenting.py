"""The command that redoes the paper's experiments."""

from typing import Annotated

from typer import Option

import evipath
from evipath.cli.options import AsJson, MethodName, Settings, Store, method_of, show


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
) -> None:
    """Redo the paper's Tables 2, 3, 6 and 8 on a store."""
    from evipath.experiments import paper_tables

    with evipath.open(store) as collection:
        show(paper_tables(collection, tables or None, method_of(method, settings)), as_json)


COMMANDS = (experiments,)
