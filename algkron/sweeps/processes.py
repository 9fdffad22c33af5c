"""Running a case in a child process, so that it can be timed out or die on its own.

Whatever the executor, each of its workers keeps one child with single-threaded BLAS.
"""

import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any

from algkron.errors import AlgkronError

_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_GLANCE = 0.2  # seconds between two looks at whether a case is still wanted
_ATTEMPTS = 2  # A case is recorded as crashed only if a second child dies on it too.

PAUSE = "pause"
"""The key of a child's message that a wait for the compiler starts or ends."""

Child = subprocess.Popen[str]

_idle: list[Child] = []
_busy: dict[Child, str] = {}
_stopped: set[str] = set()
if hasattr(os, "register_at_fork"):  # A forked worker must not talk to its parent's children.
    os.register_at_fork(after_in_child=_idle.clear)
    os.register_at_fork(after_in_child=_busy.clear)


def _take_child() -> Child:
    with suppress(IndexError):
        return _idle.pop()
    script = (
        "import sys; sys.path.append(sys.argv[1]); from algkron.sweeps.worker import main; main()"
    )
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", script, Path(__file__).parents[2]],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | dict.fromkeys(_THREADS, "1"),
        start_new_session=True,  # Ctrl-C is for the parent, even while the child starts.
    )
    assert child.stdout is not None
    child.stdout.readline()  # Start-up does not count against a time limit.
    return child


def _end(child: Child) -> None:
    child.kill()
    with suppress(OSError), child:  # Leaving the block closes the pipes and waits.
        pass


class _Stopwatch:
    """The time that a case has taken, without its waits for the compiler. Those may nest."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._since = time.monotonic()
        self._earlier = 0.0
        self._pauses = 0

    def elapsed(self) -> float:
        with self._lock:
            return self._elapsed()

    def _elapsed(self) -> float:
        return self._earlier + (0 if self._pauses else time.monotonic() - self._since)

    def pause(self, starts: bool) -> None:
        with self._lock:
            self._earlier, self._since = self._elapsed(), time.monotonic()
            self._pauses += 1 if starts else -1


def _ask(child: Child, job: dict[str, Any], stopwatch: _Stopwatch) -> dict[str, Any]:
    """Return what the child says of a job. It has no status if the child dies first."""
    assert child.stdin is not None and child.stdout is not None
    answer: dict[str, Any] = {}
    with suppress(OSError):
        print(json.dumps(job), file=child.stdin, flush=True)
        while "status" not in answer and (line := child.stdout.readline()).endswith("\n"):
            answer |= json.loads(line)
            if PAUSE in answer:
                stopwatch.pause(answer.pop(PAUSE))
    return answer


def _cancellation() -> Callable[[], bool]:
    """Return a test of whether this task is still wanted. Dask only marks one that is running."""
    with suppress(KeyError, ValueError, AttributeError):  # There is no Dask worker here.
        worker = sys.modules["distributed"].get_worker()
        task = worker.state.tasks[worker.get_current_task()]
        return lambda: bool(task.state == "cancelled")
    return lambda: False


def _watch(
    child: Child,
    timeout: float | None,
    stopwatch: _Stopwatch,
    cancelled: Callable[[], bool],
    done: Event,
    expired: Event,
) -> None:
    allowed = math.inf if timeout is None else timeout
    while not done.wait(min(_GLANCE, allowed - stopwatch.elapsed())):
        if stopwatch.elapsed() >= allowed or cancelled():
            expired.set()
            child.kill()
            return


def run_case(job: dict[str, Any], timeout: float | None, token: str) -> dict[str, Any]:
    """Return the fields of one case's row. `token` names the sweep, for `stop`."""
    cancelled = _cancellation()
    for _ in range(_ATTEMPTS):
        child, done, expired = _take_child(), Event(), Event()
        _busy[child] = token
        stopwatch = _Stopwatch()
        watcher = Thread(
            target=_watch, args=(child, timeout, stopwatch, cancelled, done, expired), daemon=True
        )
        watcher.start()
        answer = {} if token in _stopped else _ask(child, job, stopwatch)
        done.set()
        watcher.join()
        del _busy[child]
        if "status" in answer and not expired.is_set() and token not in _stopped:
            _idle.append(child)
        else:
            _end(child)
        if "status" in answer:
            return answer
        if token in _stopped or (expired.is_set() and (timeout is None or cancelled())):
            raise AlgkronError("the sweep was stopped")
        if expired.is_set():
            return answer | {"status": "timeout", "message": f"not finished in {timeout:g} s"}
    return answer | {
        "status": "crashed",
        "message": f"its process ended with status {child.returncode}",
    }


def stop(token: str) -> None:
    """End the children that this process has for a sweep."""
    _stopped.add(token)
    for child, owner in list(_busy.items()):
        if owner == token:
            child.kill()
    with suppress(IndexError):
        while True:
            _end(_idle.pop())
