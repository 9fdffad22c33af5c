"""The degree of a linear space, or of a hypersurface in one, is that of its equation.

Linear equations solve for some coordinates, and one irreducible equation holds for the others.
They cut out a variety that contains the model, and that is the model if it is no larger.
"""

from algkron.certificates.evidence import CountBounds, LowerBound
from algkron.certificates.format import require
from algkron.certificates.rules import equations
from algkron.certificates.rules.equations import Terms
from algkron.exact import integers
from algkron.exact.inputs import integer_array
from algkron.ideals import rings
from algkron.ideals.rings import Form
from algkron.models.base import Model
from algkron.models.cone import cone


def is_irreducible(form: Form, count: int) -> bool:
    """Tell whether a form has exactly one factor over ℚ."""
    return [power for _, power in rings.factors(rings.from_form(form, count))] == [1]


def degree_of(form: Form) -> int:
    """Return the number of factors in each term of a form."""
    return len(next(iter(form)))


class Hypersurface(CountBounds, by="hypersurface"):
    """A lower bound on the model's `dimension`, and its `equations`."""

    dimension: LowerBound
    equations: list[Terms]

    def bounds(self, model: Model, quantity: str) -> tuple[int, int]:
        forms = equations.vanishing(model, self.equations)
        size = cone(model).size
        linear = [form for form in forms if degree_of(form) <= 1]
        last = [form for form in forms if degree_of(form) > 1]
        require(len(last) <= 1, "a hypersurface has one equation that is not linear")
        # Only linear equations that solve for coordinates outside the last one are counted.
        used = {x for form in last for monomial in form for x in monomial}
        others = [(x,) for x in range(size) if x not in used]
        rows = [[form.get(x, 0) for x in others] + [0] for form in linear]
        rank = integers.rank(integer_array(rows)) if rows else 0
        large = self.dimension.bound(model) >= model.ambient - rank - len(last)
        require(large, "the model may be smaller than what the equations cut out")
        require(all(is_irreducible(form, size) for form in last), "the equation has factors")
        degree = degree_of(last[0]) if last else 1
        return degree, degree
