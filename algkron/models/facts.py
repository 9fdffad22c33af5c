"""Facts: what a family knows of itself, as typed values that algorithms ask for.

A family states a fact by marking a method, whose name is free, with `@stating(FACT)`. The
method runs when the fact is first asked for. Each fact is defined beside the type of its
value, and has a test in `algkron.certificates.probes`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np

from algkron.exact.fields import WordField

T = TypeVar("T")
M = TypeVar("M")

Direction = tuple[np.ndarray, np.ndarray]
"""A sparse tangent vector: parameters' positions, and residues. Those at one position add up."""

Directions = Callable[[WordField, np.ndarray], Iterator[Direction]]
"""Vector fields, as a function of a prime field and a point."""

SummandDirections = Callable[[WordField, np.ndarray], Iterator[np.ndarray]]
"""Vector fields of a mixture, from a prime field and a row of parameters for each summand.

Each field has that shape too, and is to be divided by the summands' weights.
"""


@dataclass(frozen=True, eq=False)
class Fact(Generic[T]):
    """A kind of statement about a model. A family that is silent has the value `silent`."""

    name: str
    statement: str
    silent: T

    def __repr__(self) -> str:
        return self.name


def stating(*facts: Fact[T]) -> Callable[[Callable[[M], T]], Callable[[M], T]]:
    """Mark the method that gives the value of some facts. A subclass's method wins."""

    def mark(method: Callable[[M], T]) -> Callable[[M], T]:
        method.facts = facts  # type: ignore[attr-defined]
        return method

    return mark


@cache
def statements(family: type) -> dict[Fact[Any], Callable[[Any], Any]]:
    """Return the method by which a class states each of its facts."""
    members = (member for base in reversed(family.__mro__) for member in vars(base).values())
    return {
        fact: member
        for member in members
        if isinstance(facts := getattr(member, "facts", None), tuple)
        for fact in facts
    }


# As everywhere, the dimension of a projective model is that in projective space.
COUNT: Fact[int | None] = Fact("COUNT", "the dimension is at most this", None)
# Some weights on the parameters make every coordinate homogeneous of one nonzero degree.
CONE: Fact[bool] = Fact("CONE", "the parameters can rescale the map", False)
# The model is projective, and the group acts linearly on the space of all its coordinates.
HOMOGENEOUS: Fact[int | None] = Fact(
    "HOMOGENEOUS",
    "the cone has this dimension, and is kept by a connected group that acts irreducibly",
    None,
)
GAUGE: Fact[Directions | None] = Fact(
    "GAUGE", "the Jacobian annihilates these vector fields identically", None
)
# A permutation is an array that holds the number of the image of each state.
SYMMETRIES: Fact[Sequence[np.ndarray]] = Fact(
    "SYMMETRIES", "these permutations of the states map the closure to itself", ()
)
FACTORS: Fact[tuple[Sequence[tuple[int, ...]], int] | None] = Fact(
    "FACTORS", "the map is a sum of products of these factors on so many variables", None
)
QUADRATIC: Fact[bool] = Fact("QUADRATIC", "forms of degree at most 2 generate the ideal", False)
