"""The command that sets up Neo4j Browser."""

import os
import sys
from typing import Annotated

from typer import Option

from evipath.cli.options import CollectionName, Store, opened

BrowserUrl = Annotated[
    str | None,
    Option(
        "--browser-url",
        metavar="URL",
        help="Neo4j Browser's HTTP address. Default: EVIPATH_BROWSER_URL, or ask the server.",
    ),
]


def browser(
    store: Store,
    output: Annotated[
        str, Option("--output", "-o", metavar="FOLDER", help="Where to write the two files.")
    ] = "evipath-browser",
    browser_url: BrowserUrl = None,
    name: CollectionName = None,
) -> None:
    """Write the style and the saved queries for Neo4j Browser."""
    from evipath.browser import Browser, write_files

    with opened(store, name) as collection:
        page = Browser(collection, browser_url)
        style, favourites = write_files(collection, output)
    print(f"Drop these files on {page.url}")
    print(f"  {style}  (colours and captions)\n  {favourites}  (saved queries)")
    print(f"Or, for the style alone, open this link and press Run:\n{page.style()}")


def open_on_a_desktop(link: str) -> None:
    """With no display, Python would start a text browser in the terminal."""
    import webbrowser

    displays = (os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
    if sys.stdout.isatty() and (sys.platform in ("darwin", "win32") or any(displays)):
        webbrowser.open(link)


COMMANDS = (browser,)
