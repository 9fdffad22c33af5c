"""The processor's cores."""

import math
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

R = TypeVar("R")


def cores() -> int:
    """Return how many this process may use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([allowed or 1, *quotas()])


@cache
def quotas(root: Path = Path("/")) -> list[int]:
    """Return the cores' worth of time that each control group, such as a container's, allows."""
    top = root / "sys/fs/cgroup"
    places = [[top / "cpu.max"], [top / "cpu/cpu.cfs_quota_us", top / "cpu/cpu.cfs_period_us"]]
    with suppress(OSError):  # The process may be in a group further down, as in a cluster's job.
        own = Path((root / "proc/self/cgroup").read_text().strip().rpartition("0::/")[2])
        places += [[top / group / "cpu.max"] for group in (own, *own.parents)]
    found = []
    for paths in places:
        with suppress(OSError, ValueError):  # With no quota, the time is "max" or negative.
            time, period = map(int, " ".join(path.read_text() for path in paths).split())
            if time > 0:
                found.append(math.ceil(time / period))
    return found


_WORKERS = "algkron-worker"


@cache
def _pool(process: int, size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, thread_name_prefix=_WORKERS)


def threads() -> ThreadPoolExecutor:
    """Return a thread for each core. They are kept, since starting one takes longer than a small
    batch; a forked process gets its own. No job on them may wait for another.
    """
    return _pool(os.getpid(), cores())


def is_only_thread() -> bool:
    """Tell whether no thread runs but this one and those of `threads`, which run only kernels."""
    others = (
        thread for thread in threading.enumerate() if thread is not threading.current_thread()
    )
    return all(thread.name.startswith(_WORKERS) for thread in others)


def share(job: Callable[[int, np.ndarray], R], items: np.ndarray, hand: int = 12) -> list[R]:
    """Deal items out in turn, and do a job on each core's number and hand.

    The calling thread takes the first. Waking another is slow, so each gets one task, and there is
    one more core only for each full `hand` of items.
    """
    count = min(cores(), len(items) // hand + 1)
    hands, pool = [items[k::count].copy() for k in range(count)], threads()
    try:
        others = [pool.submit(job, k, hands[k]) for k in range(1, count)]
    except RuntimeError:  # The system has no room for another thread.
        raise MemoryError from None
    return [job(0, hands[0]), *(other.result() for other in others)]
