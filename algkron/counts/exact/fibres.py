"""The fibre of a map as an ideal, and how many different solutions that has."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import prod
from typing import NamedTuple

import numpy as np

from algkron.certificates.systems import System
from algkron.counts.exact.slices import Slice
from algkron.errors import PoleError
from algkron.exact.fields import residue
from algkron.exact.functions import FunctionField, Quotient
from algkron.exact.modular import random_prime
from algkron.ideals import groebner, orders, quotients, rings
from algkron.ideals.engine import choice
from algkron.ideals.rings import Polynomial
from algkron.programs.circuit import Circuit
from algkron.programs.evaluation import evaluate
from algkron.programs.program import Program

_PRIME_BITS = 31
_FIXED = 2**20  # the size of an unknown that a slice holds fixed
_STARTS = 5  # that may be special, before the fibre is taken for infinite


def expanded(program: Program) -> list[Quotient]:
    """Return a program's outputs as rational functions of its parameters."""
    field = FunctionField(program.parameter_count)
    wanted = np.arange(len(program.outputs))
    return list(evaluate(Circuit(program), field, field.unknowns(), wanted))


def poles(functions: Sequence[Quotient]) -> list[Polynomial]:
    """Return the distinct irreducible factors of the denominators."""
    bottoms = {str(f.bottom): f.bottom for f in functions}.values()
    return list({str(g): g for bottom in bottoms for g, _ in rings.factors(bottom)}.values())


class FibreCount(NamedTuple):
    """The number of solutions that count as different, and which unknowns are `varying` on them."""

    value: int
    varying: tuple[bool, ...]


def fibre_equations(
    image: Sequence[Quotient], poles: Sequence[Polynomial], prime: int, values: Sequence[int]
) -> list[Polynomial]:
    """Return the equations of the fibre over some values, modulo a prime.

    The first variables are the inverses of the `poles`.
    """
    equations = []
    for k, pole in enumerate(poles):
        g = rings.modulo(pole, prime, len(poles))
        equations.append(g.context().gen(k) * g - 1)
    for f, value in zip(image, values):
        equations.append(rings.modulo(f.top - value * f.bottom, prime, len(poles)))
    return [f for f in equations if f]


def image_of(image: Sequence[Quotient], prime: int, point: Sequence[int]) -> list[int]:
    """Evaluate rational functions modulo a prime, or raise PoleError."""
    at = list(point) or [0]  # FLINT's rings have at least one variable.
    return [residue(int(f.top(*at)), int(f.bottom(*at)) % prime, prime) for f in image]


class _Fibres:
    """The generic fibre on one slice, with the map multiplied out over ℤ."""

    def __init__(self, system: System, own: Slice, rng: random.Random) -> None:
        fixed = [rng.randrange(_FIXED) for _ in range(system.n)]
        self._system, self._slice, self._rng = system, own, rng
        self._image = expanded(own.restrict(system.image, fixed))
        self._features = expanded(own.restrict(system.features, fixed))
        self._poles = poles([*self._image, *self._features])

    def count(self) -> FibreCount | None:
        """Count the fibre through a random point modulo a prime, unless it is infinite."""
        rng, rank = self._rng, len(self._slice.free)
        prime = random_prime(rng, _PRIME_BITS)
        count = len(self._poles) + rank
        ring = rings.ring(count, prime)

        values = image_of(self._image, prime, [rng.randrange(prime) for _ in range(rank)])
        basis = groebner.basis(fibre_equations(self._image, self._poles, prime, values))
        size = quotients.length(basis.leads, count)
        if not size:
            return None

        unknowns = ring.gens()[len(self._poles) :]
        forms = choice.normal_forms(unknowns, basis, orders.grevlex(count))
        moving = {i for i, (form, _) in zip(self._slice.free, forms) if not form.is_constant()}
        varying = tuple(i in moving for i in range(self._system.n))
        if self._system.blocks == 1 and self._features_are_the_unknowns():
            return FibreCount(size, varying)

        # A separating function takes as many values as there are solutions that differ.
        features = [self._polynomial(f, prime) for f in self._features]
        length = len(features) // self._system.blocks
        form = [rng.randrange(prime) for _ in range(length + 1)]
        quotient = quotients.Quotient(basis)
        function = ring.constant(1)
        for start in range(0, len(features), length):
            block = sum(c * f for c, f in zip(form, [*features[start : start + length], 1]))
            ((function, _),) = choice.normal_forms([function * block], basis, orders.grevlex(count))
        return FibreCount(quotients.Element(quotient, function).minimal.degree(), varying)

    def _features_are_the_unknowns(self) -> bool:
        return self._system.features.outputs.tolist() == list(range(self._system.n))

    def _polynomial(self, f: Quotient, prime: int) -> Polynomial:
        """Write a rational function with the inverses of its poles."""
        factors = rings.factors(f.bottom)
        unit = (f.bottom / prod(g**power for g, power in factors)).leading_coefficient()
        top = rings.modulo(f.top, prime, len(self._poles))
        inverses = (top.context().gen(self._poles.index(g)) ** power for g, power in factors)
        return prod(inverses, start=top) * residue(1, int(unit), prime)


def counts(system: System, own: Slice, rng: random.Random) -> Iterator[FibreCount]:
    """Yield the count of a generic fibre at one prime after another."""
    failures = 0
    while failures < _STARTS:
        failures += 1
        with suppress(PoleError):
            if (found := _Fibres(system, own, rng).count()) is not None:
                failures = 0
                yield found
