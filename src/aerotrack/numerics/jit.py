"""How kernels are compiled: when their module is imported, so never on a live frame."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "fastmath": {"contract", "reassoc", "arcp", "nsz"},  # No "nnan" or "ninf": checks for NaN must keep working.
    "error_model": "numpy",  # Dividing by zero gives infinity or NaN, and raises nothing.
    "nogil": True,
    "no_cfunc_wrapper": True,  # Nothing calls them from C, and each wrapper takes time to compile.
}


@cache
def _announce() -> None:
    """Explain the wait, once in a process."""
    logging.getLogger("aerotrack").warning("Compiling aerotrack's kernels for this CPU; later runs reuse them.")


class _Announcer(event.Listener):  # type: ignore[misc]
    """Numba calls it when it has to compile, and not when it loads from its cache."""

    def on_start(self, _: object) -> None:
        _announce()

    def on_end(self, _: object) -> None:
        pass


def kernel(signature: str | list[Any]) -> Callable[[Function], Function]:
    """Compile a function now, for these argument types alone, or load it from Numba's cache.

    Signatures are in Numba's notation, which counts bytes: `f4` is float32, `c8` complex64 and `u1` uint8.
    `f4[:,:]` is an array of two axes in any layout, and `f4[:,::1]` one that is C-contiguous.
    """

    def compile_now(function: Function) -> Function:
        with event.install_listener("numba:compile", _Announcer()):
            try:
                return numba.njit(signature, cache=True, **_OPTIONS)(function)
            except (RuntimeError, OSError):  # Nowhere to write the cache.
                return numba.njit(signature, **_OPTIONS)(function)

    return compile_now


def inlined(function: Function) -> Function:
    """Make a function that becomes part of each kernel that calls it. Python cannot call it."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
