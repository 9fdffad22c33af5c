"""Joins, mixtures and Hadamard products of models on the same states."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import prod

import numpy as np

from algkron.exact.arrays import Operators, RingArray
from algkron.models import tori
from algkron.models.base import Model
from algkron.models.facts import CONE, COUNT, SYMMETRIES, Fact, stating
from algkron.models.states import States
from algkron.models.toric import COVER, TORUS, Cover, Toric
from algkron.models.variables import components

PARTS: "Fact[Combination | None]" = Fact("PARTS", "this combination has the same dimension", None)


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

    @cached_property
    def named_coordinates(self) -> tuple[str, ...] | None:
        return next(filter(None, (part.named_coordinates for part in self.parts)), None)

    @property
    def tied_variables(self) -> tuple[tuple[int, ...], ...]:
        return tuple(components(group for part in self.parts for group in part.tied_variables))

    @property
    def depends_on_level_order(self) -> bool:
        return any(part.depends_on_level_order for part in self.parts)

    @property
    def projective(self) -> bool:
        return self.parts[0].projective

    @property
    def has_text(self) -> bool:
        return all(part.has_text for part in self.parts)

    @abstractmethod
    def _spelled(self, spell: Callable[[Model], str]) -> str:
        """Return the call of the constructor, with each part as `spell` gives it."""

    def _text(self) -> str:
        return self._spelled(repr)

    def _title(self) -> str:
        return self._spelled(lambda part: part._title())

    @stating(SYMMETRIES)
    def _symmetries(self) -> Sequence[np.ndarray]:
        first, *rest = (part.fact(SYMMETRIES) for part in dict.fromkeys(self.parts))
        return [g for g in first if all(any((g == h).all() for h in own) for own in rest)]

    @stating(PARTS)
    def _itself(self) -> "Combination":
        return self

    @abstractmethod
    def bound(self, dimensions: Sequence[int]) -> int:
        """Bound the dimension, given upper bounds on those of the parts."""

    @stating(COUNT)
    def _count(self) -> int:
        return self.bound([part.expected for part in self.parts])

    @cached_property
    def _scaled(self) -> tuple[bool, ...]:
        """Whether each part comes after one more parameter, which multiplies it."""
        return (False,) * len(self.parts)

    @cached_property
    def parameter_count(self) -> int:
        return sum(part.parameter_count for part in self.parts) + sum(self._scaled)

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

    def _covers(self) -> tuple[Toric, list[int]] | None:
        """Return an unweighted toric model that covers every part, and the parts' counts."""
        covers = [part.fact(COVER) for part in self.parts]
        plain = [cover for cover in covers if cover and cover.toric.weights is None]
        toric = tori.span([cover.toric for cover in plain]) if plain == covers else None
        return None if toric is None else (toric, [cover.count for cover in plain])


class Join(Combination):
    """The sums of one point from the cone over each part; for affine parts, affine combinations.

    A part that can rescale itself needs no weight. If no affine part can, the weights add up
    to one, and the first is what the others leave.
    """

    @stating(CONE)
    def _is_cone(self) -> bool:
        return self.projective or any(part.fact(CONE) for part in self.parts)

    @cached_property
    def _scaled(self) -> tuple[bool, ...]:
        first, *rest = (not part.fact(CONE) for part in self.parts)
        return (first and self.fact(CONE), *rest)

    def bound(self, dimensions: Sequence[int]) -> int:
        return sum(dimensions) + (len(dimensions) - 1 if self.projective else sum(self._scaled))

    def expected_from(self, dimension: Callable[[Model], int]) -> int:
        return min(self.ambient, self.bound(list(map(dimension, self.parts))))

    @stating(TORUS)
    def _torus(self) -> Toric | None:
        return tori.meet([part.fact(TORUS) for part in self.parts])

    @stating(COVER)
    def _cover(self) -> Cover | None:
        covers = [cover for part in self.parts if (cover := part.fact(COVER))]
        if len(covers) == len(self.parts) and len({cover.toric for cover in covers}) == 1:
            return Cover(covers[0].toric, sum(cover.count for cover in covers))
        shared = self._covers()
        return Cover(shared[0], sum(shared[1])) if shared else None

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        (first, weight), *rest = self._values(ring, point, states)
        total, origin = first if weight is None else first * weight, not self.fact(CONE)
        for values, weight in rest:
            step = values - first if origin else values
            total += step if weight is None else step * weight
        return total

    def _spelled(self, spell: Callable[[Model], str]) -> str:
        if len(set(self.parts)) == 1:
            return f"mixture({spell(self.parts[0])}, {len(self.parts)})"
        return f"join({', '.join(map(spell, self.parts))})"


class Hadamard(Combination):
    """The coordinatewise products of one point from each part."""

    @stating(CONE)
    def _is_cone(self) -> bool:
        return any(part.fact(CONE) for part in self.parts)

    def bound(self, dimensions: Sequence[int]) -> int:
        """Each part is its torus times a slice, and the tori multiply to one torus."""
        acting = [torus for part in self.parts if (torus := part.fact(TORUS))]
        together = tori.span(acting) if acting else None
        overlap = sum(t.expected for t in acting) - together.expected if together else 0
        return sum(dimensions) - overlap

    def expected_from(self, dimension: Callable[[Model], int]) -> int:
        own = [p.expected_from(dimension) if p.has_defect else dimension(p) for p in self.parts]
        return min(self.ambient, self.bound(own))

    @stating(TORUS)
    def _torus(self) -> Toric | None:
        return tori.span([part.fact(TORUS) for part in self.parts])

    @stating(COVER)
    def _cover(self) -> Cover | None:
        shared = self._covers()
        return Cover(shared[0], prod(shared[1])) if shared else None

    def parametrize(self, ring: Operators, point: RingArray, states: np.ndarray) -> RingArray:
        return reduce(ring.mul, (values for values, _ in self._values(ring, point, states)))

    def _spelled(self, spell: Callable[[Model], str]) -> str:
        return f"hadamard({', '.join(map(spell, self.parts))})"
