"""Progress reports from long computations. They go nowhere unless someone listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

__all__ = ["listening"]

_listener: ContextVar[Callable[[str], object] | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Callable[[str], object] | None) -> Iterator[None]:
    """Pass each report to `listener`, such as `print`, for the length of a `with` block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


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
