"""The one way that kernels are compiled."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_HELPER: dict[str, Any] = {
    "_nrt": False,
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
# Sums may be regrouped to use vector instructions; it is done the same way each time.
_SUMMING: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}}


class _QuickCache(FunctionCache):
    """numba's own sets up the whole compiler first, which is a third of a short command's time.

    A kernel that is compiled already needs only the allocator.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


class _Announcer(event.Listener):
    """Says why the first run is slow. Loading a kernel from disk is no such event."""

    said = False
    keeps = True

    def on_start(self, compiling: event.Event) -> None:
        ours = compiling.data["dispatcher"].py_func.__module__.startswith("evipath.")
        if ours and not self.said:
            self.said = True
            again = "at each run; set NUMBA_CACHE_DIR to a folder that you can write to"
            when = "only this once" if self.keeps else again
            print(f"evipath: compiling what this needs, {when}.", file=sys.stderr)

    def on_end(self, compiling: event.Event) -> None:
        pass


_announcer = _Announcer()
event.register("numba:compile", _announcer)


def _compiled(function: Function, options: dict[str, Any]) -> Function:
    return cast(Function, njit(error_model="numpy", **options)(function))


def _kept(function: Function, options: dict[str, Any]) -> Function:
    dispatcher: Any = _compiled(function, {"nogil": True} | options)
    try:
        dispatcher._cache = _QuickCache(function)
    except RuntimeError:  # numba can write neither beside the code nor in the user's cache
        _announcer.keeps = False
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL."""
    return _kept(function, {})


def helper(function: Function) -> Function:
    """A small part of a kernel that allocates nothing.

    Without numba's reference counting, passing it arrays costs no atomic operations.
    """
    return _compiled(function, _HELPER)


def inlined(function: Function) -> Function:
    """A part that returns views of arrays, which a `helper` must not do."""
    return _compiled(function, {"inline": "always"})


def summing_kernel(function: Function) -> Function:
    return _kept(function, _SUMMING)


def summing_helper(function: Function) -> Function:
    return _compiled(function, _HELPER | _SUMMING)
