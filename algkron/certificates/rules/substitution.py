"""Deciding exactly whether a polynomial vanishes on a projective model.

The polynomial f is split into its homogeneous parts, and each is composed with φ. Most
parameters can first be fixed: f∘φ is an eigenfunction of the torus of the gradings, of the
gauge directions, and of the shears that annihilate f. If those directions are transversal
to a slice at one point, f∘φ vanishes everywhere once it vanishes on the slice.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import numpy as np

from algkron.certificates.rules import gauge
from algkron.errors import PoleError
from algkron.exact.fields import WordField
from algkron.exact.functions import FunctionField
from algkron.exact.modular import WORD
from algkron.ideals.rings import Form
from algkron.models.base import Model
from algkron.models.cone import Gradings
from algkron.models.network import SHEARS

_SHEARED = 200  # terms from which it pays to look for shears
_PACKED = 8  # forms from which it pays to pack them


class Substitution:
    """Checks polynomials against one model."""

    def __init__(self, model: Model, gradings: Gradings) -> None:
        self.model, self.gradings = model, gradings
        self._slices: dict[tuple[Any, ...], list[Any]] = {}

    def vanishes(self, polynomial: Form) -> bool:
        """Tell whether a polynomial, homogeneous or not, vanishes on the cone."""
        weights = self.gradings.coordinates.T.astype(object)
        parts: dict[tuple[int, ...], Form] = defaultdict(dict)
        for monomial, coefficient in polynomial.items():
            parts[tuple(weights[list(monomial)].sum(axis=0))][monomial] = coefficient
        return all(map(self._part_vanishes, parts.values()))

    def all_vanish(self, forms: Sequence[Form]) -> bool:
        """Tell whether all of some forms vanish. Many are packed into one, as a number's digits.

        The base is more than twice any coefficient of a form's composite, so no digit carries.
        """
        if len(forms) < _PACKED or self.model.fact(SHEARS) is not None:
            return all(map(self.vanishes, forms))
        values = self._on_slice(())[1]
        longest = max(1, *(int(sum(map(abs, value.coeffs()))) for value in values))
        bound = max(sum(abs(c) * longest ** len(m) for m, c in form.items()) for form in forms)
        packed: Form = defaultdict(int)
        for place, form in enumerate(forms):
            for monomial, coefficient in form.items():
                packed[monomial] += coefficient << place * (bound.bit_length() + 1)
        return self.vanishes(packed)

    def _on_slice(self, shears: tuple[tuple[int, int, int], ...]) -> list[Any]:
        if shears not in self._slices:
            self._slices[shears] = self._slice(shears)
        return self._slices[shears]

    def _part_vanishes(self, form: Form) -> bool:
        field, values = self._on_slice(tuple(self._annihilating(form)))
        return bool(_compose(sorted(form.items()), 0, values, field.restarted()).is_zero())

    def _annihilating(self, form: Form) -> Iterator[tuple[int, int, int]]:
        """Yield the model's shears whose derivative of the form is zero."""
        if len(form) < _SHEARED or (network := self.model.fact(SHEARS)) is None:
            return
        words = self.model.states.array()
        for v, a, b in network.shears():
            moved = words.copy()
            moved[:, v] = b
            images = np.where(words[:, v] == a, self.model.states.indices(moved), -1).tolist()
            derivative: Form = defaultdict(int)
            for monomial, coefficient in form.items():
                for i, x in enumerate(monomial):
                    if images[x] >= 0:
                        changed = sorted((*monomial[:i], images[x], *monomial[i + 1 :]))
                        derivative[tuple(changed)] += coefficient
            if not any(derivative.values()):
                yield v, a, b

    def _slice(self, shears: tuple[tuple[int, int, int], ...]) -> list[Any]:
        """Return a function field, and φ on a transversal slice with denominators cleared."""
        model, field, rng = self.model, WordField(WORD - 1), random.Random(0)
        for attempt in range(1, 30):  # Any point that is no pole gives a valid slice.
            point = np.array([rng.randint(2, 40 * attempt) for _ in range(model.parameter_count)])
            with suppress(PoleError):
                fixed = self._transversal(field, point.astype(np.int64), shears)
                break
        else:
            fixed = []
        free = sorted(set(range(len(point))) - set(fixed))
        functions = FunctionField(len(free), limit="work")
        values = functions.constants(point.astype(np.int64).reshape(-1, 1))
        values[free] = functions.unknowns()
        return [functions, functions.without_denominators(model.values(functions, values))]

    def _transversal(
        self, field: WordField, point: np.ndarray, shears: tuple[tuple[int, int, int], ...]
    ) -> list[int]:
        """Return parameters that the directions move independently at a point."""
        model = self.model
        model.values(field, point[:, None])
        directions = list(gauge.directions(model, field, point))
        if shears and (network := model.fact(SHEARS)):
            directions += [network.shear(*shear, point) for shear in shears]
        scalings = field.mul(field.constants(self.gradings.parameters), point)
        rows = np.vstack([gauge.as_rows(directions, len(point), field), scalings])
        return field.pivots(rows)


def _compose(
    terms: list[tuple[tuple[int, ...], int]], depth: int, values: list[Any], field: FunctionField
) -> Any:
    """Substitute into sorted terms that agree in their first `depth` factors (Horner)."""
    if depth == len(terms[0][0]):
        return field.context.constant(terms[0][1])
    total = field.context.constant(0)
    for x, group in groupby(terms, key=lambda term: term[0][depth]):
        total += field.times(values[x], _compose(list(group), depth + 1, values, field))
    return total
