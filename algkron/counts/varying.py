"""The tracked solutions that lie in one fibre, and the unknowns that vary among them."""

import random
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from flint import acb

from algkron.certificates import systems
from algkron.certificates.enclosures import MOST_BITS, Enclosures, enclose, precision
from algkron.certificates.rescaling import rescales
from algkron.counts.counter import Counter, residues
from algkron.counts.homotopy import counting
from algkron.counts.homotopy.counting import Solutions
from algkron.counts.homotopy.monodromy import Graph, Keys, Node
from algkron.counts.homotopy.refinement import Certified, Refiner, exact, settle
from algkron.counts.homotopy.tracker import Numeric
from algkron.exact.fields import WordField
from algkron.models.base import Model
from algkron.models.summands import summands
from algkron.models.written import written_out
from algkron.programs.derivatives import with_jacobian
from algkron.programs.program import Builder, Program

_REFINED = 20  # points of a sum that are compared in high precision, at each node
_AGREEMENT = 1e-6  # relative, of a parameter at two solutions


def jacobian_at_a_point(
    program: Program, rng: random.Random
) -> tuple[WordField, np.ndarray, np.ndarray]:
    n, m = program.parameter_count, len(program.outputs)
    field, point, values = residues(with_jacobian(program, n), rng)
    return field, point, values[m:].reshape(m, n)


def moving_unknowns(counter: Counter) -> np.ndarray:
    """Mark the unknowns that change along a fibre of ψ."""
    image = systems.cone_map(counter.model)
    while counter.rank < image.parameter_count:
        field, _, rows = jacobian_at_a_point(image, counter.rng)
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


def certified_fibre(graph: Graph) -> Solutions:
    """Certify the solutions of a search that lie in one fibre."""
    keep = _over_the_seed(graph)
    return _in_the_fibre(counting.certify(graph, wanted=lambda node: keep(node, node.points)))


def _differ(points: list[list[acb]]) -> np.ndarray:
    """Mark the unknowns on which some two enclosures of solutions are disjoint."""
    return np.array([not all(z.overlaps(own[0]) for z in own) for own in zip(*points)], dtype=bool)


def among(found: Solutions) -> np.ndarray:
    """Mark the unknowns on which two certified solutions differ.

    A difference may be tiny beside the unknown, as in (s², 10²⁰u + s). So agreement is only
    believed at a precision that is far past any constant which paths in floats can follow.
    """
    varying = _differ(found.certified.boxes)
    if found.count < 2 or varying.all():
        return varying
    checker = Enclosures(found.graph.system, found.data)
    return varying | _differ(settle(checker, found.certified.points, MOST_BITS).boxes)


def in_a_sum(found: Solutions, model: Model, moving: np.ndarray) -> np.ndarray:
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


def by_the_scale(model: Model) -> np.ndarray:
    """Mark the unknowns that a root of unity changes, as it multiplies the scale by 1."""
    weights, degree = systems.scale_weights(model)
    return np.array([weight % degree != 0 for weight in weights], dtype=bool)


def on_an_infinite_fibre(counter: Counter) -> np.ndarray:
    """Count the values of the parameters that stay fixed along each of its components."""
    moving = moving_unknowns(counter)
    if moving[: counter.model.parameter_count].all():
        return moving
    features = Builder(len(moving)).finish(np.flatnonzero(~moving).tolist())
    system = replace(counter.system, features=features, blocks=1)
    graph = Graph(system, counter.rank, np.random.default_rng(counter.rng.getrandbits(64)))
    counting.explore(graph)
    counting.require_finished(graph)
    return moving | among(certified_fibre(graph))
