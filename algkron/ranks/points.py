"""Moving points and matrices between users and fields."""

from typing import Any

from algkron import limits
from algkron.exact import inputs
from algkron.exact.fields import Field, Rationals, prime_field
from algkron.exact.rings import Array
from algkron.models.base import Model


def read(model: Model, point: Any, modulus: Any) -> tuple[Field, Array]:
    """Return the field that `modulus` names, and the user's point in it."""
    field = Rationals() if modulus is None else prime_field(inputs.prime(modulus))
    return field, field.constants(model.read_point(point))


def require_listable(model: Model) -> None:
    """Refuse to write out a Jacobian that is too large."""
    limits.require("entries", model.size * model.parameter_count, "the entries of the Jacobian")


def to_sympy(field: Field, matrix: Array) -> Any:
    """Return a matrix over ℚ, or of least residues, as a SymPy matrix."""
    import sympy

    numbers = map(field.export, matrix.flat)
    entries = [sympy.Rational(q.numerator, q.denominator) for q in numbers]
    return sympy.ImmutableMatrix(*matrix.shape, entries)
