"""The degree of a toric variety is the normalised volume of its polytope (Kushnirenko's theorem).

The volume is measured in the lattice that the columns of the model's matrix generate.
"""

from math import factorial, prod

import numpy as np

from algkron import limits
from algkron.certificates.evidence import CountBounds
from algkron.errors import CertificateError
from algkron.models.base import Model
from algkron.models.monomials import as_toric
from algkron.models.toric import Toric
from algkron.models.veronese import SegreVeronese
from algkron.polyhedra import volumes


def _product(dimensions: list[int], sizes: list[int]) -> int:
    """Return the normalised volume of a product of polytopes."""
    limits.require("bits", sum(dimensions) * sum(dimensions).bit_length(), "the bits of the degree")
    return factorial(sum(dimensions)) // prod(map(factorial, dimensions)) * prod(sizes)


def volume(toric: Toric) -> int:
    """Return the volume of a toric model's polytope. Products and joins have a closed form."""
    if toric.distinct_columns == toric.rank:  # a simplex
        return 1
    if isinstance(toric, SegreVeronese):
        bits = sum(n * d.bit_length() for n, d in zip(toric.ns, toric.ds))
        limits.require("bits", bits, "the bits of the degree")
        return _product(list(toric.ns), [d**n for n, d in zip(toric.ns, toric.ds)])
    if len(parts := toric.independent_parts()) > 1:
        sizes = {part: volume(part) for part in set(parts)}
        return _product([part.rank - 1 for part in parts], [sizes[part] for part in parts])
    if smaller := toric.reduced():
        size = volume(smaller[0])
        limits.require("bits", (size.bit_length() - 1) * smaller[1], "the bits of the degree")
        return int(size ** smaller[1])
    limits.require("entries", toric.size * toric.parameter_count, "the entries of the matrix")
    return volumes.volume(toric.matrix)


class Volume(CountBounds, by="volume"):
    """The model itself is all the evidence."""

    def bounds(self, model: Model, quantity: str) -> tuple[int, int]:
        toric = as_toric(model, affine=True)
        if toric is None:
            raise CertificateError("a volume needs a map whose coordinates are monomials")
        if model.projective:
            degree = volume(toric)
        else:  # The projective closure has one more coordinate, which is 1.
            padded = np.pad(toric.matrix, ((1, 0), (1, 0)))
            padded[0] = 1
            degree = volumes.volume(padded)
        return degree, degree
