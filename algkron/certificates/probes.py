"""A test for each fact that a family can state, at a random point modulo a prime.

Passing proves nothing, but a slip in a family's theorem rarely passes. A true fact can fail
at a special point, so callers try a few.
"""

import random
from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement, islice
from math import comb, prod
from typing import Any

import numpy as np

from algkron.certificates.rank import rank
from algkron.certificates.rules import cuts, flattening, gauge
from algkron.errors import TooLargeError
from algkron.exact.fields import random_field
from algkron.exact.modular import matmul
from algkron.models.additive import additive_arrays
from algkron.models.base import BOTTLENECK, CONTAINERS, COPIES, EQUIVALENT, Model
from algkron.models.combinations import PARTS, Combination
from algkron.models.concentration import CONCENTRATIONS, Concentrations
from algkron.models.directed import CONDITIONALS, Conditionals, Directed
from algkron.models.explicit import ExplicitMap
from algkron.models.facts import (
    CONE,
    COUNT,
    FACTORS,
    GAUGE,
    HOMOGENEOUS,
    QUADRATIC,
    SYMMETRIES,
    Directions,
    Fact,
)
from algkron.models.hierarchical import HIERARCHICAL, MARGINS, Hierarchical
from algkron.models.kronecker import KRONECKER, Kronecker
from algkron.models.network import NETWORK, SHEARS, Network
from algkron.models.paths import COMMON_FACTORS, PATHS, PathDiagram
from algkron.models.stochastic import STOCHASTIC, Stochastic
from algkron.models.toric import COVER, TORIC, TORUS, TREE, Cover, LogLinear, Toric
from algkron.models.variables import components
from algkron.models.written import EXPLICIT, Written

_MONOMIALS = 100  # the most that are interpolated to compare two closures
_MATRICES = 12  # rank conditions tried for one fact


class Probe:
    """One random point of each model, in one field. Models past `budget` are refused."""

    def __init__(self, rng: random.Random, budget: int) -> None:
        self.rng, self.budget = rng, budget
        self.field = random_field(rng, 31)
        # By identity: the tables of a directed model go by that model's text.
        self._samples: dict[int, tuple[Model, np.ndarray, np.ndarray]] = {}

    def afford(self, model: Model) -> None:
        """Refuse a model whose whole Jacobian is past the budget."""
        entries = model.size * (model.parameter_count + 1)
        if 20 * entries > self.budget or model.size * model.footprint > self.budget:
            raise TooLargeError(f"too large: {model.title} cannot be evaluated on all its states")

    def sample(self, model: Model) -> tuple[np.ndarray, np.ndarray]:
        """Return the model's point, as a column, and [J | φ] there."""
        if id(model) not in self._samples:
            self.afford(model)
            point = self.field.random(self.rng, model.parameter_count)
            rows = model.derivatives(self.field, point, model.states.array(), True)
            self._samples[id(model)] = model, point, rows
        return self._samples[id(model)][1:]

    def values(self, model: Model) -> np.ndarray:
        """Return φ at the model's point."""
        return self.sample(model)[1][:, -1]

    def rank(self, *blocks: np.ndarray) -> int:
        """Return the rank of some blocks, side by side."""
        return rank(np.hstack(blocks), self.field)

    def dimension(self, model: Model) -> int:
        """Return a lower bound on the dimension, which is the dimension at most points."""
        rows = self.sample(model)[1]
        return self.rank(rows) - 1 if model.projective else self.rank(rows[:, :-1])

    def agrees(self, model: Model, other: Model) -> bool:
        """Tell whether two models with the same parameters have the same values."""
        point = self.sample(model)[0]
        fits = (other.size, other.parameter_count) == (model.size, len(point))
        return fits and bool((other.values(self.field, point) == self.values(model)).all())

    def monomials(self, point: np.ndarray, toric: Toric) -> np.ndarray:
        """Evaluate a toric model from its matrix and weights alone, at each column of `point`."""
        field, weights = self.field, np.array(toric.weights or [1], dtype=object)
        powers = field.power(point[:, :, None], toric.matrix[:, None, :])
        return field.mul(field.product(powers), field.constants(weights))

    def tangents(self, model: Model, toric: Toric) -> np.ndarray:
        """Return the directions in which a toric model's torus moves the model's point."""
        return self.field.mul(self.values(model)[:, None], self.field.constants(toric.matrix.T))

    def same_equations(self, model: Model, other: Model, order: np.ndarray) -> bool:
        """Compare the equations of low degree of a model, and of another with its states moved."""
        size = model.size + 1
        degree = max(d for d in range(1, 5) if d == 1 or comb(size + d - 1, d) <= _MONOMIALS)
        if size > _MONOMIALS:
            return True
        factors = np.array(list(combinations_with_replacement(range(size), degree))).T
        blocks = []
        for source, places in ((model, np.arange(model.size)), (other, order)):
            points = np.ones((size, factors.shape[1] + 2), dtype=np.int64)
            for column in points.T:
                values = source.values(
                    self.field, self.field.random(self.rng, source.parameter_count)
                )
                scale = self.rng.randrange(1, self.field.prime) if source.projective else 1
                column[:-1] = self.field.mul(values[places], np.int64(scale))
            blocks.append(self.field.product(points[factors]))
        return self.rank(blocks[0]) == self.rank(blocks[1]) == self.rank(*blocks)


def _count(probe: Probe, model: Model, count: int) -> bool:
    return probe.dimension(model) <= count


def _cone(probe: Probe, model: Model, _: bool) -> bool:
    rows = probe.sample(model)[1]
    return probe.rank(rows) == probe.rank(rows[:, :-1])


def _homogeneous(probe: Probe, model: Model, n: int) -> bool:
    """The tangent spaces add n each, and then strictly less each time, until all is spanned."""
    if not model.projective or probe.dimension(model) + 1 != n:
        return False
    if model.size**2 * (model.size + model.footprint) > n * probe.budget:
        raise TooLargeError(f"too large: the secants of {model.title} cannot all be measured")
    field, states = probe.field, model.states.array()
    spanned, last = np.zeros((model.size, 0), dtype=np.int64), n
    while spanned.shape[1] < model.size:
        point = field.random(probe.rng, model.parameter_count)
        wider = np.hstack([spanned, model.derivatives(field, point, states, True)])
        wider = wider[:, field.pivots(wider)]
        increment = wider.shape[1] - spanned.shape[1]
        if not 0 < increment <= last or increment == last < n:
            return False
        spanned, last = wider, increment
    return True


def _gauge(probe: Probe, model: Model, directions: Directions) -> bool:
    (point, rows), field = probe.sample(model), probe.field
    vectors = gauge.as_rows(directions(field, point[:, 0]), len(point), field)
    return not matmul(rows[:, :-1], vectors.T, field.prime).any()


def _symmetries(probe: Probe, model: Model, permutations: Sequence[np.ndarray]) -> bool:
    probe.afford(model)
    if any(sorted(order.tolist()) != list(range(model.size)) for order in permutations):
        return False
    rows = probe.sample(model)[1]
    point = probe.field.random(probe.rng, model.parameter_count)
    again = model.derivatives(probe.field, point, model.states.array(), True)
    # The join with a moved copy is as large as the secant, and the equations are the same.
    return all(
        probe.rank(rows, again[order]) == probe.rank(rows, again)
        and probe.same_equations(model, model, order)
        for order in permutations
    )


def _factors(probe: Probe, model: Model, stated: tuple[Sequence[tuple[int, ...]], int]) -> bool:
    """Observed variables that no chain of factors joins are independent."""
    (factors, count), levels = stated, model.states.levels
    if count < len(levels) or any(not 0 <= v < count for factor in factors for v in factor):
        return False
    values, states = probe.values(model), model.states.array()
    for group in components([*factors, *((v,) for v in range(count))]):
        inside = np.isin(np.arange(len(levels)), group)
        sides = [
            np.unique(states * mask, axis=0, return_inverse=True)[1] for mask in (inside, ~inside)
        ]
        matrix = np.zeros([side.max() + 1 for side in sides], dtype=np.int64)
        matrix[sides[0].ravel(), sides[1].ravel()] = values
        if probe.rank(matrix) > 1:
            return False
    return True


def _containers(probe: Probe, model: Model, containers: Sequence[Model]) -> bool:
    return all(probe.dimension(model) <= probe.dimension(other) for other in containers)


def _equivalent(probe: Probe, model: Model, other: Model) -> bool:
    return (
        (other.size, other.projective) == (model.size, model.projective)
        and probe.dimension(model) == probe.dimension(other)
        and probe.same_equations(model, other, np.arange(model.size))
    )


def _bottleneck(probe: Probe, model: Model, inner: Model) -> bool:
    others = model.parameter_count - inner.parameter_count
    return probe.dimension(model) <= probe.dimension(inner) + others


def _is_sound(probe: Probe, model: Model, toric: Toric) -> bool:
    """A toric model in a fact has a column for each state, and knows its own matrix."""
    probe.afford(toric)
    matrix = probe.field.constants(toric.matrix.T)
    ones = np.ones((toric.size, 1), dtype=np.int64)
    return (
        toric.size == model.size
        and probe.rank(matrix) == probe.rank(matrix, ones) == toric.rank
        and toric.distinct_columns >= len(toric.column_weights)
    )


def _toric(probe: Probe, model: Model, toric: Toric) -> bool:
    point = probe.sample(model)[0]
    return (
        _is_sound(probe, model, toric)
        and toric.parameter_count == len(point)
        and bool((probe.monomials(point, toric)[0] == probe.values(model)).all())
    )


def _torus(probe: Probe, model: Model, toric: Toric) -> bool:
    rows = probe.sample(model)[1]
    return (
        _is_sound(probe, model, toric)
        and bool(probe.values(model).all())
        and probe.rank(rows, probe.tangents(model, toric)) == probe.rank(rows)
    )


def _cover(probe: Probe, model: Model, cover: Cover) -> bool:
    (point, rows), toric = probe.sample(model), cover.toric
    if not _is_sound(probe, model, toric) or probe.dimension(model) >= cover.count * toric.rank:
        return False
    values = flattening.unweighted(model, cover, probe.field, point)
    columns = list(map(tuple, toric.matrix.T.tolist()))
    if len(set(zip(columns, values.tolist()))) > len(set(columns)):
        return False
    if cover.count == 1:
        return probe.rank(rows, probe.tangents(model, toric)) == toric.rank
    arrays = additive_arrays(toric, 2, cover.count) if cover.count**2 < model.size else ()
    matrices = islice((a for a in arrays if min(a.shape) > cover.count), _MATRICES)
    return all(probe.rank(values[matrix]) <= cover.count for matrix in matrices)


def _margins(probe: Probe, model: Model, whole: Hierarchical) -> bool:
    point, states = probe.sample(model)[0], model.states.array()
    if (whole.sizes, whole.parameter_count) != (model.states.levels, len(point)):
        return False
    probe.afford(whole)
    margins, matrix = whole.margin_matrix().T, whole.matrix.T
    spans = probe.rank(margins) == probe.rank(margins, matrix) == whole.rank
    return spans and bool((whole.compute(probe.field, point, states) == probe.values(model)).all())


def _hierarchical(probe: Probe, model: Model, whole: Hierarchical) -> bool:
    return model.size == whole.size and _margins(probe, model, whole)


def _kronecker(probe: Probe, model: Model, factors: Kronecker) -> bool:
    """Sum over every hidden state."""
    field, visible, hidden = probe.field, factors.visible, factors.hidden
    if not probe.agrees(model, factors):
        return False
    if model.size * hidden.size * hidden.parameter_count > probe.budget:
        raise TooLargeError(f"too large: the hidden states of {model.title} cannot be listed")
    theta = probe.sample(model)[0].reshape(factors.shape)
    totals = field.sum(
        probe.monomials(probe.monomials(theta.T, LogLinear(visible.matrix)), hidden).T
    )
    weights = field.constants(np.array(visible.weights or [1], dtype=object))
    sound = _is_sound(probe, model, visible) and _is_sound(probe, hidden, hidden)
    return sound and bool((field.mul(totals, weights) == probe.values(model)).all())


def _copies(probe: Probe, model: Model, copies: tuple[Model, int]) -> bool:
    return probe.dimension(model) + 1 == copies[1] * (probe.dimension(copies[0]) + 1)


def _parts(probe: Probe, model: Model, whole: Combination) -> bool:
    bound = whole.bound(probe.dimension)
    return probe.dimension(model) == probe.dimension(whole) <= bound


def _network(probe: Probe, model: Model, network: Network) -> bool:
    values, count = probe.values(model), len(network.tensors)
    if network.states != model.states or probe.dimension(model) > probe.dimension(network):
        return False
    sides = [side for t in range(min(count, _MATRICES)) for side in ({t}, set(range(t + 1)))]
    conditions = (c for side in sides for c in cuts.conditions(network, side)[:_MATRICES])
    return all(probe.rank(values[states[0]]) <= capacity for states, _, capacity in conditions)


def _shears(probe: Probe, model: Model, network: Network) -> bool:
    """Along a shear's direction, φ at level a grows by φ at level b."""
    (point, rows), field, words = probe.sample(model), probe.field, model.states.array()
    if not probe.agrees(model, network):
        return False
    for v, a, b in network.shears():
        direction = gauge.as_rows([network.shear(v, a, b, point[:, 0])], len(point), field)
        moved = words.copy()
        moved[:, v] = b
        growth = rows[model.states.indices(moved), -1] * (words[:, v] == a)
        if (matmul(rows[:, :-1], direction.T, field.prime)[:, 0] != growth).any():
            return False
    return True


def _conditionals(probe: Probe, model: Model, stated: Conditionals) -> bool:
    named = list(map(len, stated.axes)) == list(map(len, stated.network.shapes))
    total = int(probe.values(model).sum()) % probe.field.prime
    return named and total == 1 and probe.agrees(model, Directed(*stated))


def _concentrations(probe: Probe, model: Model, space: Concentrations) -> bool:
    point, field, upper = probe.sample(model)[0][:, 0], probe.field, np.triu_indices(space.order)
    if model.size != len(upper[0]) or space.owners.max() >= len(point):
        return False
    both = np.zeros((2, space.order, space.order), dtype=np.int64)
    terms = field.mul(field.constants(space.values), point[space.owners])
    np.add.at(both[0], (space.rows, space.columns), terms)
    both[1][upper] = probe.values(model)
    concentration, covariance = (both + np.triu(both, 1).transpose(0, 2, 1)) % field.prime
    return bool((matmul(concentration, covariance, field.prime) == np.eye(space.order)).all())


def _is_covariance(probe: Probe, model: Model, matrix: np.ndarray) -> bool:
    return np.array_equal(matrix[np.triu_indices(len(matrix))], probe.values(model))


def _paths(probe: Probe, model: Model, diagram: PathDiagram) -> bool:
    field, point = probe.field, probe.sample(model)[0][:, 0]
    effects, errors = (
        np.eye(diagram.nodes, dtype=np.int64),
        np.zeros((diagram.nodes,) * 2, np.int64),
    )
    for arrow, x in zip(diagram.arrows, point):
        effects[arrow] = -x % field.prime
    for (i, j), x in zip(diagram.cells, point[len(diagram.arrows) :]):
        errors[i, j] = errors[j, i] = x
    totals = field.inverse(effects[:, :, None])[:, diagram.observed, 0]
    covariance = matmul(totals.T, matmul(errors, totals, field.prime), field.prime)
    return _is_covariance(probe, model, covariance)


def _common_factors(probe: Probe, model: Model, factors: int) -> bool:
    point, prime = probe.sample(model)[0][:, 0], probe.field.prime
    order = len(point) // (factors + 1)
    loadings = point[order : order * (factors + 1)].reshape(order, factors).astype(object)
    return _is_covariance(probe, model, (np.diag(point[:order]) + loadings @ loadings.T) % prime)


def _stochastic(probe: Probe, model: Model, stated: Stochastic) -> bool:
    point = probe.sample(model)[0]
    total = prod(int(point[group].sum()) for group in stated.simplices)
    return (int(probe.values(model).sum()) - total) % probe.field.prime == 0


def _quadratic(probe: Probe, model: Model, _: bool) -> bool:
    """The multiples of the quadrics must be all the cubics that vanish."""
    field, size = probe.field, model.size
    pairs, triples = (list(combinations_with_replacement(range(size), k)) for k in (2, 3))
    if len(triples) * (len(triples) + size * model.footprint) > probe.budget:
        raise TooLargeError("too many cubics")
    draws = (field.random(probe.rng, model.parameter_count) for _ in range(len(triples) + 8))
    points = np.array([model.values(field, point) for point in draws]).T
    quadrics = field.kernel(field.product(points[np.transpose(pairs)]).T)
    places = {triple: k for k, triple in enumerate(triples)}
    multiples = np.zeros((size, len(quadrics), len(triples)), dtype=np.int64)
    for x, own in enumerate(multiples):
        own[:, [places[tuple(sorted((x, *pair)))] for pair in pairs]] = quadrics
    cubics = len(triples) - field.rank(field.product(points[np.transpose(triples)]))
    return field.rank(multiples.reshape(-1, len(triples))) == cubics


def _tree(probe: Probe, model: Model, ends: np.ndarray) -> bool:
    probe.afford(model)
    if (toric := model.fact(TORIC)) is None:
        return False
    rows, entries = toric.terms(model.states.array())
    are_apart = sum(len(np.unique(own)) for own in rows) == len(np.unique(rows))
    return are_apart and bool((entries == 1).all()) and len(np.unique(ends)) == len(rows) + 1


def _listing(probe: Probe, model: Model, explicit: ExplicitMap) -> bool:
    return explicit.text == repr(model) and probe.agrees(model, Written(explicit))


TESTS: dict[Fact[Any], Callable[[Probe, Model, Any], bool]] = {
    BOTTLENECK: _bottleneck,
    CONCENTRATIONS: _concentrations,
    CONDITIONALS: _conditionals,
    COMMON_FACTORS: _common_factors,
    CONE: _cone,
    PATHS: _paths,
    STOCHASTIC: _stochastic,
    CONTAINERS: _containers,
    COPIES: _copies,
    COUNT: _count,
    COVER: _cover,
    EQUIVALENT: _equivalent,
    FACTORS: _factors,
    GAUGE: _gauge,
    HIERARCHICAL: _hierarchical,
    HOMOGENEOUS: _homogeneous,
    KRONECKER: _kronecker,
    EXPLICIT: _listing,
    MARGINS: _margins,
    NETWORK: _network,
    PARTS: _parts,
    QUADRATIC: _quadratic,
    SHEARS: _shears,
    SYMMETRIES: _symmetries,
    TORIC: _toric,
    TORUS: _torus,
    TREE: _tree,
}
