"""Compiling the kernels ahead of their use, by running a small job on each.

Run as a program with a kernel's name, this is the process that `base.kernels` starts.
"""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

import algkron as ak
from algkron.base import kernels
from algkron.base.cores import cores
from algkron.inference.fits import ascent
from algkron.inference.tests import scores, twoway

_TABLE = np.array([[3, 1, 2, 1], [1, 4, 1, 2], [2, 1, 5, 1], [1, 2, 1, 6]])


def _toric(job: Callable[[list[list[int]]], object]) -> Callable[[], object]:
    def run() -> None:
        import algkron.toric.kernel.arrays  # noqa: F401  # With it loaded, no plain twin is tried.

        job([[1, 1, 1, 1, 1, 1], [0, 1, 3, 4, 7, 9]])

    return run


def _f4() -> None:
    import algkron.ideals.engine.f4  # noqa: F401  # With it loaded, the plain twin soon gives up.

    cyclic = [
        " + ".join("*".join(f"x{(i + j) % 6}" for j in range(k)) for i in range(6))
        for k in range(1, 6)
    ]
    for modulus in (32003, None):
        ak.groebner_basis(ak.ideal([*cyclic, "x0*x1*x2*x3*x4*x5 - 1"], modulus=modulus))


def _paths() -> None:
    ak.ml_degree(ak.mixture(ak.independence([3, 3]), 2))


def _draws() -> None:
    ak.exact_test(
        ak.independence([8, 8]), np.kron(_TABLE, [[1, 2], [2, 1]]), method="sample", steps=9
    )
    ak.exact_test(
        ak.interaction([2, 2, 2], 2), 9 * np.dstack([_TABLE, _TABLE.T])[:2, :2], method="chain"
    )


def _fits() -> None:
    ascent.eigen(np.eye(30))
    ak.mle(ak.hmm(3), _TABLE[:2].ravel(), starts=1)


def _polyhedra() -> None:
    ak.tropical_variety(ak.mixture(ak.independence([3, 3]), 2))
    repr(ak.newton_polytope(ak.mixture(ak.log_linear([[0, 1, 3, 4, 7]]), 2)).facet_count)


JOBS: dict[str, Callable[[], object]] = {
    kernels.MARKOV.name: _toric(ak.markov_basis),
    kernels.GRAVER.name: _toric(ak.graver_basis),
    kernels.CIRCUITS.name: _toric(ak.circuits),
    kernels.F4.name: _f4,
    kernels.PATHS.name: _paths,
    kernels.NETWORK.name: lambda: twoway.tail(_TABLE, scores.PROBABILITY),
    "draws": _draws,
    "fits": _fits,
    "polyhedra": _polyhedra,
}


def compile_here(name: str, is_wanted: Callable[[], bool] = lambda: True) -> None:
    """Compile a kernel in this process, or wait while it is wanted for another that is at it."""
    import filelock

    os.environ[kernels.WAITING] = "1"
    place = kernels.folder()
    if place is None:
        raise ak.InputError("no folder for the cache can be written; name one in NUMBA_CACHE_DIR")
    while not (place / name).exists():
        with suppress(filelock.Timeout), filelock.FileLock(place / f"{name}.lock", timeout=0.2):
            if not (place / name).exists():
                gc.disable()  # Collecting would take a fifteenth of the time, and free little.
                try:
                    JOBS[name]()
                finally:
                    gc.enable()
                (place / name).touch()
        if not is_wanted():
            return


def compile_all(names: Sequence[str] = tuple(JOBS)) -> Iterator[str]:
    """Compile on all cores, and yield each kernel's name as it is done."""
    from joblib import Parallel, delayed

    def done(name: str) -> str:
        compile_here(name)
        return name

    jobs = map(delayed(done), names)
    yield from Parallel(min(cores(), len(names)), return_as="generator_unordered")(jobs)
    if (place := kernels.folder()) and all((place / name).exists() for name in JOBS):
        with suppress(OSError):
            (place / kernels.ALL_DONE).touch()


def _in_the_background(name: str) -> None:
    # On Windows a thread that waits on standard input itself blocks the loading of any library.
    source, is_alone = os.dup(0), threading.Event()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch_the_parent() -> None:
        if os.read(source, 1) != kernels.GO_ON:
            os._exit(1)
        is_alone.set()

    threading.Thread(target=watch_the_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)
    compile_here(name, lambda: not is_alone.is_set())


if __name__ == "__main__":
    _in_the_background(sys.argv[1])
