"""Where to look for solutions that loops near the unit circles do not reach.

Constants of very different sizes, or nearly equal ones, put solutions and branch points far away,
or next to a pole. A random solution that is planted there leads to them.
"""

from math import log10
from typing import NamedTuple

import numpy as np

from algkron.certificates.systems import System
from algkron.counts.homotopy.tracker import Numeric, normal
from algkron.programs.derivatives import dot
from algkron.programs.interpret import graph_of, interpret
from algkron.programs.program import Builder, Program


class Place(NamedTuple):
    """Powers of ten: the size of the `unknowns`, and the `distance` of the data from the model.

    If a `pole` is given, the unknowns are moved until that denominator is as small as `depth`.
    With a `stretch` of 1, the distance is measured in one coordinate, drawn at random.
    """

    unknowns: np.ndarray
    distance: float
    pole: int | None = None
    depth: float = 0.0
    stretch: float = 0.0


def _denominators(system: System) -> Program:
    """Return what the map divides by; for a gradient also the coordinates, and their sum."""
    image, builder = system.image, Builder(system.n)
    graph, nodes = graph_of(image), interpret(image, builder, range(system.n))
    bases = [nodes[graph.operands[i][0]] for i, exponent in graph.exponents.items() if exponent < 0]
    values = [nodes[i] for i in image.outputs.tolist()] if system.critical else []
    total = dot(builder, ((x, builder.constant(1)) for x in values))
    chosen = bases + values + [total] * (1 + len(values) // 4)
    return builder.finish([x for x in chosen if x not in builder.values])


def span_of(system: System) -> float:
    """Return how many powers of ten the constants are apart, or how many digits one has."""
    numbers = [
        *graph_of(system.image).constants.values(),
        *graph_of(system.equations).constants.values(),
    ]
    parts = [(abs(c.numerator), c.denominator) for c in numbers if c] + [(1, 1)]
    sizes = [log10(top) - log10(bottom) for top, bottom in parts]
    return max(max(sizes) - min(sizes), *(log10(min(pair)) for pair in parts))


class Places:
    """Draws places for one system. Its constants `span` so many powers of ten."""

    def __init__(self, system: System, rng: np.random.Generator) -> None:
        self._n, self._rng = system.n, rng
        self.span = span_of(system)
        program = _denominators(system)
        self._poles, self._denominators = len(program.outputs), Numeric(program)

    def draw(self) -> Place:
        """Draw a place."""
        rng, reach = self._rng, 1.3 * self.span + 0.7
        if self._poles and self.span > 2 and rng.random() < 0.4:
            # At a zero of one denominator, another can be as small as a product of constants.
            depth = rng.uniform(-2 * reach, 0)
            return Place(np.zeros(1), 0, int(rng.integers(self._poles)), depth)
        unknowns = rng.uniform(-reach, reach, size=self._n if rng.random() < 0.5 else 1)
        distance = rng.uniform(-reach / 2, reach) * (rng.random() < 0.5)
        return Place(unknowns, distance, stretch=float(rng.random() < 0.5))

    def moved(self, point: np.ndarray, place: Place, share: float) -> np.ndarray:
        """Move a row of unknowns a share of the way to a place; to a pole, by the secant method."""
        point = point * 10 ** (place.unknowns * share)
        if place.pole is None:
            return point
        direction, goal = (
            normal(self._rng, self._n),
            10 ** (place.depth * share) * normal(self._rng, 1)[0],
        )
        (a, b), values = (0j, 0.1 + 0j), self._denominators(point + [[0], [0.1]] * direction)
        before, now = values[:, place.pole] - goal
        for _ in range(60):
            if abs(now) < 0.1 * abs(goal) or not 0 < abs(now - before) < np.inf:
                break
            a, b = b, b - now * (b - a) / (now - before)
            before, now = now, self._denominators(point + b * direction)[0, place.pole] - goal
        return point + b * direction
