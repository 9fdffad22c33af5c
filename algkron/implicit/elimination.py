"""Gröbner bases for small maps, which can show that a list of generators is complete."""

import heapq
from collections import Counter
from operator import le, mul
from typing import Any

from flint import fmpz_mpoly_ctx, fmpz_mpoly_vec

from algkron import limits, progress
from algkron.certificates.substitution import Form

VARIABLES = 24
_DEGREE = 100
_HEAVY = 2**12  # the weight of a variable that is to be eliminated


def _groebner(polynomials: list[Any], grading: list[int]) -> list[Any] | None:
    """Run Buchberger's algorithm, least `grading` first; give up past the limit `symbolic`."""
    context, basis, leads = polynomials[0].context(), list[Any](), list[tuple[int, ...]]()
    queue = [(0, i, -1) for i in range(len(polynomials))]
    divisors, work = fmpz_mpoly_vec([], context), 0
    while queue:
        _, i, j = heapq.heappop(queue)
        given = polynomials[i] if j < 0 else basis[i].spoly(basis[j])
        if (rest := given.reduction_primitive_part(divisors) if basis else given).is_zero():
            continue
        words = 1 + int(rest.leading_coefficient()).bit_length() // 64
        work += (len(rest) * words + 50) * (len(basis) + len(rest) // 4)
        if work > limits.get("symbolic") // 2:
            return None
        lead = tuple(map(int, rest.monomial(0)))
        # One pair for each minimal lcm, and none where some leading term is coprime.
        pairs: dict[tuple[int, ...], int | None] = {}
        for k, other in enumerate(leads):
            lcm = tuple(map(max, lead, other))
            pairs[lcm] = pairs.get(lcm, k) if any(map(mul, lead, other)) else None
        minimal: list[tuple[int, ...]] = []
        for lcm in sorted(pairs, key=sum):
            if not any(all(map(le, smaller, lcm)) for smaller in minimal):
                minimal.append(lcm)
                if (partner := pairs[lcm]) is not None:
                    heapq.heappush(queue, (sum(map(mul, grading, lcm)), len(basis), partner))
        basis.append(rest)
        leads.append(lead)
        divisors = fmpz_mpoly_vec(basis, context)
        progress.report(f"Gröbner basis: {len(basis)} polynomials")
    return basis


def eliminate(expanded: list[Any], scaled: bool) -> list[Form] | None:
    """Return generators of the ideal of a rational map's image, or of the cone over it.

    FLINT has no block orders, so the parameters are raised to a high power instead. If the
    polynomials whose leading terms avoid them avoid them altogether, that was high enough.
    """
    count = expanded[0].top.context().nvars()
    degrees = [int(max(q.top.total_degree(), q.bottom.total_degree(), 1)) for q in expanded]
    if count + len(expanded) > VARIABLES or max(degrees) > _DEGREE:
        return None
    context = fmpz_mpoly_ctx.get(("v", 2 + count + len(expanded)), "degrevlex")
    inverse, scale, *parameters = (v**_HEAVY for v in context.gens()[: 2 + count])
    relations, poles = [], context.constant(1)
    for q, x in zip(expanded, context.gens()[2 + count :]):
        top, bottom = (poly.compose(*parameters, ctx=context) for poly in (q.top, q.bottom))
        relations.append(x * bottom - (scale * top if scaled else top))
        poles *= bottom / bottom.gcd(poles)
    relations += [inverse * poles - 1] * (not poles.is_constant())
    grading = [1] * (2 + count) + [_HEAVY * (max(degrees) + 1 if scaled else d) for d in degrees]
    basis = _groebner(relations, grading)
    kept = [f for f in basis or () if not any(f.monomial(0)[: 2 + count])]
    if basis is None or any(any(f.degrees()[: 2 + count]) for f in kept):
        return None
    return [as_form(f, 2 + count) for f in kept]


def as_form(polynomial: Any, skipped: int = 0) -> Form:
    """Convert a FLINT polynomial, leaving out its first variables."""
    return {
        tuple(x for x, e in enumerate(exponents[skipped:]) for _ in range(e)): int(coefficient)
        for exponents, coefficient in polynomial.terms()
    }


def generate(generators: list[Form], others: list[Form], count: int) -> bool:
    """Tell whether `others` are known to lie in the ideal of `generators`."""
    if not generators or count > VARIABLES:
        return not others
    context = fmpz_mpoly_ctx.get(("v", count), "degrevlex")

    def converted(form: Form) -> Any:
        exponents = (Counter(monomial) for monomial in form)
        return context.from_dict(
            {tuple(e[x] for x in range(count)): c for e, c in zip(exponents, form.values())}
        )

    basis = _groebner(list(map(converted, generators)), [1] * count)
    divisors = fmpz_mpoly_vec(basis or [], context)
    return basis is not None and all(
        converted(form).reduction_primitive_part(divisors).is_zero() for form in others
    )
