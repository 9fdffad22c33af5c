"""A model with hidden variables as a distribution in positive parameters.

A mixture gets weights and normalised classes, and a decomposable class gets conditional tables.
Then EM has a closed form, and a maximum on the boundary has finite parameters.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from algkron import limits
from algkron.exact.rings import Array, Ring
from algkron.inference.fits.drawing import ancestral
from algkron.models.base import Model
from algkron.models.combinations import PARTS, Join
from algkron.models.directed import CONDITIONALS, Conditionals
from algkron.models.facts import CONE, FACTORS
from algkron.models.hierarchical import HIERARCHICAL, Hierarchical
from algkron.models.kronecker import KRONECKER, Kronecker
from algkron.models.network import NETWORK, Network, free_network
from algkron.models.states import Product
from algkron.models.stochastic import STOCHASTIC, Stochastic
from algkron.models.toric import TORIC, Toric

_NORMALISED = 10**6  # entries of a matrix


@dataclass(frozen=True)
class Form(ABC):
    """A distribution on the states of `model`, for any positive parameters."""

    model: Model

    @property
    @abstractmethod
    def count(self) -> int:
        """The number of parameters."""

    @abstractmethod
    def evaluate(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        """Return the probabilities of some states, at a point whose simplices are normalised."""

    @abstractmethod
    def named(self, values: np.ndarray) -> dict[str, float]:
        """Return the parameters by name."""

    def simplices(self) -> Iterator[np.ndarray]:
        """Yield matrices of parameters' positions; those in each column sum to one."""
        return iter(())

    @property
    def scales(self) -> int:
        """The number of ways in which parameters only rescale it, and which `sums` leaves free."""
        return 0

    def sums(self, values: np.ndarray) -> list[np.ndarray]:
        """Return the gradient, by the logarithms, of each sum that `arranged` makes 1."""
        groups = (group for block in self.simplices() for group in block.T)
        return [np.where(np.isin(np.arange(self.count), group), values, 0) for group in groups]

    def draw(self, values: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray | None:
        """Draw states as rows, if there is a way that does not list them all."""
        return None

    @property
    def has_em(self) -> bool:
        """Whether normalising the expected counts is a step of EM."""
        return False

    def arranged(self, values: np.ndarray) -> np.ndarray:
        """Return the same point with interchangeable classes in order, heaviest first."""
        return values


@dataclass(frozen=True)
class Tables(Form):
    """The parameters are all the entries of some conditional tables."""

    stated: Conditionals

    @property
    def count(self) -> int:
        return self.stated.network.parameter_count

    @property
    def has_em(self) -> bool:
        return True

    def simplices(self) -> Iterator[np.ndarray]:
        network = self.stated.network
        return (network.positions(b).reshape(s[0], -1) for b, s in enumerate(network.shapes))

    def evaluate(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        return self.stated.network.compute(ring, point, states)

    def named(self, values: np.ndarray) -> dict[str, float]:
        entries = zip(self.stated.network.parameter_names(), values.tolist())
        return {name: value for name, value in entries if name.split("_")[1] != "0"}

    def draw(self, values: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray | None:
        return ancestral(self.stated.network, list(self.tables(values).values()), count, rng)

    def tables(self, values: np.ndarray) -> dict[Hashable, np.ndarray]:
        """Return each table by its name."""
        network, axes = self.stated
        return {own[0]: values[network.positions(block)] for block, own in enumerate(axes)}


@dataclass(frozen=True)
class Own(Form):
    """A form in the model's own parameters."""

    @property
    def count(self) -> int:
        return self.model.parameter_count

    def named(self, values: np.ndarray) -> dict[str, float]:
        return dict(zip(self.model.parameter_names(), values.tolist()))


@dataclass(frozen=True)
class OnSimplices(Own):
    """The model's own map, which is a distribution there."""

    stated: Stochastic

    @property
    def has_em(self) -> bool:
        return True

    def simplices(self) -> Iterator[np.ndarray]:
        return (group[:, None] for group in self.stated.simplices)

    def evaluate(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        return self.model.compute(ring, point, states)

    def draw(self, values: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray | None:
        return self.stated.draw(values, count, rng)


@dataclass(frozen=True)
class Scaled(Own):
    """The model's own map, over its sum."""

    @property
    def scales(self) -> int:
        return int(self.model.fact(CONE) and self._toric is None)

    @property
    def _toric(self) -> Toric | None:
        """The model, if it is toric and so small that its own parameters are given the sum 1."""
        is_small = self.model.size * self.count <= _NORMALISED
        return self.model.fact(TORIC) if is_small else None

    def arranged(self, values: np.ndarray) -> np.ndarray:
        if (toric := self._toric) is None:
            return values
        matrix = toric.matrix.astype(float)
        scaling = np.linalg.lstsq(matrix.T, np.ones(toric.size))[0]
        return values - scaling * np.logaddexp.reduce(values @ matrix + toric.log_weights)

    def sums(self, values: np.ndarray) -> list[np.ndarray]:
        if (toric := self._toric) is None:
            return []
        matrix = toric.matrix.astype(float)
        return [matrix @ np.exp(np.log(values) @ matrix + toric.log_weights)]

    def evaluate(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        inverse = ring.power(self._total(ring, point), -1)
        return ring.mul(self.model.compute(ring, point, states), inverse)

    def _total(self, ring: Ring, point: Array) -> Array:
        model = self.model
        if (toric := model.fact(TORIC)) and toric.fact(HIERARCHICAL):
            return toric.total(ring, point)
        if (both := model.fact(KRONECKER)) and both.hidden.size < model.size:
            turned = point.reshape(*both.shape).T.reshape(-1, 1)
            model, point = Kronecker(both.hidden, both.visible), turned
        elif (net := model.fact(NETWORK)) is model:
            summed = Network(net.sizes, 0, net.tensors, net.blocks, net.text)
            return summed.compute(ring, point, np.zeros((1, 0), dtype=np.int64))
        return _sum(ring, model.compute(ring, point, _listed(model)), model.size)


@dataclass(frozen=True)
class Combined(Form):
    """The normalised product of `parts`, whose parameters follow one another."""

    parts: tuple[Form, ...]

    @property
    def lead(self) -> int:
        """The number of parameters before those of the parts."""
        return 0

    @property
    def count(self) -> int:
        return self.lead + sum(part.count for part in self.parts)

    @property
    def scales(self) -> int:
        return sum(part.scales for part in self.parts)

    def split(self, point: Array) -> list[tuple[Form, Array]]:
        """Pair each part with its share of the parameters."""
        ends = np.cumsum([part.count for part in self.parts])
        return list(zip(self.parts, np.split(point[self.lead :], ends[:-1])))

    def simplices(self) -> Iterator[np.ndarray]:
        for part, positions in self.split(np.arange(self.count)):
            yield from (positions[block] for block in part.simplices())

    def sums(self, values: np.ndarray) -> list[np.ndarray]:
        rows = [np.where(np.arange(self.count) < self.lead, values, 0)] if self.lead else []
        for part, positions in self.split(np.arange(self.count)):
            padding = positions[0], self.count - positions[-1] - 1
            rows += [np.pad(row, padding) for row in part.sums(values[positions])]
        return rows

    def arranged(self, values: np.ndarray) -> np.ndarray:
        pieces = (part.arranged(own) for part, own in self.split(values))
        return np.concatenate([values[: self.lead], *pieces])

    def own(self, part: Form, states: np.ndarray) -> np.ndarray:
        """Return states as a part knows them."""
        if part.model.labelled or not self.model.labelled:
            return states
        return part.model.states.at(self.model.states.indices(states))

    def _values(self, ring: Ring, point: Array, states: np.ndarray) -> list[Array]:
        return [part.evaluate(ring, x, self.own(part, states)) for part, x in self.split(point)]

    def evaluate(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        every = reduce(ring.mul, self._values(ring, point, _listed(self.model)))
        chosen = np.broadcast_to(every, self.model.size)[self.model.states.indices(states)]
        return ring.mul(chosen, ring.power(_sum(ring, every, self.model.size), -1))

    def named(self, values: np.ndarray) -> dict[str, float]:
        found = {f"w{i}": float(values[i]) for i in range(self.lead)}
        for i, (part, own) in enumerate(self.split(values)):
            found |= {f"{name}_{i}": value for name, value in part.named(own).items()}
        return found


class Mixture(Combined):
    """The weighted sum of `parts`. The weights are the first parameters."""

    @property
    def lead(self) -> int:
        return len(self.parts)

    @property
    def has_em(self) -> bool:
        return all(part.has_em for part in self.parts)

    def simplices(self) -> Iterator[np.ndarray]:
        yield np.arange(self.lead)[:, None]
        yield from super().simplices()

    def evaluate(self, ring: Ring, point: Array, states: np.ndarray) -> Array:
        classes = ring.concatenate([values[None] for values in self._values(ring, point, states)])
        return ring.sum(ring.mul(point[: self.lead], classes))

    def draw(self, values: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray | None:
        counts = rng.multinomial(count, values[: self.lead] / values[: self.lead].sum())
        drawn = [part.draw(own, n, rng) for (part, own), n in zip(self.split(values), counts)]
        found = [rows for rows in drawn if rows is not None]
        return np.vstack(found) if len(found) == len(drawn) else None

    def arranged(self, values: np.ndarray) -> np.ndarray:
        order = np.arange(self.lead)
        if len({part.model for part in self.parts}) == 1:
            order = np.argsort(-values[: self.lead], kind="stable")
        pieces = [part.arranged(own) for part, own in self.split(values)]
        return np.concatenate([values[order], *(pieces[i] for i in order)])


def _listed(model: Model) -> np.ndarray:
    terms = model.size * max(len(model.states.levels), model.footprint)
    limits.require("entries", terms, "the terms of the normalising constant")
    return model.states.array()


def _sum(ring: Ring, values: Array, size: int) -> Array:
    return ring.sum(np.broadcast_to(values, size)[:, None])


def _directed(model: Hierarchical) -> Conditionals:
    """Orient a decomposable model by maximum cardinality search, so that parents are joined."""
    count = len(model.sizes)
    neighbours: list[set[int]] = [set() for _ in range(count)]
    for facet in model.facets:
        for v in facet:
            neighbours[v].update(facet)
    met, tensors = np.zeros(count), {}
    for _ in range(count):
        v = int(met.argmax())
        tensors[v] = (v, *(u for u in sorted(neighbours[v]) if met[u] < 0))
        met[list(neighbours[v])] += 1
        met[v] = -np.inf
    ordered, keys = [tensors[v] for v in range(count)], model.names or range(count)
    axes = tuple(tuple(keys[v] for v in tensor) for tensor in ordered)
    return Conditionals(free_network(model.sizes, ordered, count), axes)


def form_of(model: Model) -> Form | None:
    """Return the form in which a model is fitted, if it has one."""
    if stochastic := model.fact(STOCHASTIC):
        return OnSimplices(model, stochastic)
    if stated := model.fact(CONDITIONALS):
        return Tables(model, stated)
    if toric := model.fact(TORIC):
        toric.require_positive()
        whole = toric.fact(HIERARCHICAL)
        if whole and len(whole.covered) == len(whole.sizes) and whole.is_decomposable:
            return Tables(model, _directed(whole))
        return Scaled(model)
    if both := model.fact(KRONECKER):
        both.visible.require_positive()
        both.hidden.require_positive()
        if both.hidden.is_simplex and (component := form_of(both.visible)):
            return Mixture(model, (component,) * both.hidden.size)
        return Scaled(model)
    if model.projective and (combined := model.fact(PARTS)) is model:
        forms = {part: form_of(part) for part in set(combined.parts)}
        parts = tuple(filter(None, (forms[part] for part in combined.parts)))
        kind = Mixture if isinstance(combined, Join) else Combined
        return kind(model, parts) if len(parts) == len(combined.parts) else None
    if model.projective and isinstance(model.states, Product) and model.fact(FACTORS):
        return Scaled(model)
    return None
