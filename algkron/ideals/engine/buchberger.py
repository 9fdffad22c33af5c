"""Gröbner bases of small ideals: Buchberger's algorithm on FLINT's division.

Pairs are taken by their sugar, and pruned as Gebauer and Möller do.
"""

import heapq
from collections.abc import Sequence
from math import lcm

import numpy as np
from flint import fmpz_mpoly_vec

from algkron import progress
from algkron.base.budget import Limited
from algkron.errors import TooLargeError
from algkron.ideals.rings import Polynomial, lead

_EXPONENT = 2**30  # Degrees then fit machine words, whatever the weights.


def remainder(f: Polynomial, basis: Sequence[Polynomial]) -> Polynomial:
    """Return a multiple of the normal form of f."""
    return f.reduction_primitive_part(fmpz_mpoly_vec(list(basis), f.context())) if basis else f


def _require_small(f: Polynomial) -> None:
    if f.total_degree() > _EXPONENT:
        raise TooLargeError("too large: an exponent in a Gröbner basis is past 2^30")


class Completion:
    """A run of the algorithm, which refuses to go past the limit `symbolic`.

    The `generators` that were `needed` are a minimal set, if all are homogeneous.
    """

    def __init__(self, generators: Sequence[Polynomial], grading: Sequence[int]) -> None:
        self.generators, self.needed = generators, list[Polynomial]()
        self._grading = np.array(grading, dtype=np.int64)
        self._budget = Limited("symbolic", "the work of a Gröbner basis, at the least,")
        self._found, self._sugars, self._active = list[Polynomial](), list[int](), list[int]()
        self._leads = np.zeros((0, len(grading)), dtype=np.int64)
        self._pairs: dict[tuple[int, int], np.ndarray] = {}
        self._queue = [(self._degree(f), 1, i, -1) for i, f in enumerate(generators)]
        heapq.heapify(self._queue)
        self._divisors = None

    def _degree(self, f: Polynomial) -> int:
        _require_small(f)
        return int((np.array(f.monoms(), dtype=np.int64) @ self._grading).max())

    def _add(self, f: Polynomial, sugar: int) -> None:
        _require_small(f)
        new, leads, own = len(self._found), self._leads, np.array(lead(f), dtype=np.int64)
        lcms = np.maximum(leads, own)
        self._budget.spend(200 + len(self._pairs) // 2 + 8 * len(self._active))
        if self._pairs:
            keys, old = np.array(list(self._pairs)), np.array(list(self._pairs.values()))
            chained = (old >= own).all(axis=1) & np.all(
                (lcms[keys] != old[:, None]).any(axis=2), axis=1
            )
            for key in keys[chained].tolist():
                del self._pairs[key[0], key[1]]
        active = np.array(self._active, dtype=np.int64)
        coprime = (leads[active] > 0) @ (own > 0) == 0
        order = np.lexsort((~coprime, lcms[active].sum(axis=1)))
        while len(order):
            k, least = int(active[order[0]]), lcms[active[order[0]]]
            if not coprime[order[0]]:
                rises = int((least - own) @ self._grading), int((least - leads[k]) @ self._grading)
                heapq.heappush(
                    self._queue, (max(sugar + rises[0], self._sugars[k] + rises[1]), 0, new, k)
                )
                self._pairs[new, k] = least
            order = order[~(lcms[active[order]] >= least).all(axis=1)]
        self._active = [*active[~(leads[active] >= own).all(axis=1)].tolist(), new]
        self._found.append(f)
        self._sugars.append(sugar)
        self._leads = np.vstack([leads, own])
        self._divisors = fmpz_mpoly_vec([self._found[k] for k in self._active], f.context())
        progress.report(f"Gröbner basis: {len(self._active)} polynomials")

    def run(self, top: int | None = None) -> list[Polynomial]:
        """Return a basis, or what is known of it once the degree `top` is done."""
        while self._queue and (top is None or self._queue[0][0] <= top):
            sugar, given, i, j = heapq.heappop(self._queue)
            if not given and self._pairs.pop((i, j), None) is None:
                continue
            f = self.generators[i] if given else self._found[i].spoly(self._found[j])
            rest = f.reduction_primitive_part(self._divisors) if self._found and f else f
            words = 1 + max(int(g.leading_coefficient()).bit_length() for g in (f, rest)) // 64
            terms = len(f) + len(rest)
            self._budget.spend(
                20 + terms * words * (8 + words) * (len(self._active) + terms // 4) // 64
            )
            if not rest.is_zero():
                self.needed += [f] * given
                self._add(rest, sugar)
        return [self._found[k] for k in self._active]


def reduced(basis: list[Polynomial]) -> list[Polynomial]:
    """Reduce a Gröbner basis."""
    ordered = sorted(basis, key=lambda f: (f.total_degree(), [-e for e in reversed(lead(f))]))
    found: list[Polynomial] = []
    for f in ordered:
        if not (f := remainder(f, found)).is_zero():
            found.append(f.primitive()[1] * (1 if f.leading_coefficient() > 0 else -1))
    return found


def weighted(
    generators: Sequence[Polynomial], grading: Sequence[int], order: Sequence[int]
) -> list[Polynomial]:
    """Return the basis for the weights `order`, of generators that a `grading` makes homogeneous.

    FLINT has no weighted orders, so each variable is raised to its weight.
    """
    if (common := lcm(*order)) > _EXPONENT // 4:
        raise TooLargeError("too large: the generators have too many different degrees")
    scaled = [weight * common // power for weight, power in zip(grading, order)]
    basis = Completion([f.inflate(list(order)) for f in generators], scaled).run()
    return [f.deflate(list(order)) for f in basis]
