"""Generators of the form c·y − f, which make an ideal the graph of a map."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from algkron.ideals import rings
from algkron.ideals.engine import choice
from algkron.ideals.orders import Weights
from algkron.ideals.rings import Exponents, Polynomial


def definitions(generators: Sequence[Polynomial], first: int) -> dict[int, Polynomial]:
    """Return the generator c·y − f of each variable y from `first` on that occurs nowhere else."""
    occurrences = Counter(i for f in generators for i, e in enumerate(f.degrees()) if e)
    found = {}
    for f in generators:
        degrees = f.degrees()
        lone = (i for i in range(first, len(degrees)) if occurrences[i] == 1 and degrees[i] == 1)
        if (y := next((i for i in lone if f.derivative(i).is_constant()), None)) is not None:
            found[y] = f
    return found


def grading(defined: dict[int, Polynomial], count: int) -> Weights:
    """Give each defined variable the degree of its definition, and any other the degree 1."""
    return tuple(int(defined[i].total_degree()) if i in defined else 1 for i in range(count))


def substituted(f: Polynomial, defined: dict[int, Polynomial]) -> Polynomial:
    """Replace each defined variable, in a polynomial over ℚ. The result is up to a factor."""
    count = f.context().nvars()
    ring = fmpq_mpoly_ctx.get(("x", count), "degrevlex")
    values = list(ring.gens())
    for y, generator in defined.items():
        values[y] -= ring.from_dict(generator.to_dict()) / generator.derivative(y).coefficient(0)
    return rings.without_denominators(_horner(f.to_dict(), values, 0).to_dict(), count)[0]


def _horner(terms: dict[Exponents, int], values: list[fmpq_mpoly], variable: int) -> fmpq_mpoly:
    """Evaluate some terms, as far as they involve the variables from this one on."""
    ring = values[0].context()
    while variable < len(values) and not any(monomial[variable] for monomial in terms):
        variable += 1
    if variable == len(values):
        return ring.constant(sum(terms.values()))
    by_power: dict[int, dict[Exponents, int]] = defaultdict(dict)
    for monomial, coefficient in terms.items():
        by_power[int(monomial[variable])][monomial] = coefficient
    budget, value = choice.limited(), values[variable]
    total = ring.constant(0)
    for power in range(max(by_power), -1, -1):
        budget.spend(5 + len(total) * len(value) // 20)
        total *= value
        if power in by_power:
            total += _horner(by_power[power], values, variable + 1)
    return total
