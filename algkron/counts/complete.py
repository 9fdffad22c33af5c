"""Making sure that a count is complete.

An exact count modulo two primes comes first, wherever it is cheap. The search in floats then knows
its goal. If it falls short, a small system is solved exactly, and a larger one has its failed paths
followed in many digits. With no exact count, the search is followed by the trace test, and last by
a longer try at an exact count.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from algkron import limits
from algkron.base.budget import Budget
from algkron.certificates.enclosures import Enclosures
from algkron.counts.counter import Counter
from algkron.counts.exact import fibres, series, solving
from algkron.counts.exact.agreement import agreed
from algkron.counts.homotopy import completeness, counting
from algkron.counts.homotopy.counting import Solutions
from algkron.counts.homotopy.monodromy import Node
from algkron.counts.homotopy.places import span_of
from algkron.counts.homotopy.refinement import Certified, settle
from algkron.counts.result import EXACT_COUNT, TRACE_TEST, Count
from algkron.errors import ConvergenceError, PoleError, TooLargeError
from algkron.ideals.engine import choice

_BOUND_MET = "an upper bound that is met"
T = TypeVar("T")

# Microseconds of work for an exact count at one prime. A Gröbner basis gets four times as much.
_CHEAP = 250_000
_BADLY_SCALED = 3_000_000  # for constants that floats are likely to fail on
_LAST = 15_000_000
_MOST_FOR_A_LAST_TRY = 120  # solutions; the work of a series grows with their fifth power
_SOLVING = 3_000_000
WIDE = 3  # powers of ten between constants that are badly scaled
_BRIEF, _LONG = 10, 150  # nodes of a search with a known goal, if exact solving can follow or not
_PRIMES = 5  # of which two must give the largest count
_SUMMANDS = 3  # A Gröbner basis finds each decomposition in every order.
_DATUM = 999  # the size of the data that a system is solved for exactly


class Exact(NamedTuple):
    """A count that two primes agree on, and for a fibre perhaps which unknowns are `varying`."""

    value: int
    varying: tuple[bool, ...] | None = None


class Conclusion(NamedTuple):
    """The `result`, and the solutions that were `found`, which are `finished` if they are all."""

    result: Count
    found: Solutions | None
    varying: tuple[bool, ...] | None = None


def _at_a_few_primes(counts: Iterator[T], budget: Budget) -> Iterator[T]:
    for count in islice(counts, _PRIMES):
        budget.left = max(budget.left, 2 * budget.spent)  # What has begun is worth finishing.
        yield count


def _by_series(counter: Counter, work: int) -> Exact | None:
    if not (counter.system.critical or counter.fills):  # There is no line of data in the model.
        return None
    budget = Budget(work)
    function = counter.separating_function()
    counts = series.counts(counter.system, counter.slice, function, counter.rng, budget)
    value = agreed(_at_a_few_primes(counts, budget))
    return None if value is None else Exact(value)


def _by_groebner(counter: Counter, work: int) -> Exact | None:
    if counter.system.critical or counter.system.blocks > _SUMMANDS:
        return None
    products = min(limits.get("symbolic"), 10 * work)
    with choice.one_budget(4 * work) as budget, limits.set_to(symbolic=products):
        counts = fibres.counts(counter.system, counter.slice, counter.rng)
        found = agreed(_at_a_few_primes(counts, budget))
    return None if found is None else Exact(*found)


def exact_count(counter: Counter, work: int) -> Exact | None:
    """Return the count by the first exact method that so much work is enough for."""
    for method in (_by_groebner, _by_series):
        with suppress(TooLargeError):
            if found := method(counter, work):
                return found
    return None


def solve_exactly(counter: Counter, data: list[Fraction]) -> Certified | None:
    """Return the simple solutions for rational data, if the system is small enough."""
    if counter.rank <= solving.MOST_UNKNOWNS:
        with suppress(TooLargeError, PoleError), choice.one_budget(_SOLVING):
            points = solving.solutions(counter.system, counter.slice, data, counter.rng)
            return settle(Enclosures(counter.system, [(x, Fraction(0)) for x in data]), points)
    return None


def _solved_exactly(counter: Counter) -> Solutions | None:
    """Do that for random data, and make them a node of the search."""
    data = [counter.rng.randint(1, _DATUM) for _ in range(counter.system.data_count)]
    certified = solve_exactly(counter, list(map(Fraction, data)))
    if certified is None or not certified.points:
        return None
    points = [np.array(list(map(complex, box))) for box in certified.boxes]
    node = Node(np.array(data, dtype=complex), points=points)
    return Solutions(counter.graph, node, certified, finished=False)


class _Search:
    """The search for one count's solutions. `certify` picks those of a graph that count."""

    def __init__(self, counter: Counter, certify: Callable[[], Solutions]) -> None:
        self._counter, self._certify = counter, certify
        self._is_square = counter.system.critical or counter.fills  # Each solution counts.

    def towards(self, exact: Exact) -> Solutions | None:
        """Find as many solutions as there are known to be, or as many as can be found."""
        counter, graph, goal = self._counter, self._counter.graph, exact.value
        is_small = self._is_square and counter.rank <= solving.MOST_UNKNOWNS
        if self._is_square:
            graph.most = min(graph.most, 2 * goal + 10)  # The rest would be repeats.
        tried = []
        with suppress(ConvergenceError):
            if counter.system.blocks > 1:  # A sum's `unique` needs the repeats of a full search.
                counting.explore(graph)
            else:  # Where the model does not fill its space, balls confirm only one preimage.
                counting.explore(
                    graph, goal if self._is_square else 1, nodes=_BRIEF if is_small else _LONG
                )
            tried.append(self._certify())
        is_short = self._is_square and not (tried and tried[0].count >= goal)
        if is_short and (solved := _solved_exactly(counter)):
            tried.append(solved)
        elif is_short and tried and graph.count <= graph.most:
            graph.search(goal, _LONG)
            tried.append(counting.with_stranded(self._certify(), goal))
        return max(tried, key=lambda found: found.count, default=None)

    def tested(self) -> tuple[Solutions, str]:
        """Search as long as that finds anything. Return the solutions, and the ground for them."""
        counter, graph = self._counter, self._counter.graph
        goal = counter.ceiling if counter.is_proved else None
        counting.explore(graph, goal)
        if not counter.rank:  # The model is a point.
            return self._certify(), _BOUND_MET
        if graph.count == goal and self._is_square:
            found = self._certify()
            if found.count == goal:
                return found, _BOUND_MET
        total = None
        if completeness.is_within_limits(graph):
            total = completeness.TraceTest(graph, counter.separating_function()).count()
        found = self._certify()
        if self._is_square:
            return found, TRACE_TEST if found.count == total else ""
        is_whole = total is not None and len(found.node.points) >= total and found.finished
        return found, TRACE_TEST if is_whole else ""


@np.errstate(all="ignore")
def conclude(counter: Counter, certify: Callable[[], Solutions] | None = None) -> Conclusion:
    """Count the solutions, and certify as many of them as can be found."""
    search = _Search(counter, certify or (lambda: counting.certify(counter.graph)))
    work = _BADLY_SCALED if span_of(counter.system) > WIDE else _CHEAP
    is_bounded = counter.is_proved and counter.system.critical and counter.ceiling == 1
    exact = None if is_bounded or not counter.rank else exact_count(counter, work)
    if exact is not None:
        return _with_exact(counter, exact, search.towards(exact))
    try:
        found, ground = search.tested()
    except ConvergenceError:
        if (exact := exact_count(counter, _LAST)) is None:
            raise
        return _with_exact(counter, exact, None)
    is_worth_a_try = not ground and found.count <= _MOST_FOR_A_LAST_TRY
    if is_worth_a_try and (exact := exact_count(counter, _LAST)):
        return _with_exact(counter, exact, found)
    found = replace(found, finished=bool(ground))
    return Conclusion(counter.concluded(found, found.count, ground), found)


def _with_exact(counter: Counter, exact: Exact, found: Solutions | None) -> Conclusion:
    if found is not None:
        if found.count > exact.value:  # Both primes were unlucky.
            return Conclusion(
                counter.concluded(found, found.count, ""), replace(found, finished=False)
            )
        found = replace(found, finished=found.count == exact.value)
    return Conclusion(counter.concluded(found, exact.value, EXACT_COUNT), found, exact.varying)
