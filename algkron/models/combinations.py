"""Joins, mixtures and Hadamard products of models on the same states."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from math import prod

import numpy as np

from algkron import limits
from algkron.exact.arrays import Operators, RingArray
from algkron.exact.fields import WordField
from algkron.models import tori
from algkron.models.base import COPIES, Model
from algkron.models.facts import (
    CONE,
    COUNT,
    GAUGE,
    SYMMETRIES,
    Direction,
    Directions,
    Fact,
    SummandDirections,
    stating,
)
from algkron.models.states import States
from algkron.models.toric import COVER, TORUS, Cover, Toric
from algkron.models.variables import components

_MANY = 100  # Up to so many components, a mixture is treated as it is given.

PARTS: "Fact[Combination | None]" = Fact("PARTS", "this combination has the same dimension", None)


@dataclass(frozen=True, eq=False, repr=False)
class Combination(Model):
    """A model built from parts; its parameters are theirs, one part after another."""

    parts: tuple[Model, ...]

    @cached_property
    def multiplicities(self) -> Mapping[Model, int]:
        """How often each part occurs, in order of first appearance."""
        return Counter(self.parts)

    @property
    def _first(self) -> Model:
        return next(iter(self.multiplicities))

    @cached_property
    def states(self) -> States:
        return next((part for part in self.multiplicities if part.labelled), self._first).states

    @cached_property
    def labelled(self) -> bool:
        return any(part.labelled for part in self.multiplicities)

    @cached_property
    def has_poles(self) -> bool:
        return any(part.has_poles for part in self.multiplicities)

    @cached_property
    def variable_names(self) -> tuple[str, ...] | None:
        return next(filter(None, (part.variable_names for part in self.multiplicities)), None)

    @cached_property
    def named_coordinates(self) -> tuple[str, ...] | None:
        return next(filter(None, (part.named_coordinates for part in self.multiplicities)), None)

    @property
    def tied_variables(self) -> tuple[tuple[int, ...], ...]:
        groups = (group for part in self.multiplicities for group in part.tied_variables)
        return tuple(components(groups))

    @property
    def depends_on_level_order(self) -> bool:
        return any(part.depends_on_level_order for part in self.multiplicities)

    @property
    def projective(self) -> bool:
        return self._first.projective

    @property
    def has_text(self) -> bool:
        return all(part.has_text for part in self.multiplicities)

    @abstractmethod
    def _spelled(self, spell: Callable[[Model], str]) -> str:
        """Return the call of the constructor, with each part as `spell` gives it."""

    def _text(self) -> str:
        return self._spelled(repr)

    def _title(self) -> str:
        return self._spelled(lambda part: part._title())

    @stating(SYMMETRIES)
    def _symmetries(self) -> Sequence[np.ndarray]:
        first, *rest = (part.fact(SYMMETRIES) for part in self.multiplicities)
        return [g for g in first if all(any((g == h).all() for h in own) for own in rest)]

    @stating(PARTS)
    def _itself(self) -> "Combination":
        return self

    @abstractmethod
    def bound(self, dimension: Callable[[Model], int]) -> int:
        """Bound the dimension, given an upper bound on that of each part."""

    def _total(self, quantity: Callable[[Model], int]) -> int:
        """Add up a quantity over the parts, each as often as it occurs."""
        return sum(count * quantity(part) for part, count in self.multiplicities.items())

    @stating(COUNT)
    def _count(self) -> int:
        return self.bound(lambda part: part.expected)

    @cached_property
    def _scaled(self) -> tuple[bool, ...]:
        """Whether each part comes after one more parameter, which multiplies it."""
        return (False,) * len(self.parts)

    @property
    def _weight_count(self) -> int:
        return 0

    @cached_property
    def parameter_count(self) -> int:
        return self._total(lambda part: part.parameter_count) + self._weight_count

    def _cost(self, states: int) -> int:
        """One dry run for each distinct part, and up to three operations to take a copy in."""
        self.within_limits()
        return self._total(lambda part: part._cost(states) + 3 * states)

    def parameter_names(self) -> list[str]:
        names = []
        for i, (part, scaled) in enumerate(zip(self.parts, self._scaled)):
            names += [f"w{i}"] * scaled
            names += [f"{name}_{i}" for name in part.parameter_names()]
        return names

    @cached_property
    def pieces(self) -> list[tuple[Model, range, int | None]]:
        """Each part, with the places of its parameters, and that of its weight if it has one."""
        found, start = [], 0
        for part, scaled in zip(self.parts, self._scaled):
            span = range(start + scaled, start + scaled + part.parameter_count)
            found.append((part, span, start if scaled else None))
            start = span.stop
        return found

    def _values(
        self, ring: Operators, point: RingArray, states: np.ndarray
    ) -> Iterator[tuple[RingArray, RingArray | None]]:
        """Yield each part's values, and its weight if it has one."""
        for part, span, weight in self.pieces:
            own = states if part.labelled else self.states.indices(states)[:, None]
            values = part.parametrize(ring, point[span.start : span.stop], own)
            yield values, None if weight is None else point[weight]

    def _covers(self) -> dict[Model, Cover]:
        """Return a secant that holds each part, or nothing unless every part has one."""
        covers = {part: cover for part in self.multiplicities if (cover := part.fact(COVER))}
        return covers if len(covers) == len(self.multiplicities) else {}


def _common_cover(torics: Collection[Toric]) -> Toric | None:
    """Return a toric model that contains some unweighted ones."""
    if not torics or any(toric.weights is not None for toric in torics):
        return None
    return tori.span(list(torics))


class Join(Combination):
    """The sums of one point from the cone over each part; for affine parts, affine combinations.

    A part that can rescale itself needs no weight. If no affine part can, the weights add up
    to one, and the first is what the others leave.
    """

    @stating(CONE)
    def _is_cone(self) -> bool:
        return self.projective or any(part.fact(CONE) for part in self.multiplicities)

    @cached_property
    def _scaled(self) -> tuple[bool, ...]:
        first, *rest = (not part.fact(CONE) for part in self.parts)
        return (first and self.fact(CONE), *rest)

    @property
    def _weight_count(self) -> int:
        weighted = self._total(lambda part: not part.fact(CONE))
        return weighted if self.fact(CONE) else weighted - 1

    def bound(self, dimension: Callable[[Model], int]) -> int:
        if self.projective:  # The cones' dimensions add.
            return self._total(lambda part: dimension(part) + 1) - 1
        return self._total(dimension) + self._weight_count

    def expected_from(self, dimension: Callable[[Model], int]) -> int:
        return min(self.ambient, self.bound(dimension))

    @stating(TORUS)
    def _torus(self) -> Toric | None:
        return tori.meet([part.fact(TORUS) for part in self.multiplicities])

    @stating(COVER)
    def _cover(self) -> Cover | None:
        covers = self._covers()
        torics = list(dict.fromkeys(cover.toric for cover in covers.values()))
        toric = torics[0] if len(torics) == 1 else _common_cover(torics)
        return Cover(toric, self._total(lambda part: covers[part].count)) if toric else None

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        (first, weight), *rest = self._values(ring, point, states)
        total, origin = first if weight is None else first * weight, not self.fact(CONE)
        for values, weight in rest:
            step = values - first if origin else values
            total += step if weight is None else step * weight
        return total

    def _spelled(self, spell: Callable[[Model], str]) -> str:
        return f"join({', '.join(map(spell, self.parts))})"


def enough_components(component: Model, count: int) -> int | None:
    """Return a smaller number with the same mixture, if there are very many components.

    As many points as the cone's space has dimensions are enough to span all that the cone does.
    """
    enough = component.size + 1
    return enough if count > max(enough, _MANY) else None


class Mixture(Join):
    """The join of `count` copies of a `component`. They are listed only for a job that needs it."""

    component: Model
    count: int

    def __init__(self, component: Model, count: int) -> None:
        vars(self).update(component=component, count=count, multiplicities={component: count})

    @cached_property
    def parts(self) -> tuple[Model, ...]:
        limits.require("variables", self.count, "the number of components")
        return (self.component,) * self.count

    @stating(COPIES)
    def _fewer(self) -> tuple[Model, int] | None:
        fewer = enough_components(self.component, self.count)
        return (Mixture(self.component, fewer), 1) if fewer else None

    @stating(GAUGE)
    def _gauge(self) -> Directions | None:
        stated = self.component.gauge_of_mixture(self.count)
        return partial(self._directions, stated) if stated else None

    def _directions(
        self, stated: SummandDirections, field: WordField, point: np.ndarray
    ) -> Iterator[Direction]:
        places = np.array([span for _, span, _ in self.pieces])
        weights = point[np.array([weight for _, _, weight in self.pieces])]
        for vector in stated(field, point[places]) if weights.all() else ():
            yield places.ravel(), field.mul(vector, field.power(weights, -1)[:, None]).ravel()

    def _spelled(self, spell: Callable[[Model], str]) -> str:
        return f"mixture({spell(self.component)}, {self.count})"


class Hadamard(Combination):
    """The coordinatewise products of one point from each part."""

    @stating(CONE)
    def _is_cone(self) -> bool:
        return any(part.fact(CONE) for part in self.multiplicities)

    def bound(self, dimension: Callable[[Model], int]) -> int:
        """Each part is its torus times a slice, and the tori multiply to one torus."""
        acting = {part: torus for part in self.multiplicities if (torus := part.fact(TORUS))}
        together = tori.span(list(acting.values())) if acting else None
        if together is None:
            return self._total(dimension)
        apart = self._total(lambda part: acting[part].expected if part in acting else 0)
        return self._total(dimension) - apart + together.expected

    def expected_from(self, dimension: Callable[[Model], int]) -> int:
        def own(part: Model) -> int:
            return part.expected_from(dimension) if part.has_defect else dimension(part)

        return min(self.ambient, self.bound(own))

    @stating(TORUS)
    def _torus(self) -> Toric | None:
        return tori.span([part.fact(TORUS) for part in self.multiplicities])

    @stating(COVER)
    def _cover(self) -> Cover | None:
        covers = self._covers()
        toric = _common_cover([cover.toric for cover in covers.values()])
        return Cover(toric, prod(covers[part].count for part in self.parts)) if toric else None

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        return reduce(ring.mul, (values for values, _ in self._values(ring, point, states)))

    def _spelled(self, spell: Callable[[Model], str]) -> str:
        return f"hadamard({', '.join(map(spell, self.parts))})"
