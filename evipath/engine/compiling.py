"""The one way that kernels are compiled."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL."""
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy")(function))


def helper(function: Function) -> Function:
    """A small part of a kernel that allocates nothing.

    Without numba's reference counting, passing it arrays costs no atomic operations.
    """
    options: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, njit(error_model="numpy", forceinline=True, **options)(function))


def inlined(function: Function) -> Function:
    """A part that returns views of arrays, which a `helper` must not do."""
    return cast(Function, njit(inline="always")(function))
