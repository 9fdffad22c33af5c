"""The conditional distribution on a fibre whose graph is known: summed whole, or drawn from."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate
from operator import mul

import numpy as np

from algkron.exact.inputs import MAX_BITS, Rational
from algkron.inference.tests.scores import PROBABILITY, Ordering, score
from algkron.marginal.paths import Graph

_VISITS = 10**8  # cells of all the tables whose floats are added up
_TABLES = 5 * 10**6
_CALLED = 200_000  # tables to which a user's function is applied
_EXACT = 10**7  # products of integers of a thousand bits


class Listed:
    """A fibre's graph, with the counts, fitted values and weights of all the model's states."""

    def __init__(
        self, graph: Graph, counts: np.ndarray, fitted: np.ndarray, weights: tuple[Rational, ...]
    ) -> None:
        self.graph, self.counts, self.fitted, self.weights = graph, counts, fitted, weights

    def _scores(self, kind: int) -> list[np.ndarray]:
        """For each layer, the score of each step."""
        return [
            np.array([score(kind, float(x), self.fitted[cell]) for x in values])
            for cell, values in self._ranges()
        ]

    def _ranges(self) -> Iterator[tuple[int, range]]:
        for cell, layer in zip(self.graph.cells.tolist(), self.graph.layers):
            yield cell, range(layer.least, layer.least + int(layer.steps.max()) + 1)

    def _along_paths(self, parts: list[np.ndarray], combine: np.ufunc) -> np.ndarray:
        totals = np.full(1, combine.identity, dtype=parts[0].dtype)
        for part, (parents, steps) in zip(parts, self.graph.every_path()):
            totals = totals[parents] if len(parents) > len(totals) else totals
            totals = combine(totals, part[steps] if len(part) > 1 else part[0])
        return totals

    def _observed(self, parts: list[np.ndarray]) -> list[float]:
        return [part[self.counts[c] - own.start] for part, (c, own) in zip(parts, self._ranges())]

    def _tables(self) -> np.ndarray:
        tables = np.zeros((self.graph.size, len(self.counts)), dtype=self.counts.dtype)
        rows, layers = np.arange(self.graph.size), list(self.graph.every_path())
        for (cell, own), (parents, steps) in reversed(list(zip(self._ranges(), layers))):
            tables[:, cell], rows = steps[rows].astype(tables.dtype) + own.start, parents[rows]
        return tables

    def _masses(self) -> list[np.ndarray] | None:
        """For each layer, integers in proportion to wˣ/x!, unless their products are too long."""
        ranges = [(Fraction(self.weights[cell]), own) for cell, own in self._ranges()]
        bits = sum(
            (len(own) - 1) * (own.stop * w.numerator * w.denominator).bit_length()
            for w, own in ranges
        )
        if bits > 8 * MAX_BITS or self.graph.size * len(ranges) * max(bits, 1000) > _EXACT * 1000:
            return None
        masses = []
        for w, own in ranges:
            rising = [1, *accumulate([w.numerator] * (len(own) - 1), mul)]
            falling = [1, *accumulate((x * w.denominator for x in own[:0:-1]), mul)]
            masses.append(np.array(list(map(mul, rising, reversed(falling))), dtype=object))
        return masses

    def can_sum(self, ordering: Ordering) -> bool:
        """Tell whether every table can be visited."""
        size = self.graph.size
        if ordering.function is not None:
            return size <= _CALLED and 5 * size * len(self.counts) <= _VISITS
        return size <= _TABLES and size * len(self.graph.layers) <= _VISITS

    def tail(self, ordering: Ordering) -> Fraction | float:
        """Return the probability of the tables that are at least as extreme as the observed."""
        parts = self._masses()
        if parts is None:
            logs = self._along_paths(self._scores(PROBABILITY), np.add)
            masses = np.exp(logs.min() - logs)
        else:
            masses = self._along_paths(parts, np.multiply)
        if ordering.function is not None:
            observed, values = ordering.apply(self.counts[None])[0], ordering.apply(self._tables())
            extreme = values >= ordering.threshold(observed, values)
        elif parts is not None and ordering.kind == PROBABILITY:
            extreme = masses <= np.prod(np.array(self._observed(parts), dtype=object))
        else:
            scores = self._scores(ordering.kind)
            values = self._along_paths(scores, np.add)
            extreme = values >= ordering.threshold(sum(self._observed(scores)), values)
        if parts is None:
            return min(float(masses[extreme].sum() / masses.sum()), 1.0)
        ratio = Fraction(masses[extreme].sum(), masses.sum())
        return ratio if ratio.denominator.bit_length() <= MAX_BITS else float(ratio)

    def draw(
        self, ordering: Ordering, count: int, rng: np.random.Generator, keep: bool
    ) -> tuple[np.ndarray, float, np.ndarray | None]:
        """Draw independent tables; return their statistics, the observed one, and if kept, them."""
        chances, below = [], np.zeros(1)  # log of the mass of the ways to finish
        for layer, own in zip(self.graph.layers[::-1], self._scores(PROBABILITY)[::-1]):
            logs, lengths = below[layer.targets] - own[layer.steps], np.diff(layer.starts)
            below = np.logaddexp.reduceat(logs, layer.starts[:-1])
            chances.append(np.cumsum(np.exp(logs - np.repeat(below, lengths))))
        scores, listed = self._scores(ordering.kind), keep or ordering.function is not None
        tables = np.zeros((count * listed, len(self.counts)), dtype=self.counts.dtype)
        nodes, totals = np.zeros(count, dtype=np.int64), np.zeros(count)
        for cell, layer, ends, own in zip(
            self.graph.cells, self.graph.layers, chances[::-1], scores
        ):
            # Each node's chances add up to 1, so its edges share out the interval from its number.
            edges = layer.starts[nodes]
            if len(layer.steps) >= len(layer.starts):
                drawn = np.searchsorted(ends, nodes + rng.random(count))
                edges = np.clip(drawn, edges, layer.starts[nodes + 1] - 1)
            nodes, totals = layer.targets[edges], totals + own[layer.steps[edges]]
            if listed:
                tables[:, cell] = layer.steps[edges].astype(tables.dtype) + layer.least
        if ordering.function is None:
            return totals, sum(self._observed(scores)), tables if keep else None
        return (
            ordering.apply(tables),
            ordering.apply(self.counts[None])[0],
            tables if keep else None,
        )
