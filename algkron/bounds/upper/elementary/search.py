"""The order in which the rules are tried, and what each may spend."""

import random
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from algkron import progress
from algkron.base.budget import Budget
from algkron.bounds.upper.elementary.circuits import by_circuits
from algkron.bounds.upper.elementary.cones import Cone
from algkron.bounds.upper.elementary.equations import by_equations
from algkron.bounds.upper.elementary.flattenings import by_ranks
from algkron.bounds.upper.elementary.relaxation import Loosening, Relaxation
from algkron.bounds.upper.elementary.residues import PRIME
from algkron.bounds.upper.elementary.slices import by_gauge, by_slice
from algkron.certificates.format import Json
from algkron.errors import PoleError
from algkron.programs.program import Program

BUDGET = 14 * 10**6
"""For one model."""

_RELAX, _EXPAND = 4 * 10**6, 4 * 10**6
_METHODS = (
    (by_ranks, 2 * 10**6),
    (by_gauge, 2 * 10**6),
    (by_circuits, 3 * 10**6),
    (by_slice, 8 * 10**6),
    (by_equations, 3 * 10**6),
)


def relaxed_by(free: frozenset[int], proof: Json) -> Json:
    """Return the evidence that applies a rule after freeing some nodes."""
    return {"by": "elementary", "free": sorted(free), "proof": proof}


def _unexpanded(relaxed: Relaxation, dimension: int, budget: Budget) -> list[Json]:
    n = len(relaxed.variables)
    if min(n, len(relaxed.outputs) - relaxed.projective) == dimension:
        return [relaxed_by(relaxed.free, {"rule": "count"})]
    with budget.attempt(_EXPAND):
        if n - len(weights := relaxed.gradings(budget)) == dimension:
            return [relaxed_by(relaxed.free, {"rule": "torus", "prime": PRIME, "weights": weights})]
    return []


def proposals(
    program: Program, projective: bool, dimension: int, rng: random.Random, budget: Budget
) -> Iterator[Json]:
    """Yield evidence, not yet checked, that a map's image has at most this dimension."""
    draws, plain = (
        np.random.default_rng(rng.getrandbits(64)),
        Relaxation(program, projective, frozenset()),
    )
    yield from _unexpanded(plain, dimension, budget)
    progress.report("looking for a proof of the upper bound")
    loosening = Loosening(plain, dimension, draws, budget)
    with suppress(PoleError), budget.attempt(_RELAX):
        loosening.run()
    if loosening.best.free:
        yield from _unexpanded(loosening.best, dimension, budget)
    for relaxed in [loosening.best, plain][: 1 + bool(loosening.best.free)]:
        cone = None
        with suppress(PoleError), budget.attempt(_EXPAND):
            cone = Cone(relaxed, draws, budget)
        for method, most in _METHODS if cone else ():
            found = None
            with suppress(PoleError), budget.attempt(most):
                assert cone is not None
                found = next(method(cone, dimension + 1), None)
            if found:
                yield relaxed_by(relaxed.free, found)
