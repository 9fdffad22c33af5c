"""Progress reports from long computations.

They are shown on a line of a terminal or of a notebook, unless someone listens for them.
"""

import functools
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import ParamSpec, TypeVar

__all__ = ["listening"]

P = ParamSpec("P")
T = TypeVar("T")

COMPILING = "compiling a kernel, which is done only once"

_DELAY, _TICK = 1.0, 0.2  # seconds before the line is shown, and between its updates


def _unheard(message: str) -> None:
    """Stand for a listener until someone chooses one."""


_listener: ContextVar[Callable[[str], object] | None] = ContextVar("listener", default=_unheard)


@contextmanager
def listening(listener: Callable[[str], object] | None) -> Iterator[None]:
    """Pass each report to `listener`, such as `print`, for the length of a `with` block.

    With None, nothing is reported or shown.
    """
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


class _Line(threading.Thread):
    """Shows the time and the last report. It has a thread, so a silent step stops no clock."""

    def __init__(self, message: str) -> None:
        super().__init__(name="algkron-worker-progress", daemon=True)
        self.message, self.pauses, self.is_over = message, 0, threading.Event()

    def __call__(self, message: str) -> None:
        self.message = self.message if message == COMPILING else message

    def pause(self, starts: bool) -> None:
        """The compiler may be at work on any thread, from which no report comes."""
        self.pauses += 1 if starts else -1

    def run(self) -> None:
        start = time.monotonic()
        if self.is_over.wait(_DELAY):
            return
        from tqdm import tqdm

        with tqdm(bar_format="{desc}", leave=False) as bar:
            while not self.is_over.is_set():
                elapsed = tqdm.format_interval(time.monotonic() - start)
                bar.set_description_str(f"{elapsed} {COMPILING if self.pauses else self.message}")
                self.is_over.wait(_TICK)


def clear() -> None:
    """Take the line away, if one is shown."""
    if isinstance(line := _listener.get(), _Line):
        line.is_over.set()
        line.join()


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or bool(getattr(sys.stderr, "isatty", bool)())


@contextmanager
def showing(message: str) -> Iterator[None]:
    """Show a block's progress on standard error, if a person sees that and nobody listens."""
    if _listener.get() is not _unheard or not _is_watched():
        yield
        return
    line = _Line(message)
    line.start()
    stopwatches.append(line.pause)
    with listening(line):
        try:
            yield
        finally:
            stopwatches.remove(line.pause)
            clear()


def shown(function: Callable[P, T]) -> Callable[P, T]:
    """Mark a function that may take long."""

    @functools.wraps(function)
    def wrapper(*arguments: P.args, **options: P.kwargs) -> T:
        with showing(function.__name__):
            return function(*arguments, **options)

    return wrapper


def report(message: str) -> None:
    """Say what the computation is doing."""
    if (listener := _listener.get()) is not None:
        listener(message)


stopwatches: list[Callable[[bool], object]] = []
"""Each is told, from any thread, when a wait starts and ends that is no part of the job."""


def pause(starts: bool) -> None:
    """Say that such a wait, as for the compiler, starts or ends."""
    for stopwatch in stopwatches:
        stopwatch(starts)
