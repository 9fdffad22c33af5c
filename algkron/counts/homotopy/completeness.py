"""A trace test that tells whether all the solutions of a system have been found.

Along a line of data, the solutions form an irreducible curve. Let T be the line's parameter and Y a
separating function, less a constant. The solutions are the curve's points with T = 0, and monodromy
on a second system finds those with Y = 0. The form dT/(T²Y) has poles at these points only, so by
the residue theorem

    Σ (dY/dT)/Y² over the first points = Σ (dT/dY)/T² over the second.

No proper part of this identity holds, for generic choices: each side would then be a single-valued
function of the other's position, and monodromy is transitive. A solution that is lost near infinity
has a tiny term, so the sums are compared to some hundreds of bits.
"""

import operator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil, log2
from typing import NamedTuple

import numpy as np
from flint import acb, arb

from algkron import progress
from algkron.certificates.enclosures import Enclosures, Point, apart, centre, enclose, precision
from algkron.certificates.systems import System
from algkron.counts.homotopy.monodromy import Graph, Node
from algkron.counts.homotopy.precise import nearest, newton
from algkron.counts.homotopy.refinement import CHUNK, Refiner, exact
from algkron.counts.homotopy.tracker import Numeric, normal
from algkron.errors import CertificateError, ConvergenceError
from algkron.exact.precision import rounded
from algkron.programs.interpret import outputs
from algkron.programs.program import Builder, Program

_FEWEST_BITS, _MOST_BITS = 224, 480  # of a derivative; residuals have twice as many, as floats
_SLACK = 40  # bits by which the sums may differ, for the solutions' condition numbers
_FEW = 1500  # solutions of the second system that are allowed, however few the first has
_ROUNDS = 8  # tests, with a search after each
_NODES = (2, 12)  # that each search adds, at least and at most,
_PATHS = 2000  # for about so many solutions in all
_SECOND_SYSTEM = 4  # It tends to have so many times as many solutions, at most.


def _on_the_curve(system: System, function: Program, unknown: str) -> System:
    """Return the equations of the curve, with T or Y as one more unknown.

    The data are the other of the two, then the line's start and its direction, and the constant.
    """
    n, count = system.n, system.data_count
    builder = Builder(n + 2 + count + system.affine + 1)
    t, y = (n, n + 1) if unknown == "T" else (n + 1, n)
    start = range(n + 2, n + 2 + count)
    *direction, constant = range(n + 2 + count, builder.parameter_count)
    moved = [builder.add(u, builder.multiply(t, v)) for u, v in zip(start, direction)]
    equations = outputs(system.equations, builder, [*range(n), *moved, *start[len(moved) :]])
    (value,) = outputs(function, builder, range(n))
    equations.append(builder.subtract(value, builder.add(constant, y)))

    def with_the_unknown(program: Program, blocks: int) -> Program:
        own = Builder(n + 1)
        parts = np.split(np.array(outputs(program, own, range(n)), dtype=int), blocks)
        return own.finish([node for part in parts for node in (*part.tolist(), n)])

    return replace(
        system,
        image=with_the_unknown(system.image, 1),
        equations=builder.finish(equations),
        features=with_the_unknown(system.features, system.blocks),
    )


class _Crossings(Graph):
    """The search for the points with Y = 0, on lines in the data of another search."""

    def __init__(self, first: Graph, function: Program) -> None:
        self._first, self._function = first, Numeric(function)
        super().__init__(_on_the_curve(first.system, function, "T"), first.rank + 1, first.rng)

    def data_for(self, point: np.ndarray, distance: float, stretch: float) -> np.ndarray:
        x, t, affine = point[:-1], point[-1], self._first.system.affine
        start = self._first.data_for(x, distance, stretch)
        sizes = abs(start[:affine]) + 0.3 * np.median(abs(start[:affine]))
        direction = sizes * normal(self.rng, affine) / max(abs(t), 1)
        start[:affine] -= t * direction
        return np.concatenate([[0], start, direction, self._function(x[None])[0]])


class _Terms:
    """Finds z'/z² at solutions. Here z is the last unknown, as a function of the first datum."""

    def __init__(self, system: System, rank: int, data: np.ndarray, bits: int) -> None:
        self._system, self._data, self._bits = system, data, bits
        self._refiner = Refiner(system, rank)
        self._found: list[tuple[acb, acb]] = []
        self._done = 0
        self._step = Fraction(1, 2**bits)
        still = exact(data)
        moved = [(self._step, Fraction(0)), *still[1:]]
        self._checkers = Enclosures(system, still), Enclosures(system, moved)

    def _with_floats(
        self,
        x: list[acb],
        checker: Enclosures,
        inverse: np.ndarray,
        rows: list[int],
        free: list[int],
    ) -> list[acb] | None:
        """Refine with exact residuals and a Jacobian in floats, unless that is too slow."""
        data = checker.data_balls(2 * self._bits)
        x, last = list(x), np.inf
        goal = 2.0 ** (-2 * self._bits) * max(abs(complex(z)) for z in x)
        while last > goal:
            values = enclose(self._system.equations, x + data)
            moves = inverse @ np.array([complex(values[i]) for i in rows])
            if not (size := abs(moves).max()) < last / 256:
                return None
            for i, move in zip(free, moves.tolist()):
                x[i] = rounded(operator.sub, x[i], move).mid()
            last = size
        return x

    def _with_balls(self, x: list[acb], checker: Enclosures, free: list[int]) -> list[acb]:
        """Refine by Newton's method in full precision, which is far slower."""
        bits = 3 * self._bits
        point = Point(bits, [[nearest(z.real, bits), nearest(z.imag, bits)] for z in x], free, [])
        return centre(newton(checker, point, bits, 2 * self._bits, patience=3))

    def _refined(self, points: np.ndarray) -> list[tuple[acb, acb]]:
        """Return z and the term, for each of the points that can be refined."""
        found = []
        for point, (matrix, rows, free) in zip(points, self._refiner.slices(self._data, points)):
            rows = free if self._system.critical else rows
            x, ends = list(map(acb, point.tolist())), []
            with suppress(CertificateError, np.linalg.LinAlgError), precision(2 * self._bits + 32):
                inverse = np.linalg.inv(matrix[rows][:, free])
                for checker in self._checkers:
                    quickly = self._with_floats(x, checker, inverse, rows, free)
                    x = quickly or self._with_balls(x, checker, free)
                    ends.append(x[-1])
                slope = rounded(
                    operator.mul, rounded(operator.sub, ends[1], ends[0]), 2**self._bits
                )
                square = rounded(operator.mul, ends[0], ends[0])
                found.append((ends[0], rounded(operator.truediv, slope, square)))
        return found

    def at(self, points: np.ndarray) -> list[acb]:
        """Return the terms of some points, which begin with those of the last call.

        A point that is listed twice has one.
        """
        for start in range(self._done, len(points), CHUNK):
            progress.report(f"trace test: {start:,} of {len(points):,} points")
            self._found += self._refined(points[start : start + CHUNK])
        self._done = len(points)
        with precision(2 * self._bits):
            radius = (1, _SLACK - self._bits)
            blur = acb(arb(1, radius), arb(0, radius))
            keys = [rounded(operator.mul, z, blur) for z, _ in self._found]
        return [self._found[k][1] for k in apart(keys)]


class _Line(NamedTuple):
    """One line of data: its nodes in both searches, and the terms of each side."""

    start: Node
    crossings: Node
    first: _Terms
    second: _Terms


def sums_agree(first: list[acb], second: list[acb], bits: int) -> bool:
    """Tell whether the identity holds, to nearly as many bits as the terms have."""
    with precision(2 * bits):
        gap = rounded(operator.sub, rounded(sum, first, acb(0)), rounded(sum, second, acb(0)))
        scale = rounded(sum, [rounded(abs, term) for term in (*first, *second)], arb(0))
        return bool(rounded(abs, gap) < rounded(operator.mul, scale, arb((1, _SLACK - bits))))


def _more_nodes(graph: Graph) -> int:
    return min(max(_PATHS // graph.count, _NODES[0]), _NODES[1])


def is_within_limits(graph: Graph) -> bool:
    """Tell whether the second search is likely to be."""
    return _SECOND_SYSTEM * graph.count <= graph.most


class TraceTest:
    """The test of one search. It goes on with that search, and the second, if they fall short."""

    def __init__(self, graph: Graph, function: Program) -> None:
        self._first, self._function = graph, Numeric(function)
        self._first_system = _on_the_curve(graph.system, function, "Y")
        self._line: _Line | None = None
        self._second = _Crossings(graph, function)
        # Where floats cannot tell repeats from new points, a search would run to the limit.
        self._second.most = min(self._second.most, _FEW + 4 * _SECOND_SYSTEM * graph.count)
        # A solution can lie as far out as a product of several of the constants.
        self.bits = min(_FEWEST_BITS + 8 * ceil(graph.span * log2(10)), _MOST_BITS)

    def _new_line(self, crossings: Node) -> _Line:
        first, second, data = self._first, self._second, crossings.data
        number = first.add(first.fullest()[:3], data=data[1 : 1 + first.system.data_count])
        first.saturate()
        return _Line(
            first.nodes[number],
            crossings,
            _Terms(self._first_system, second.rank, data, self.bits),
            _Terms(second.system, second.rank, data, self.bits),
        )

    def sides(self) -> tuple[list[acb], list[acb]]:
        """Return the terms of both sides, on a line that has the most points with Y = 0."""
        line, second = self._line, self._second
        if (
            line is None
            or len(line.crossings.points) < second.count
            or len(line.start.points) < self._first.count
        ):
            line = self._line = self._new_line(second.nodes[second.fullest()[0]])
        if not line.start.points:
            return [], []
        points = np.array(line.start.points)
        points = np.hstack([points, self._function(points) - line.crossings.data[-1]])
        return line.first.at(points), line.second.at(np.array(line.crossings.points))

    def start(self) -> bool:
        """Begin the second search, and tell whether floats can do it."""
        with suppress(ConvergenceError):
            if self._second.is_regular():
                self._second.saturate()
                return True
        return False

    def count(self) -> int | None:
        """Return the number of solutions, once the test has passed."""
        first, second = self._first, self._second
        for attempt in range(_ROUNDS if self.start() else 0):
            sizes = sorted(len(node.points) for node in second.nodes)
            if attempt or sizes[-2] < sizes[-1]:
                second.search(nodes=_more_nodes(second))
            if attempt > 1:
                first.search(nodes=_more_nodes(first))
            if second.count > second.most or first.count > first.most:
                return None
            left, right = self.sides()
            if left and sums_agree(left, right, self.bits):
                return len(left)
        return None
