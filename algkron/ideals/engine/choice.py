"""Chooses between Buchberger's algorithm and the compiled F4, which give the same answers.

The plain algorithm goes first with a small budget, and goes on while F4 is being compiled.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from types import ModuleType
from typing import TypeVar

from flint import fmpz_mpoly

from algkron import limits, progress
from algkron.base.budget import Budget, Limited, Spent
from algkron.base.kernels import F4, Meanwhile
from algkron.ideals import hilbert, rings
from algkron.ideals.engine import buchberger
from algkron.ideals.orders import TermOrder, Weights
from algkron.ideals.rings import Basis, Polynomial

T = TypeVar("T")

_F4 = "algkron.ideals.engine.f4"
BEFORE_LOADING = 200_000
"""Microseconds of plain work that are tried before numba is loaded, which takes longer."""

ONCE_LOADED = 3000
"""The same after that, which is about what F4 takes on the smallest input."""


_shared: ContextVar[Budget | None] = ContextVar("budget", default=None)


def limited() -> Budget:
    """Return the budget that the user's limit allows to a computation."""
    return _shared.get() or Limited("groebner", "the work of a Gröbner basis, at the least,")


@contextmanager
def one_budget(most: int | None = None) -> Iterator[Budget]:
    """Let all the computations in a block share the limit, or only so much work."""
    outer = limited()
    inner = outer if most is None or most >= outer.left else Budget(most)
    token = _shared.set(inner)
    try:
        yield inner
    finally:
        _shared.reset(token)
        if inner is not outer:
            outer.spend(inner.spent)


def _plain_budget() -> Budget:
    share = ONCE_LOADED if _F4 in sys.modules else BEFORE_LOADING
    return Budget(min(share, limited().left))


def _either(plain: Callable[[Budget], T], compiled: Callable[[ModuleType, Budget], T]) -> T:
    with suppress(Spent):
        return plain(Meanwhile(F4, _plain_budget().left, limited().left))
    if _F4 not in sys.modules:
        progress.report("Gröbner basis: loading the kernel")
    with limits.within_memory():
        return compiled(import_module(_F4), limited())


def quickly(generators: Sequence[Polynomial], order: TermOrder, grading: Weights) -> Basis | None:
    """Return the reduced basis under any order, if the plain algorithm finds it at once."""
    with suppress(Spent):
        return buchberger.Completion(generators, order, grading, _plain_budget()).basis()
    return None


def _bound(
    generators: Sequence[Polynomial], grading: Weights, numerator: fmpz_mpoly | None
) -> hilbert.Bound | None:
    if 0 in grading:
        return None
    if numerator is not None:
        return hilbert.Bound(numerator, grading, is_exact=True)
    degrees = (rings.degree(f, grading) for f in generators)
    return hilbert.Bound(hilbert.complete_intersection(degrees), grading, is_exact=False)


def complete(
    generators: Sequence[Polynomial],
    order: TermOrder,
    grading: Weights,
    numerator: fmpz_mpoly | None = None,
) -> Basis:
    """Return the reduced basis. The `numerator` of the Hilbert series saves work, if it is known.

    Either the order starts with the `grading`, or that makes the generators homogeneous.
    """

    def compiled(f4: ModuleType, budget: Budget) -> Basis:
        bound = _bound(generators, grading, numerator)
        return f4.Completion(generators, order, grading, bound, budget).basis()

    return _either(lambda b: buchberger.Completion(generators, order, grading, b).basis(), compiled)


def minimal(generators: Sequence[Polynomial], order: TermOrder, grading: Weights) -> list[int]:
    """Return the positions of a minimal set among homogeneous generators."""
    return _either(
        lambda budget: buchberger.Completion(generators, order, grading, budget).minimal(),
        lambda f4, budget: f4.Completion(generators, order, grading, None, budget).minimal(),
    )


def interreduced(basis: Sequence[Polynomial], order: TermOrder) -> Basis:
    """Return the reduced Gröbner basis, given a minimal one."""
    return _either(
        lambda budget: buchberger.interreduced(basis, order, budget),
        lambda f4, budget: f4.interreduced(basis, order, budget),
    )


def normal_forms(
    dividends: Sequence[Polynomial], basis: Basis, order: TermOrder
) -> list[tuple[Polynomial, int]]:
    """Return the remainders by a reduced Gröbner basis, each as a numerator and a denominator."""
    if not dividends or (basis.leads and not any(basis.leads[0])):
        return [(0 * f, 1) for f in dividends]
    needed = range(len(basis.leads))
    if order.weights:  # A larger monomial divides nothing, and converting its polynomial is slow.
        top = max(rings.degree(f, order.weights[0]) for f in dividends)
        needed = range(sum(order.key(lead)[0] <= top for lead in basis.leads))
    divisors = [basis.polynomials[i] for i in needed]
    return _either(
        lambda budget: buchberger.normal_forms(dividends, divisors, order, budget),
        lambda f4, budget: f4.normal_forms(dividends, divisors, order, budget),
    )
