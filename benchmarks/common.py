"""Timing and reporting for the benchmarks."""

import subprocess
import sys
import time
from collections.abc import Callable


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """Return the least wall time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def isolated(statement: str) -> tuple[float, float]:
    """Run a statement in a new process; return its seconds and the process's peak megabytes."""
    script = (
        "import time\nfrom algkron import *\nstart = time.perf_counter()\n"
        f"{statement}\n"
        # getrusage would report the parent's peak if that is higher.
        "peak = open('/proc/self/status').read().partition('VmHWM:')[2].split()[0]\n"
        "print(time.perf_counter() - start, peak)"
    )
    elapsed, kilobytes = subprocess.check_output([sys.executable, "-c", script]).split()[-2:]
    return float(elapsed), float(kilobytes) / 1024


def macaulay2(setup: str, job: str) -> tuple[float, str]:
    """Return the seconds that Macaulay2 takes for a job, start-up aside, and its value."""
    script = (
        f"{setup}; timed = elapsedTiming ({job}); print timed#0; print toString timed#1; exit 0"
    )
    command = ["M2", "--silent", "--stop", "-q", "-e", script]
    elapsed, value = subprocess.check_output(command, text=True).strip().splitlines()[-2:]
    return float(elapsed), value


def report(label: str, elapsed: float, remark: str = "") -> None:
    """Print one line of results."""
    print(f"{label:62} {elapsed:9.4f} s  {remark}", flush=True)


def report_isolated(label: str, statement: str) -> None:
    """Print the time and memory of a statement run in a new process."""
    elapsed, megabytes = isolated(statement)
    report(label, elapsed, f"{megabytes:.0f} MB")
