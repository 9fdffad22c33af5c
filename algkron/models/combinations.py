"""Joins, mixtures and Hadamard products of models on the same states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import prod
from typing import Any

import numpy as np

from algkron import limits
from algkron.errors import InputError, brief
from algkron.exact import inputs
from algkron.exact.rings import Array, Ring
from algkron.models import tori
from algkron.models.base import Cover, Model, require_defined, require_projective
from algkron.models.kronecker import kronecker
from algkron.models.states import States
from algkron.models.toric import Toric
from algkron.models.veronese import veronese


@dataclass(frozen=True, eq=False, repr=False)
class Combination(Model):
    """A model built from parts; its parameters are theirs, one part after another."""

    parts: tuple[Model, ...]

    @cached_property
    def states(self) -> States:
        return next((part for part in self.parts if part.labelled), self.parts[0]).states

    @cached_property
    def labelled(self) -> bool:
        return any(part.labelled for part in self.parts)

    @cached_property
    def has_poles(self) -> bool:
        return any(part.has_poles for part in self.parts)

    @cached_property
    def variable_names(self) -> tuple[str, ...] | None:
        return next(filter(None, (part.variable_names for part in self.parts)), None)

    def symmetries(self) -> list[np.ndarray]:
        first, *rest = (part.symmetries() for part in dict.fromkeys(self.parts))
        return [g for g in first if all(any((g == h).all() for h in own) for own in rest)]

    def _is_scaled(self, part: Model) -> bool:
        """Tell whether a part gets one more parameter, which multiplies it."""
        return False

    @cached_property
    def parameter_count(self) -> int:
        return sum(part.parameter_count + self._is_scaled(part) for part in self.parts)

    def parameter_names(self) -> list[str]:
        names = []
        for i, part in enumerate(self.parts):
            names += [f"w{i}"] * self._is_scaled(part)
            names += [f"{name}_{i}" for name in part.parameter_names()]
        return names

    def _values(self, ring: Ring, point: Array, states: np.ndarray) -> Iterator[Array]:
        start = 0
        for part in self.parts:
            own = states if part.states == self.states else self.states.indices(states)[:, None]
            first = start + self._is_scaled(part)
            values = part.parametrize(ring, point[first : first + part.parameter_count], own)
            yield ring.mul(values, point[start]) if first > start else values
            start = first + part.parameter_count

    def _covers(self) -> tuple[Toric, list[int]] | None:
        """Return an unweighted toric model that covers every part, and the parts' counts."""
        covers = [part.cover for part in self.parts]
        plain = [cover for cover in covers if cover and cover.toric.weights is None]
        toric = tori.span([cover.toric for cover in plain]) if plain == covers else None
        return None if toric is None else (toric, [cover.count for cover in plain])


class Join(Combination):
    """The sums of one point from the cone over each part."""

    def _is_scaled(self, part: Model) -> bool:
        return not part.is_cone

    @property
    def is_cone(self) -> bool:
        return True

    @cached_property
    def count(self) -> int:
        return self.bound([part.expected for part in self.parts])

    def bound(self, dimensions: Sequence[int]) -> int:
        """Bound the dimension, given upper bounds on those of the parts."""
        return sum(dimensions) + len(dimensions) - 1

    @cached_property
    def torus(self) -> Toric | None:
        return tori.meet([part.torus for part in self.parts])

    @cached_property
    def cover(self) -> Cover | None:
        covers = [cover for part in self.parts if (cover := part.cover)]
        if len(covers) == len(self.parts) and len({cover.toric for cover in covers}) == 1:
            return Cover(covers[0].toric, sum(cover.count for cover in covers))
        shared = self._covers()
        return Cover(shared[0], sum(shared[1])) if shared else None

    def parametrize(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        return reduce(ring.add, self._values(ring, point, states))

    def _text(self) -> str:
        if len(set(self.parts)) == 1:
            return f"mixture({self.parts[0]!r}, {len(self.parts)})"
        return f"join({', '.join(map(repr, self.parts))})"


class Hadamard(Combination):
    """The coordinatewise products of one point from each part."""

    @cached_property
    def is_cone(self) -> bool:
        return any(part.is_cone for part in self.parts)

    @cached_property
    def count(self) -> int:
        return self.bound([part.expected for part in self.parts])

    def bound(self, dimensions: Sequence[int]) -> int:
        """Bound the dimension, given upper bounds on those of the parts.

        Each part is its torus times a slice, and the tori multiply to one torus.
        """
        acting = [part.torus for part in self.parts if part.torus is not None]
        together = tori.span(acting) if acting else None
        overlap = sum(torus.count for torus in acting) - together.count if together else 0
        return sum(dimensions) - overlap

    @cached_property
    def torus(self) -> Toric | None:
        return tori.span([part.torus for part in self.parts])

    @cached_property
    def cover(self) -> Cover | None:
        shared = self._covers()
        return Cover(shared[0], prod(shared[1])) if shared else None

    def parametrize(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        return reduce(ring.mul, self._values(ring, point, states))

    def _text(self) -> str:
        return f"hadamard({', '.join(map(repr, self.parts))})"


def _read_parts(models: Sequence[Any], role: str) -> tuple[Model, ...]:
    if len(models) == 1 and isinstance(models[0], list | tuple):
        models = models[0]
    if not models:
        raise InputError(f"expected at least one model as {role}")
    parts = tuple(require_projective(model, role) for model in models)
    limits.require("text", sum(len(repr(part)) for part in parts), "the length of the model's text")
    whole = Join(parts)
    for part in parts:
        if part.size != whole.size or (part.labelled and part.states != whole.states):
            raise InputError(
                f"the models must be on the same states, but {brief(part)} has {part.states} "
                f"and another has {whole.states}"
            )
        if part.variable_names not in (None, whole.variable_names):
            raise InputError(
                f"the models must be on the same states, but their variables are "
                f"{brief(whole.variable_names)} and {brief(part.variable_names)}"
            )
    whole.within_limits()
    return parts


def mixture(model: Model, k: int) -> Model:
    """The `k`-th secant of a projective model: sums of k points of its cone.

    The parameters are k copies of the model's, each after a weight if the model cannot
    rescale itself. For a toric model the result is the Kronecker model with B = I.
    The expected dimension counts k (dim + 1) − 1.

    >>> from algkron import independence
    >>> mixture(independence([2, 2, 2, 2]), 3).expected
    14
    """
    require_projective(model, "the model in a mixture")
    k = inputs.integer(k, "the number of components", minimum=1)
    limits.require("parameters", k * max(model.parameter_count, 1), "the number of parameters")
    if isinstance(model, Toric):
        return kronecker(model, veronese(k - 1, 1))
    limits.require("variables", k, "the number of components")
    return Join((model,) * k)


secant = mixture


def join(*models: Model) -> Model:
    """The join of projective models. The expected dimension counts Σ (dim + 1) − 1."""
    parts = _read_parts(models, "a part of a join")
    return mixture(parts[0], len(parts)) if len(set(parts)) == 1 else Join(parts)


def hadamard(*models: Model) -> Model:
    """The Hadamard product of projective models.

    The expected dimension counts the sum of the factors' dimensions, with the tori that
    act on them counted once. So a product of mixtures expects what the RBM does.
    """
    product = Hadamard(_read_parts(models, "a factor of a Hadamard product"))
    if sum(part.torus is None for part in product.parts) > 1:  # Their supports may be disjoint.
        require_defined(product)
    return product
