"""The degree lies between the points of one linear section and the length of another.

Let some equations of the model leave a ring of finite length on a linear space of the
complementary dimension. That length is at least the multiplicity of their ideal, and so at least
the model's degree. Working modulo a prime can only raise it. The two bounds meet if the equations
generate the model's ideal and it is Cohen–Macaulay.
"""

from algkron import limits
from algkron.certificates import format
from algkron.certificates.evidence import CountBounds, Record
from algkron.certificates.format import require
from algkron.certificates.rules import equations
from algkron.certificates.rules.equations import Terms
from algkron.certificates.rules.solutions import SimpleSolutions
from algkron.exact.echelon import PRIME_BITS
from algkron.ideals.lengths import lengths
from algkron.models.base import Model
from algkron.models.cone import cone


class FiniteLength(Record):
    """Some `equations`, and a `subspace` modulo a `prime`, with a row for each coordinate."""

    equations: list[Terms]
    prime: int
    subspace: list[list[int]]

    def length(self, model: Model, dimension: int) -> int:
        """Bound the degree of a model of exactly this dimension from above."""
        forms = equations.vanishing(model, self.equations)
        prime = format.prime_field(self.prime).prime
        require(prime < 2**PRIME_BITS, "a length needs a prime below 2^20")
        shape = cone(model).size, model.ambient - dimension
        subspace = format.indices(self.subspace, "the subspace", 2, prime)
        require(subspace.shape == shape, f"the subspace must have the shape {shape}")
        found = lengths(forms, subspace, prime, limits.get("solutions"))
        require(found is not None, "the equations leave no finite length within the limit")
        return sum(found or ())


class Length(CountBounds, by="length"):
    """The points of a section give the `lower` bound, and the length the `upper`."""

    lower: SimpleSolutions
    upper: FiniteLength

    def bounds(self, model: Model, quantity: str) -> tuple[int, int | None]:
        points = self.lower.bounds(model, quantity)[0]
        if not points:
            return 0, None
        # One point of the section shows that the upper bound on the dimension is reached.
        return points, self.upper.length(model, self.lower.dimension.bound(model))
