"""The monodromy method: all solutions of a system from one, by moving its data around loops.

The pairs of data and a solution form an irreducible family, so the monodromy group is transitive
and loops reach them all. Choices of the data are the nodes of a graph, and a parameter homotopy
along each edge matches the solutions at its ends. A node starts with a solution of its own, since
its data were solved for at a random point. A few base nodes are all joined to each other, and each
later node closes a new loop through two of them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

import numpy as np

from algkron import limits
from algkron.certificates.systems import System
from algkron.counts.homotopy.places import Place, Places
from algkron.counts.homotopy.tracker import QUICK, Ends, Numeric, Tracker, normal
from algkron.errors import ConvergenceError

_BASE_NODES = 4  # nodes that are all joined to each other
_COARSEST = 1e-3  # the largest error in a key that still tells solutions apart
_STEEPEST = 1e-13  # A smaller entry of a unit normal is taken for rounding.
_FRUITLESS_PATHS = (
    600  # The search ends after about so many solutions have passed new nodes in vain,
)
_FRUITLESS_NODES = (2, 120)  # within these bounds on the number of those nodes.
_LATE = 4  # A late find shows that loops mix badly: so many times the nodes so far must follow it.
_WIDE = 1  # With constants more than so many powers of ten apart, most new nodes are far away.
_CHEAP, _DEAR = 500, 15_000  # operations for a step, past which the search is longer, or shorter


@dataclass(eq=False)
class Node:
    """Some `data`, and the solutions known there. Those in `repeats` arrived a second time."""

    data: np.ndarray
    is_far: bool = False
    points: list[np.ndarray] = field(default_factory=list)
    repeats: list[np.ndarray] = field(default_factory=list)
    _keys: dict[int, list[tuple[complex, complex, float, int]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def place(self, point: np.ndarray, first: complex, second: complex, radius: float) -> int:
        """Return the number of a solution, by its two keys; add it if it is new."""
        bucket = int(first.real / (2 * _COARSEST) // 1)
        for near in (bucket, bucket - 1, bucket + 1):
            for a, b, other, number in self._keys.get(near, ()):
                if max(abs(a - first), abs(b - second)) <= radius + other:
                    self.repeats.append(point)
                    return number
        self._keys[bucket].append((first, second, radius, len(self.points)))
        self.points.append(point)
        return len(self.points) - 1


@dataclass
class _Edge:
    """Two nodes by number. For each: the solutions that need no first try, and the `hard` ones."""

    ends: tuple[int, int]
    crossed: tuple[set[int], set[int]] = field(default_factory=lambda: (set(), set()))
    hard: tuple[set[int], set[int]] = field(default_factory=lambda: (set(), set()))


class _Job(NamedTuple):
    """To carry a solution, by its `number`, across an edge from one `side`."""

    edge: _Edge
    side: int
    number: int


class Keys:
    """Two numbers that solutions share if they count as one, with absolute errors."""

    def __init__(
        self, features: Numeric, blocks: int, sample: np.ndarray, rng: np.random.Generator
    ):
        self._features = features
        self._blocks = blocks
        self._rng = rng
        self.noise = 1e-8
        sizes = abs(features(sample)).reshape(len(sample) * blocks, -1)
        self._units = 0.01 * np.median(sizes, axis=0) + 1e-100
        self._forms = normal(rng, sizes.shape[1], 2) / np.sqrt(sizes.shape[1] + 1)

    def _at(self, points: np.ndarray) -> np.ndarray:
        values = self._features(points).reshape(len(points), self._blocks, -1) / self._units
        sizes = abs(values) + 1e-300
        # The arcsinh keeps a huge coordinate from drowning the others. The sum over the blocks
        # ignores their order, and the square keeps it from ignoring more than that.
        forms = (values * (np.arcsinh(sizes) / sizes)) @ self._forms
        return (forms + forms[:, :, ::-1] ** 2 / 8).sum(axis=1)

    def __call__(self, points: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the keys of points that have these relative errors, and bounds on their errors."""
        shaken = points * (1 + (errors[:, None] + 1e-15) * normal(self._rng, *points.shape))
        keys = self._at(points)
        return keys, self.noise + 100 * abs(self._at(shaken) - keys).max(axis=1)


class Graph:
    """The search on one system, whose ψ has this `rank`. It ends past `most` solutions."""

    @np.errstate(all="ignore")
    def __init__(self, system: System, rank: int, rng: np.random.Generator) -> None:
        self.system = system
        self.rank = rank
        self.rng = rng
        self.tracker = Tracker(system.equations, system.n, rank)
        # The limit on work is for some twenty paths to each solution, and for its certificate.
        self.most = min(limits.get("solutions"), limits.get("work") // (20 * self.tracker.cost + 1))
        self.image, self._equations = Numeric(system.image), Numeric(system.equations)
        self.keys = Keys(Numeric(system.features), system.blocks, self.draw(9), rng)
        self.nodes: list[Node] = []
        self.stranded: list[tuple[Node, int]] = []
        """The solutions, by node and number, whose paths have failed even on a second try."""
        self._edges: list[_Edge] = []
        self._places = Places(system, rng)

    @property
    def count(self) -> int:
        """The most solutions at one node."""
        return max((len(node.points) for node in self.nodes), default=0)

    @property
    def span(self) -> float:
        """How many powers of ten the map's constants are apart."""
        return self._places.span

    @property
    def base_count(self) -> int:
        """The most solutions at one of the base nodes, to which all loops lead."""
        return max(len(node.points) for node in self.nodes[:_BASE_NODES])

    def fullest(self) -> list[int]:
        """Return the numbers of the nodes, those with the most solutions first."""
        nodes = self.nodes
        return sorted(range(len(nodes)), key=lambda k: (-len(nodes[k].points), nodes[k].is_far))

    def draw(self, count: int) -> np.ndarray:
        """Draw unknowns near the unit circles."""
        rng, shape = self.rng, (count, self.system.n)
        return np.exp(0.2 * rng.normal(size=shape) + 2j * np.pi * rng.random(shape))

    def data_for(self, point: np.ndarray, distance: float, stretch: float) -> np.ndarray:
        """Return generic data for which a point is a solution.

        The weights of a distance, and the slopes of a section, are drawn anew each time. Any one
        choice of them may put a solution so far away that loops in the other data miss it.
        """
        system, m = self.system, self.system.affine
        rest = normal(self.rng, system.data_count - m)
        if not system.critical:  # Each equation is a datum less a function of the unknowns.
            rest /= np.sqrt(max(len(rest) / max(self.rank, 1), 1))
            return np.concatenate([-self._equations(point[None], np.zeros(m), rest)[0], rest])
        rest /= np.sqrt(abs(rest))  # They are weights, and none should be small.
        centre = self.image(point[None])[0]  # The data ψ(x) have the critical point x.
        sizes = abs(centre) + 0.3 * np.median([*abs(centre[centre != 0])] or [1])
        slopes = self._equations(np.tile(point, (m, 1)), centre + np.diag(sizes), rest)
        slopes = np.nan_to_num(slopes / (np.linalg.norm(slopes, axis=0) + 1e-300))
        across = np.linalg.svd(slopes)[0][:, self.rank :].conj()
        offset = across @ normal(self.rng, m - self.rank)
        # Where the model is steep, a coordinate moves by its own size only far along the normal.
        if stretch and len(shares := abs(offset)[abs(offset) > _STEEPEST]):
            offset /= self.rng.choice(shares) ** stretch
        return np.concatenate([centre + sizes * offset * 2 * distance, rest])

    def _arrive(self, numbers: Sequence[int], points: np.ndarray, errors: np.ndarray) -> list[int]:
        """File points under their nodes. One that is too inexact for that has the place −1."""
        keys, radii = self.keys(points, errors)
        return [
            self.nodes[number].place(point, first, second, radius) if radius < _COARSEST else -1
            for number, point, (first, second), radius in zip(
                numbers, points, keys.tolist(), radii.tolist()
            )
        ]

    def add(
        self, neighbours: Sequence[int], place: Place | None = None, data: np.ndarray | None = None
    ) -> int:
        """Add a node, with a solution of its own unless its data are given. Return its number."""
        number = len(self.nodes)
        self._edges += [_Edge((other, number)) for other in neighbours]
        if data is not None:
            self.nodes.append(Node(data))
            return number
        for attempt in range(40):
            share, point = 0.8**attempt, self.draw(1)
            point = self._places.moved(point, place, share) if place else point
            distance = 10 ** (place.distance * share) if place else 1
            if (
                abs(self.image(point)).max() < 1e100
                and self.keys(point, np.zeros(1))[1] < 1e-5 + self.keys.noise
            ):
                data = self.data_for(point[0], distance, place.stretch * share if place else 0)
                self.nodes.append(Node(data, place is not None))
                if self._arrive([number], point, np.zeros(1)) == [0]:
                    return number
                self.nodes.pop()
        raise ConvergenceError(
            "the map cannot be evaluated in floats: it overflows, or cancels too many digits"
        )

    def _pending(self) -> Iterator[_Job]:
        """Yield the solutions to carry across each edge, from the end that has more of them."""
        for edge in self._edges:
            sizes = [len(self.nodes[i].points) for i in edge.ends]
            side = int(sizes[1] - len(edge.crossed[1]) > sizes[0] - len(edge.crossed[0]))
            if sizes[side] > len(crossed := edge.crossed[side]):
                yield from (_Job(edge, side, k) for k in range(sizes[side]) if k not in crossed)

    def _postponed(self) -> Iterator[_Job]:
        """Yield the hard solutions at one end of each edge. They may lead to the others."""
        for edge in self._edges:
            side = int(len(edge.hard[1]) > len(edge.hard[0]))
            yield from (_Job(edge, side, k) for k in sorted(edge.hard[side]))

    def _file(self, jobs: list[_Job], found: Ends) -> list[_Job]:
        """File the ends of paths, and return the jobs that did not arrive."""
        if len(good := np.flatnonzero(found.arrived).tolist()):
            targets = [jobs[i].edge.ends[1 - jobs[i].side] for i in good]
            places = self._arrive(targets, found.points[good], found.errors[good])
            self.tracker.tally.failed += places.count(-1)
            for (edge, side, _), place in zip(map(jobs.__getitem__, good), places):
                if place >= 0:
                    edge.crossed[1 - side].add(place)
                    edge.hard[1 - side].discard(place)
        return [job for job, arrived in zip(jobs, found.arrived) if not arrived]

    def saturate(self, goal: int | None = None) -> None:
        """Carry solutions along the edges until none is new, or one node has `goal` of them.

        Hard paths wait until nothing else is left, since each would hold up its round.
        """
        data = np.array([node.data for node in self.nodes])
        while self.count <= self.most and self.count != goal:
            self.tracker.note = f"{self.count:,} solutions; "
            fresh = list(self._pending())
            if not (jobs := fresh or list(self._postponed())):
                return
            ends = np.array([(edge.ends[side], edge.ends[1 - side]) for edge, side, _ in jobs])
            starts = np.array([self.nodes[edge.ends[side]].points[k] for edge, side, k in jobs])
            for edge, side, k in jobs:
                edge.crossed[side].add(k)
                edge.hard[side].discard(k)
            if fresh:
                for edge, side, k in self._file(jobs, self.tracker.track(data, ends, starts)):
                    edge.hard[side].add(k)
            else:
                failed = self._file(jobs, self.tracker.retry(data, ends, starts))
                self.stranded += [(self.nodes[edge.ends[side]], k) for edge, side, k in failed]

    def is_regular(self) -> bool:
        """Start the graph, and tell whether floats can tell its solutions apart.

        Newton's method must find a seed again from nearby. How far off it ends is the noise.
        """
        for number in range(_BASE_NODES):
            self.add(range(number))
        seeds, stay = np.array([node.points[0] for node in self.nodes]), np.arange(_BASE_NODES)
        data, ends = np.array([node.data for node in self.nodes]), np.column_stack([stay, stay])
        for shake in (1e-3, 1e-6, 0):
            shaken = seeds * (1 + shake * normal(self.rng, *seeds.shape))
            if (found := self.tracker.follow(data, ends, shaken, QUICK)).arrived.any():
                pair = (self.keys(x[found.arrived], np.zeros(1))[0] for x in (seeds, found.points))
                self.keys.noise += 30 * np.median(abs(np.subtract(*pair)).max(axis=1))
                return bool(self.keys.noise < _COARSEST / 10)
        return False

    def _extend(self, far: bool) -> int:
        """Add a node on a new loop, or a pair far away, where branch points may be too.

        Return how many were added.
        """
        first, second = self.rng.choice(_BASE_NODES, size=2, replace=False).tolist()
        if not far:
            self.add([first, second])
            return 1
        place = self._places.draw()
        if self.count > len(self.nodes[first].points):  # Some solutions show only far away.
            first = self.fullest()[0]
        self.add([second, self.add([first], place)], place)
        return 2

    def search(self, goal: int | None = None, nodes: float = inf) -> None:
        """Go on until `goal` solutions are known, or new loops have long found nothing.

        About so many `nodes` are added at most, where another method can take over.
        """
        nodes += len(self.nodes)
        self.saturate(goal)
        fruitless = 0  # nodes that were added since the last new solution
        late = 0  # so many must be fruitless because of a late find
        chance_of_far = 0.7 if self._places.span > _WIDE else 0.3
        while self.count <= self.most and self.count != goal:
            before = self.count
            patience = min(max(self._patience(), late), fruitless + nodes - len(self.nodes))
            if fruitless >= patience:
                return
            # Add nodes for about a hundred paths at once, so that the cores have work.
            enough = min(patience, fruitless + max(1, 100 // before))
            while fruitless < enough:
                fruitless += self._extend(far=fruitless > 2 and self.rng.random() < chance_of_far)
            self.saturate(goal)
            if self.count > before:
                fruitless = 0
                late = min(_LATE * len(self.nodes), _FRUITLESS_NODES[1])

    def _patience(self) -> float:
        """Return how many nodes in a row must bring no new solution before the search ends."""
        span = self._places.span
        effort = min(max(1.0, span / 2), 3.0)  # Badly scaled constants hide solutions.
        if self.tracker.cost < _CHEAP:
            effort *= 3
        elif self.tracker.cost > _DEAR:
            effort *= 0.5
        fewest, most = _FRUITLESS_NODES
        return max(effort * min(_FRUITLESS_PATHS // self.count, most), fewest, 4 * (span - 1))
