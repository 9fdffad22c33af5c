"""`preimages`: how many parameter points, or decompositions, lie over a generic point.

A rank decides whether the fibre is infinite. If it is finite, monodromy solves the equations of as
many coordinates as the model has dimensions. That square system has further solutions, so only
those are kept whose other coordinates agree too.
"""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import overload

import numpy as np
from flint import acb

from algkron.base.aliases import Integer, Keyed, Name, Number, Symbol, Tensor
from algkron.certificates import systems
from algkron.certificates.enclosures import MOST_BITS, Enclosures, enclose, precision
from algkron.certificates.rescaling import rescales
from algkron.certificates.rules.floor import Nothing
from algkron.certificates.rules.infinite_fibre import InfiniteFibre
from algkron.counts import complete
from algkron.counts.counter import Counter, residues
from algkron.counts.exact.special import PointFibre, fibre_over
from algkron.counts.homotopy import counting
from algkron.counts.homotopy.counting import Solutions
from algkron.counts.homotopy.monodromy import Graph, Keys, Node
from algkron.counts.homotopy.refinement import Certified, Refiner, exact, settle
from algkron.counts.homotopy.tracker import Numeric
from algkron.counts.result import Count
from algkron.errors import TooLargeError
from algkron.exact import inputs
from algkron.exact.fields import WordField
from algkron.models.base import Model
from algkron.models.coordinates import coordinates_of
from algkron.models.summands import is_sum, summands
from algkron.models.text import ModelLike, as_model
from algkron.models.written import written_out
from algkron.programs.derivatives import with_jacobian
from algkron.programs.program import Builder, Program

_REFINED = 20  # points of a sum that are compared in high precision, at each node
_AGREEMENT = 1e-6  # relative, of a parameter at two solutions


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Preimages(Count):
    """The number of preimages of a generic point, which may be `math.inf`."""

    model: Model
    _varying: tuple[bool, ...] | None = field(compare=False)
    _seed: int = field(compare=False)

    @cached_property
    def unique(self) -> tuple[Symbol, ...]:
        """The parameters on which all preimages agree; in a mixture, once labels are matched.

        This is read from the exact count, or else found numerically, to 600 digits.
        """
        varying = self._varying
        if self.value == math.inf:
            counter = Counter(self.model, self.quantity, random.Random(self._seed), prove=False)
            varying = tuple(_varying_on_an_infinite_fibre(counter))
        if varying is None:
            raise TooLargeError(
                f"the unique parameters are not known: {self.reason or 'floats lose a preimage'}"
            )
        return tuple(t for t, varies in zip(self.model.parameters, varying) if not varies)


def _jacobian(program: Program, rng: random.Random) -> tuple[WordField, np.ndarray, np.ndarray]:
    n, m = program.parameter_count, len(program.outputs)
    field, point, values = residues(with_jacobian(program, n), rng)
    return field, point, values[m:].reshape(m, n)


def _moving(counter: Counter) -> np.ndarray:
    """Mark the unknowns that change along a fibre of ψ."""
    image = systems.cone_map(counter.model)
    while counter.rank < image.parameter_count:
        field, _, rows = _jacobian(image, counter.rng)
        if len(kernel := field.kernel(rows)) == image.parameter_count - counter.rank:
            return kernel.any(axis=0)
    return np.zeros(image.parameter_count, dtype=bool)


def _over_the_seed(graph: Graph) -> Callable[[Node, list[np.ndarray]], np.ndarray]:
    """Return a function that keeps the points whose whole image is that of a node's own.

    The equations hold only independent coordinates, so they have further solutions.
    """
    keys = Keys(graph.image, 1, graph.draw(9), graph.rng)

    def keep(node: Node, candidates: list[np.ndarray]) -> np.ndarray:
        points = np.array([node.points[0], *candidates])
        values, radii = keys(points, np.full(len(points), 1e-11))
        return points[1:][(abs(values - values[0]).max(axis=1) <= radii + radii[0])[1:]]

    return keep


class _Matcher:
    """Relabels points, so that equal parts are sorted by their summands."""

    def __init__(self, model: Model, rng: np.random.Generator) -> None:
        self.count = model.parameter_count
        builder = Builder(self.count)
        point = range(self.count)
        self.found = summands(model, builder, point, lambda p: written_out(p).program, rescales)
        self.program = builder.finish([x for s in self.found for x in s.coordinates + s.parameters])
        self.form = rng.normal(size=len(self.found[0].coordinates))
        self.numeric = Numeric(self.program)

    def in_floats(self, points: np.ndarray) -> np.ndarray:
        return self._relabelled(points, self.numeric(points))

    def differ(self, certified: Certified) -> np.ndarray:
        """Mark the unknowns on which two certified points differ, once they are relabelled."""
        with precision(MOST_BITS):
            outputs = np.array(
                [enclose(self.program, box) for box in certified.boxes], dtype=object
            )
        points = np.array(certified.boxes, dtype=object)
        return _differ(self._relabelled(points, outputs).tolist())

    def _relabelled(self, points: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        found, width = self.found, len(self.form)
        ends = np.cumsum([width + len(s.parameters) for s in found])
        blocks, result = np.split(outputs, ends[:-1], axis=1), points.copy()
        for part in {s.part for s in found}:
            members = [k for k, s in enumerate(found) if s.part == part]
            values = np.stack([blocks[k] for k in members], axis=1)
            order = np.argsort((values[:, :, :width].astype(complex) @ self.form).real, axis=1)
            values = np.take_along_axis(values, order[:, :, None], axis=1)[:, :, width:]
            for place, k in enumerate(members):
                for j, node in enumerate(found[k].parameters):
                    if node < self.count:
                        result[:, node] = values[:, place, j]
        return result


def _in_the_fibre(found: Solutions) -> Solutions:
    """Drop the solutions whose image, in many more digits, is not that of the first."""
    system, certified = found.graph.system, found.certified
    if len(system.equations.outputs) == len(system.image.outputs) or found.count < 2:
        return found
    fine = settle(Enclosures(system, found.data), certified.points, MOST_BITS)
    with precision(MOST_BITS):
        images = [enclose(system.image, box) for box in fine.boxes]
        kept = [k for k, own in enumerate(images) if all(map(acb.overlaps, own, images[0]))]
    points, boxes = [fine.points[k] for k in kept], [fine.boxes[k] for k in kept]
    return replace(found, certified=Certified(points, boxes, kept, certified.lost + fine.lost))


def _certified(graph: Graph) -> Solutions:
    """Certify the solutions of a search that lie in one fibre."""
    keep = _over_the_seed(graph)
    return _in_the_fibre(counting.certify(graph, wanted=lambda node: keep(node, node.points)))


def _differ(points: list[list[acb]]) -> np.ndarray:
    """Mark the unknowns on which some two enclosures of solutions are disjoint."""
    return np.array([not all(z.overlaps(own[0]) for z in own) for own in zip(*points)], dtype=bool)


def _varying(found: Solutions) -> np.ndarray:
    """Mark the unknowns on which two certified solutions differ.

    A difference may be tiny beside the unknown, as in (s², 10²⁰u + s). So agreement is only
    believed at a precision that is far past any constant which paths in floats can follow.
    """
    varying = _differ(found.certified.boxes)
    if found.count < 2 or varying.all():
        return varying
    checker = Enclosures(found.graph.system, found.data)
    return varying | _differ(settle(checker, found.certified.points, MOST_BITS).boxes)


def _varying_in_a_sum(found: Solutions, model: Model, moving: np.ndarray) -> np.ndarray:
    """The same after relabelling. Repeats show how else a summand can be parametrized."""
    graph = found.graph
    keep, matcher = _over_the_seed(graph), _Matcher(model, graph.rng)
    unknowns = Builder(graph.system.n).finish(range(graph.system.n))
    system = replace(graph.system, features=unknowns, blocks=1)  # Here no two points count as one.
    refiner, varying = Refiner(system, graph.rank), moving.copy()
    for node in dict.fromkeys([*graph.nodes, found.node]):
        if node.points and (node is found.node or not node.is_far):
            points = keep(node, node.points + node.repeats)
            relabelled = matcher.in_floats(points)
            gaps = abs(relabelled - relabelled[0]) / (abs(relabelled) + abs(relabelled[0]) + 1e-300)
            apart = gaps > _AGREEMENT
            if not (varying | apart.any(axis=0)).all() and apart.any():
                # Points that differ at all may differ slightly in the other unknowns too.
                chosen = [0, *np.flatnonzero(apart.any(axis=1))[:_REFINED]]
                data = exact(node.data)
                coarse = refiner.certify(data, points[chosen]).points
                fine = settle(Enclosures(system, data), coarse, MOST_BITS)
                if fine.points:
                    varying |= matcher.differ(fine)
            varying |= apart.any(axis=0)
    return varying


def _by_the_scale(model: Model) -> np.ndarray:
    """Mark the unknowns that a root of unity changes, as it multiplies the scale by 1."""
    weights, degree = systems.scale_weights(model)
    return np.array([weight % degree != 0 for weight in weights], dtype=bool)


def _varying_on_an_infinite_fibre(counter: Counter) -> np.ndarray:
    """Count the values of the parameters that stay fixed along each of its components."""
    moving = _moving(counter)
    if moving[: counter.model.parameter_count].all():
        return moving
    features = Builder(len(moving)).finish(np.flatnonzero(~moving).tolist())
    system = replace(counter.system, features=features, blocks=1)
    graph = Graph(system, counter.rank, np.random.default_rng(counter.rng.getrandbits(64)))
    counting.explore(graph)
    counting.require_finished(graph)
    return moving | _varying(_certified(graph))


def _with(count: Count, varying: np.ndarray | None, rng: random.Random) -> Preimages:
    marks = None if varying is None else tuple(varying.tolist())
    return Preimages(**vars(count), _varying=marks, _seed=rng.getrandbits(64))


@overload
def preimages(model: ModelLike, *, seed: Integer | None = None) -> Preimages: ...
@overload
def preimages(
    model: ModelLike, point: Tensor | Keyed[Name, Number], *, seed: Integer | None = None
) -> PointFibre: ...
@np.errstate(all="ignore")
def preimages(
    model: ModelLike,
    point: Tensor | Keyed[Name, Number] | None = None,
    *,
    seed: Integer | None = None,
) -> Preimages | PointFibre:
    """Count the complex parameter points over a generic point of a model, or over a given one.

    A projective model's overall scale is left aside. For a mixture or a join the count is of
    decompositions: neither the order of the summands counts, nor how each is parametrized.

    Parameters
    ----------
    model : Model or str
        The model, or its text.
    point : list, array or dict, optional
        An exact value for each coordinate, in order or by name.
    seed : int, optional
        Seeds the random choices. The default derives from the model, so runs repeat.

    Returns
    -------
    Preimages or PointFibre
        Its `value` may be `math.inf`. For a generic point, `unique` lists the parameters on which
        all preimages agree, and a `lower` bound above 1 is proved only if the model fills its
        space. For a given point the count is exact, and `ideal` has the fibre's equations.

    Examples
    --------
    >>> preimages("mixture(gaussian_moments(1, 5), 2)").summary
    'preimages 9 (probable, by an exact count at two primes; at least 9 is proved)'
    >>> preimages("parametrization(['a^2', 'b + a^4'])").unique
    (b,)
    >>> preimages("parametrization(['t^2', 't^3 - t'])", [1, 0]).ideal.generators
    [t**2 - 1]
    """
    model = as_model(model)
    if point is not None:
        return fibre_over(model, coordinates_of(model, point, "the point"))
    counter = Counter(model, "preimages", inputs.generator(seed, repr(model)))
    trials = (_jacobian(systems.decomposition(model)[0], counter.rng) for _ in range(2))
    field, point, rows = max(trials, key=lambda trial: trial[0].rank(trial[2]))
    if (rank := field.rank(rows)) > counter.rank:
        if rank > counter.bound.value + model.projective:
            evidence = InfiniteFibre(counter.bound.evidence, field.prime, point.tolist())
            count = counter.result(math.inf, math.inf, evidence, "")
        else:  # The dimension is only probable.
            count = counter.result(math.inf, 1, Nothing(), "a rank at a random point")
        return _with(count, None, counter.rng)
    count, found, exactly = complete.conclude(counter, lambda: _certified(counter.graph))
    varying = None
    if exactly is not None and not is_sum(model):
        varying = np.array(exactly, dtype=bool)
    elif found is not None and found.finished and is_sum(model):
        varying = _varying_in_a_sum(found, model, _moving(counter))
    elif found is not None and found.finished:
        varying = _by_the_scale(model) | _varying(found)
    return _with(count, varying, counter.rng)
