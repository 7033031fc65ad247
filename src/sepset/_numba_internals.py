"""Every use of numba's internals. Importing this fails if one is missing, and `_kernel` then does without.

`python benchmarks/numba_internals.py` shows what each of them saves.
"""

import contextlib
import os
import pickle
import zlib
from collections.abc import Callable
from typing import Any

import numba
from numba.core import caching, codegen, compiler, serialize
from numba.core.cpu import CPUTargetOptions
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

# What the classes below rely on, and would otherwise find missing only in the middle of a run.
_NEEDED = (
    CPUDispatcher.get_call_template,
    CPUTargetOptions._nrt,
    CPUTargetOptions.no_cfunc_wrapper,
    CPUTargetOptions.no_cpython_wrapper,
    caching.FunctionCache._impl_class,
    caching.FunctionCache._load_overload,
    codegen.JITCodeLibrary._optimize_final_module,
    rtsys.initialize,
    serialize.dumps,
)


def compile_kernel(function: Callable[..., Any], **options: Any) -> Any:
    dispatcher = numba.njit(no_cfunc_wrapper=True, **options)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile in each process
        dispatcher._cache = _Cache(function)
    return dispatcher


def compile_helper(function: Callable[..., Any], **options: Any) -> Any:
    """A function that only kernels call. It allocates nothing, so it counts no references."""
    dispatcher = numba.njit(
        _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, pipeline_class=_HelperCompiler, **options
    )(function)
    dispatcher.__class__ = _Helper
    return dispatcher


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
