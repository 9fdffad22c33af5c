"""Upper bounds on a degree, and the evidence that gives a degree exactly."""

from math import factorial, prod

import numpy as np

from algkron import limits
from algkron.certificates import format
from algkron.certificates.dimension import lower_bound
from algkron.certificates.format import Json, require
from algkron.certificates.rules import equations
from algkron.exact import integers
from algkron.exact.echelon import PRIME_BITS
from algkron.exact.inputs import integer_array
from algkron.ideals import groebner, hilbert, images, rings
from algkron.ideals.lengths import lengths
from algkron.ideals.rings import Form
from algkron.models.base import Model
from algkron.models.cone import cone
from algkron.models.monomials import as_toric
from algkron.models.toric import Toric
from algkron.models.veronese import SegreVeronese
from algkron.polyhedra import oracle, volumes


def _product(dimensions: list[int], sizes: list[int]) -> int:
    """Return the normalised volume of a product of polytopes."""
    limits.require("bits", sum(dimensions) * sum(dimensions).bit_length(), "the bits of the degree")
    return factorial(sum(dimensions)) // prod(map(factorial, dimensions)) * prod(sizes)


def volume(toric: Toric) -> int:
    """Return the volume of a toric model's polytope. Products and joins have a closed form."""
    if toric.distinct_columns == toric.rank:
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


def by_volume(model: Model, evidence: Json) -> int:
    """The degree of a toric variety is the volume of its polytope in the columns' own lattice."""
    format.fields(evidence, "the volume", by=str)
    toric = as_toric(model, affine=True)
    require(toric is not None, "a volume needs a map whose coordinates are monomials")
    assert toric is not None
    if model.projective:
        return volume(toric)
    # The projective closure has one more coordinate, which is 1.
    padded = np.pad(toric.matrix, ((1, 0), (1, 0)))
    padded[0] = 1
    return volumes.volume(padded)


def by_elimination(model: Model, evidence: Json) -> int:
    """The checker computes the model's ideal, and its Hilbert series."""
    format.fields(evidence, "the elimination", by=str)
    basis = groebner.basis(rings.tidy(images.image(model)), alone=True)
    return sum(hilbert.series(list(map(rings.lead, basis)), model.size).numerator)


def is_irreducible(form: Form, count: int) -> bool:
    """Tell whether a form has exactly one factor over ℚ."""
    return [power for _, power in rings.from_form(form, count).factor()[1]] == [1]


def by_hypersurface(model: Model, evidence: Json) -> int:
    """Linear equations solve for some coordinates, and an irreducible one holds for the others.

    They cut out a variety that holds the model, and is the model if that is as large.
    """
    _, below, listed = format.fields(
        evidence, "the hypersurface", by=str, dimension=dict, equations=list
    )
    forms, size = equations.vanishing(model, listed), cone(model).size
    last = [form for form in forms if len(next(iter(form))) > 1]
    require(len(last) <= 1, "a hypersurface has one equation that is not linear")
    used = {x for form in last for monomial in form for x in monomial}
    others = [(x,) for x in range(size) if x not in used]
    rows = [[form.get(x, 0) for x in others] + [0] for form in forms if form not in last]
    rank = integers.rank(integer_array(rows)) if rows else 0
    large = lower_bound(model, below) >= model.ambient - rank - len(last)
    require(large, "the model may be smaller than what the equations cut out")
    require(all(is_irreducible(form, size) for form in last), "the equation has factors")
    return len(next(iter(last[0]))) if last else 1


def by_length(model: Model, dimension: int, evidence: Json) -> int:
    """Bound the degree of a model of exactly this dimension from above.

    Some of its equations leave a finite length on a subspace of the complementary dimension. That
    is at least their multiplicity, and so the degree. A prime can only raise it.
    """
    listed, prime, rows = format.fields(
        evidence, "the length", equations=list, prime=int, subspace=list
    )
    forms, shape = equations.vanishing(model, listed), (cone(model).size, model.ambient - dimension)
    require(format.prime_field(prime).prime < 2**PRIME_BITS, "a length needs a prime below 2^20")
    subspace = format.indices(rows, "the subspace", 2, prime)
    require(subspace.shape == shape, f"the subspace must have the shape {shape}")
    found = lengths(forms, subspace, prime, limits.get("solutions"))
    require(found is not None, "the equations leave no finite length within the limit")
    return sum(found or ())


def by_tropicalisation(model: Model) -> tuple[int, int]:
    """Bound the degree by the tropical count, which is the degree times that of the map."""
    require(oracle.applies(model), "a tropical count needs a hypersurface with binary hidden units")
    found = oracle.oracle_of(model)
    return found.total // found.most, found.total // found.least


EXACT = {"volume": by_volume, "elimination": by_elimination, "hypersurface": by_hypersurface}
