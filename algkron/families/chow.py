"""Forms that split into powers of linear forms."""

from collections.abc import Iterable

from algkron import limits
from algkron.base.aliases import Integer
from algkron.errors import InputError
from algkron.exact import inputs
from algkron.families.expanded import Expanded, Form, exponents, monomial_count, product
from algkron.models.base import Model
from algkron.models.explicit import ExplicitMap
from algkron.models.registry import constructor
from algkron.models.states import Multisets
from algkron.programs.program import Builder


@constructor("chow(2, [2, 1])", "chow(1, [1, 1, 1])")
def chow(n: Integer, partition: Iterable[Integer]) -> Model:
    """The forms L₁^e₁ ⋯ L_t^e_t on projective `n`-space, for linear forms Lᵢ.

    The expected dimension is n·t. The partition [d − 1, 1] gives the tangential variety.

    Parameters
    ----------
    n : int
        The dimension of the projective space, which has n + 1 variables.
    partition : list of int
        The exponents e₁, …, e_t.

    Returns
    -------
    Model
        A projective model. The coordinate `c_2_0_1` is the coefficient of x₀²x₂, and the states
        are those of `veronese(n, d)`.

    Examples
    --------
    >>> chow(1, [1, 1]).evaluate([1, 2, 1, 3])
    (1, 5, 6)
    """
    width = inputs.integer(n, "the dimension n", 0) + 1
    parts = [inputs.integer(e, "a part", 1) for e in inputs.sequence(partition, "the partition")]
    if not parts:
        raise InputError("the partition needs at least one part")
    degree = sum(parts)
    steps = 2 * width * monomial_count(width + 1, degree - 1)
    limits.require("steps", steps, "the steps to expand the forms")
    limits.require("entries", steps * degree, "the letters in the monomials on the way")
    builder, states = Builder(width * len(parts)), Multisets(((width, degree),))
    factors: list[Form] = [{(v,): i * width + v for v in range(width)} for i in range(len(parts))]
    form = product(builder, [factor for factor, e in zip(factors, parts) for _ in range(e)])
    monomials = list(map(tuple, states.array().tolist()))
    explicit = ExplicitMap(
        builder.finish([form[monomial] for monomial in monomials]),
        tuple(f"l_{i}_{v}" for i in range(len(parts)) for v in range(width)),
        True,
        states,
        tuple(f"c_{exponents(monomial, range(width))}" for monomial in monomials),
    )
    return Expanded(explicit, f"chow({width - 1}, {parts})", (width - 1) * len(parts), cone=True)
