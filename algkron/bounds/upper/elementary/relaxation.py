"""A program with some nodes set free, and the search for nodes that cost no dimension."""

from functools import cached_property
from math import isqrt

import numpy as np

from algkron.bounds.upper.elementary import residues
from algkron.bounds.upper.elementary.budget import Budget, Spent
from algkron.bounds.upper.elementary.residues import FIELD, PRIME
from algkron.errors import PoleError
from algkron.exact import lattices
from algkron.exact.fields import residue
from algkron.programs.program import ADD, CONSTANT, INVERSE, MULTIPLY, POWER, SUBTRACT, Program

_MARGIN = 3  # random combinations of the outputs, beyond the rank


class Relaxation:
    """The `variables` are the parameters and `free` nodes that reach an output through `steps`."""

    def __init__(self, program: Program, projective: bool, free: frozenset[int]) -> None:
        self.program, self.projective = program, projective
        self.outputs: list[int] = program.outputs.tolist()
        self.nodes = list(zip(*(a.tolist() for a in (program.kinds, program.left, program.right))))
        live = set(self.outputs)
        for i in range(len(self.nodes) - 1, program.parameter_count - 1, -1):
            if i in live and i not in free:
                live.update(self.operands(i))
        self.free = free & live
        self.variables = sorted(i for i in live if i in free or i < program.parameter_count)
        self.steps = sorted(live.difference(self.variables))

    def operands(self, i: int) -> tuple[int, ...]:
        """Return the nodes from which a step is computed."""
        kind, left, right = self.nodes[i]
        if kind == INVERSE:
            return self.program.matrices[left]
        return () if kind == CONSTANT else (left,) if kind == POWER else (left, right)

    @cached_property
    def cost(self) -> int:
        """The work of one pass over the steps."""
        inverted = (len(self.operands(i)) for i in self.steps if self.nodes[i][0] == INVERSE)
        return len(self.nodes) // 3 + len(self.steps) + sum(inverted)

    def _linearised(self, rng: np.random.Generator) -> tuple[dict[int, int], list[list[int]]]:
        """Return the values at a random point, and each step's derivatives by its operands."""
        point = rng.integers(1, PRIME, size=len(self.variables)).tolist()
        values, partials = dict(zip(self.variables, point)), []
        inverses: dict[int, list[list[int]]] = {}
        for i in self.steps:
            kind, left, right = self.nodes[i]
            if kind == MULTIPLY:
                value, slopes = values[left] * values[right], [values[right], values[left]]
            elif kind in (ADD, SUBTRACT):
                sign = 1 if kind == ADD else -1
                value, slopes = values[left] + sign * values[right], [1, sign]
            elif kind == CONSTANT:
                number = self.program.numbers[right]
                value, slopes = residue(number.numerator, number.denominator, PRIME), []
            elif kind == POWER:
                x, e = values[left], int(self.program.numbers[right])
                if e < 0 and not x:
                    raise PoleError("the point is a pole")
                value, slopes = pow(x, e, PRIME), [e * pow(x, e - 1, PRIME) % PRIME]
            else:
                order = isqrt(len(entries := self.operands(i)))
                if left not in inverses:
                    matrix = np.array([values[k] for k in entries]).reshape(order, order, 1)
                    inverses[left] = FIELD.inverse(matrix)[:, :, 0].tolist()
                inverse, (r, c) = inverses[left], divmod(right, order)
                value = inverse[r][c]
                slopes = [-x * row[c] % PRIME for x in inverse[r] for row in inverse]
            values[i] = value % PRIME
            partials.append(slopes)
        return values, partials

    def adjoints(
        self, count: int, rng: np.random.Generator, budget: Budget
    ) -> tuple[dict[int, np.ndarray], np.ndarray]:
        """Differentiate `count` random combinations of the outputs by every node.

        Also return the Jacobian's transpose, with the map as one more row if it is projective.
        """
        budget.spend(self.cost * (7 + count / 40))
        if count * len(self.steps) > 5 * 10**7:
            raise Spent
        values, partials = self._linearised(rng)
        mixing = rng.integers(PRIME, size=(len(self.outputs), count))
        found: dict[int, np.ndarray] = {}
        for node, row in zip(self.outputs, mixing):
            found[node] = found[node] + row if node in found else row
        for i, slopes in zip(reversed(self.steps), reversed(partials)):
            found[i] = own = found[i] % PRIME
            for node, slope in zip(self.operands(i), slopes):
                share = own if slope == 1 else own * slope % PRIME
                found[node] = found[node] + share if node in found else share
        rows = [found[i] % PRIME for i in self.variables]
        if self.projective:
            image = np.array([[values[i] for i in self.outputs]])
            rows.append(residues.product(image, mixing, budget)[0])
        return found, np.array(rows, dtype=np.int64).reshape(-1, count)

    def gradings(self, budget: Budget) -> list[list[int]]:
        """Return a basis of the weights under which the image's points stay where they are."""
        n, numbers = len(self.variables), self.program.numbers
        budget.spend(self.cost * (2 + n / 100) + n * n / 100)
        weights = dict(zip(self.variables, np.eye(n, dtype=np.int64)))
        origin, zeros, equations = np.zeros(n, dtype=np.int64), set[int](), set[bytes]()

        def common(nodes: tuple[int, ...] | list[int]) -> np.ndarray:
            first, *others = [weights[i] for i in nodes if i not in zeros] or [origin]
            equations.update((first - other).tobytes() for other in others if other is not first)
            return first

        for i in self.steps:
            kind, left, right = self.nodes[i]
            if kind == MULTIPLY:
                weights[i] = weights[left] + weights[right]
            elif kind == POWER:
                if abs(numbers[right]) > 2**31:
                    raise Spent
                weights[i] = weights[left] * int(numbers[right])
            else:
                zeros |= {i} if kind == CONSTANT and not numbers[right] else set()
                weights[i] = common(self.operands(i)) * (-1 if kind == INVERSE else 1)
        outputs = common(self.outputs)
        equations.add((origin if self.projective else outputs).tobytes())
        matrix = np.array([np.frombuffer(row, dtype=np.int64) for row in sorted(equations)])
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
            reached.update(relaxed.operands(i))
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
        steps = [i for i in relaxed.steps if relaxed.nodes[i][0] != CONSTANT]
        moves = np.array([adjoints[i] for i in steps], dtype=np.int64)
        across = residues.product(moves.reshape(-1, normals.shape[1]), normals.T, self.budget)
        self.best = relaxed
        self._candidates = {steps[k] for k in np.flatnonzero(~across.any(axis=1))}
        return True

    def _free(self, batch: list[int]) -> None:
        if batch := [i for i in batch if i in self._candidates]:
            program, projective = self.best.program, self.best.projective
            if self._accept(Relaxation(program, projective, self.best.free.union(batch))):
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
