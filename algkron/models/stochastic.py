"""Maps with no subtraction that give a distribution when groups of their parameters sum to one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from algkron.models.facts import Fact


class Stochastic(NamedTuple):
    """The parameters' positions in each of the `simplices`. The map is linear in each group.

    `draw(point, cases, rng)` returns so many random states as rows.
    """

    simplices: list[np.ndarray]
    draw: Callable[[np.ndarray, int, np.random.Generator], np.ndarray]


STOCHASTIC: Fact[Stochastic | None] = Fact(
    "STOCHASTIC", "the coordinates sum to the product of these groups' sums", None
)
