"""The search for an elementary upper bound, on any straight-line program.

First some inner values of the program are set free, as new parameters, where that does not raise
the rank: the larger map is simpler, and its bound holds for the given one. Then each rule is tried.
"""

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
"""For one model: about a quarter of a minute."""

_RELAX = 4 * 10**6  # for finding the nodes that can be set free
_EXPAND = 4 * 10**6  # for expanding the map into polynomials

# In the order in which they are tried, with the most that each may spend.
_METHODS = (
    (by_ranks, 2 * 10**6),
    (by_gauge, 2 * 10**6),
    (by_circuits, 3 * 10**6),
    (by_slice, 8 * 10**6),
    (by_equations, 3 * 10**6),
)

Proposals = Iterator[tuple[frozenset[int], Json]]
Bounds = Iterator[tuple[int, frozenset[int], Json]]  # each proposal after the bound that it gives


def proposals(
    program: Program,
    projective: bool,
    dimension: int,
    known: int,
    rng: random.Random,
    budget: Budget,
) -> Proposals:
    """Yield nodes to set free and a proof, not yet checked, that the image has this dimension.

    If none is accepted, the last proposal is the best of those that still improve on `known`.
    """
    weaker = []
    for bound, free, proof in _bounds(program, projective, dimension, rng, budget):
        if bound <= dimension:
            yield free, proof
        elif bound < known:
            weaker.append((bound, free, proof))
    if weaker:
        yield min(weaker, key=lambda found: found[0])[1:]


def _bounds(
    program: Program, projective: bool, dimension: int, rng: random.Random, budget: Budget
) -> Bounds:
    draws = np.random.default_rng(rng.getrandbits(64))
    plain = Relaxation(program, projective, frozenset())
    yield from _unexpanded(plain, budget)
    progress.report("looking for a proof of the upper bound")
    loosening = Loosening(plain, dimension, draws, budget)
    with suppress(PoleError), budget.attempt(_RELAX):
        loosening.run()
    if loosening.best.free:
        yield from _unexpanded(loosening.best, budget)
        yield from _expanded(loosening.best, dimension, draws, budget)
    yield from _expanded(plain, dimension, draws, budget)


def _unexpanded(relaxed: Relaxation, budget: Budget) -> Bounds:
    """Try the rules that read only the program: counting, and a torus of rescalings."""
    n = len(relaxed.variables)
    yield min(n, len(relaxed.outputs) - relaxed.projective), relaxed.free, {"rule": "count"}
    weights = []
    with budget.attempt(_EXPAND):
        weights = relaxed.gradings(budget)
    if weights:
        yield n - len(weights), relaxed.free, {"rule": "torus", "prime": PRIME, "weights": weights}


def _expanded(
    relaxed: Relaxation, dimension: int, draws: np.random.Generator, budget: Budget
) -> Bounds:
    """Try the rules that need the map as polynomials."""
    cone = None
    with suppress(PoleError), budget.attempt(_EXPAND):
        cone = Cone(relaxed, draws, budget)
    if cone is None:
        return
    for method, most in _METHODS:
        best = None
        with suppress(PoleError), budget.attempt(most):
            for best in method(cone, dimension + 1):  # Each is at least as good as the last.
                if best[0] <= dimension + 1:
                    break
        if best is not None:
            yield best[0] - 1, relaxed.free, best[1]
