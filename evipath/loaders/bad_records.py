"""What becomes of a record that cannot be read: it stops the load, or is left out and listed."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from evipath.loaders.options import MissingField
from evipath.support.errors import InputError

_ADVICE = "; --skip-bad loads the rest and lists what it left out"
# Each thread has its own, so that loads side by side do not mix. A reader that starts threads
# runs them in `contextvars.copy_context()`.
_left_out: ContextVar[list[str] | None] = ContextVar("left_out", default=None)


def bad_record(error: InputError) -> None:
    """Raise `error`, which names the file and record; or note it, if the load skips bad records."""
    if isinstance(error, MissingField):  # A fault of the options, not of a record.
        raise error
    message = str(error).removesuffix(_ADVICE)
    if (left_out := _left_out.get()) is None:
        error.args = (message + _ADVICE,)
        raise error
    left_out.append(message)


def is_skipping() -> bool:
    return _left_out.get() is not None


@contextmanager
def bad_records(skip: bool) -> Iterator[list[str]]:
    """With `skip`, the list receives what `bad_record` is given inside the block.

    A block around this one gets them too, unless this one fails: a second try notes none twice.
    """
    outer = _left_out.get()
    left_out: list[str] = []
    token = _left_out.set(left_out if skip else None)
    try:
        yield left_out
    finally:
        _left_out.reset(token)
    if outer is not None:
        outer += left_out
