"""Commands that classify, explain and evaluate."""

import json
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Annotated, Any, cast

from typer import Argument, Option

from evipath.cli.browser import BrowserUrl, open_on_a_desktop
from evipath.cli.options import (
    AsJson,
    Classes,
    CollectionName,
    FeedName,
    Html,
    Level,
    Limit,
    MethodName,
    Output,
    Precision,
    Refit,
    Settings,
    Store,
    Threshold,
    check_early,
    listed,
    method_of,
    opened,
    show,
    show_table,
)
from evipath.render.formats import PAGES, TABLES
from evipath.support.progress import showing_progress


def classify(
    store: Store,
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID...]", help="Default: all unlabelled documents.")
    ] = None,
    every: Annotated[bool, Option("--all", help="Labelled documents too.")] = False,
    method: MethodName = None,
    output: Output = None,
    precision: Precision = None,
    limit: Limit = None,
    threshold: Threshold = None,
    top: Annotated[int, Option(metavar="N", help="Give the N best classes of each document.")] = 1,
    titles: Annotated[bool, Option("--titles", help="Add a column of titles.")] = False,
    save: Annotated[
        bool, Option("--save", help="Keep the predictions and their evidence in the store.")
    ] = False,
    write_back: Annotated[
        str | None,
        Option(metavar="URL", help="Set the labels on the Neo4j nodes loaded with --node-label."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
    ] = None,
    settings: Settings = None,
    classes: Classes = None,
    level: Level = None,
    refit: Refit = False,
    feed: FeedName = "auto",
    name: CollectionName = None,
) -> None:
    """Label documents. Prints a table on a terminal, and CSV anywhere else."""
    from evipath.results.tables import counted

    with opened(store, name) as collection, _client(scheduler) as client:
        check_early(collection, output, TABLES)
        chosen = method_of(method, settings)
        asked = collection.ids() if every else ids or None
        predictions = collection.classify(
            asked,
            chosen,
            save=save,
            classes=listed(classes),
            level=level,
            refit=refit,
            feed=cast(Any, feed),
            precision=precision,
            limit=limit,
            threshold=threshold,
            top=top,
            titles=titles,
            stored=every,
            client=client,
        )
        if not predictions:
            print("Every document has a label; name ids, or try `evaluate`.", file=sys.stderr)
        if write_back is not None:
            nodes = counted(collection.write_back(predictions, write_back), "node")
            print(f"Wrote back {nodes} for {counted(len(predictions), 'label')}", file=sys.stderr)
        if precision is not None and predictions:
            unsure = counted(sum(not each.labels for each in predictions), "document")
            print(f"Left {unsure} unsure, of {len(predictions):,}", file=sys.stderr)
        show_table(predictions, output, "label")


def explain(
    store: Store,
    id: Annotated[str, Argument(metavar="ID")],
    for_: Annotated[
        str | None, Option("--for", metavar="CLASS", help="Explain this class, given or not.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="CLASS", help="Weigh the evidence against this rival.")
    ] = None,
    method: MethodName = None,
    settings: Settings = None,
    classes: Classes = None,
    level: Level = None,
    refit: Refit = False,
    feed: FeedName = "auto",
    in_browser: Annotated[
        bool, Option("--browser", help="Save the evidence, and link to it in Neo4j Browser.")
    ] = False,
    browser_url: BrowserUrl = None,
    html: Html = None,
    as_json: AsJson = False,
    name: CollectionName = None,
) -> None:
    """Classify one document, and show the evidence."""
    from evipath.browser import Browser

    with opened(store, name) as collection:
        check_early(collection, html, PAGES)
        browser = Browser(collection, browser_url) if in_browser else None
        chosen = method_of(method, settings)
        explanation = collection.explain(
            id,
            chosen,
            save=in_browser,
            classes=listed(classes),
            level=level,
            refit=refit,
            feed=cast(Any, feed),
            for_=for_,
            against=against,
        )
        _write_page(explanation, html)
        id = explanation.id
    if browser is None:
        show(explanation, as_json)
    elif as_json:
        print(json.dumps(explanation.to_dict() | {"browser": browser.why(id)}, indent=2))
    else:
        print(f"{explanation}\n\nFor colours and captions, run `evipath browser STORE` once.")
        print(f"Open this link, and press Run:\n{browser.why(id)}")
        open_on_a_desktop(browser.why(id))


def evaluate(
    store: Store,
    method: MethodName = None,
    settings: Settings = None,
    classes: Classes = None,
    level: Level = None,
    folds: Annotated[int, Option(metavar="N", help="A document's fold is crc32(id) mod N.")] = 10,
    few_labels: Annotated[
        bool, Option("--few-labels", help="Train on fold 0, 1 or 2 alone, and test on the rest.")
    ] = False,
    test: Annotated[
        str | None, Option(metavar="FILE", help="Test on these documents, and learn from the rest.")
    ] = None,
    since: Annotated[
        int | None, Option(metavar="YEAR", help="Test from this year on, and learn from before it.")
    ] = None,
    all_classes: Annotated[
        bool, Option("--all-classes", help="List every class, however many there are.")
    ] = False,
    html: Html = None,
    as_json: AsJson = False,
    name: CollectionName = None,
) -> None:
    """Cross-validate a method on the labelled documents."""
    from evipath.cli.advice import mention_once

    with opened(store, name) as collection:
        chosen = method_of(method, settings)
        check_early(collection, html, PAGES)
        result = collection.evaluate(
            chosen,
            classes=listed(classes),
            level=level,
            folds=folds,
            few_labels=few_labels,
            test=test,
            since=since,
        )
        show(result if as_json else result.to_text(all_classes), as_json)
        _write_page(result, html)
        learnt_from = result.diagnosis.learnt_from
        mention_once(collection.store, "evaluate", learnt_from / len(result.per_class))


def _client(scheduler: str | None) -> AbstractContextManager[Any]:
    if scheduler is None:
        return nullcontext()
    from evipath.verbs.cluster import connected

    return connected(scheduler)


def _write_page(result: Any, path: str | None) -> None:
    if path:
        with showing_progress():
            result.to_html(path)
        print(f"Wrote {path}", file=sys.stderr)


COMMANDS = (classify, explain, evaluate)
