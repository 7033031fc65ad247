"""How kernels are compiled: without the GIL, without fastmath, and cached on disk."""

import contextlib
import functools
import os
import pickle
import types
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import caching, cgutils, codegen, compiler, serialize
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, or that allocates arrays."""
    return _compile(function)


def leaf(function: Function) -> Function:
    """Compile a hot helper that only kernels call. It allocates nothing, so it counts no references."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def routine(function: Function) -> Function:
    """Like `leaf`, for a long function: it is compiled once, and not copied into each caller."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True, forceinline=False)


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start to read an item of a contiguous array into the cache. A position past its end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        item = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, to keep, as data
        arguments = [builder.bitcast(item, cgutils.voidptr_t), *flags]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments)

    return numba.void(array, position), generate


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


class _Helper(CPUDispatcher):
    """Compiled once per type of argument, where numba would compile it again for each constant."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


class _ForLinking(codegen.JITCodeLibrary):
    """A helper's code, which only the kernel that links it optimises and assembles.

    numba would do both again at each level of calls, which makes a first run half as long again.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage.name == "external":
                function.linkage = "linkonce_odr"  # the optimiser drops these if nothing calls them
        self._shared_module = self._final_module.clone()
        super()._optimize_final_module()


class _HelperCompiler(compiler.Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _ForLinking(self.state.targetctx.codegen(), "helper")


class _Checksummed(caching.CompileResultCacheImpl):
    """Damaged machine code would crash the process, so it is saved with a checksum."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        content = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(content), content

    def rebuild(self, context: Any, saved: tuple[int, bytes]) -> Any:
        checksum, content = saved
        if zlib.crc32(content) != checksum:
            raise ValueError("The cached kernel is damaged.")
        return super().rebuild(context, pickle.loads(content))


class _Cache(caching.FunctionCache):
    """The cache only saves time, so whatever cannot be loaded or saved is compiled instead."""

    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba would first import its whole compiler, which takes a quarter of a short run.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise nearly anything
            return self._forget()

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            self._forget()  # the index is written first, and may now point to another kernel's file

    def _forget(self) -> None:
        with contextlib.suppress(OSError):
            os.unlink(self._cache_file._index_path)


def _compile(function: Function, **options: Any) -> Function:
    # numba's cache misses edits to a callee in another file, so the cached name carries a stamp of
    # this file and of every kernel that the file imports.
    imported = {
        value.source_stamp
        for value in function.__globals__.values()
        if isinstance(value, CPUDispatcher) and value.__module__ != function.__module__
    }
    stamp = zlib.crc32(repr(sorted(imported)).encode(), _checksum(function.__code__.co_filename))
    function.__qualname__ += f"_{stamp:08x}"
    options |= {"pipeline_class": _HelperCompiler} if options else {}
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    dispatcher.source_stamp = stamp
    if options:
        dispatcher.__class__ = _Helper
    else:
        with contextlib.suppress(RuntimeError):  # no folder is writable: compile in each process
            dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


@functools.cache
def _checksum(filename: str) -> int:
    return zlib.crc32(Path(filename).read_bytes())
