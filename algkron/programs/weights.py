"""Whether some weights on the parameters make a program's outputs homogeneous as written.

The answer decides whether a mixture gives the map a weight. So it is part of what a stored
model's text means, and neither the rules nor the budget here may change.
"""

from collections.abc import Sequence
from fractions import Fraction

from algkron.base.budget import Budget, Spent
from algkron.exact.inputs import Rational
from algkron.exact.sparse import primitive
from algkron.programs.interpret import outputs
from algkron.programs.program import Program

Form = dict[int, Rational]
"""A linear form in the unknown weights."""

_WORK_PER_STEP = 60  # terms of forms handled, each counted by its words
_WORK = 10**6


class _Equations:
    """Linear equations, each solved for the last unknown that it holds."""

    def __init__(self, budget: Budget) -> None:
        self._solved: dict[int, Form] = {}
        self._budget = budget

    def combined(self, first: Form, second: Form, factor: Rational) -> Form:
        """Return first + factor·second."""
        result = dict(first)
        work = len(first)
        for unknown, value in second.items():
            if total := result.pop(unknown, 0) + factor * value:
                result[unknown] = total
                work += 1 + (total.numerator * total.denominator).bit_length() // 64
        self._budget.spend(work)
        return result

    def reduced(self, form: Form) -> Form:
        """Rewrite a form in the unknowns that are still free."""
        while bound := [unknown for unknown in form if unknown in self._solved]:
            form = self.combined(form, self._solved[max(bound)], -form[max(bound)])
        return form

    def equate(self, first: Form, *others: Form) -> Form:
        """Require that some forms are equal, and return one of them."""
        for other in others:
            if first != other and (gap := self.reduced(self.combined(first, other, -1))):
                pivot = gap[max(gap)]
                scale = pivot if abs(pivot) == 1 else 1 / Fraction(pivot)
                self._solved[max(gap)] = self.combined({}, gap, scale)
        return first

    def solution(self, unknown: int) -> Form:
        """Return the solution in which one free unknown is 1, and the others are 0."""
        values: Form = {unknown: 1}
        for solved, form in sorted(self._solved.items()):
            values[solved] = -sum(c * values.get(i, 0) for i, c in form.items())
        return values


def rescales(program: Program) -> bool:
    """Tell whether some weights give all outputs that are not 0 one weight, which is not 0."""
    return scaling(program) is not None


def scaling(program: Program) -> tuple[list[int], int] | None:
    """Return such weights, coprime, and the weight of the outputs."""
    count = program.parameter_count
    return _weights(program, [{0: 1}] * count) or _weights(program, [{i: 1} for i in range(count)])


class _Weights(_Equations):
    """The weight of each node, as a form. The terms of a sum must have equal weights."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self._zero: Form = {}  # The constant 0 has every weight, and is known by this very object.

    def common(self, forms: Sequence[Form]) -> Form:
        first, *others = [form for form in forms if form is not self._zero] or [{}]
        return self.equate(first, *others)

    def constant(self, value: Rational) -> Form:
        return {} if value else self._zero

    def add(self, a: Form, b: Form) -> Form:
        return self.common((a, b))

    subtract = add

    def multiply(self, a: Form, b: Form) -> Form:
        return self.combined(a, b, 1)

    def power(self, a: Form, exponent: int) -> Form:
        return self.combined({}, a, exponent)

    def inverse(self, entries: Sequence[Form]) -> list[Form]:
        return [self.power(self.common(entries), -1)] * len(entries)


def _weights(program: Program, forms: list[Form]) -> tuple[list[int], int] | None:
    """Solve for weights, where each parameter has one of these forms."""
    equations = _Weights(Budget(_WORK + _WORK_PER_STEP * len(program.kinds)))
    try:
        total = equations.reduced(equations.common(outputs(program, equations, forms)))
    except Spent:
        return None
    if not total:
        return None
    values = equations.solution(min(total))
    found = [sum(c * values.get(i, 0) for i, c in form.items()) for form in forms]
    *weights, degree = primitive([*found, total[min(total)]]).tolist()
    return weights, degree
