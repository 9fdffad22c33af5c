"""Gröbner bases for small maps, which can show that a list of generators is complete."""

from collections import Counter
from typing import Any

from flint import fmpz_mpoly_ctx, fmpz_mpoly_vec

from algkron.certificates.substitution import Form

_VARIABLES = 14
_DEGREE = 24
_BUDGET = (120, 300, 400)  # polynomials in a basis, terms in each, and bits in a coefficient


def _groebner(polynomials: list[Any], context: Any) -> Any:
    """Return a Gröbner basis, or None if it outgrows the budget."""
    basis, finished = fmpz_mpoly_vec(polynomials, context).buchberger_naive(limits=_BUDGET)
    return basis if finished else None


def eliminate(expanded: list[Any], scaled: bool) -> list[Form] | None:
    """Return generators of the ideal of a rational map's image, or of the cone over it."""
    count = expanded[0].top.context().nvars()
    if count + len(expanded) > _VARIABLES:
        return None
    if any(max(q.top.total_degree(), q.bottom.total_degree()) > _DEGREE for q in expanded):
        return None
    context = fmpz_mpoly_ctx.get(("v", 2 + count + len(expanded)), "lex")
    inverse, scale, *rest = context.gens()
    relations, poles = [], context.constant(1)
    for q, x in zip(expanded, rest[count:]):
        top, bottom = (poly.compose(*rest[:count], ctx=context) for poly in (q.top, q.bottom))
        relations.append(x * bottom - (scale * top if scaled else top))
        poles *= bottom / bottom.gcd(poles)
    basis = _groebner(relations + [inverse * poles - 1] * (not poles.is_constant()), context)
    if basis is None:
        return None
    return [as_form(f, 2 + count) for f in basis if not any(f.degrees()[: 2 + count])]


def as_form(polynomial: Any, skipped: int = 0) -> Form:
    """Convert a FLINT polynomial, leaving out its first variables."""
    return {
        tuple(x for x, e in enumerate(exponents[skipped:]) for _ in range(e)): int(coefficient)
        for exponents, coefficient in polynomial.terms()
    }


def generate(generators: list[Form], others: list[Form], count: int) -> bool:
    """Tell whether `others` are known to lie in the ideal of `generators`."""
    if not generators or count > _VARIABLES or len(generators) > _BUDGET[0]:
        return not others
    context = fmpz_mpoly_ctx.get(("v", count), "degrevlex")

    def converted(form: Form) -> Any:
        exponents = (Counter(monomial) for monomial in form)
        return context.from_dict(
            {tuple(e[x] for x in range(count)): c for e, c in zip(exponents, form.values())}
        )

    basis = _groebner(list(map(converted, generators)), context)
    return basis is not None and all(
        converted(form).reduction_primitive_part(basis).is_zero() for form in others
    )
