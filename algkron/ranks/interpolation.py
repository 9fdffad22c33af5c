"""Polynomials that vanish on a model: kernels modulo primes, lifted and verified over ℚ."""

import random
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.certificates.rules.substitution import Substitution
from algkron.errors import AlgkronError, PoleError
from algkron.exact import integers
from algkron.exact.echelon import Echelon
from algkron.exact.fields import WordField, random_field
from algkron.exact.modular import reconstruct
from algkron.exact.sparse import primitive
from algkron.ideals.rings import Form, value_at
from algkron.models.base import Model
from algkron.models.cone import gradings
from algkron.programs.evaluation import at_many
from algkron.programs.program import Program

_SPARE = 4  # points beyond the number of unknowns
_MANY, _STEPS = 30, 10_000  # points that pay for a program, and its greatest length
_PRIMES = 1500  # enough for the largest coefficients that a model's text can hold
_AHEAD = 128  # further points, which then cost little and spare the next request


class Unknowns(NamedTuple):
    """Polynomials to combine: number `groups[i]` holds monomial i with the sign `signs[i]`.

    `groups` is sorted and skips no number.
    """

    monomials: np.ndarray
    groups: np.ndarray
    signs: np.ndarray

    @classmethod
    def of(cls, monomials: np.ndarray) -> "Unknowns":
        """Take each monomial on its own."""
        return cls(monomials, np.arange(len(monomials)), np.ones(len(monomials), dtype=np.int64))

    @property
    def size(self) -> int:
        """The number of polynomials."""
        return int(self.groups[-1]) + 1 if len(self.groups) else 0


class Interpolation:
    """Finds the combinations of some polynomials that vanish on a projective model."""

    def __init__(self, model: Model, rng: random.Random) -> None:
        self.model, self.rng, self.gradings = model, rng, gradings(model)
        self.substitution = Substitution(model, self.gradings)
        self._points: list[tuple[WordField, list[np.ndarray]]] = []

    def points(self, number: int, count: int) -> tuple[WordField, np.ndarray]:
        """Return the prime of this number, and `count` points of the model as columns."""
        while len(self._points) <= number:
            field = random_field(self.rng)
            if all(field.prime != used.prime for used, _ in self._points):
                with suppress(PoleError):
                    self._points.append((field, [self._draw(field)]))
        field, known = self._points[number]
        if count > max(len(known), _MANY) and (program := self._program):
            with suppress(PoleError):
                draws = np.random.default_rng(self.rng.getrandbits(64))
                more = count - len(known) + _AHEAD
                at = draws.integers(1, field.prime, size=(program.parameter_count + 1, more))
                known += list(field.mul(at_many(program, field, at[1:]), at[0]).T)
        while len(known) < count:
            with suppress(PoleError):
                known.append(self._draw(field))
        return field, np.column_stack(known[:count])

    @cached_property
    def _program(self) -> Program | None:
        """The map, if it is short enough to run step by step on many points at once."""
        listing = self.model.recorded(_STEPS)
        return None if listing is None or listing.program.matrices else listing.program

    def _draw(self, field: WordField) -> np.ndarray:
        values = self.model.values(field, field.random(self.rng, self.model.parameter_count))
        return field.mul(values, np.int64(self.rng.randrange(1, field.prime)))

    def _kernel(self, unknowns: Unknowns, number: int) -> tuple[int, np.ndarray]:
        """Return a prime, and the reduced basis of the combinations that vanish on a sample."""
        field, points = self.points(number, unknowns.size + _SPARE)
        space, starts = (
            Echelon(unknowns.size, field.prime),
            np.flatnonzero(np.diff(unknowns.groups, prepend=-1)),
        )
        step = max(1, min(1152, 2**22 // len(unknowns.monomials)))
        for start in range(0, points.shape[1], step):
            values, part = unknowns.signs[:, None], points[:, start : start + step]
            for column in unknowns.monomials.T:
                values = field.mul(values, part[column])
            space.extend(np.add.reduceat(values, starts).T % field.prime)
            if space.rank == space.width:
                return field.prime, np.zeros((0, space.width), dtype=np.int64)
        return field.prime, field.row_echelon(space.kernel())

    def relations(self, unknowns: Unknowns) -> list[Form]:
        """Return a basis of the combinations that vanish, each one verified exactly.

        A kernel modulo a prime is at least as large as the true one, so an empty one is a
        proof, and so is a verified lift of the whole of one.
        """
        limits.require("matrix", unknowns.size**2, "the entries of the matrix for one weight")
        limits.require("work", unknowns.size * unknowns.monomials.size, "the products to evaluate")
        shape: tuple[int, list[int]] | None = None
        for number in range(_PRIMES if unknowns.size else 0):
            prime, kernel = self._kernel(unknowns, number)
            if not len(kernel):
                return []
            found = len(kernel), integers.pivots(kernel).tolist()
            if shape is None or found < shape:  # Any earlier primes were unlucky.
                shape, modulus, residues = found, prime, kernel.astype(object)
            elif found == shape:
                residues += (kernel - residues) * pow(modulus, -1, prime) % prime * modulus
                modulus *= prime
            forms = _lifted(unknowns, residues, modulus) if found == shape else None
            if forms and self._plausible(forms, number + 1) and self.substitution.all_vanish(forms):
                return forms
        if not unknowns.size:
            return []
        raise AlgkronError("the coefficients of an equation are too large to reconstruct")

    def _plausible(self, forms: list[Form], number: int) -> bool:
        field, point = self.points(number, 1)
        return not any(value_at(form, point[:, 0].tolist()) % field.prime for form in forms)


def _lifted(unknowns: Unknowns, residues: np.ndarray, modulus: int) -> list[Form] | None:
    forms = []
    for row in residues:
        entries = (reconstruct(value, modulus) if value else 0 for value in row)
        fractions = [entry or 0 for entry in takewhile(lambda entry: entry is not None, entries)]
        if len(fractions) < len(row):
            return None
        coefficients = primitive(fractions)[unknowns.groups] * unknowns.signs
        used = coefficients != 0
        forms.append(
            dict(zip(map(tuple, unknowns.monomials[used].tolist()), coefficients[used].tolist()))
        )
    return forms
