"""Compiling a loop with numba. Importing this file loads numba."""

import hashlib
import pickle
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba import types
from numba.core import caching, codegen, compiler, event, registry, serialize
from numba.extending import intrinsic

from algkron import progress
from algkron.base import files
from algkron.base.kernels import folder, source_digest


class _Interrupts(event.Listener):
    """Holds Ctrl-C back until the compiler's next pass: its callbacks from C would swallow it."""

    def __init__(self) -> None:
        self.depth, self.pending = 0, False
        self.handler: Any = None

    def _note(self, *_: object) -> None:
        self.pending = True

    def _deliver(self) -> None:
        if self.pending:
            self.pending = False
            self.handler(signal.SIGINT, None)

    def on_start(self, own: event.Event) -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        if own.kind == "numba:run_pass":
            self._deliver()
            return
        self.depth += 1
        if self.depth == 1 and callable(signal.getsignal(signal.SIGINT)):
            self.handler = signal.signal(signal.SIGINT, self._note)

    def on_end(self, own: event.Event) -> None:
        if threading.current_thread() is threading.main_thread() and own.kind != "numba:run_pass":
            self.depth -= 1
            if not self.depth and signal.getsignal(signal.SIGINT) == self._note:
                signal.signal(signal.SIGINT, self.handler)
                self._deliver()


class _Pauses(event.Listener):
    """Tells the user, and those who time a job, that the compiler is at work."""

    def on_start(self, own: event.Event) -> None:
        if own.data["dispatcher"].py_func.__module__.startswith("algkron."):
            progress.report(progress.COMPILING)
        progress.pause(True)

    def on_end(self, own: event.Event) -> None:
        progress.pause(False)


_LISTENER = _Interrupts()
event.register("numba:compiler_lock", _LISTENER)
event.register("numba:run_pass", _LISTENER)
event.register("numba:compile", _Pauses())


class _CheckedFiles:
    """Stands in for numba's store: a file for each signature, with a checksum and no index.

    The checksum covers the source too. So a stale, truncated or damaged file is a mere miss.
    """

    def __init__(self, place: Path, name: str) -> None:
        self.folder, self.name = place, name

    def _path(self, key: object) -> Path:
        return (
            self.folder / f"{self.name}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"
        )

    def load(self, key: object) -> object:
        with suppress(OSError):
            stored = self._path(key).read_bytes()
            if stored[:32] == hashlib.sha256(source_digest() + stored[32:]).digest():
                return pickle.loads(stored[32:])  # noqa: S301  # what `save` wrote, as numba would
        return None

    def save(self, key: object, compiled_code: object) -> None:
        payload = serialize.dumps(compiled_code)
        with files.replacing(self._path(key)) as draft:
            draft.write_bytes(hashlib.sha256(source_digest() + payload).digest() + payload)


class _Cache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any], place: Path) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(place, f"{function.__module__}.{function.__name__}")

    def save_overload(self, signature: object, compiled_code: object) -> None:
        with suppress(OSError):  # A full disk costs only the next start its time.
            super().save_overload(signature, compiled_code)


class _Unfinished(codegen.JITCodeLibrary):
    """Code that is only linked into its callers, so that they alone are optimised and assembled."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _InnerCompiler(compiler.Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        context = self.state.targetctx
        self.state.library = library = _Unfinished(context.codegen(), function.__name__)
        self.state.flags.no_compile = True
        result = super().compile_extra(function)
        key = partial(function)  # Callers look it up by its entry point, which it lacks.
        context.insert_user_function(key, result.fndesc, [library])
        return result._replace(entry_point=key)


class _Inner(registry.CPUDispatcher):
    """A function as compiled code calls it. numba would compile it anew for each constant."""

    def add_overload(self, result: Any) -> None:
        self.overloads[tuple(result.signature.args)] = result

    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _Function:
    """A function that Python and compiled code can call. Only Python needs a wrapper around it."""

    def __init__(self, function: Callable[..., Any], options: dict[str, object]) -> None:
        options |= {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
        self.outer = numba.njit(**options)(function)
        if (place := folder()) is not None:
            with suppress(RuntimeError):
                self.outer._cache = _Cache(function, place)
        inner = options | {"nopython": True, "no_cpython_wrapper": True}
        self.inner = _Inner(function, locals={}, targetoptions=inner, pipeline_class=_InnerCompiler)
        self._numba_type_ = types.Dispatcher(self.inner)

    def __call__(self, *arguments: object) -> object:
        return self.outer(*arguments)


def compiled(function: Callable[..., Any], **options: bool) -> Any:
    """Compile on first use, with a cache if any place for one is writable."""
    return _Function(function, dict(options))


def lean(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing, so that its arrays need no reference counts."""
    return compiled(function, _nrt=False)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a lean function into its callers, so that its arrays need not be passed."""
    return compiled(function, _nrt=False, forceinline=True)


@intrinsic
def lowest(context: Any, word: Any) -> Any:
    """Return the position of the lowest set bit of a nonzero word."""

    def generate(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], target.get_constant(types.boolean, False))

    return types.int64(types.uint64), generate
