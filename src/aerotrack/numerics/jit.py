"""How kernels are compiled: when their module is imported, so never on a live frame."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# No "nnan" or "ninf": checks for NaN must keep working.
_OPTIONS = {"fastmath": {"contract", "reassoc", "arcp", "nsz"}, "error_model": "numpy", "nogil": True}
_OPTIONS["no_cfunc_wrapper"] = True  # Nothing calls them from C, and each wrapper takes time to compile.


@cache
def _announce() -> None:
    logging.getLogger("aerotrack").warning("Compiling aerotrack's kernels for this CPU; later runs reuse them.")


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        _announce()

    def on_end(self, _: object) -> None:
        pass


def kernel(signature: str | list[Any]) -> Callable[[Function], Function]:
    """Compile a function now, for these argument types alone, or load it from Numba's cache."""

    def compile_now(function: Function) -> Function:
        with event.install_listener("numba:compile", _Announcer()):
            try:
                return numba.njit(signature, cache=True, **_OPTIONS)(function)
            except (RuntimeError, OSError):  # Nowhere to write the cache.
                return numba.njit(signature, **_OPTIONS)(function)

    return compile_now


def inlined(function: Function) -> Function:
    """A helper that becomes part of each kernel that calls it."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
