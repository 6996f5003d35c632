"""The `evipath` command: thin over the Python interface, with the same verbs."""

from __future__ import annotations

import gc
import os
import sys
import warnings
from collections.abc import Callable

import typer

from evipath.cli import answers, browser, edits, experiments, export, reviews, serve, stores
from evipath.support.errors import EvipathError, Notice

app = typer.Typer(
    help="Label documents from their words, links and structure, and see exactly why.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    *stores.COMMANDS,
    *edits.COMMANDS,
    *answers.COMMANDS,
    *reviews.COMMANDS,
    *export.COMMANDS,
    *serve.COMMANDS,
    *browser.COMMANDS,
    *experiments.COMMANDS,
):
    app.command()(command)


def _show_once(said: set[str]) -> Callable[..., None]:
    def show(message: object, *where: object) -> None:
        if (line := " ".join(str(message).split())) not in said:
            said.add(line)
            print(f"Note: {line}", file=sys.stderr)

    return show


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with warnings.catch_warnings(action="always", category=Notice):
            warnings.showwarning = _show_once(set())
            app(prog_name="evipath")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (EvipathError, OSError) as error:
        sys.exit(f"evipath: {' '.join(str(error).splitlines())}")
    except MemoryError:
        sys.exit("evipath: out of memory")


def run() -> None:
    """`main` as a whole process. Searching its objects for cycles, also at exit, gains nothing."""
    gc.set_threshold(1_000_000)
    try:
        main()
    finally:
        gc.freeze()
