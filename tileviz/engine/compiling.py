"""Compile hot loops with numba. Import this only beside them, since numba is slow to import."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from tileviz.engine.folders import cache_root

_choosing_folder = threading.Lock()


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like `numba.njit`, for a function that releases the GIL and is kept once compiled.

    It is kept where numba would keep it, or failing that in our cache folder. If that is read-only too,
    it is compiled anew in each process.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **options)(function)
        if numba.config.DISABLE_JIT:
            return compiled
        with _choosing_folder:
            try:
                compiled.enable_caching()
            except RuntimeError:  # None of numba's own places can be written.
                _cache_in_our_folder(compiled)
        return compiled

    return decorate


def subroutine(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator for a function that only kernels call. It compiles sooner than a kernel does."""
    return numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)  # type: ignore[no-any-return]


def _cache_in_our_folder(compiled: Any) -> None:
    """Lend numba our folder just while it chooses one for this function, which then remembers it."""
    hosts_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_root() / "compiled")
    try:
        with suppress(RuntimeError):
            compiled.enable_caching()
    finally:
        numba.config.CACHE_DIR = hosts_folder
