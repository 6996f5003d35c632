"""The one way that kernels are compiled."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNEL: dict[str, Any] = {"cache": True, "nogil": True}
_HELPER: dict[str, Any] = {
    "_nrt": False,
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
# Sums may be regrouped to use vector instructions; it is done the same way each time.
_SUMMING: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}}


def _compiled(function: Function, options: dict[str, Any]) -> Function:
    return cast(Function, njit(error_model="numpy", **options)(function))


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL."""
    return _compiled(function, _KERNEL)


def helper(function: Function) -> Function:
    """A small part of a kernel that allocates nothing.

    Without numba's reference counting, passing it arrays costs no atomic operations.
    """
    return _compiled(function, _HELPER)


def inlined(function: Function) -> Function:
    """A part that returns views of arrays, which a `helper` must not do."""
    return _compiled(function, {"inline": "always"})


def summing_kernel(function: Function) -> Function:
    return _compiled(function, _KERNEL | _SUMMING)


def summing_helper(function: Function) -> Function:
    return _compiled(function, _HELPER | _SUMMING)
