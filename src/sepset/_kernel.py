"""How kernels are compiled: without the GIL, without fastmath, and cached on disk."""

import contextlib
import functools
import types
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def _plain_kernel(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(**options)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile in each process
        dispatcher.enable_caching()
    return dispatcher


def _plain_helper(function: Callable[..., Any], **options: Any) -> Any:
    return numba.njit(**options)(function)


try:
    from sepset._numba_internals import compile_helper, compile_kernel
except (ImportError, AttributeError):  # a numba that has changed inside: the same results, more slowly
    compile_helper, compile_kernel = _plain_helper, _plain_kernel


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, or that allocates arrays."""
    return _compile(compile_kernel, function)


def leaf(function: Function) -> Function:
    """Compile a hot helper that only kernels call. It must allocate nothing."""
    return _compile(compile_helper, function, forceinline=True)


def routine(function: Function) -> Function:
    """Like `leaf`, for a long function: it is compiled once, and not copied into each caller."""
    return _compile(compile_helper, function, forceinline=False)


def specialise(
    functions: list[Callable[..., Any]], compiled: bool, last: Callable[..., Any] = kernel, **callees: Any
) -> Any:
    """Copy generic functions with some of their globals replaced, and return the last copy.

    `last` compiles the last, and the ones before are its leaves. This stands in for passing a kernel as
    an argument, which would defeat numba's disk cache. With `compiled` false the copies stay Python.
    """
    scope = {**functions[0].__globals__, **callees}
    if not compiled:
        scope = {name: getattr(value, "py_func", value) for name, value in scope.items()}
    label = "_".join(callee.__qualname__.strip("_") for callee in callees.values())
    for function in functions:
        copy = types.FunctionType(function.__code__, scope, function.__name__)
        copy.__qualname__ = f"{function.__name__}_{label}"
        build = last if function is functions[-1] else leaf
        scope[function.__name__] = build(copy) if compiled else copy
    return scope[functions[-1].__name__]


def _compile(build: Callable[..., Any], function: Function, **options: Any) -> Function:
    # numba's cache misses edits to a callee in another file, so the cached name carries a stamp of
    # the function's file and of every kernel that the file imports.
    imported = {
        value.source_stamp
        for value in function.__globals__.values()
        if is_jitted(value) and value.__module__ != function.__module__
    }
    stamp = zlib.crc32(repr(sorted(imported)).encode(), _checksum(function.__code__.co_filename))
    function.__qualname__ += f"_{stamp:08x}"
    if build is _plain_kernel:
        function.__qualname__ += "_plain"  # the two caches cannot read each other's files
    dispatcher = build(function, nogil=True, error_model="numpy", **options)
    dispatcher.source_stamp = stamp
    return cast(Function, dispatcher)


@functools.cache
def _checksum(filename: str) -> int:
    return zlib.crc32(Path(filename).read_bytes())
