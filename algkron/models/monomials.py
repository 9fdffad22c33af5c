"""Recognising a toric model in any map whose coordinates are monomials."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from algkron import limits
from algkron.errors import InputError, PoleError
from algkron.exact import inputs, integers
from algkron.exact.fields import WordField
from algkron.models.base import Model
from algkron.models.delegation import same_as
from algkron.models.toric import TORIC, LogLinear, Toric
from algkron.models.written import EXPLICIT, Written
from algkron.programs.expressions import number_power
from algkron.programs.interpret import Undefined, outputs
from algkron.programs.program import Program

Term = tuple[inputs.Rational, dict[int, int]]
"""A coefficient, and the exponent of each parameter."""


@dataclass(frozen=True, eq=False, repr=False)
class _Recognised(LogLinear):
    """The toric form of the model `source`, whose text, states and names it keeps."""

    source: Model | None = None

    states = same_as("_own")
    labelled = same_as("_own")
    has_text = same_as("_own")
    variable_names = same_as("_own")
    named_coordinates = same_as("_own")
    tied_variables = same_as("_own")
    depends_on_level_order = same_as("_own")
    coordinate_names = same_as("_own")
    has_coefficients = False

    @property
    def _own(self) -> Model:
        assert self.source is not None
        return self.source

    def own_names(self) -> list[str]:
        return self._own.parameter_names()

    def potentials(self) -> np.ndarray | None:
        """Only formulas say which parameters there are; a family's map may have baselines."""
        return self._matrix if isinstance(self._own, Written) else None

    def terms(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return super().terms(self.states.indices(states)[:, None])

    def reduced(self) -> None:
        return None

    def _text(self) -> str:
        return repr(self._own)

    def _title(self) -> str:
        return self._own._title()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Recognised) and self.source == other.source

    def __hash__(self) -> int:
        return hash((_Recognised, self.source))


class _Terms:
    """The algebra of single terms, in which a sum of unlike ones is undefined."""

    def _term(self, coefficient: inputs.Rational, exponents: dict[int, int]) -> Term:
        limits.require("bits", coefficient.numerator.bit_length(), "a coefficient's bits")
        return coefficient, exponents

    def constant(self, value: inputs.Rational) -> Term:
        return value, {}

    def add(self, a: Term, b: Term) -> Term:
        if a[0] and b[0] and a[1] != b[1]:
            raise Undefined
        return self._term(a[0] + b[0], a[1] if a[0] else b[1])

    def subtract(self, a: Term, b: Term) -> Term:
        return self.add(a, (-b[0], b[1]))

    def multiply(self, a: Term, b: Term) -> Term:
        exponents = Counter(a[1])
        exponents.update(b[1])
        return self._term(a[0] * b[0], {i: k for i, k in exponents.items() if k})

    def power(self, a: Term, exponent: int) -> Term:
        if not a[0]:
            raise Undefined
        return self._term(number_power(a[0], exponent), {i: k * exponent for i, k in a[1].items()})

    def inverse(self, entries: Sequence[Term]) -> list[Term]:
        raise Undefined


def _terms(program: Program) -> list[Term] | None:
    """Return each output as a term, if every step that leads to it is one."""
    with suppress(Undefined):
        return outputs(program, _Terms(), ((1, {i: 1}) for i in range(program.parameter_count)))
    return None


def _may_be_monomial(model: Model) -> bool:
    """Test φ(x)·φ(y) = φ(xy)·φ(1) on a few states, which saves writing out most other maps."""
    field, draws = WordField(2**31 - 1), np.random.default_rng(0)
    x, y = draws.integers(1, field.prime, size=(2, model.parameter_count, 1))
    states = model.states.random(draws, 4)
    with suppress(PoleError):
        a, b, c, d = (model.compute(field, t, states) for t in (x, y, field.mul(x, y), 0 * x + 1))
        return bool((field.mul(a, b) == field.mul(c, d)).all())
    return True


def as_toric(model: Model, affine: bool = False) -> Toric | None:
    """Return a model as a toric one, if it is one or its coordinates are nonzero monomials.

    A projective map gets a row of ones if it lacks one. An affine map that is no cone is no model
    of distributions, so it is an error unless `affine` asks for it as it is.
    """
    if toric := model.fact(TORIC):
        return toric
    if model.size * (model.parameter_count + 1) > limits.get("entries"):
        return None
    explicit = model.fact(EXPLICIT)
    if explicit is None and _may_be_monomial(model):
        explicit = model.recorded(limits.get("steps"))
    terms = explicit and _terms(explicit.program)
    if not terms or not all(coefficient for coefficient, _ in terms):
        return None
    rows = [[powers.get(i, 0) for _, powers in terms] for i in range(model.parameter_count)]
    matrix = inputs.integer_array([*rows, [int(model.projective or not affine)] * model.size])
    if rows and integers.rank(matrix[:-1]) == integers.rank(matrix):
        matrix = matrix[:-1]
    elif not (model.projective or affine):
        raise InputError(
            f"{model.title} is an affine map that cannot rescale itself. To read its coordinates "
            "as proportions, give it projective=True"
        )
    weights = tuple(inputs.rational(coefficient, "a weight") for coefficient, _ in terms)
    return _Recognised(matrix, None if set(weights) == {1} else weights, model)
