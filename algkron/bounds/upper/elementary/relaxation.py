"""A program with some nodes set free, and the search for nodes that cost no dimension."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from math import isqrt
from typing import Any, TypeVar

import numpy as np

from algkron.base.budget import Budget, Spent
from algkron.bounds.upper.elementary import residues
from algkron.bounds.upper.elementary.residues import FIELD, PRIME
from algkron.errors import PoleError
from algkron.exact import lattices
from algkron.exact.fields import residue
from algkron.exact.inputs import Rational
from algkron.programs.interpret import Algebra, Graph, graph_of, interpret
from algkron.programs.program import Program

T = TypeVar("T")
Taped = tuple[int, int]

_MARGIN = 3  # random combinations of the outputs, beyond the rank
_ADJOINTS = 5 * 10**7  # words that a reverse pass may hold: 400 MB


class _Tangents:
    """Values modulo the prime. The `tape` has each step's derivatives by its operands.

    A value is a residue together with the number of its place on the tape.
    """

    def __init__(self, count: int) -> None:
        self.tape: list[Iterable[tuple[int, int]]] = [()] * count

    def _step(self, value: int, *slopes: tuple[int, int]) -> Taped:
        self.tape.append(slopes)
        return value % PRIME, len(self.tape) - 1

    def constant(self, number: Rational) -> Taped:
        return self._step(residue(number.numerator, number.denominator, PRIME))

    def add(self, a: Taped, b: Taped) -> Taped:
        return self._step(a[0] + b[0], (a[1], 1), (b[1], 1))

    def subtract(self, a: Taped, b: Taped) -> Taped:
        return self._step(a[0] - b[0], (a[1], 1), (b[1], -1))

    def multiply(self, a: Taped, b: Taped) -> Taped:
        return self._step(a[0] * b[0], (a[1], b[0]), (b[1], a[0]))

    def power(self, a: Taped, exponent: int) -> Taped:
        if exponent < 0 and not a[0]:
            raise PoleError("the point is a pole")
        slope = exponent * pow(a[0], exponent - 1, PRIME) % PRIME
        return self._step(pow(a[0], exponent, PRIME), (a[1], slope))

    def inverse(self, entries: Sequence[Taped]) -> list[Taped]:
        """The derivative of the entry (r, c) by that at (i, j) is −B[r, i]·B[j, c]."""
        order, places = isqrt(len(entries)), [place for _, place in entries]
        matrix = np.array([value for value, _ in entries]).reshape(order, order, 1)
        inverse = FIELD.inverse(matrix)[:, :, 0].tolist()

        def slopes(r: int, c: int) -> Iterator[tuple[int, int]]:
            yield from zip(places, (-x * row[c] % PRIME for x in inverse[r] for row in inverse))

        first = len(self.tape)
        self.tape += [slopes(r, c) for r in range(order) for c in range(order)]
        return list(zip(chain(*inverse), range(first, len(self.tape))))


class _Gradings:
    """Weights, as vectors in those of the variables. Each sum adds to the `equations`."""

    def __init__(self, count: int) -> None:
        self.origin = np.zeros(count, dtype=np.int64)
        self._zero = self.origin.copy()  # The constant 0 has every weight.
        self.equations: set[bytes] = set()

    def common(self, weights: Sequence[np.ndarray]) -> np.ndarray:
        first, *others = [w for w in weights if w is not self._zero] or [self.origin]
        self.equations.update((first - other).tobytes() for other in others if other is not first)
        return first

    def constant(self, number: Rational) -> np.ndarray:
        return self.origin if number else self._zero

    def add(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self.common((a, b))

    subtract = add

    def multiply(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return a + b

    def power(self, a: np.ndarray, exponent: int) -> np.ndarray:
        if abs(exponent) > 2**31:
            raise Spent
        return a * exponent

    def inverse(self, entries: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [-self.common(entries)] * len(entries)


class Relaxation:
    """The `variables` are the parameters and `free` nodes that reach an output through `steps`."""

    def __init__(
        self, program: Program, projective: bool, free: frozenset[int], graph: Graph | None = None
    ) -> None:
        self.program, self.projective = program, projective
        self.outputs: list[int] = program.outputs.tolist()
        self.graph = graph or graph_of(program)
        self._live = set(self.outputs)
        for i in reversed(range(program.parameter_count, len(self.graph.operands))):
            if i in self._live and i not in free:
                self._live.update(self.graph.operands[i])
        self.free = free & self._live
        self.variables = sorted(i for i in self._live if i in free or i < program.parameter_count)
        self.steps = sorted(self._live.difference(self.variables))

    def freeing(self, nodes: Iterable[int]) -> "Relaxation":
        """Return the relaxation in which some more nodes are free."""
        return Relaxation(self.program, self.projective, self.free.union(nodes), self.graph)

    def interpret(self, algebra: Algebra[T], point: Iterable[T]) -> list[T]:
        """Return the value of each node that reaches an output, given those of the variables."""
        given: dict[int, Any] = dict(zip(self.variables, point))
        parameters = map(given.get, range(self.program.parameter_count))
        return interpret(self.program, algebra, parameters, given, self._live)  # type: ignore[arg-type]

    @cached_property
    def cost(self) -> int:
        """The work of one pass over the steps."""
        counts = (len(self.graph.operands[i]) for i in self.steps)
        inverted = sum(count for count in counts if count > 2)
        return len(self.graph.operands) // 3 + len(self.steps) + inverted

    def adjoints(
        self, count: int, rng: np.random.Generator, budget: Budget
    ) -> tuple[dict[int, np.ndarray], np.ndarray]:
        """Differentiate `count` random combinations of the outputs by every node, in reverse mode.

        Also return the Jacobian's transpose, with the map as one more row if it is projective.
        """
        budget.spend(self.cost * (7 + count / 40))
        if count * len(self.steps) > _ADJOINTS:
            raise Spent
        point = rng.integers(1, PRIME, size=len(self.variables)).tolist()
        algebra = _Tangents(len(point))
        values = self.interpret(algebra, zip(point, range(len(point))))
        mixing = rng.integers(PRIME, size=(len(self.outputs), count))
        found: dict[int, np.ndarray] = {}
        for place, row in zip((values[node][1] for node in self.outputs), mixing):
            found[place] = found[place] + row if place in found else row
        for place in filter(found.__contains__, reversed(range(len(algebra.tape)))):
            found[place] = own = found[place] % PRIME
            for operand, slope in algebra.tape[place]:
                share = own if slope == 1 else own * slope % PRIME
                found[operand] = found[operand] + share if operand in found else share
        rows = [found[place] for place in range(len(point))]
        if self.projective:
            image = np.array([[values[i][0] for i in self.outputs]])
            rows.append(residues.product(image, mixing, budget)[0])
        by_node = {i: found[values[i][1]] for i in self.steps}
        return by_node, np.array(rows, dtype=np.int64).reshape(-1, count)

    def gradings(self, budget: Budget) -> list[list[int]]:
        """Return a basis of the weights under which the image's points stay where they are."""
        n = len(self.variables)
        budget.spend(self.cost * (2 + n / 100) + n * n / 100)
        algebra = _Gradings(n)
        weights = self.interpret(algebra, np.eye(n, dtype=np.int64))
        outputs = algebra.common([weights[i] for i in self.outputs])
        algebra.equations.add((algebra.origin if self.projective else outputs).tobytes())
        matrix = np.array([np.frombuffer(row, dtype=np.int64) for row in sorted(algebra.equations)])
        matrix = matrix[residues.independent(matrix % PRIME, budget)]
        budget.spend(matrix.size * (1 + n / 50))
        return (lattices.kernel(matrix) if len(matrix) else np.eye(n, dtype=np.int64)).tolist()


def _frontier(relaxed: Relaxation, candidates: set[int]) -> list[int]:
    """Return the candidates that an output reaches through no other, the last first."""
    reached, found = set(relaxed.outputs), []
    for i in reversed(relaxed.steps):
        if i in reached and i in candidates:
            found.append(i)
        elif i in reached:
            reached.update(relaxed.graph.operands[i])
    return found


class Loosening:
    """Frees nodes, outermost first, as long as the dimension stays. `best` is the result so far."""

    def __init__(
        self, start: Relaxation, dimension: int, rng: np.random.Generator, budget: Budget
    ) -> None:
        self.best, self.rng, self.budget = start, rng, budget
        self.rank = dimension + start.projective
        self._refused: set[int] = set()
        self._candidates: set[int] = set()

    def _accept(self, relaxed: Relaxation) -> bool:
        """Take a relaxation if its rank is no higher, and find the nodes to try next."""
        adjoints, jacobian = relaxed.adjoints(self.rank + _MARGIN, self.rng, self.budget)
        normals = residues.kernel(jacobian, self.budget)
        if len(normals) < _MARGIN:
            return False
        # A node can be freed only if changing it moves the image along itself.
        steps = [i for i in relaxed.steps if i not in relaxed.graph.constants]
        moves = np.array([adjoints[i] for i in steps], dtype=np.int64)
        across = residues.product(moves.reshape(-1, normals.shape[1]), normals.T, self.budget)
        self.best = relaxed
        self._candidates = {steps[k] for k in np.flatnonzero(~across.any(axis=1))}
        return True

    def _free(self, batch: list[int]) -> None:
        if batch := [i for i in batch if i in self._candidates]:
            if self._accept(self.best.freeing(batch)):
                return
            if len(batch) == 1:
                self._refused.update(batch)
            else:
                self._free(batch[: len(batch) // 2])
                self._free(batch[len(batch) // 2 :])

    def run(self) -> None:
        """Go on until no node can be freed."""
        self._accept(self.best)
        while batch := _frontier(self.best, self._candidates - self._refused):
            self._free(batch)
