"""One model lies in another, by their maps, their dimensions or the larger one's equations."""

from collections.abc import Iterator
from fractions import Fraction
from math import prod

import numpy as np

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import Inclusion, LowerBound, UpperBound
from algkron.certificates.format import require
from algkron.certificates.rules import equations
from algkron.certificates.rules.elimination import Elimination
from algkron.certificates.rules.hypersurface import Hypersurface
from algkron.certificates.rules.length import Length
from algkron.errors import CertificateError
from algkron.exact import lattices
from algkron.exact.functions import FunctionField
from algkron.ideals import images, rings
from algkron.ideals.rings import Form
from algkron.models.base import Model
from algkron.models.monomials import as_toric
from algkron.models.toric import Toric
from algkron.programs import source
from algkron.programs.circuit import Circuit
from algkron.programs.evaluation import evaluate


class Fills(Inclusion, by="fills"):
    """The larger model has the `dimension` of the whole space."""

    dimension: LowerBound

    def check(self, larger: Model, smaller: Model) -> None:
        require(self.dimension.bound(larger) >= larger.ambient, "the model may not fill its space")


class Reparametrized(Inclusion, by="substitution"):
    """The larger map gives the smaller one, when its parameters get these `values`.

    They are formulas in the smaller model's parameters. Projective maps need only be proportional.
    """

    values: list[str]

    def check(self, larger: Model, smaller: Model) -> None:
        require(all(type(text) is str for text in self.values), "each value must be a formula")
        functions = FunctionField(smaller.parameter_count)
        unknowns = functions.unknowns()
        values = unknowns[:0]
        if self.values:
            program = source.read(", ".join(self.values), smaller.parameter_names())
            wanted = np.arange(len(program.outputs))
            values = evaluate(Circuit(program), functions, unknowns, wanted)[:, None]
        require(len(values) == larger.parameter_count, "each parameter must have one value")

        new, old = larger.values(functions, values), smaller.values(functions, unknowns)
        factor = functions.element(-1, 1)
        if larger.projective:
            k = next(k for k, x in enumerate(old) if x != 0)
            factor *= new[k] / old[k]
        require(factor != 0, "the substitution makes the larger map zero")
        is_equal = all(y + factor * x == 0 for x, y in zip(old, new))
        require(is_equal, "the substitution does not give the smaller map")


class EqualDimension(Inclusion, by="equal"):
    """The `reverse` inclusion holds, and the `larger` model is as large as the `smaller` one.

    An irreducible variety has no proper subvariety of its own dimension, so the two are equal.
    """

    reverse: Inclusion
    larger: LowerBound
    smaller: UpperBound

    def check(self, larger: Model, smaller: Model) -> None:
        self.reverse.check(smaller, larger)
        is_as_large = self.larger.bound(larger) >= self.smaller.bound(smaller)
        require(is_as_large, "the reverse inclusion may be proper")


def lattice_binomials(toric: Toric) -> Iterator[Form]:
    """Yield binomials that cut a toric variety out, away from the coordinate hyperplanes.

    They are homogeneous, with a variable past the coordinates that stands for 1.
    """
    limits.require("columns", toric.size, "the number of coordinates")
    weights = [*map(Fraction, toric.weights or [1] * toric.size), Fraction(1)]
    for vector in lattices.kernel(toric.matrix):
        exponents = np.append(vector, -vector.sum())
        limits.require("degree", int(abs(exponents).sum()) // 2, "the degree of a binomial")
        plus, minus = (
            tuple(np.repeat(np.arange(len(weights)), np.maximum(own, 0).astype(int)).tolist())
            for own in (exponents, -exponents)
        )
        ratio = Fraction(prod(weights[x] for x in plus) / prod(weights[x] for x in minus))
        yield {plus: ratio.denominator, minus: -ratio.numerator}


class InTheTorus(Inclusion, by="torus"):
    """The larger model is toric, and the smaller one satisfies the binomials of a lattice basis.

    At the `point` it has no zero coordinate, so most of its points lie in the larger one's torus.
    """

    point: list[int]

    def check(self, larger: Model, smaller: Model) -> None:
        toric = as_toric(larger, affine=True)
        if toric is None:
            raise CertificateError("binomials need a map whose coordinates are monomials")
        values = smaller.evaluate(format.integers(self.point, "the point", 1).tolist())
        require(all(values), "a coordinate of the smaller model may be zero")
        holds = equations.all_vanish(smaller, lattice_binomials(toric))
        require(holds, "a binomial does not vanish on the smaller model")


class CompleteIdeal(Inclusion, by="ideal"):
    """Generators of the larger model's ideal vanish on the smaller one.

    They are the equations in a proof of the larger model's `degree`. Each of these rules shows
    that its equations generate the ideal, if its two bounds meet.
    """

    degree: Hypersurface | Length | Elimination

    def generators(self, larger: Model) -> list[Form]:
        """Return the generators, once they are shown to be all."""
        proof = self.degree
        if isinstance(proof, Elimination):
            return [rings.to_form(f) for f in rings.tidy(images.image(larger))]
        lower, upper = proof.bounds(larger, "degree")
        require(lower == upper, "the equations may not generate the ideal")
        listed = proof.equations if isinstance(proof, Hypersurface) else proof.upper.equations
        return equations.vanishing(larger, listed)

    def check(self, larger: Model, smaller: Model) -> None:
        holds = equations.all_vanish(smaller, self.generators(larger))
        require(holds, "a generator does not vanish on the smaller model")
